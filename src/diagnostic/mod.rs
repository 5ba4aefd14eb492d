//! How anything is said to be wrong: rules, violations, field paths, and text that is safe to show.

mod fix;
pub(crate) mod forcing;
mod listing;
mod path;
mod place;
mod renames;
mod rule;
#[cfg(feature = "engine")]
mod serialize;
pub mod text;
mod violation;

pub(crate) use fix::{Change, Difference, Remedy};
pub use fix::{Fix, TextEdit};
pub(crate) use listing::{Listing, MAX_LISTED};
pub use path::{FieldPath, ParsePathError};
pub(crate) use path::{Step, Trail, Unread};
pub(crate) use place::Span;
pub use place::{Diagnostic, Location};
pub(crate) use renames::Renames;
pub use rule::{Rule, Scope};
pub(crate) use violation::{CustomIdentity, Mark};
pub use violation::{Severity, Violation, Violations};
