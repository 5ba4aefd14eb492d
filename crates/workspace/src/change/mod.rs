//! Two states of a repository, compared: today with an earlier state, with a baseline, or with a proposed edit.

mod baseline;
mod comparison;
mod earlier;
mod fields;
mod fingerprint;
mod hazards;
mod inventory;
mod known;
mod plan;
mod pruning;

pub use comparison::{Comparison, Unread};
pub(crate) use earlier::Earlier;
pub use fields::FieldChange;
pub(crate) use hazards::Hazards;
pub(crate) use known::Baselines;
pub use known::Known;
pub use plan::{Change, ChangeAction, ClusterPlan, Effect, Plan};
