//! Today's state of a repository, compared with an earlier state or with a baseline.

mod baseline;
mod comparison;
mod earlier;
mod fields;
mod hazards;
mod pairs;
mod plan;
mod pruning;
#[cfg(test)]
mod tests;

pub(crate) use baseline::Baselines;
pub use baseline::Known;
pub use comparison::{Comparison, Unread};
pub(crate) use earlier::Earlier;
pub use fields::FieldChange;
pub(crate) use hazards::Hazards;
pub use plan::{Change, ChangeAction, ClusterPlan, Effect, Plan, Unplanned};
