//! Documents as JSON values: the fields that every Kubernetes object has, and JSON pointers.

pub mod aliases;
mod typed;

use blanketops_contract::manifest::Source;
use serde_json::Value;
pub use typed::typed;

/// Returns a string, or `""` for any other value.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Returns the items of a list, or none for any other value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The data of each document in a text that parses.
pub fn documents_in(text: &str) -> Vec<Value> {
    Source::new(text).documents().filter_map(|document| document.to_value().ok()).collect()
}

/// The data of the first such document, or else null.
pub fn data_of(text: &str) -> Value {
    documents_in(text).into_iter().next().unwrap_or_default()
}

pub fn kind_of(resource: &Value) -> &str {
    text(&resource["kind"])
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

/// A key as a JSON pointer spells it.
pub fn token(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The pointer and the value of each scalar, each empty mapping and each empty list.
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

/// The rest of a pointer that is at or below another: `/a/b` below `/a` is `/b`.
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

/// Sets each of these keys in a mapping, which may not be there yet.
pub fn set_each<'e>(mapping: &mut Value, entries: impl IntoIterator<Item = (&'e String, &'e Value)>) {
    if mapping.is_object() || mapping.is_null() {
        entries.into_iter().for_each(|(key, value)| mapping[key] = value.clone());
    }
}

/// Changes each key and each string, as a tool does that fills a template in each by itself.
pub fn map_texts(value: &Value, change: &mut dyn FnMut(&str) -> Value) -> Value {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter().map(|item| map_texts(item, change)).collect(),
        Value::Object(entries) => {
            entries.iter().map(|(key, inner)| (scalar(&change(key)), map_texts(inner, change))).collect()
        }
        _ => value.clone(),
    }
}
