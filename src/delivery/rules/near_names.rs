//! Suggests a name without comparing each missing one with all that exist.

use foldhash::HashMap;

use crate::{
    delivery::{ResourceId, ResourceSet},
    diagnostic::text::closest,
    model::resource::Kind,
};

/// How many names are tried on each side of where the missing one would stand.
const REACH: usize = 3;

/// The names of each kind and namespace, sorted from their start and from their end.
/// A typo leaves one end intact, so the name that was meant is near in one of the two orders.
pub struct NearNames<'a>(HashMap<(Kind, &'a str), [Vec<&'a str>; 2]>);

impl<'a> NearNames<'a> {
    pub fn of(set: &'a ResourceSet) -> Self {
        let mut groups: HashMap<_, [Vec<&str>; 2]> = HashMap::default();
        for (_, summary) in set.distinct().filter(|(_, summary)| !summary.id.name.is_empty()) {
            groups.entry((summary.id.kind, summary.id.namespace())).or_default()[0].push(summary.id.name());
        }
        for [by_start, by_end] in groups.values_mut() {
            by_start.sort_unstable();
            by_end.clone_from(by_start);
            by_end.sort_unstable_by(|a, b| a.bytes().rev().cmp(b.bytes().rev()));
        }
        Self(groups)
    }

    pub fn nearest(&self, missing: &'a ResourceId) -> Option<&'a str> {
        let ([by_start, by_end], name) = (self.0.get(&(missing.kind, missing.namespace()))?, missing.name());
        let from_start = around(by_start, by_start.partition_point(|other| *other < name));
        let from_end =
            around(by_end, by_end.partition_point(|other| other.bytes().rev().lt(name.bytes().rev())));
        closest(name, from_start.iter().chain(from_end).copied())
    }
}

fn around<T>(items: &[T], place: usize) -> &[T] {
    &items[place.saturating_sub(REACH)..items.len().min(place + REACH)]
}
