//! Reads other tools' documents, in which any key may be missing or of another type.

use blanketops_contract::{Kind, manifest::Source};
use serde_json::Value;

/// What is not a text is an empty one.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// What is not a list is an empty one.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The texts in a list.
pub fn texts(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

/// The data of each document in a text that parses.
pub fn documents_in(text: &str) -> Vec<Value> {
    Source::new(text).documents().filter_map(|document| document.to_value().ok()).collect()
}

pub fn group_of(resource: &Value) -> &str {
    text(&resource["apiVersion"]).split_once('/').map_or("", |(group, _)| group)
}

pub fn name_of(resource: &Value) -> &str {
    text(&resource["metadata"]["name"])
}

pub fn namespace_of(resource: &Value) -> &str {
    text(&resource["metadata"]["namespace"])
}

pub fn is_ours(resource: &Value) -> bool {
    Kind::ALL.iter().any(|kind| kind.group() == group_of(resource))
}

/// A key as a JSON pointer spells it.
pub fn token(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// Each value that is neither a mapping nor a list, or is an empty one, after its pointer.
pub fn leaves(value: &Value) -> Vec<(String, &Value)> {
    let mut leaves = Vec::new();
    add_leaves(String::new(), value, &mut leaves);
    leaves
}

fn add_leaves<'v>(pointer: String, value: &'v Value, leaves: &mut Vec<(String, &'v Value)>) {
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            for (key, inner) in entries {
                add_leaves(format!("{pointer}/{}", token(key)), inner, leaves);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, inner) in items.iter().enumerate() {
                add_leaves(format!("{pointer}/{index}"), inner, leaves);
            }
        }
        _ => leaves.push((pointer, value)),
    }
}

/// The rest of a pointer that is at or below another.
pub fn below<'p>(pointer: &'p str, outer: &str) -> Option<&'p str> {
    pointer.strip_prefix(outer).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A single value as a template prints it.
pub fn scalar(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    }
}

/// Lays one value over another. Mappings are merged key by key, and a null changes nothing.
pub fn merge(value: &mut Value, overrides: &Value) {
    match overrides {
        Value::Null => {}
        Value::Object(entries) if value.is_object() => {
            for (key, inner) in entries {
                merge(&mut value[key], inner);
            }
        }
        _ => *value = overrides.clone(),
    }
}
