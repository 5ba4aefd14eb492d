//! What every kind's status has: its conditions.

use std::{fmt::Debug, hash::Hash};

use crate::model::{
    generated::common::v1::{Condition, ConditionStatus},
    reflect::Reflected,
    time::Timestamp,
};

/// The status of any kind. Its conditions follow the rules of apimachinery's `meta.SetStatusCondition`.
///
/// ```
/// use blanketops_contract::{KindStatus, Timestamp, common::v1::Condition, networks::v1::RouteStatus};
///
/// let (mut status, at) = (RouteStatus::default(), |seconds| Timestamp { seconds, nanos: 0 });
/// assert!(status.set_condition(Condition::new("Ready", false, "NoBackend", "waiting"), at(1)));
/// assert!(status.set_condition(Condition::new("Ready", false, "NoBackend", "still waiting"), at(2)));
/// assert_eq!(status.condition("Ready").unwrap().last_transition_time, Some(at(1)));
/// ```
pub trait KindStatus: Reflected + prost::Name + Clone + Debug + Default + Eq + Hash {
    /// Returns the conditions.
    fn conditions(&self) -> &[Condition];
    /// Returns the conditions for changing.
    fn conditions_mut(&mut self) -> &mut Vec<Condition>;

    /// Returns the condition of a type.
    fn condition(&self, condition_type: &str) -> Option<&Condition> {
        self.conditions().iter().find(|condition| condition.r#type == condition_type)
    }

    /// Adds a condition, or replaces that of its type. Returns whether anything changed.
    ///
    /// The time of the last transition moves only when the condition's status does. It is then the condition's own
    /// if that has one, and otherwise `now`, cut to the second as the API server stores it.
    fn set_condition(&mut self, mut condition: Condition, now: Timestamp) -> bool {
        let conditions = self.conditions_mut();
        let old = conditions.iter_mut().find(|old| old.r#type == condition.r#type);
        let unchanged_since = old
            .as_ref()
            .filter(|old| old.status == condition.status)
            .and_then(|old| old.last_transition_time);
        condition.last_transition_time =
            unchanged_since.or(condition.last_transition_time).or(Some(Timestamp { nanos: 0, ..now }));
        match old {
            Some(old) if *old == condition => return false,
            Some(old) => *old = condition,
            None => conditions.push(condition),
        }
        true
    }

    /// Removes the condition of a type. Returns whether there was one.
    fn remove_condition(&mut self, condition_type: &str) -> bool {
        self.conditions_mut().extract_if(.., |condition| condition.r#type == condition_type).count() > 0
    }
}

impl Condition {
    /// Makes a condition that has no time yet. Its status is a [`ConditionStatus`] or a `bool`.
    pub fn new(
        condition_type: impl Into<String>,
        status: impl Into<ConditionStatus>,
        reason: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        Self {
            r#type: condition_type.into(),
            status: status.into().into(),
            reason: reason.into(),
            message: message.into(),
            ..Self::default()
        }
    }

    /// Says for which `metadata.generation` of its resource it holds.
    #[must_use]
    pub fn observed_at(self, generation: Option<i64>) -> Self {
        Self { observed_generation: generation, ..self }
    }
}

impl From<bool> for ConditionStatus {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}
