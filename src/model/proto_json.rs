//! What pbjson's code needs beside it: serde for the times, and errors for a manifest that is read as proto JSON.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::time::{Duration, Timestamp};

const MANIFEST_CALLS: &str = "serde reads proto JSON into a message. Read a manifest with `manifest::from_value` or \
    `manifest::from_str`, an object of a cluster as `kube::Object`, and a part of one as `manifest::Embedded`";

pub fn unknown_field<E: Error>(field: &str, expected: &'static [&'static str]) -> E {
    let is_a_kind = expected == ["metadata", "spec", "status"];
    if is_a_kind && matches!(field, "apiVersion" | "kind") {
        return E::custom(format_args!("`{field}` belongs to a manifest, but {MANIFEST_CALLS}"));
    }
    E::unknown_field(field, expected)
}

pub fn unknown_variant<E: Error>(variant: &str, expected: &'static [&'static str]) -> E {
    let error = E::unknown_variant(variant, expected);
    // Proto JSON writes `BUILD_PHASE_FAILED` where a manifest writes `Failed`.
    if variant.contains(char::is_lowercase) { with_manifest_calls(error) } else { error }
}

/// Adds the right calls to the error for a value that is spelled as in a manifest.
fn with_manifest_calls<E: Error>(error: E) -> E {
    E::custom(format_args!("{error}. This looks like a manifest, but {MANIFEST_CALLS}"))
}

impl Serialize for Duration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&prost_types::Duration { seconds: self.seconds, nanos: self.nanos })
    }
}

impl<'de> Deserialize<'de> for Duration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        match text.parse() {
            Ok(prost_types::Duration { seconds, nanos }) => Ok(Self { seconds, nanos }),
            Err(error) if text.parse::<Self>().is_ok() => Err(with_manifest_calls(Error::custom(error))),
            Err(error) => Err(Error::custom(error)),
        }
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !self.is_valid() {
            return Err(serde::ser::Error::custom("a timestamp must be in the years 1 to 9999"));
        }
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(Error::custom)
    }
}
