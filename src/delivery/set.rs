use std::{
    borrow::Borrow,
    hash::{Hash, Hasher},
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;

use super::{ResourceId, ResourceSummary, index::Index};
use crate::{
    model::resource::{AsResource, Kind},
    release::{Release, Releases},
};

/// Resources of any kinds and versions, indexed by kind, namespace and name.
///
/// It keeps a summary of each and borrows nothing. Of two with one identity, the first counts.
///
/// ```
/// use blanketops_contract::{Rule, delivery::{Completeness, ResourceSet}, networks::v1::Route};
///
/// let mut route = Route::new("shop", Default::default());
/// route.contract_mut().service_unit_ref = Some("api".into());
///
/// let findings = ResourceSet::from_iter([&route]).check(Completeness::Partial);
/// assert_eq!(findings[0].violation.rule, Rule::MissingReference);
/// assert_eq!(findings[0].resource.to_string(), "Route default/shop");
/// ```
#[derive(Clone, Debug)]
pub struct ResourceSet {
    pub(super) default_namespace: String,
    pub(super) releases: Releases,
    labels: Index,
    pub(super) referrers: Index,
    pub(super) names: Index,
    pub(super) stakes: Index,
    /// In a keyed set, the positions in the order of their identities, sorted when they are first needed.
    sorted: Option<OnceLock<Vec<usize>>>,
    pub(super) summaries: Vec<Arc<ResourceSummary>>,
    /// Beside the summaries, so that a rule about one kind touches no other's memory.
    kinds: Vec<Kind>,
    positions: HashMap<ById, usize>,
    /// The position of each duplicate, and of the resource that it repeats.
    pub(super) duplicates: Vec<(usize, usize)>,
}

impl ResourceSet {
    /// Makes an empty set, which puts a resource without a namespace in `default`.
    pub fn new() -> Self {
        Self::with_default_namespace("default")
    }

    /// Makes an empty set, which puts a resource without a namespace in this one.
    pub fn with_default_namespace(namespace: impl Into<String>) -> Self {
        Self {
            default_namespace: namespace.into(),
            releases: Releases::NONE,
            labels: Index::of_labels(),
            referrers: Index::of_referrers(),
            names: Index::of_names(),
            stakes: Index::of_stakes(),
            sorted: None,
            summaries: Vec::new(),
            kinds: Vec::new(),
            positions: HashMap::default(),
            duplicates: Vec::new(),
        }
    }

    /// Makes an empty set that reads its resources as a release of the platform does.
    ///
    /// A resource whose label names an Environment is then a member of that, the set's rules include the release's,
    /// and a secrets plan has the release's names.
    pub fn for_platform(release: Release, default_namespace: impl Into<String>) -> Self {
        Self::for_releases(release.into(), default_namespace)
    }

    /// Like [`for_platform`](Self::for_platform), for several releases or for one that is not known.
    pub fn for_releases(releases: Releases, default_namespace: impl Into<String>) -> Self {
        Self { releases, ..Self::with_default_namespace(default_namespace) }
    }

    /// Adds a resource, valid or not.
    pub fn insert(&mut self, resource: &impl AsResource) {
        self.add(Arc::new(ResourceSummary::of(resource.parts(), &self.default_namespace, self.releases)));
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.positions.reserve(more);
    }

    pub(crate) fn add(&mut self, summary: Arc<ResourceSummary>) {
        let position = self.summaries.len();
        let mut first = position;
        if !summary.id.name.is_empty() {
            first = *self.positions.entry(ById(Arc::clone(&summary))).or_insert(position);
        }
        if first == position {
            self.reindex(position, None, Some(&summary));
        } else {
            self.duplicates.push((position, first));
        }
        self.forget_order();
        self.kinds.push(summary.id.kind);
        self.summaries.push(summary);
    }

    /// Returns the identity of the resource at a position, counting from 0.
    ///
    /// The resources are in the order in which they were added, and in a catalog in that of their identities.
    pub fn id(&self, position: usize) -> Option<&ResourceId> {
        (position < self.summaries.len()).then(|| &self.summaries[self.in_order(position)].id)
    }

    /// Returns the identity of each resource, duplicates aside.
    pub fn ids(&self) -> impl Iterator<Item = &ResourceId> {
        self.distinct().map(|(_, summary)| &summary.id)
    }

    pub(super) fn position(&self, id: &ResourceId) -> Option<usize> {
        self.positions.get(id).copied()
    }

    pub(super) fn find(&self, id: &ResourceId) -> Option<(usize, &ResourceSummary)> {
        self.position(id).map(|position| (position, &*self.summaries[position]))
    }

    /// The resources whose label names this Environment. Without a release, no label counts.
    pub(super) fn labelled<'s>(
        &'s self,
        environment: &ResourceId,
    ) -> impl Iterator<Item = &'s ResourceSummary> + use<'s> {
        self.labels.get(self, environment).into_iter().map(|(position, _)| &*self.summaries[position])
    }

    /// Like [`distinct`](Self::distinct), for one kind.
    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = (usize, &Arc<ResourceSummary>)> {
        self.distinct().filter(move |(position, _)| self.kinds[*position] == kind)
    }

    /// Every resource with its position, duplicates aside.
    pub(super) fn distinct(&self) -> impl Iterator<Item = (usize, &Arc<ResourceSummary>)> {
        let is_first =
            |position: &usize| self.duplicates.binary_search_by_key(position, |pair| pair.0).is_err();
        let positions = (0..self.summaries.len()).map(|rank| self.in_order(rank));
        positions.filter(is_first).map(|position| (position, &self.summaries[position]))
    }

    fn reindex(
        &mut self,
        position: usize,
        before: Option<&ResourceSummary>,
        after: Option<&ResourceSummary>,
    ) {
        for index in [&mut self.labels, &mut self.referrers, &mut self.names, &mut self.stakes] {
            index.update(position, before, after);
        }
    }
}

