//! The status that a controller writes for an Environment.

use super::{Composition, Health, Member, composition::CHAIN};
use crate::model::{
    convert::copy,
    generated::{
        common::v1::{Condition, ConditionStatus},
        environments::{v1, v1alpha1, v1beta1},
    },
    reflect::Message,
    resource::Kind,
    time::Timestamp,
};

/// A message names this many members, so that it stays within what Kubernetes allows a condition.
const MAX_NAMED: usize = 20;

/// The `EnvironmentStatus` of any version.
pub trait EnvironmentStatusKind: Message {}

impl EnvironmentStatusKind for v1alpha1::EnvironmentStatus {}
impl EnvironmentStatusKind for v1beta1::EnvironmentStatus {}
impl EnvironmentStatusKind for v1::EnvironmentStatus {}

impl Composition<'_> {
    /// Derives the Environment's status: its phase, a message, and a condition for each composed kind.
    ///
    /// While the members stay as they are, the result equals `previous`: write it only if it differs.
    /// Other writers' conditions and `status.contract` are kept.
    pub fn status<S: EnvironmentStatusKind>(&self, previous: Option<&S>, now: Timestamp) -> S {
        let mut before = v1alpha1::EnvironmentStatus::default();
        if let Some(previous) = previous {
            copy(previous, &mut before);
        }
        // The API server keeps a condition's time to the second.
        let now = Timestamp { nanos: 0, ..now };

        let mut status = before.clone();
        status.set_phase(self.phase());
        status.message = match (self.members(), sentence(self.held_back_by())) {
            ([], _) => "the Environment composes nothing".to_owned(),
            (_, faults) if faults.is_empty() => "every member is Ready".to_owned(),
            (_, faults) => faults,
        };
        for kind in CHAIN {
            let name = format!("{kind}Ready");
            let place = status.conditions.iter().position(|condition| condition.r#type == name);
            match (self.condition(kind, name, now), place) {
                (Some(mut condition), Some(place)) => {
                    let old = &mut status.conditions[place];
                    if old.status == condition.status && old.last_transition_time.is_some() {
                        condition.last_transition_time = old.last_transition_time;
                    }
                    *old = condition;
                }
                (Some(condition), None) => status.conditions.push(condition),
                (None, Some(place)) => drop(status.conditions.remove(place)),
                (None, None) => {}
            }
        }
        if status != before {
            status.last_updated_at = Some(now);
        }

        let mut result = S::default();
        copy(&status, &mut result);
        result
    }

    fn condition(&self, kind: Kind, name: String, now: Timestamp) -> Option<Condition> {
        let members = || self.members().iter().filter(|member| member.id().kind == kind);
        let worst = members().max_by_key(|member| (member.health(), !member.exists()))?;
        let is_ready = worst.health() == Health::Ready;
        Some(Condition {
            r#type: name,
            status: if is_ready { ConditionStatus::True } else { ConditionStatus::False }.into(),
            observed_generation: self.environment.environment().and_then(|facts| facts.generation),
            last_transition_time: Some(now),
            reason: if worst.exists() { worst.health().to_string() } else { "Missing".to_owned() },
            message: sentence(members().filter(|member| is_ready || member.health() != Health::Ready)),
        })
    }
}

fn sentence<'m, 'a: 'm>(mut members: impl Iterator<Item = &'m Member<'a>>) -> String {
    let mut parts: Vec<_> = members.by_ref().take(MAX_NAMED).map(Member::to_string).collect();
    parts.extend(Some(members.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
    parts.join("; ")
}
