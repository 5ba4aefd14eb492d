//! Walks the references between resources, in both directions.

use std::collections::BTreeSet;

use super::{
    ResourceId, ResourceSet,
    index::anywhere,
    summary::{Link, Sound, links_of},
};
use crate::{diagnostic::FieldPath, model::resource::AsResource};

/// One field of a resource that names another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference {
    /// The resource that has the field.
    pub source: ResourceId,
    /// The field.
    pub path: FieldPath,
    /// The resource that it names.
    pub target: ResourceId,
    /// Whether a resource of that kind and name in another namespace serves too.
    pub any_namespace: bool,
}

impl Reference {
    fn new(source: &ResourceId, link: &Link) -> Self {
        Self {
            source: source.clone(),
            path: link.path(),
            target: link.target.clone(),
            any_namespace: link.field.any_namespace,
        }
    }
}

/// Returns what a resource refers to, in the order of its fields.
///
/// ```
/// use blanketops_contract::{Kind, delivery::references, environments::v1::Deployment};
///
/// let mut deployment = Deployment::new("shop", Default::default());
/// deployment.contract_mut().service_units = vec!["web".into(), "api".into()];
///
/// let second = &references(&deployment)[1];
/// assert_eq!((second.target.kind(), second.target.name()), (Kind::ServiceUnit, "api"));
/// assert_eq!(second.path, "spec.contract.serviceUnits[1]");
/// ```
pub fn references(resource: &impl AsResource) -> Vec<Reference> {
    let source = ResourceId::of(resource);
    let links = links_of(Sound::of(resource.parts()).view, source.namespace());
    links.iter().map(|link| Reference::new(&source, link)).collect()
}

impl ResourceSet {
    /// Whether the set has this resource.
    pub fn contains(&self, id: &ResourceId) -> bool {
        self.look_up(id).is_some()
    }

    /// Returns the references of the set's resources that lead to this one, which need not exist itself.
    pub fn referrers(&self, id: &ResourceId) -> Vec<Reference> {
        let mut references = Vec::new();
        for key in [self.placed(id), anywhere(id)] {
            for (position, number) in self.referrers.get(self, &key) {
                let source = &self.summaries[position];
                references.push(Reference::new(&source.id, &source.references[number]));
            }
        }
        references
    }

    /// Returns the resources that a change of this one can affect, which need not exist itself.
    ///
    /// Those are the ones that refer to it, directly or through others, and the Environments of all these. For a
    /// Build, they include the units that run its image and the Deployments of those units.
    ///
    /// They also include the ones whose findings rest on it, such as the other side of a clash. A change can end a
    /// clash as well as begin one, so ask both before and after it.
    pub fn affected_by(&self, id: &ResourceId) -> BTreeSet<ResourceId> {
        let mut affected = self.dependents(id);
        affected.extend(self.neighbours([id]));
        affected.remove(&self.placed(id));
        affected
    }

    /// The resources that refer to this one, directly or through others, and the Environments of all these.
    pub(crate) fn dependents(&self, id: &ResourceId) -> BTreeSet<ResourceId> {
        let changed = self.placed(id);
        let mut affected = BTreeSet::new();
        let mut unvisited = vec![changed.clone()];
        while let Some(next) = unvisited.pop() {
            let referrers = self.referrers(&next).into_iter().map(|reference| reference.source);
            for other in referrers.chain(self.environment_by_label(&next)) {
                if other != changed && affected.insert(other.clone()) {
                    unvisited.push(other);
                }
            }
        }
        affected
    }

    pub(super) fn look_up(&self, id: &ResourceId) -> Option<usize> {
        self.position(&self.placed(id))
    }

    pub(crate) fn placed(&self, id: &ResourceId) -> ResourceId {
        let namespace = if id.namespace.is_empty() { &self.default_namespace } else { id.namespace() };
        ResourceId::new(id.kind, namespace, id.name())
    }
}
