//! The fields in which two states of a resource differ.

use std::collections::BTreeSet;

use blanketops_contract::FieldPath;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::data::token;

/// The pointers of what identifies a resource.
const IDENTITY: [&str; 3] = ["/kind", "/metadata/name", "/metadata/namespace"];

/// One value that differs.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct FieldChange {
    /// The field, in the contract's spelling.
    pub path: String,
    /// It is null if the field was not set.
    pub before: Value,
    /// It is null if the field is no longer set.
    pub after: Value,
}

pub fn between(before: &Value, after: &Value) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    add_changes("", before, after, &mut changes);
    changes
}

fn add_changes(pointer: &str, before: &Value, after: &Value, changes: &mut Vec<FieldChange>) {
    if before == after || IDENTITY.contains(&pointer) {
        return;
    }
    let are_both =
        |is_it: fn(&Value) -> bool| [before, after].iter().all(|value| is_it(value) || value.is_null());
    let mappings = [after, before].into_iter().filter_map(Value::as_object);
    let keys: BTreeSet<_> = mappings.flat_map(|entries| entries.keys()).collect();
    let length = [before, after].iter().filter_map(|value| value.as_array()).map(Vec::len).max().unwrap_or(0);
    if are_both(Value::is_object) && !keys.is_empty() {
        for key in keys {
            add_changes(&format!("{pointer}/{}", token(key)), &before[key], &after[key], changes);
        }
    } else if are_both(Value::is_array) && length > 0 {
        for index in 0..length {
            add_changes(&format!("{pointer}/{index}"), &before[index], &after[index], changes);
        }
    } else {
        let path = FieldPath::from_pointer(pointer).to_string();
        changes.push(FieldChange { path, before: before.clone(), after: after.clone() });
    }
}
