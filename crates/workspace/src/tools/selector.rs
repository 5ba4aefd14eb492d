//! A label selector of Kubernetes.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::Value;

use crate::data::typed;

#[derive(Default, Deserialize)]
pub struct Selector {
    match_labels: BTreeMap<String, String>,
    match_expressions: Vec<Requirement>,
}

#[derive(Default, Deserialize)]
struct Requirement {
    key: String,
    operator: String,
    values: Vec<String>,
}

impl Selector {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    pub fn selects_object(&self, object: &Value) -> bool {
        self.selects(&typed(&object["metadata"]["labels"]))
    }

    pub fn selects(&self, labels: &HashMap<String, String>) -> bool {
        let holds = |Requirement { key, operator, values }: &Requirement| match (&**operator, labels.get(key))
        {
            ("In", value) => value.is_some_and(|value| values.contains(value)),
            ("NotIn", value) => value.is_none_or(|value| !values.contains(value)),
            ("Exists", value) => value.is_some(),
            (_, value) => value.is_none(),
        };
        self.match_labels.iter().all(|(key, wanted)| labels.get(key) == Some(wanted))
            && self.match_expressions.iter().all(holds)
    }
}
