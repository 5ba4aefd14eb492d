//! Our two time types beside those of prost-types and the standard library.

use std::time::SystemTime;

use super::{Duration, Timestamp};

macro_rules! well_known {
    ($($name:ident),*) => {$(
        impl From<prost_types::$name> for $name {
            fn from(prost_types::$name { seconds, nanos }: prost_types::$name) -> Self {
                Self { seconds, nanos }
            }
        }

        impl From<$name> for prost_types::$name {
            fn from($name { seconds, nanos }: $name) -> Self {
                Self { seconds, nanos }
            }
        }

        impl prost::Name for $name {
            const NAME: &str = <prost_types::$name>::NAME;
            const PACKAGE: &str = <prost_types::$name>::PACKAGE;

            fn type_url() -> String {
                <prost_types::$name>::type_url()
            }
        }
    )*};
}

well_known!(Timestamp, Duration);

impl TryFrom<Timestamp> for SystemTime {
    type Error = prost_types::TimestampError;

    fn try_from(time: Timestamp) -> Result<Self, Self::Error> {
        prost_types::Timestamp::from(time).try_into()
    }
}

/// Fails for a negative duration.
impl TryFrom<Duration> for std::time::Duration {
    type Error = prost_types::DurationError;

    fn try_from(duration: Duration) -> Result<Self, Self::Error> {
        prost_types::Duration::from(duration).try_into()
    }
}
