//! A repository of manifests, as the `blanketops` command and its language server see it.
//!
//! A [`Workspace`] is one snapshot of [`files`], under its settings, with its roots rendered and its resources read.
//! It owns all of that, and reports borrow from it. A [`check`] may compare it with an earlier one, and an
//! [`edit`] is a proposed snapshot. docs/architecture.md describes each folder, and defines the terms.
//!
//! It prints nothing. Its Rust API is that of a part of the command, and may change in any release.

pub mod check;
mod compare;
mod data;
mod discover;
pub mod edit;
pub mod files;
mod findings;
mod ours;
mod process;
mod remote;
mod render;
mod repository;
pub mod scaffold;
#[cfg(test)]
mod testing;
mod tools;

/// What a change does.
pub mod plan {
    pub use crate::compare::{
        Change, ChangeAction, ClusterPlan, Comparison, Effect, FieldChange, Plan, Unplanned, Unread,
    };
}

/// How each cluster gets its resources.
pub mod tree {
    pub use crate::findings::tree::{ClusterTree, LeftOut, RootState, RootTree, Tree};
}

pub use discover::{Config, Note, Project, Request, nearest_settings};
pub use findings::{Delivered, Mention, Resources, Section, Workspace};
pub use process::{Cancellation, Progress, abandon_everything};
pub use render::Renderer;
