//! The fields in which two states of a resource differ.

use std::collections::BTreeSet;

use blanketops_contract::{FieldPath, Release};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use similar::{Algorithm, DiffTag};

use super::pairs::Held;
use crate::data::{items, token};

/// The pointers of what identifies a resource.
const IDENTITY: [&str; 3] = ["/kind", "/metadata/name", "/metadata/namespace"];
/// Longer lists are compared entry by entry, since aligning them costs the product of their lengths.
const MAX_ALIGNED: usize = 2000;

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

/// A field that only a named release sees change, because it cannot read one of the spellings, counts too.
pub fn between(old: Option<&Held<'_>>, new: Option<&Held<'_>>) -> Vec<FieldChange> {
    let meaning = |held: Option<&Held<'_>>, release: Option<Release>| {
        let document = held?.resource.document();
        release.map_or_else(|| document.meaning(), |release| document.meaning_to(release))
    };
    let changes_to = |release| {
        let [before, after] = [old, new].map(|held| meaning(held, release).unwrap_or_default());
        let mut differ = Differ { has_both: old.is_some() && new.is_some(), changes: Vec::new() };
        differ.add("", &before, &after);
        differ.changes
    };
    let Some((old, new)) = old.zip(new) else { return changes_to(None) };
    if old.text.is_some() && old.text == new.text {
        return Vec::new();
    }
    let mut changes = changes_to(None);
    for release in new.project.settings.releases().named() {
        let known: BTreeSet<_> = changes.iter().map(|change| change.path.clone()).collect();
        changes.extend(changes_to(Some(release)).into_iter().filter(|change| !known.contains(&change.path)));
    }
    changes
}

struct Differ {
    /// A resource that only one state has is listed down to its single values.
    has_both: bool,
    changes: Vec<FieldChange>,
}

impl Differ {
    fn add(&mut self, pointer: &str, before: &Value, after: &Value) {
        if before == after || IDENTITY.contains(&pointer) {
            return;
        }
        let are_both =
            |is_it: fn(&Value) -> bool| [before, after].iter().all(|value| is_it(value) || value.is_null());
        let mappings = [after, before].into_iter().filter_map(Value::as_object);
        let keys: BTreeSet<_> = mappings.flat_map(|entries| entries.keys()).collect();
        if are_both(Value::is_object) && !keys.is_empty() {
            for key in keys {
                self.add(&format!("{pointer}/{}", token(key)), &before[key], &after[key]);
            }
        } else if are_both(Value::is_array) && items(before).len() + items(after).len() > 0 {
            self.add_lists(pointer, items(before), items(after));
        } else {
            self.push(pointer, before, after);
        }
    }

    /// Equal entries are aligned first, so that an insertion does not change all the entries after it.
    fn add_lists(&mut self, pointer: &str, before: &[Value], after: &[Value]) {
        let stretches = if before.len().max(after.len()) > MAX_ALIGNED {
            vec![(0..before.len(), 0..after.len())]
        } else {
            let [old, new] = [before, after].map(|list| Vec::from_iter(list.iter().map(Value::to_string)));
            let all = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
            let unequal = all.iter().filter(|stretch| stretch.tag() != DiffTag::Equal);
            unequal.map(|stretch| (stretch.old_range(), stretch.new_range())).collect()
        };
        for (old, new) in stretches {
            for offset in 0..old.len().max(new.len()) {
                let [was, is] = [before[old.clone()].get(offset), after[new.clone()].get(offset)];
                let pointer =
                    format!("{pointer}/{}", offset + if is.is_some() { new.start } else { old.start });
                let is_whole_entry = self.has_both && was.is_some() != is.is_some();
                let [was, is] = [was, is].map(|entry| entry.unwrap_or(&Value::Null));
                if is_whole_entry { self.push(&pointer, was, is) } else { self.add(&pointer, was, is) }
            }
        }
    }

    fn push(&mut self, pointer: &str, before: &Value, after: &Value) {
        let path = FieldPath::from_pointer(pointer).to_string();
        self.changes.push(FieldChange { path, before: before.clone(), after: after.clone() });
    }
}
