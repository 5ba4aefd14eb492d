//! Today's state of a repository, compared with an earlier state or with a baseline.

mod alike;
mod backlogs;
mod baseline;
mod charts;
mod comparison;
mod consequences;
mod containers;
mod earlier;
mod effects;
mod fates;
mod fields;
#[cfg(test)]
mod generated_tests;
mod hazards;
mod left_behind;
mod pairs;
mod plan;
mod succession;
#[cfg(test)]
mod tests;
mod verdicts;

pub(crate) use alike::prepare;
pub(crate) use baseline::Baselines;
pub use baseline::Known;
pub use comparison::{Comparison, Unread};
pub(crate) use earlier::Earlier;
pub use effects::Effect;
pub use fates::ChangeAction;
pub use fields::FieldChange;
pub(crate) use hazards::Hazards;
pub use plan::{Change, ClusterPlan, Plan, Unplanned};