/// A catalog's set has one resource for each identity, and answers in the order of the identities. So no answer
/// depends on the changes that led to what it holds.
impl ResourceSet {
    pub(super) fn is_keyed(&self) -> bool {
        self.sorted.is_some()
    }

    /// An empty keyed set that reads resources as this one does.
    pub(super) fn empty_and_keyed(&self) -> Self {
        Self { sorted: Some(OnceLock::new()), ..Self::for_releases(self.releases, &self.default_namespace) }
    }

    /// Returns a plain set with the oldest resource first, and for each of its positions the rank in this set.
    pub(super) fn oldest_first(&self) -> (Self, Vec<usize>) {
        let mut ranked: Vec<_> = self.distinct().map(|(_, summary)| summary).enumerate().collect();
        ranked.sort_by_key(|(_, summary)| summary.created);
        let mut plain = Self::for_releases(self.releases, &self.default_namespace);
        for (_, summary) in &ranked {
            plain.add(Arc::clone(summary));
        }
        (plain, ranked.into_iter().map(|(rank, _)| rank).collect())
    }

    /// The number for which [`id`](Self::id) returns this identity.
    pub(super) fn rank_of(&self, id: &ResourceId) -> Option<usize> {
        match self.sorted_positions() {
            Some(positions) => {
                positions.binary_search_by_key(&id, |&position| &self.summaries[position].id).ok()
            }
            None => self.position(id),
        }
    }

    /// Takes the place of the resource with the same identity.
    pub(super) fn put(&mut self, position: usize, summary: Arc<ResourceSummary>) {
        let old = std::mem::replace(&mut self.summaries[position], Arc::clone(&summary));
        self.reindex(position, Some(&old), Some(&summary));
        // A map keeps its old key, which would keep the old summary alive.
        self.positions.remove(&old.id);
        self.positions.insert(ById(summary), position);
    }

    /// Removes a resource, and moves the last to its position.
    pub(super) fn swap_remove(&mut self, position: usize) {
        let removed = self.summaries.swap_remove(position);
        self.kinds.swap_remove(position);
        self.positions.remove(&removed.id);
        self.reindex(position, Some(&removed), None);
        if let Some(moved) = self.summaries.get(position).cloned() {
            self.reindex(self.summaries.len(), Some(&moved), None);
            self.reindex(position, None, Some(&moved));
            if let Some(known) = self.positions.get_mut(&moved.id) {
                *known = position;
            }
        }
        self.forget_order();
    }

    fn forget_order(&mut self) {
        if let Some(sorted) = &mut self.sorted {
            sorted.take();
        }
    }

    /// The position of the resource that so many others come before.
    fn in_order(&self, rank: usize) -> usize {
        self.sorted_positions().map_or(rank, |positions| positions[rank])
    }

    fn sorted_positions(&self) -> Option<&[usize]> {
        Some(self.sorted.as_ref()?.get_or_init(|| {
            let mut positions: Vec<usize> = (0..self.summaries.len()).collect();
            positions.sort_by_key(|&position| &self.summaries[position].id);
            positions
        }))
    }
}

impl Default for ResourceSet {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: AsResource> Extend<R> for ResourceSet {
    fn extend<I: IntoIterator<Item = R>>(&mut self, resources: I) {
        resources.into_iter().for_each(|resource| self.insert(&resource));
    }
}

impl<R: AsResource> FromIterator<R> for ResourceSet {
    fn from_iter<I: IntoIterator<Item = R>>(resources: I) -> Self {
        let mut set = Self::new();
        set.extend(resources);
        set
    }
}

/// A summary as the key for its identity. A copy of that would make the index four times as large.
#[derive(Clone, Debug)]
struct ById(Arc<ResourceSummary>);

impl Borrow<ResourceId> for ById {
    fn borrow(&self) -> &ResourceId {
        &self.0.id
    }
}

impl Hash for ById {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.id.hash(state);
    }
}

impl PartialEq for ById {
    fn eq(&self, other: &Self) -> bool {
        self.0.id == other.0.id
    }
}

impl Eq for ById {}
