//! An Environment beside the members that it names.

use std::{collections::HashSet, fmt, rc::Rc, sync::Arc};

use super::{Health, ResourceId, ResourceSet, ResourceSummary};
use crate::{
    diagnostic::text::printable,
    model::{
        generated::{
            common::v1::EnvironmentPhase,
            environments::{v1, v1alpha1, v1beta1},
        },
        resource::{AsResource, Kind},
    },
};

/// The kinds that an Environment composes, in the order of the delivery chain.
pub(super) const CHAIN: [Kind; 8] = [
    Kind::GitRepository,
    Kind::GitHubEvent,
    Kind::Build,
    Kind::Package,
    Kind::ServiceUnit,
    Kind::Deployment,
    Kind::Route,
    Kind::Domain,
];

/// An [`AsResource`] that is an Environment, in any version.
pub trait AsEnvironment: AsResource {
    /// Returns the resources that it names, in the order of the chain: those that a controller fetches.
    fn members(&self) -> Vec<ResourceId> {
        ResourceSet::new().compose(&self).members.into_iter().map(|member| member.id).collect()
    }

    /// Whether it names this resource, in its own namespace.
    fn composes(&self, resource: &impl AsResource) -> bool {
        let own = self.parts();
        let parts = resource.parts();
        let is_it = |id: &ResourceId| id.kind == parts.of_type.kind && id.name == parts.metadata().name;
        own.metadata().namespace == parts.metadata().namespace && self.members().iter().any(is_it)
    }
}

impl AsEnvironment for v1alpha1::Environment {}
impl AsEnvironment for v1beta1::Environment {}
impl AsEnvironment for v1::Environment {}
impl<T: AsEnvironment + ?Sized> AsEnvironment for &T {}
impl<T: AsEnvironment + ?Sized> AsEnvironment for Box<T> {}
impl<T: AsEnvironment + ?Sized> AsEnvironment for Rc<T> {}
impl<T: AsEnvironment + ?Sized> AsEnvironment for Arc<T> {}

/// An Environment and its members, as a [`ResourceSet`] has them.
///
/// ```
/// use blanketops_contract::{delivery::ResourceSet, environments::v1::Environment};
///
/// let mut environment = Environment::new("shop", Default::default());
/// environment.contract_mut().build = Some("image".into());
/// let nothing_else = ResourceSet::new();
/// assert_eq!(nothing_else.compose(&environment).members()[0].to_string(), "Build image is missing");
/// ```
#[derive(Clone, Debug)]
pub struct Composition<'a> {
    pub(super) set: &'a ResourceSet,
    pub(super) environment: Arc<ResourceSummary>,
    members: Vec<Member<'a>>,
}

/// A resource that an Environment names. `Display` writes `Build shop is Failed`.
#[derive(Clone, Debug)]
pub struct Member<'a> {
    id: ResourceId,
    pub(super) summary: Option<&'a ResourceSummary>,
}

impl ResourceSet {
    /// Looks up an Environment's members. The Environment itself need not be in the set.
    pub fn compose(&self, environment: &impl AsEnvironment) -> Composition<'_> {
        self.composition(Arc::new(ResourceSummary::of(
            environment.parts(),
            &self.default_namespace,
            self.releases,
        )))
    }

    /// Returns each Environment in the set with its members, in the set's [order](Self::id).
    pub fn environments(&self) -> impl Iterator<Item = Composition<'_>> {
        self.of_kind(Kind::Environment).map(|(_, summary)| self.composition(Arc::clone(summary)))
    }

    /// Returns the Environments that have a resource as a member. A valid set has at most one.
    pub fn environments_of(&self, member: &ResourceId) -> Vec<ResourceId> {
        let named_by = self.referrers(member).into_iter().map(|reference| reference.source);
        let mut environments: Vec<_> = named_by.filter(|source| source.kind == Kind::Environment).collect();
        environments.extend(self.environment_by_label(member).filter(|id| !environments.contains(id)));
        environments
    }

    pub(super) fn environment_by_label(&self, member: &ResourceId) -> Option<ResourceId> {
        let environment = self.summaries[self.look_up(member)?].labelled_environment()?;
        (member.kind != Kind::Environment && self.contains(&environment)).then_some(environment)
    }

    fn composition(&self, environment: Arc<ResourceSummary>) -> Composition<'_> {
        let member = |id: &ResourceId| Member { id: id.clone(), summary: self.find(id).map(|found| found.1) };
        let mut members: Vec<_> = environment.references.iter().map(|named| member(&named.target)).collect();
        let named: HashSet<_> = environment.references.iter().map(|named| &named.target).collect();
        let labelled = self.labelled(&environment.id).filter(|summary| !named.contains(&summary.id));
        members.extend(labelled.map(|summary| Member { id: summary.id.clone(), summary: Some(summary) }));
        members.sort_by_key(|member| CHAIN.iter().position(|&kind| kind == member.id.kind));
        Composition { set: self, environment, members }
    }
}

