//! `Serialize` for findings, with the keys and spellings of the JSON report.

use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{Diagnostic, FieldPath, Location, Rule, Severity, Violation, Violations};

macro_rules! as_displayed {
    ($($shown:ty),*) => {$(
        impl Serialize for $shown {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )*};
}

as_displayed!(FieldPath, Rule, Severity);

impl Violation {
    fn entries<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("severity", &self.severity)?;
        map.serialize_entry("rule", self.rule_name())?;
        if let Some(pitfall) = self.pitfall {
            map.serialize_entry("pitfall", pitfall)?;
        }
        map.serialize_entry("message", &self.message)?;
        if let Some(help) = &self.help {
            map.serialize_entry("help", help)?;
        }
        if self.path.is_empty() { Ok(()) } else { map.serialize_entry("path", &self.path) }
    }
}

impl Serialize for Violation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.entries(&mut map)?;
        map.end()
    }
}

impl Serialize for Violations {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self)
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.violation.entries(&mut map)?;
        if let Some(Location { line, column, .. }) = &self.location {
            map.serialize_entry("line", line)?;
            map.serialize_entry("column", column)?;
        }
        map.end()
    }
}
