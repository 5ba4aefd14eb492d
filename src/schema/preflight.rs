//! What an API server will do to the objects that it stores, once it has our CRDs.

use std::{collections::HashMap, fmt};

use serde_json::Value;

use super::{CrdOptions, crd};
use crate::{
    diagnostic::{FieldPath, Trail},
    model::resource::{Kind, ResourceType},
};

/// One way in which new CRDs would harm a stored object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hazard {
    /// What would happen.
    pub kind: HazardKind,
    /// The value to blame.
    pub path: FieldPath,
    /// What is wrong with that value.
    pub cause: String,
}

/// What new CRDs would do to a stored object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HazardKind {
    /// The server would no longer show the value, and the next write would erase it.
    LosesData,
    /// The server would refuse every server-side apply to the object, also one that corrects it.
    RefusesApply,
    /// The CRDs do not serve the object's version.
    NotServed,
    /// The server would refuse every update that changes the list around the value, until that is mended.
    RefusesUpdates,
    /// The server would refuse every update that leaves the value as it is, also one that removes a finalizer.
    TrapsFinalizers,
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = match self.kind {
            HazardKind::LosesData => "would lose data",
            HazardKind::RefusesApply => "would stop taking server-side apply",
            HazardKind::RefusesUpdates => "would stop taking updates",
            HazardKind::TrapsFinalizers => "could not be deleted",
            HazardKind::NotServed => "would not be served",
        };
        write!(f, "{outcome}: {}: {}", self.path, self.cause)
    }
}

/// Returns a function that says what these CRDs would do to one exported object. It gives `None` for another tool's kind.
///
/// ```
/// use blanketops_contract::schema::{CrdOptions, HazardKind, preflight};
///
/// let stored = serde_json::json!({
///     "apiVersion": "networks.blanketops.dev/v1alpha1", "kind": "Route", "spec": {"contract": {"newer": 1}},
/// });
/// let hazards_of = preflight(&CrdOptions::new().strict(true));
/// assert!(hazards_of(&stored).unwrap().iter().any(|hazard| hazard.kind == HazardKind::LosesData));
/// ```
pub fn preflight(options: &CrdOptions) -> impl Fn(&Value) -> Option<Vec<Hazard>> + use<> {
    let served =
        ResourceType::all().filter(|of_type| options.served().any(|version| version == of_type.version));
    let schemas: HashMap<_, _> = served
        .map(|of_type| ((of_type.kind, of_type.api_version.to_owned()), crd::schema(of_type, options)))
        .collect();
    move |object| {
        let kind = Kind::named(object["kind"].as_str()?)?;
        let api_version = object["apiVersion"].as_str()?;
        api_version.strip_prefix(kind.group())?.strip_prefix('/')?;
        let mut found = Found(Vec::new());
        match schemas.get(&(kind, api_version.to_owned())) {
            Some(schema) => found.value(object, schema, &Trail::Root),
            None => found.add(
                HazardKind::NotServed,
                &Trail::Root.field("apiVersion"),
                "these CRDs lack this version",
            ),
        }
        Some(found.0)
    }
}

struct Found(Vec<Hazard>);

impl Found {
    fn add(&mut self, kind: HazardKind, trail: &Trail<'_>, cause: impl Into<String>) {
        self.0.push(Hazard { kind, path: trail.to_path(), cause: cause.into() });
    }

    fn value(&mut self, value: &Value, schema: &Value, trail: &Trail<'_>) {
        match (value, schema["type"].as_str()) {
            (Value::Object(entries), Some("object")) => {
                let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
                for key in required.filter(|key| value[key].is_null()) {
                    self.add(HazardKind::RefusesUpdates, &trail.written(key), "the CRD requires this field");
                }
                for (key, inner) in entries {
                    match schema["properties"].get(key) {
                        _ if key == "metadata" && matches!(trail, Trail::Root) => {}
                        Some(known) => self.value(inner, known, &trail.written(key)),
                        None if keeps_unknown_keys(schema) => {}
                        None => {
                            self.add(HazardKind::LosesData, &trail.written(key), "the CRD has no such field")
                        }
                    }
                }
            }
            (Value::Array(items), Some("array")) => self.list(items, schema, trail),
            (_, None) | (Value::Null, _) | (Value::String(_), Some("string")) => {}
            (Value::Bool(_), Some("boolean")) | (Value::Number(_), Some("integer" | "number")) => {}
            (_, Some(wanted)) => {
                let cause = format!("the CRD wants the type `{wanted}` here");
                if holds_keys(value) && !keeps_unknown_keys(schema) {
                    self.add(HazardKind::LosesData, trail, format!("{cause}, and empties any mapping"));
                }
                self.add(HazardKind::RefusesApply, trail, cause);
            }
        }
    }

    fn list(&mut self, items: &[Value], schema: &Value, trail: &Trail<'_>) {
        let key = schema["x-kubernetes-list-map-keys"][0].as_str();
        for (index, item) in items.iter().enumerate() {
            let trail = trail.index(index);
            if item.is_null() && schema.get("x-kubernetes-list-type").is_some() {
                self.add(HazardKind::RefusesApply, &trail, "the entry is `null`");
            }
            // The server excuses an old mistake in an entry only if it finds the stored entry by its key.
            let has_no_key = |key: &str| !item.is_object() || item[key].is_array() || item[key].is_object();
            if let Some(key) = key.filter(|key| has_no_key(key)) {
                self.add(
                    HazardKind::TrapsFinalizers,
                    &trail,
                    format!("the entry is no mapping with a text as its `{key}`"),
                );
            }
            self.value(item, &schema["items"], &trail);
        }
    }
}

fn keeps_unknown_keys(schema: &Value) -> bool {
    schema["x-kubernetes-preserve-unknown-fields"] == true
}

fn holds_keys(value: &Value) -> bool {
    match value {
        Value::Object(entries) => !entries.is_empty(),
        Value::Array(items) => items.iter().any(holds_keys),
        _ => false,
    }
}
