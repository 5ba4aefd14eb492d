use super::{Walk, invariants};
use crate::{
    diagnostic::{Listing, Severity, Trail, Unread, Violation, Violations},
    model::{
        reflect::{MessageTable, Reflect, Section},
        resource::{AsResource, Parts},
    },
    release::{Release, Releases, name_the_releases},
};

/// Checks a value against the contract. A valid one costs no allocation.
///
/// ```
/// use blanketops_contract::{Rule, Validate, networks::v1::{Route, RouteContract}};
///
/// let mut route = Route::new("shop", RouteContract { host: "shop.example.com".into(), ..Default::default() });
/// route.contract_mut().service_unit_ref = Some("api".into());
///
/// let violations = route.validate().unwrap_err();
/// assert_eq!(violations[0].rule, Rule::Required);
/// assert_eq!(violations[0].path, "spec.contract.runtime");
/// ```
pub trait Validate {
    #[doc(hidden)]
    fn subject(&self) -> WalkStart<'_>;

    /// Checks the value.
    ///
    /// # Errors
    ///
    /// Fails with every error. Warnings do not count.
    fn validate(&self) -> Result<(), Violations> {
        Validator::new().validate(self)
    }

    /// Returns every error and warning.
    fn violations(&self) -> Vec<Violation> {
        Validator::new().violations(self)
    }
}

/// What a walk starts from.
pub struct WalkStart<'a> {
    pub(crate) message: &'a dyn Reflect,
    pub(crate) section: Section,
    pub(crate) unread: &'a Unread,
    pub(crate) problems: &'a [Violation],
    /// The same value, if it is one of the nine kinds.
    pub(crate) resource: Option<Parts<'a>>,
}

impl<T: AsResource + ?Sized> Validate for T {
    fn subject(&self) -> WalkStart<'_> {
        let parts = self.parts();
        WalkStart {
            message: parts.message,
            section: Section::Envelope,
            unread: parts.unread,
            problems: parts.problems,
            resource: Some(parts),
        }
    }
}

#[cfg(feature = "strata")]
impl Validate for crate::model::record::Manifest {
    fn subject(&self) -> WalkStart<'_> {
        WalkStart {
            message: self.message(),
            section: Section::Record,
            unread: Unread::none(),
            problems: &[],
            resource: None,
        }
    }
}

/// Validation with settings: the runtimes that a controller supports, or a release of the platform.
///
/// ```
/// use blanketops_contract::{Validate, Validator, environments::v1::{Deployment, DeploymentContract}};
///
/// let contract = DeploymentContract { service_units: vec!["api".into()], runtime: "nomad".into(), ..Default::default() };
/// let deployment = Deployment::new("shop", contract);
///
/// assert!(deployment.validate().is_err());
/// assert!(Validator::new().runtimes(["nomad"]).validate(&deployment).is_ok());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Validator {
    runtimes: Option<Vec<String>>,
    pub(crate) releases: Releases,
}

impl Validator {
    /// Makes the validator that [`Validate`] uses.
    pub const fn new() -> Self {
        Self { runtimes: None, releases: Releases::NONE }
    }

    /// Replaces the supported runtimes of both Deployments and Routes.
    #[must_use]
    pub fn runtimes(mut self, runtimes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.runtimes = Some(runtimes.into_iter().map(Into::into).collect());
        self
    }

    /// Adds what a release of the platform refuses, ignores and spells differently.
    ///
    /// A value is then judged as the manifest that it is sent as, which costs allocations.
    #[must_use]
    pub fn platform(self, release: Release) -> Self {
        self.releases(release.into())
    }

    /// Like [`platform`](Self::platform), for several releases or for one that is not known.
    #[must_use]
    pub fn releases(self, releases: Releases) -> Self {
        Self { releases, ..self }
    }

    /// Checks the value.
    ///
    /// # Errors
    ///
    /// Fails with every error. Warnings do not count.
    pub fn validate(&self, value: &(impl Validate + ?Sized)) -> Result<(), Violations> {
        Violations::refuse_errors(self.violations(value))
    }

    /// Returns every error and warning.
    pub fn violations(&self, value: &(impl Validate + ?Sized)) -> Vec<Violation> {
        let subject = value.subject();
        let mut violations = self.all_violations(&subject);
        if subject.resource.is_some_and(|parts| parts.is_from_cluster) {
            let in_status = violations.iter_mut().filter(|violation| violation.path.is_in_status());
            in_status.for_each(|violation| violation.severity = Severity::Warning);
        }
        violations
    }

    fn all_violations(&self, subject: &WalkStart<'_>) -> Vec<Violation> {
        if let Some(parts) = subject.resource.filter(|_| !self.releases.is_none()) {
            return self.judge(&mut self.releases.read_typed(parts), Listing::unlimited());
        }
        let mut walk = self.walk(subject.unread, Listing::unlimited());
        walk.listing.found.extend_from_slice(subject.problems);
        walk.message(subject.message, subject.section, &Trail::Root);
        subject.resource.inspect(|parts| name_the_releases(parts.of_type.kind, &mut walk.listing.found));
        walk.listing.found
    }

    pub(super) fn walk<'a>(&'a self, unread: &'a Unread, listing: Listing) -> Walk<'a> {
        Walk { validator: self, unread, is_fragment: false, listing }
    }

    /// What the message's `runtime` may be, if it has one that must be supported.
    pub(crate) fn runtimes_of(&self, message: &MessageTable) -> Option<impl Iterator<Item = &str> + Clone> {
        let defaults = invariants::of(message).runtimes?;
        let defaults = if self.runtimes.is_some() { &[] } else { defaults };
        Some(defaults.iter().copied().chain(self.runtimes.iter().flatten().map(String::as_str)))
    }
}
