//! The annotation's format. Clusters store it, so every later release must read it.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What was taken out of one mapping.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kept {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, KeptField>,
    /// The fields whose value is now at the place that replaces them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub moved: BTreeMap<String, Move>,
    /// What was taken out of the mapping under each key.
    #[serde(rename = "in", skip_serializing_if = "BTreeMap::is_empty")]
    pub mappings: BTreeMap<String, Kept>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub lists: BTreeMap<String, KeptList>,
}

impl Kept {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeptField {
    pub value: Value,
    /// For an unknown key, the version that it was written in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The values that it could conflict with. An edit of one of them wins over this field.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub beside: BTreeMap<String, Value>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Move {
    /// Only the old place had the value.
    Alone,
    /// Both places had it, so both get any edit.
    Twin,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeptList {
    pub length: usize,
    pub entries: Vec<KeptEntry>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeptEntry {
    pub index: usize,
    /// What was left of the entry, by which it is found again if it moves.
    pub rest: Value,
    pub kept: Kept,
}

/// The version that each unknown key of an object was written in.
pub struct Origins {
    source: String,
    restored: HashMap<(String, String), String>,
}

impl Origins {
    pub fn new(source: String) -> Self {
        Self { source, restored: HashMap::new() }
    }

    pub fn note(&mut self, key: &str, value: &Value, version: String) {
        self.restored.insert((key.to_owned(), value.to_string()), version);
    }

    pub fn of(&self, key: &str, value: &Value) -> &str {
        self.restored.get(&(key.to_owned(), value.to_string())).unwrap_or(&self.source)
    }
}
