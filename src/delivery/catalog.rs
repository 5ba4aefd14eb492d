//! A view of a cluster that changes.

use std::{any::Any, borrow::Cow, ops::Deref, sync::Arc};

use super::{
    Reference, ResourceId, ResourceSet, ResourceSummary, Stored, index::anywhere, verdicts::Verdicts,
};
use crate::{
    model::{
        convert::convert_lossy,
        resource::{AsResource, ContractKind},
    },
    release::Release,
};

/// The latest of each resource, by identity, with every query of a [`ResourceSet`].
///
/// A set is for judging manifests: it keeps duplicates to report them, and only a summary of each resource. A catalog
/// is for following a cluster: it keeps the typed values, and a later one replaces an earlier one. It answers in the
/// order of the identities.
///
/// Asked for a type of another version than a resource's own, it converts, and leaves out what that version lacks.
///
/// ```
/// use blanketops_contract::{delivery::{Catalog, references}, environments::v1::ServiceUnit, networks::v1::Route};
///
/// let mut route = Route::new("shop", Default::default());
/// route.contract_mut().service_unit_ref = Some("api".into());
/// let mut catalog = Catalog::from_iter([ServiceUnit::new("api", Default::default())]);
///
/// let reference = &references(&route)[0];
/// assert_eq!(catalog.follow::<ServiceUnit>(reference).unwrap().metadata().name, "api");
/// assert!(catalog.remove(&reference.target).is_some());
/// assert!(catalog.follow::<ServiceUnit>(reference).is_none());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    set: ResourceSet,
    /// By position in the set. A document that could not be read counts as existing, and has no value.
    values: Vec<Option<Stored>>,
    pub(super) verdicts: Verdicts,
}

/// A resource as a catalog would keep it.
pub struct Entry {
    summary: Arc<ResourceSummary>,
    pub stored: Stored,
}

impl Catalog {
    /// Makes an empty catalog, which puts a resource without a namespace in `default`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes an empty catalog that reads its resources as a release does, like [`ResourceSet::for_platform`].
    ///
    /// It hands them out in the contract's spelling.
    pub fn for_platform(release: Release, default_namespace: impl Into<String>) -> Self {
        Self::with_values(ResourceSet::for_platform(release, default_namespace), Vec::new())
    }

    pub(crate) fn with_values(set: ResourceSet, values: Vec<Option<Stored>>) -> Self {
        Self { set, values, verdicts: Verdicts::default() }
    }

    pub(crate) fn into_set(self) -> ResourceSet {
        self.set
    }

    /// Keeps a copy of a resource, valid or not, and returns the one that had its identity.
    ///
    /// A resource without a name has no identity, and replaces none.
    pub fn replace(&mut self, resource: &impl AsResource) -> Option<Stored> {
        self.put(self.entry_for(resource))
    }

    pub(crate) fn entry_for(&self, resource: &impl AsResource) -> Entry {
        let parts = resource.parts();
        let releases = self.set.releases;
        let namespace = &self.set.default_namespace;
        let respelled = (!releases.is_none()).then(|| releases.read_typed(parts));
        let summary = Arc::new(ResourceSummary::of_either(parts, respelled.as_ref(), namespace, releases));
        Entry { summary, stored: Stored::of(parts, respelled) }
    }

    pub(crate) fn put(&mut self, Entry { summary, stored }: Entry) -> Option<Stored> {
        self.make_keyed();
        if !self.stored(&summary.id).is_some_and(|before| before.is_judged_like(&stored)) {
            self.verdicts = Verdicts::default();
        }
        let Some(position) = self.set.position(&summary.id) else {
            self.set.add(summary);
            self.values.push(Some(stored));
            return None;
        };
        self.set.put(position, summary);
        self.values[position].replace(stored)
    }

    /// Does what [`replace`](Self::replace) does, where what was there is of no interest.
    pub fn insert(&mut self, resource: &impl AsResource) {
        self.replace(resource);
    }

    /// Takes the resource with this identity out, and returns it.
    pub fn remove(&mut self, id: &ResourceId) -> Option<Stored> {
        self.make_keyed();
        let position = self.set.look_up(id)?;
        self.verdicts = Verdicts::default();
        self.set.swap_remove(position);
        self.values.swap_remove(position)
    }

    /// Returns the resource with this identity, malformed or not.
    pub fn stored(&self, id: &ResourceId) -> Option<&Stored> {
        self.values[self.set.look_up(id)?].as_ref()
    }

    /// Returns the resource with this identity, if it is of that kind and could be read. It is not validated.
    ///
    /// [`stored`](Self::stored) tells a malformed resource from a missing one.
    pub fn get<K: ContractKind>(&self, id: &ResourceId) -> Option<Cow<'_, K>> {
        self.at(self.set.look_up(id)?)
    }

    /// Like [`get`](Self::get), for the resource that a reference leads to.
    pub fn follow<K: ContractKind>(&self, reference: &Reference) -> Option<Cow<'_, K>> {
        if reference.any_namespace && !self.contains(&reference.target) {
            let namesakes = self.set.names.get(&self.set, &anywhere(&reference.target));
            return self.at(namesakes.first()?.0);
        }
        self.get(&reference.target)
    }

    /// Returns every resource of a kind that could be read.
    pub fn all<K: ContractKind>(&self) -> impl Iterator<Item = Cow<'_, K>> {
        self.set.of_kind(K::KIND).filter_map(|(position, _)| self.at(position))
    }

    /// The position of the Environment that composes a resource.
    pub(crate) fn environment_of(&self, member: &ResourceId) -> Option<usize> {
        self.set.look_up(self.set.environments_of(member).first()?)
    }

    /// A checker's catalog has the order and the duplicates of its files, until a copy of it is changed.
    fn make_keyed(&mut self) {
        if self.set.is_keyed() {
            return;
        }
        let mut keyed = Self::with_values(self.set.empty_and_keyed(), Vec::new());
        for (position, summary) in self.set.distinct() {
            keyed.set.add(Arc::clone(summary));
            keyed.values.push(self.values[position].take());
        }
        *self = keyed;
    }

    fn at<K: ContractKind>(&self, position: usize) -> Option<Cow<'_, K>> {
        let value = self.values[position].as_ref()?.get().ok()?;
        match (value.parts().message as &dyn Any).downcast_ref() {
            Some(same) => Some(Cow::Borrowed(same)),
            None => convert_lossy(value).ok().map(|(converted, _)| Cow::Owned(converted)),
        }
    }
}

impl Deref for Catalog {
    type Target = ResourceSet;

    fn deref(&self) -> &ResourceSet {
        &self.set
    }
}

/// Of two resources with one identity, the later stays.
impl<R: AsResource> Extend<R> for Catalog {
    fn extend<I: IntoIterator<Item = R>>(&mut self, resources: I) {
        resources.into_iter().for_each(|resource| self.insert(&resource));
    }
}

impl<R: AsResource> FromIterator<R> for Catalog {
    fn from_iter<I: IntoIterator<Item = R>>(resources: I) -> Self {
        let mut catalog = Self::new();
        catalog.extend(resources);
        catalog
    }
}
