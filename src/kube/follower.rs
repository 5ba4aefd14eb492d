//! Keeps a catalog equal to what a watch sees.

use std::{collections::BTreeSet, marker::PhantomData};

use super::Object;
use crate::{
    delivery::{Catalog, ResourceId},
    model::resource::ContractKind,
};

/// What a watch reports. The variants are those of kube's `watcher::Event`, which needs a runtime.
#[derive(Clone, Debug)]
pub enum Event<K: ContractKind> {
    /// An object was added or changed.
    Apply(Object<K>),
    /// An object was deleted.
    Delete(Object<K>),
    /// The watch begins to list every object, as it does first and after it has lost its place.
    Init,
    /// One object of that list.
    InitApply(Object<K>),
    /// The list is complete. What it did not have is gone.
    InitDone,
}

/// Applies the events of one kind's watch to a [`Catalog`], and says whom to wake.
///
/// ```
/// use blanketops_contract::{
///     delivery::Catalog,
///     environments::v1::Build,
///     kube::{Event, Follower, Object},
/// };
///
/// let mut catalog = Catalog::new();
/// let mut builds = Follower::all();
/// builds.apply(&mut catalog, Event::Apply(Object::new(&Build::new("shop", Default::default()))?));
///
/// // It was deleted while the watch was down.
/// builds.apply(&mut catalog, Event::Init);
/// let to_wake = builds.apply(&mut catalog, Event::InitDone);
/// assert_eq!(to_wake.first().unwrap().name(), "shop");
/// assert_eq!(catalog.ids().count(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Follower<K> {
    namespace: Option<String>,
    /// What the list in progress has had so far.
    listed: Option<BTreeSet<ResourceId>>,
    /// What a list has changed. Their neighbours are looked for once, at its end, as many share the same.
    changed_by_list: BTreeSet<ResourceId>,
    has_listed: bool,
    kind: PhantomData<fn(K)>,
}

impl<K: ContractKind> Follower<K> {
    /// Follows a watch of every namespace. A list then drops every resource of the kind that it lacks.
    pub fn all() -> Self {
        Self {
            namespace: None,
            listed: None,
            changed_by_list: BTreeSet::new(),
            has_listed: false,
            kind: PhantomData,
        }
    }

    /// Follows a watch of one namespace, and leaves the others alone.
    pub fn namespaced(namespace: impl Into<String>) -> Self {
        Self { namespace: Some(namespace.into()), ..Self::all() }
    }

    /// Whether a list has been completed. Until then, the catalog may lack what exists.
    pub fn has_listed(&self) -> bool {
        self.has_listed
    }

    /// Applies an event. Returns each resource that it changed, with those that the change
    /// [affects](crate::delivery::ResourceSet::affected_by).
    pub fn apply(&mut self, catalog: &mut Catalog, event: Event<K>) -> BTreeSet<ResourceId> {
        match event {
            Event::Apply(object) => self.replace(catalog, &object),
            Event::Delete(object) => remove(catalog, &ResourceId::of(&object)),
            Event::Init => {
                self.listed = Some(BTreeSet::new());
                BTreeSet::new()
            }
            Event::InitApply(object) => {
                if let Some(listed) = &mut self.listed {
                    listed.insert(catalog.placed(&ResourceId::of(&object)));
                }
                self.replace(catalog, &object)
            }
            Event::InitDone => self.drop_unlisted(catalog),
        }
    }

    fn drop_unlisted(&mut self, catalog: &mut Catalog) -> BTreeSet<ResourceId> {
        let Some(listed) = self.listed.take() else { return BTreeSet::new() };
        self.has_listed = true;
        let is_watched = |id: &ResourceId| {
            id.kind() == K::KIND && self.namespace.as_ref().is_none_or(|watched| watched == id.namespace())
        };
        let gone: Vec<_> =
            catalog.ids().filter(|id| is_watched(id) && !listed.contains(id)).cloned().collect();
        let mut to_wake: BTreeSet<_> = gone.iter().flat_map(|id| remove(catalog, id)).collect();
        to_wake.extend(catalog.neighbours(&std::mem::take(&mut self.changed_by_list)));
        to_wake
    }

    fn replace(&mut self, catalog: &mut Catalog, object: &Object<K>) -> BTreeSet<ResourceId> {
        let id = catalog.placed(&ResourceId::of(object));
        // The change may take its label away, and with that its Environment. It may also end a clash.
        let environments = catalog.environments_of(&id);
        let entry = catalog.entry_for(object);
        let is_judged_anew = !catalog.stored(&id).is_some_and(|before| before.is_judged_like(&entry.stored));
        let old_neighbours = catalog.neighbours(is_judged_anew.then_some(&id));
        if catalog.put(entry).as_ref() == catalog.stored(&id) && !is_judged_anew {
            return BTreeSet::new();
        }
        let mut to_wake = catalog.dependents(&id);
        to_wake.extend(environments);
        if is_judged_anew {
            to_wake.extend(old_neighbours);
            if self.listed.is_some() {
                self.changed_by_list.insert(id.clone());
            } else {
                to_wake.extend(catalog.neighbours([&id]));
            }
        }
        to_wake.insert(id);
        to_wake
    }
}

fn remove(catalog: &mut Catalog, id: &ResourceId) -> BTreeSet<ResourceId> {
    let mut to_wake = catalog.affected_by(id);
    if catalog.remove(id).is_none() {
        return BTreeSet::new();
    }
    to_wake.insert(catalog.placed(id));
    to_wake
}
