//! Our conditions and times beside those of k8s-openapi and kube.

use k8s_openapi::{apimachinery::pkg::apis::meta::v1 as meta, jiff};

use crate::{
    manifest::WriteError,
    model::{
        OpenEnum,
        generated::common::v1::{Condition, ConditionStatus},
        reflect::EnumTable,
        time::{Duration, Timestamp},
    },
};

impl From<meta::Time> for Timestamp {
    fn from(meta::Time(time): meta::Time) -> Self {
        // Before 1970, jiff counts the nanoseconds backwards too.
        prost_types::Timestamp { seconds: time.as_second(), nanos: time.subsec_nanosecond() }
            .normalized()
            .into()
    }
}

impl TryFrom<Timestamp> for meta::Time {
    type Error = WriteError;

    fn try_from(time: Timestamp) -> Result<Self, WriteError> {
        jiff::Timestamp::new(time.seconds, time.nanos)
            .map(Self)
            .map_err(|error| WriteError(error.to_string()))
    }
}

impl From<kube_core::Duration> for Duration {
    fn from(duration: kube_core::Duration) -> Self {
        let Self { seconds, nanos } = std::time::Duration::from(duration).into();
        if duration.is_negative() {
            Self { seconds: -seconds, nanos: -nanos }
        } else {
            Self { seconds, nanos }
        }
    }
}

impl TryFrom<Duration> for kube_core::Duration {
    type Error = WriteError;

    fn try_from(duration: Duration) -> Result<Self, WriteError> {
        duration.to_string().parse().map_err(|error| WriteError(format!("{duration}: {error}")))
    }
}

/// A status other than the three reads as `Unspecified`, and validation reports it.
impl From<meta::Condition> for Condition {
    fn from(condition: meta::Condition) -> Self {
        Self {
            r#type: condition.type_,
            status: condition
                .status
                .parse::<ConditionStatus>()
                .map_or(OpenEnum::from_number(EnumTable::UNKNOWN), Into::into),
            observed_generation: condition.observed_generation,
            last_transition_time: Some(condition.last_transition_time.into()),
            reason: condition.reason,
            message: condition.message,
        }
    }
}

/// Fails for a condition without a status or a time, which Kubernetes' type cannot do without.
impl TryFrom<Condition> for meta::Condition {
    type Error = WriteError;

    fn try_from(condition: Condition) -> Result<Self, WriteError> {
        let status = condition.status();
        let time = condition.last_transition_time;
        let Some(time) = time.filter(|_| status != ConditionStatus::Unspecified) else {
            return Err(WriteError("a condition needs a `status` and a `lastTransitionTime`".to_owned()));
        };
        Ok(Self {
            type_: condition.r#type,
            status: status.to_string(),
            observed_generation: condition.observed_generation,
            last_transition_time: time.try_into()?,
            reason: condition.reason,
            message: condition.message,
        })
    }
}
