//! Judges one typed resource: the field rules of its protos, then the hand-written invariants.

mod fields;
pub(crate) mod format;
pub(crate) mod invariants;
pub(crate) mod update;
mod validator;
mod walk;

pub use update::validate_update;
pub use validator::{Subject, Validate, Validator};
pub(crate) use {fields::out_of_range, walk::Walk};