impl<'a> Composition<'a> {
    /// Returns the Environment's identity.
    pub fn id(&self) -> &ResourceId {
        &self.environment.id
    }

    /// Returns every member that the Environment names, missing ones too, in the order of the chain.
    ///
    /// In a set [for a platform](ResourceSet::for_platform), the resources with its label are members too.
    pub fn members(&self) -> &[Member<'a>] {
        &self.members
    }

    /// Whether it comes from a cluster, or [any member](Member::is_observed) does. If not, its phase is not known.
    pub fn is_observed(&self) -> bool {
        !self.environment.uid.is_empty() || self.members.iter().any(Member::is_observed)
    }

    /// Derives the Environment's phase.
    pub fn phase(&self) -> EnvironmentPhase {
        match self.members.iter().map(Member::health).max() {
            Some(Health::Failed) => EnvironmentPhase::Failed,
            Some(Health::Degraded) if self.is_serving() => EnvironmentPhase::Degraded,
            Some(Health::Ready) => EnvironmentPhase::Ready,
            _ => EnvironmentPhase::Pending,
        }
    }

    /// Returns the members that cause the phase. There are none if it is Ready.
    pub fn held_back_by(&self) -> impl Iterator<Item = &Member<'a>> {
        let phase = self.phase();
        self.members.iter().filter(move |member| match phase {
            EnvironmentPhase::Failed => member.health() == Health::Failed,
            EnvironmentPhase::Degraded => member.health() == Health::Degraded,
            _ => member.health() != Health::Ready,
        })
    }

    fn is_serving(&self) -> bool {
        let works = |kind| {
            let member = self.members.iter().find(|member| member.id.kind == kind)?;
            Some(matches!(member.health(), Health::Ready | Health::Degraded))
        };
        works(Kind::Deployment) == Some(true) && works(Kind::Route) != Some(false)
    }
}

impl Member<'_> {
    /// Returns its identity.
    pub fn id(&self) -> &ResourceId {
        &self.id
    }

    /// Whether it is in the set.
    pub fn exists(&self) -> bool {
        self.summary.is_some()
    }

    /// Returns how it is doing. A missing member is Pending.
    pub fn health(&self) -> Health {
        self.summary.map_or(Health::Pending, |summary| summary.observed.health)
    }

    /// Whether it has a status or a UID. If not, it is only a manifest, and its health says nothing about any cluster.
    pub fn is_observed(&self) -> bool {
        let has_status = self.health() != Health::Pending || self.detail().is_some();
        has_status || self.summary.is_some_and(|summary| !summary.uid.is_empty())
    }

    /// Returns what its status says about that, as its controller wrote it.
    pub fn detail(&self) -> Option<&str> {
        self.summary.map(|summary| &*summary.observed.detail).filter(|detail| !detail.is_empty())
    }
}

impl fmt::Display for Member<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} is ", self.id.kind, printable(&self.id.name))?;
        if self.exists() { self.health().fmt(f) } else { f.write_str("missing") }
    }
}
