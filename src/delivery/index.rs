//! Finds a set's resources by something other than their own identity.

use std::{collections::BTreeSet, sync::OnceLock};

use foldhash::HashMap;

use super::{ResourceId, ResourceSet, ResourceSummary};
use crate::model::resource::Kind;

/// A resource's position, and which of its keys it is filed under.
type Filed = (usize, usize);

/// It is made when it is first needed, and from then on changed in place.
#[derive(Clone, Debug)]
pub struct Index {
    keys_of: fn(&ResourceSummary) -> Vec<ResourceId>,
    entries: OnceLock<HashMap<ResourceId, BTreeSet<Filed>>>,
}

impl Index {
    /// By the resources that they name, in the order of their links.
    pub fn of_referrers() -> Self {
        Self::by(|summary| {
            let mut keys = Vec::with_capacity(summary.references.len());
            for link in &summary.references {
                keys.push(if link.field.any_namespace {
                    anywhere(&link.target)
                } else {
                    link.target.clone()
                });
            }
            keys
        })
    }

    /// By the Environment that their label names.
    pub fn of_labels() -> Self {
        Self::by(|summary| match summary.id.kind {
            Kind::Environment => Vec::new(),
            _ => summary.labelled_environment().into_iter().collect(),
        })
    }

    /// By their kind and name.
    pub fn of_names() -> Self {
        Self::by(|summary| vec![anywhere(&summary.id)])
    }

    /// By what they may clash over.
    pub fn of_stakes() -> Self {
        Self::by(super::neighbours::keys)
    }

    fn by(keys_of: fn(&ResourceSummary) -> Vec<ResourceId>) -> Self {
        Self { keys_of, entries: OnceLock::new() }
    }

    /// Returns what is filed under a key, in the set's order.
    pub fn get(&self, set: &ResourceSet, key: &ResourceId) -> Vec<Filed> {
        let mut found: Vec<Filed> = self.filed(set, key).into_iter().flatten().copied().collect();
        if set.is_keyed() {
            found.sort_by_key(|&(position, _)| &set.summaries[position].id);
        }
        found
    }

    pub fn count(&self, set: &ResourceSet, key: &ResourceId) -> usize {
        self.filed(set, key).map_or(0, BTreeSet::len)
    }

    /// Returns one of the resources that are filed under a key.
    pub fn any<'s>(&self, set: &'s ResourceSet, key: &ResourceId) -> Option<&'s ResourceSummary> {
        let &(position, _) = self.filed(set, key)?.first()?;
        Some(&set.summaries[position])
    }

    fn filed(&self, set: &ResourceSet, key: &ResourceId) -> Option<&BTreeSet<Filed>> {
        let entries = self.entries.get_or_init(|| {
            let mut entries = HashMap::default();
            for (position, summary) in set.distinct() {
                file(&mut entries, position, (self.keys_of)(summary));
            }
            entries
        });
        entries.get(key)
    }

    /// Follows a change of what is at a position.
    pub fn update(
        &mut self,
        position: usize,
        before: Option<&ResourceSummary>,
        after: Option<&ResourceSummary>,
    ) {
        let Some(entries) = self.entries.get_mut() else { return };
        let old_keys = before.map(self.keys_of).unwrap_or_default();
        let new_keys = after.map(self.keys_of).unwrap_or_default();
        if old_keys == new_keys {
            return;
        }
        for (number, key) in old_keys.iter().enumerate() {
            if let Some(filed) = entries.get_mut(key) {
                filed.remove(&(position, number));
                if filed.is_empty() {
                    entries.remove(key);
                }
            }
        }
        file(entries, position, new_keys);
    }
}

fn file(entries: &mut HashMap<ResourceId, BTreeSet<Filed>>, position: usize, keys: Vec<ResourceId>) {
    for (number, key) in keys.into_iter().enumerate() {
        entries.entry(key).or_default().insert((position, number));
    }
}

/// The key for a kind and a name in any namespace.
pub fn anywhere(id: &ResourceId) -> ResourceId {
    ResourceId::new(id.kind, "", id.name())
}
