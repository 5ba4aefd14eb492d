//! Judges one typed resource: the field rules of its protos, then the hand-written invariants.

mod fields;
pub(crate) mod format;
pub(crate) mod invariants;
mod sum_types;
pub(crate) mod update;
mod validator;
mod walk;

pub(crate) use invariants::phase_set_by_hand;
pub(crate) use sum_types::secret_store;
pub use sum_types::{Artifact, Reconciliation};
pub use update::validate_update;
pub use validator::{Subject, Validate, Validator};
pub(crate) use walk::Walk;
