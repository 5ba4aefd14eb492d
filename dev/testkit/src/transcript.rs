//! What a release's command answered, and whether a later one answers the same.

use std::{path::Path, process::Command};

use serde_json::{Value, json};

use crate::{Ran, read};

/// Keys whose values are wording, or that a release changes by being one.
const NOT_PROMISED: [&str; 5] = ["message", "help", "reason", "tool", "ruleIndex"];

/// Runs each line of a transcript folder's `commands.txt` in its `inputs`, and keeps the status and any JSON.
pub fn answers(binary: &Path, folder: &Path) -> Vec<Value> {
    let answer = |line: &str| {
        let mut command = Command::new(binary);
        // A copy outside the repository, whose root would become part of SARIF's paths.
        let inputs = crate::Scratch::copy_of(&folder.join("inputs"));
        command.args(line.split(' ')).current_dir(inputs.path("")).env_remove("GITHUB_WORKSPACE");
        let ran = Ran::of(&mut command, "");
        let mut output = ran.out.parse().unwrap_or(Value::Null);
        remove_wording(&mut output);
        json!({"command": line, "status": ran.status, "output": output})
    };
    read(folder.join("commands.txt")).lines().map(answer).collect()
}

fn remove_wording(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_wording),
        Value::Object(entries) => {
            for (key, value) in entries {
                if NOT_PROMISED.contains(&key.as_str()) && !value.is_null() {
                    *value = "…".into();
                }
                remove_wording(value);
            }
        }
        _ => {}
    }
}

/// Whether `later` says all that `released` does. An object may have gained keys.
pub fn keeps(released: &Value, later: &Value) -> bool {
    match (released, later) {
        (Value::Object(released), Value::Object(later)) => {
            released.iter().all(|(key, value)| later.get(key).is_some_and(|later| keeps(value, later)))
        }
        (Value::Array(released), Value::Array(later)) => {
            released.len() == later.len() && released.iter().zip(later).all(|(a, b)| keeps(a, b))
        }
        _ => released == later,
    }
}
