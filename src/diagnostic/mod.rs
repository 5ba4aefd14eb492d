//! How anything is said to be wrong: rules, violations, field paths, and text that is safe to show.

mod path;
mod rule;
pub mod text;
mod violation;

pub use path::FieldPath;
pub(crate) use path::{Step, Trail, Unread};
pub use rule::{Rule, Scope};
pub use violation::{Severity, Violation, Violations};
