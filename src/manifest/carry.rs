//! Carries the changes between two typed values into the JSON that the first was read from.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};

use super::{WriteError, write::encode_value};
use crate::{
    diagnostic::Trail,
    model::reflect::{Field, Reflect, Value, View},
};

/// The keys by which Kubernetes' lists tell their entries apart.
const IDENTITY_KEYS: [&str; 3] = ["uid", "name", "type"];

/// The value under a key, added if need be. Anything but an object makes way for one.
pub fn entry<'j>(json: &'j mut Json, key: &str) -> &'j mut Json {
    if !json.is_object() {
        *json = Map::new().into();
    }
    &mut json[key]
}

pub fn message(
    json: &mut Json,
    before: &dyn Reflect,
    after: &dyn Reflect,
    trail: &Trail<'_>,
) -> Result<(), WriteError> {
    for field in after.table().fields {
        match (before.get(field), after.get(field)) {
            (before, after) if before == after => {}
            (_, Value::Unset) if !field.always_written => remove(json, field.key),
            (before, after) => value(entry(json, field.key), field, before, after, &trail.field(field.key))?,
        }
    }
    Ok(())
}

fn remove(json: &mut Json, key: &str) {
    if let Json::Object(entries) = json {
        entries.remove(key);
    }
}

/// Returns whether anything was at the path.
#[cfg(feature = "kube")]
pub fn remove_at(json: &mut Json, path: &[crate::diagnostic::Step]) -> bool {
    use crate::diagnostic::Step;

    let Some((step, rest)) = path.split_first() else { return false };
    let key = match step {
        Step::Field(key) => key.to_string(),
        Step::Key(key) => key.clone(),
        Step::Index(index) => index.to_string(),
    };
    match (json, step) {
        (Json::Object(entries), _) if rest.is_empty() => entries.remove(&key).is_some(),
        (Json::Object(entries), _) => entries.get_mut(&key).is_some_and(|inner| remove_at(inner, rest)),
        (Json::Array(items), &Step::Index(index)) if index < items.len() && rest.is_empty() => {
            items.remove(index);
            true
        }
        (Json::Array(items), &Step::Index(index)) => {
            items.get_mut(index).is_some_and(|inner| remove_at(inner, rest))
        }
        _ => false,
    }
}

fn value(
    json: &mut Json,
    field: &Field,
    before: Value<'_>,
    after: Value<'_>,
    trail: &Trail<'_>,
) -> Result<(), WriteError> {
    match (before, after) {
        (Value::Message(before), Value::Message(after)) => message(json, before, after, trail)?,
        (Value::List(_), Value::List(_)) => {
            *json = list(json, field, before.items().collect(), after.items().collect(), trail)?
        }
        (Value::Map(before), Value::Map(after)) => {
            let mut old: BTreeMap<_, _> = Value::entries(before).into_iter().collect();
            for (key, new) in Value::entries(after) {
                match old.remove(key) {
                    Some(old) if old == new => {}
                    old => value(entry(json, key), field, old.unwrap_or(Value::Unset), new, &trail.key(key))?,
                }
            }
            old.into_keys().for_each(|key| remove(json, key));
        }
        _ => {
            *json = encode_value(after, field, trail)?
                .to_value()
                .map_err(|error| WriteError(error.to_string()))?
        }
    }
    Ok(())
}

/// Each entry starts from the JSON of the old entry that it equals, or else shares its identity with.
fn list(
    json: &Json,
    field: &Field,
    before: Vec<Value<'_>>,
    after: Vec<Value<'_>>,
    trail: &Trail<'_>,
) -> Result<Json, WriteError> {
    let mut origins: Vec<Option<usize>> = vec![None; after.len()];
    let mut is_taken = vec![false; before.len()];
    let is_in_place =
        |old: usize, new: usize| old == new && before.len() == after.len() && identity(after[new]).is_none();
    let kinships: [&dyn Fn(usize, usize) -> bool; 3] = [
        &|old, new| before[old] == after[new],
        &|old, new| identity(after[new]).is_some() && identity(before[old]) == identity(after[new]),
        &is_in_place,
    ];
    for is_kin in kinships {
        for (new, origin) in origins.iter_mut().enumerate().filter(|(_, origin)| origin.is_none()) {
            *origin = (0..before.len()).find(|&old| !is_taken[old] && is_kin(old, new));
            origin.inspect(|&old| is_taken[old] = true);
        }
    }
    let entries = origins.into_iter().zip(&after).enumerate().map(|(index, (origin, &new))| {
        let (mut entry, old) =
            origin.map_or((Json::Null, Value::Unset), |old| (json[old].clone(), before[old]));
        if origin.is_none() || old != new {
            value(&mut entry, field, old, new, &trail.index(index))?;
        }
        Ok(entry)
    });
    entries.collect()
}

fn identity(entry: Value<'_>) -> Option<&str> {
    IDENTITY_KEYS
        .iter()
        .map(|key| View { value: entry, field: None }.child(key).text())
        .find(|text| !text.is_empty())
}
