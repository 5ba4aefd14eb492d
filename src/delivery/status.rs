//! The status that a controller writes for an Environment.

use super::{Composition, Health, Member, composition::CHAIN};
use crate::model::{
    convert::copy,
    generated::{
        common::v1::Condition,
        environments::{v1, v1alpha1, v1beta1},
    },
    resource::{Kind, KindStatus},
    time::Timestamp,
};

/// A message names this many members, so that it stays within what Kubernetes allows a condition.
const MAX_NAMED: usize = 20;

/// The `EnvironmentStatus` of any version.
pub trait EnvironmentStatusKind: KindStatus {}

impl EnvironmentStatusKind for v1alpha1::EnvironmentStatus {}
impl EnvironmentStatusKind for v1beta1::EnvironmentStatus {}
impl EnvironmentStatusKind for v1::EnvironmentStatus {}

/// Whether an Environment's condition of this type is about its members, as `BuildReady` is.
pub fn is_derived_condition(condition_type: &str) -> bool {
    condition_type.strip_suffix("Ready").and_then(Kind::named).is_some_and(|kind| CHAIN.contains(&kind))
}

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
            match self.condition(kind, &name) {
                Some(condition) => status.set_condition(condition, now),
                None => status.remove_condition(&name),
            };
        }
        if status != before {
            status.last_updated_at = Some(now);
        }

        let mut result = S::default();
        copy(&status, &mut result);
        result
    }

    fn condition(&self, kind: Kind, name: &str) -> Option<Condition> {
        let members = || self.members().iter().filter(|member| member.id().kind == kind);
        let worst = members().max_by_key(|member| (member.health(), !member.exists()))?;
        let is_ready = worst.health() == Health::Ready;
        let reason = if worst.exists() { worst.health().to_string() } else { "Missing".to_owned() };
        let message = sentence(members().filter(|member| is_ready || member.health() != Health::Ready));
        let generation = self.environment.environment().and_then(|facts| facts.generation);
        Some(Condition::new(name, is_ready, reason, message).observed_at(generation))
    }
}

fn sentence<'m, 'a: 'm>(mut members: impl Iterator<Item = &'m Member<'a>>) -> String {
    let mut parts: Vec<_> = members.by_ref().take(MAX_NAMED).map(Member::to_string).collect();
    parts.extend(Some(members.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
    parts.join("; ")
}
