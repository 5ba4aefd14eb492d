//! The findings of one resource in a catalog.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::{Catalog, Completeness, Finding, ResourceId};
use crate::validation::Validator;

/// The last check's findings by resource, for a partial set and for a complete one.
#[derive(Clone, Debug, Default)]
pub struct Verdicts([OnceLock<Arc<ByResource>>; 2]);

type ByResource = HashMap<ResourceId, Vec<Finding>>;

impl Catalog {
    /// Returns all that is wrong with one resource, or `None` if the catalog does not have it.
    ///
    /// Its own violations come first, and then those of the rules between resources. Of two resources that clash,
    /// the one with the later `creationTimestamp` has the finding.
    ///
    /// The first call after a change of any spec or label checks the whole catalog. Later calls look the answer up.
    ///
    /// ```
    /// use blanketops_contract::{Rule, Timestamp, delivery::{Catalog, Completeness, ResourceId}, networks::v1::Route};
    ///
    /// let route = |name, seconds| {
    ///     let mut route = Route::new(name, Default::default());
    ///     route.contract_mut().host = "shop.example.com".into();
    ///     route.metadata_mut().creation_timestamp = Some(Timestamp { seconds, nanos: 0 });
    ///     route
    /// };
    /// let catalog = Catalog::from_iter([route("old", 1), route("new", 2)]);
    /// let clashes = |name| {
    ///     let findings = catalog.findings(&ResourceId::of(&route(name, 0)), Completeness::Partial).unwrap();
    ///     findings.iter().any(|finding| finding.violation.rule == Rule::RouteConflict)
    /// };
    /// assert!(clashes("new") && !clashes("old"));
    /// ```
    pub fn findings(&self, id: &ResourceId, completeness: Completeness) -> Option<Vec<Finding>> {
        let stored = self.stored(id)?;
        let resource = self.placed(id);
        let position = self.rank_of(&resource)?;
        let own = Validator::new().releases(self.releases).violations(stored);
        let own = own.into_iter().map(|violation| Finding {
            violation,
            resource: resource.clone(),
            position,
            related: None,
        });
        let checked = &self.verdicts.0[usize::from(completeness == Completeness::Complete)];
        let by_resource = checked.get_or_init(|| {
            let mut by_resource = ByResource::default();
            for finding in self.check(completeness) {
                by_resource.entry(finding.resource.clone()).or_default().push(finding);
            }
            Arc::new(by_resource)
        });
        Some(own.chain(by_resource.get(&resource).into_iter().flatten().cloned()).collect())
    }
}
