//! Walks the references between resources, in both directions.

use foldhash::HashMap;

use super::{
    ResourceId, ResourceSet,
    summary::{Link, Sound, links_of},
};
use crate::{
    diagnostic::FieldPath,
    model::resource::{AsResource, Kind},
};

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

/// For each target, the position of each resource that names it and the index of that link.
/// A link to any namespace is filed under the empty one.
pub(super) type Referrers = HashMap<ResourceId, Vec<(usize, usize)>>;

impl ResourceSet {
    /// Whether the set has this resource.
    pub fn contains(&self, id: &ResourceId) -> bool {
        self.look_up(id).is_some()
    }

    /// Returns the references of the set's resources that lead to this one, which need not exist itself.
    pub fn referrers(&self, id: &ResourceId) -> Vec<Reference> {
        let index = self.referrers.get_or_init(|| {
            let mut index = Referrers::default();
            for (position, summary) in self.distinct() {
                for (number, link) in summary.references.iter().enumerate() {
                    let key = if link.field.any_namespace {
                        anywhere(link.target.kind, link.target.name())
                    } else {
                        link.target.clone()
                    };
                    index.entry(key).or_default().push((position, number));
                }
            }
            index
        });
        let found = [self.placed(id), anywhere(id.kind, id.name())].map(|key| index.get(&key));
        let reference = |&(position, number): &(usize, usize)| {
            Reference::new(&self.summaries[position].id, &self.summaries[position].references[number])
        };
        found.into_iter().flatten().flatten().map(reference).collect()
    }

    pub(super) fn look_up(&self, id: &ResourceId) -> Option<usize> {
        self.position(&self.placed(id))
    }

    fn placed(&self, id: &ResourceId) -> ResourceId {
        let namespace = if id.namespace.is_empty() { &self.default_namespace } else { id.namespace() };
        ResourceId::new(id.kind, namespace, id.name())
    }
}

fn anywhere(kind: Kind, name: &str) -> ResourceId {
    ResourceId::new(kind, "", name)
}
