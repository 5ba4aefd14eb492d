//! How anything is said to be wrong: rules, violations, field paths, and text that is safe to show.

mod listing;
mod path;
mod place;
mod renames;
mod rule;
pub mod text;
mod violation;

pub(crate) use listing::{Listing, MAX_LISTED};
pub use path::FieldPath;
pub(crate) use path::{Step, Trail, Unread};
pub(crate) use place::Span;
pub use place::{Diagnostic, Location};
pub(crate) use renames::Renames;
pub use rule::{Rule, Scope};
pub(crate) use violation::Mark;
pub use violation::{Severity, Violation, Violations};
