//! How a member is doing, from its phase or else from its conditions.

use std::{fmt, str::FromStr};

use super::status::is_derived_condition;
use crate::{
    diagnostic::text::ParseEnumError,
    model::{
        generated::common::v1::{Condition, ConditionStatus},
        reflect::View,
        resource::{AsResource, Kind, Parts},
    },
    release::{Conventions, Releases},
};

/// How a member of an Environment is doing. The worse compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Health {
    /// It has done its job.
    Ready,
    /// It is on its way, has no status yet, or does not exist.
    Pending,
    /// It works in part.
    Degraded,
    /// It has given up.
    Failed,
}

impl Health {
    const ALL: [Self; 4] = [Self::Ready, Self::Pending, Self::Degraded, Self::Failed];

    fn name(self) -> &'static str {
        match self {
            Self::Ready => "Ready",
            Self::Pending => "Pending",
            Self::Degraded => "Degraded",
            Self::Failed => "Failed",
        }
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Health {
    type Err = ParseEnumError;

    fn from_str(text: &str) -> Result<Self, ParseEnumError> {
        let named = Self::ALL.into_iter().find(|health| health.name() == text);
        named.ok_or_else(|| ParseEnumError::new("health", text, Self::ALL.into_iter().map(Self::name)))
    }
}

#[derive(Debug)]
pub struct Observed {
    pub health: Health,
    /// What the status says about it.
    pub detail: Box<str>,
}

/// Returns how one resource is doing, from its phase or else from its conditions.
///
/// A `Ready` that was observed for an older `metadata.generation` is Pending.
///
/// ```
/// use blanketops_contract::{common::v1::BuildPhase, delivery::{Health, health}, environments::v1::Build};
///
/// let mut build = Build::new("image", Default::default());
/// assert_eq!(health(&build), Health::Pending);
/// build.status_mut().set_phase(BuildPhase::Succeeded);
/// assert_eq!(health(&build), Health::Ready);
/// ```
pub fn health(resource: &impl AsResource) -> Health {
    observe(resource.parts(), Releases::NONE.conventions()).health
}

pub fn observe(resource: Parts<'_>, conventions: &Conventions) -> Observed {
    let kind = resource.of_type.kind;
    let status = resource.view().child("status");
    if !status.is_set() {
        return Observed { health: Health::Pending, detail: Box::default() };
    }
    let phase = status.child("phase");
    let ready = status.child("ready");
    let said = ["message", "reason", "phase"].map(|key| status.child(key).text());
    let said = said.into_iter().find(|text| !text.is_empty()).unwrap_or_default();
    let (health, detail) = match phase.text() {
        "Ready" | "Succeeded" | "Disabled" => (Health::Ready, said),
        "Degraded" => (Health::Degraded, said),
        "Failed" | "Cancelled" => (Health::Failed, said),
        _ if phase.is_set() => (Health::Pending, said),
        _ if ready.is_true() => (Health::Ready, said),
        _ => match newest_condition(kind, status, conventions) {
            Some((Health::Ready, _)) if ready.is_set() => (Health::Pending, said),
            Some((health, condition)) if condition.message.is_empty() => (health, &*condition.r#type),
            Some((health, condition)) => (health, &*condition.message),
            None => (Health::Pending, said),
        },
    };
    if health == Health::Ready && is_outdated(resource, conventions) {
        return Observed {
            health: Health::Pending,
            detail: "its status is that of an older generation".into(),
        };
    }
    match blemish(status).filter(|_| health == Health::Ready) {
        Some(blemish) => Observed { health: Health::Degraded, detail: blemish.into() },
        None => Observed { health, detail: detail.into() },
    }
}

/// The status may say which generation it is of, or else its newest condition does. Zero means that nobody said.
fn is_outdated(resource: Parts<'_>, conventions: &Conventions) -> bool {
    let status = resource.view().child("status");
    let of_condition = || newest_condition(resource.of_type.kind, status, conventions)?.1.observed_generation;
    let observed = status.child("observedGeneration").integer().or_else(of_condition);
    observed
        .zip(resource.metadata().generation)
        .is_some_and(|(observed, current)| 0 < observed && observed < current)
}

/// What keeps a Ready member from being wholly so.
fn blemish(status: View<'_>) -> Option<String> {
    if status.child("tlsStatus").text() == "Failed" {
        return Some("its TLS has failed".to_owned());
    }
    let unit = status.child("serviceUnitStatuses").items().find(|unit| unit.at("phase").text() != "Ready")?;
    Some(format!("its unit {} is not Ready", unit.at("name").text()))
}

/// The platform's controller writes no phase and never removes a condition, so only the newest is true.
fn newest_condition<'a>(
    kind: Kind,
    status: View<'a>,
    conventions: &Conventions,
) -> Option<(Health, &'a Condition)> {
    let conditions = status.child("conditions").items().filter_map(View::message::<Condition>);
    let judged =
        conditions.filter_map(|condition| Some((health_of(kind, condition, conventions)?, condition)));
    judged.max_by_key(|(health, condition)| (condition.last_transition_time, *health))
}

fn health_of(kind: Kind, condition: &Condition, conventions: &Conventions) -> Option<Health> {
    let name = &*condition.r#type;
    let reason = &condition.reason;
    let status = condition.status();
    let gave_up =
        status == ConditionStatus::False && (reason.ends_with("Failed") || reason.ends_with("Error"));
    let ready_if_true = if status == ConditionStatus::True { Health::Ready } else { Health::Pending };
    Some(match (name, name.strip_prefix(kind.name())) {
        _ if kind == Kind::Environment && is_derived_condition(name) => return None,
        // The controller writes these with the status False.
        _ if name.ends_with("Failed") => Health::Failed,
        ("Ready" | "Succeeded", _) if gave_up => Health::Failed,
        _ if conventions.degraded_conditions.contains(&name) => Health::Degraded,
        (_, own) if own == Some("Pending") || conventions.pending_conditions.contains(&name) => {
            Health::Pending
        }
        (_, own) if own == Some("Ready") || conventions.ready_conditions.contains(&name) => ready_if_true,
        _ => return None,
    })
}
