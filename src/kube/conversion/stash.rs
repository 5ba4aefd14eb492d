//! Takes out of an object what a version has no place for.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{
    kept::{Kept, KeptEntry, KeptField, KeptList, Origins},
    moves, value_at,
};
use crate::{
    diagnostic::Rule,
    model::{
        reflect::{MessageTable, Shape},
        resource::Version,
    },
    validation::invariants,
};

pub struct Stash<'a> {
    pub version: Version,
    pub origins: &'a Origins,
}

impl Stash<'_> {
    /// The metadata is the server's, and a status takes any key in every version.
    pub fn object(&self, object: &mut Map<String, Value>, table: &'static MessageTable) -> Kept {
        let aside = ["apiVersion", "kind", "metadata", "status"].map(|key| object.remove_entry(key));
        let kept = self.message(object, table);
        object.extend(aside.into_iter().flatten());
        kept
    }

    fn message(&self, message: &mut Map<String, Value>, table: &'static MessageTable) -> Kept {
        let mut kept = Kept::default();
        for field in table.widest.fields.iter().filter(|field| table.field(field.key).is_none()) {
            let moved = field.replaced_by.and_then(|place| moves::make(message, field.key, place));
            kept.moved.extend(moved.map(|how| (field.key.to_owned(), how)));
        }
        // A field that this version lacks is entered too, so that its unknown keys keep the version that they were written in.
        for field in table.widest.fields.iter().map(|widest| table.field(widest.key).unwrap_or(widest)) {
            match (field.message(), field.shape, message.get_mut(field.key)) {
                (Some(inner), Shape::Single, Some(Value::Object(mapping))) => {
                    let below = Some(self.message(mapping, inner)).filter(|below| !below.is_empty());
                    kept.mappings.extend(below.map(|below| (field.key.to_owned(), below)));
                }
                (Some(inner), Shape::List, Some(Value::Array(items))) => {
                    kept.lists.extend(self.list(items, inner).map(|list| (field.key.to_owned(), list)));
                }
                _ => {}
            }
        }
        let lacking: Vec<_> = message.keys().filter(|key| table.field(key).is_none()).cloned().collect();
        for key in lacking {
            let is_known = table.widest.field(&key).is_some();
            let version = (!is_known).then(|| self.origins.of(&key, &message[&key]).to_owned());
            if version.as_deref() != Some(self.version.name())
                && let Some(value) = message.remove(&key)
            {
                let beside = rivals(message, table, &key);
                kept.fields.insert(key, KeptField { value, version, beside });
            }
        }
        kept
    }

    fn list(&self, items: &mut [Value], table: &'static MessageTable) -> Option<KeptList> {
        let length = items.len();
        let stash = |(index, item): (usize, &mut Value)| {
            let kept = self.message(item.as_object_mut()?, table);
            (!kept.is_empty()).then(|| KeptEntry { index, rest: item.clone(), kept })
        };
        let entries: Vec<_> = items.iter_mut().enumerate().filter_map(stash).collect();
        (!entries.is_empty()).then_some(KeptList { length, entries })
    }
}

/// The values that decide whether a field conflicts with the rest of its message.
fn rivals(message: &Map<String, Value>, table: &MessageTable, key: &str) -> BTreeMap<String, Value> {
    let states = invariants::of(table).forbidden.iter();
    let conflicts = states.filter(|state| state.rule == Rule::ConflictingFields && state.at == key);
    let paths = conflicts.flat_map(|state| state.when).map(|test| test.path()).filter(|path| *path != key);
    paths.map(|path| (path.to_owned(), value_at(message, path).cloned().unwrap_or_default())).collect()
}
