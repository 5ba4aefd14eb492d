//! A repository of manifests, as the `blanketops` command and its language server see it.
//!
//! A [`Workspace`] is one snapshot of [`files`], under its settings, with its roots rendered and its resources read.
//! It owns all of that, and reports borrow from it. A [`check`] may compare it with an earlier one, and an
//! [`edit`] is a proposed snapshot.
//!
//! It prints nothing. Its Rust API is that of a part of the command, and may change in any release.

mod change;
pub mod check;
pub mod edit;
pub mod files;
mod graph;
mod origin;
mod process;
mod remote;
mod render;
pub mod scaffold;
mod scope;
mod sources;
mod state;

/// What a change does.
pub mod plan {
    pub use crate::change::{
        Change, ChangeAction, ClusterPlan, Comparison, Effect, FieldChange, Plan, Unread,
    };
}

pub use process::abandon_everything;
pub use scope::{Config, Note, Progress, Project, Purpose, Request, nearest_settings};
pub use state::{Delivered, Resources, Workspace};
