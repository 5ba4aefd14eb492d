//! The rules between resources. Each file holds those of one topic.

mod clashes;
mod environments;
mod events;
mod images;
mod near_names;
mod platform;
mod references;
mod routes;
mod secrets;
mod targets;

use std::sync::Arc;

use targets::Targets;

use super::{ResourceId, ResourceSet, ResourceSummary};
use crate::{
    diagnostic::{FieldPath, Rule, Violation},
    model::resource::Kind,
};

/// Whether a set holds everything in its namespaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Completeness {
    /// More may exist, so a missing reference is a warning.
    #[default]
    Partial,
    /// Nothing else exists, so a missing reference is an error and orphans are reported.
    Complete,
}

/// A violation of a rule between resources.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub violation: Violation,
    /// The resource at fault. Of two that clash, it is the later in a set, and the newer in a catalog.
    pub resource: ResourceId,
    /// Its [position](ResourceSet::id) in the set.
    pub position: usize,
    /// The other place that the violation is about.
    pub related: Option<Related>,
}

/// The other side of a [`Finding`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Related {
    /// The resource.
    pub resource: ResourceId,
    /// Its [position](ResourceSet::id) in the set.
    pub position: usize,
    /// Its field.
    pub path: FieldPath,
}

impl ResourceSet {
    /// Applies every rule between resources. The findings are in the order of their resources.
    pub fn check(&self, completeness: Completeness) -> Vec<Finding> {
        if !self.is_keyed() {
            return self.check_keeping(completeness, &mut |_, _| true);
        }
        // Each rule blames the later of two resources, and in a cluster that is the newer.
        let (by_age, ranks) = self.oldest_first();
        let mut findings = by_age.check(completeness);
        for finding in &mut findings {
            finding.position = ranks[finding.position];
            finding.related.iter_mut().for_each(|related| related.position = ranks[related.position]);
        }
        findings.sort_by_key(|finding| finding.position);
        findings
    }

    /// Like [`check`](Self::check), but asks `keeps` about each violation and its resource's position.
    pub(crate) fn check_keeping(&self, completeness: Completeness, keeps: &mut Filter<'_>) -> Vec<Finding> {
        let is_complete = completeness == Completeness::Complete;
        let targets = Targets::of(self);
        let mut audit = Audit { set: self, targets: &targets, is_complete, keeps, found: Vec::new() };
        duplicates(&mut audit);
        references::missing(&mut audit);
        environments::identities(&mut audit);
        let composers = environments::membership(&mut audit);
        platform::ingresses(&mut audit);
        clashes::all(&mut audit);
        images::automation(&mut audit);
        routes::conflicts(&mut audit);
        routes::domain_hosts(&mut audit);
        events::subscriptions(&mut audit);
        secrets::conflicts(&mut audit, &composers);
        secrets::fake_stores(&mut audit);
        audit.found.sort_by_key(|finding| finding.position);
        audit.found
    }
}

type Filter<'f> = dyn FnMut(usize, &Violation) -> bool + 'f;

struct Audit<'a> {
    set: &'a ResourceSet,
    targets: &'a Targets,
    is_complete: bool,
    keeps: &'a mut Filter<'a>,
    found: Vec<Finding>,
}

impl<'a> Audit<'a> {
    /// The resources whose namespace is known, duplicates aside.
    fn resources(&self) -> impl Iterator<Item = (usize, &'a ResourceSummary)> + use<'a> {
        self.set.distinct().filter_map(placed)
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = (usize, &'a ResourceSummary)> + use<'a> {
        self.set.of_kind(kind).filter_map(placed)
    }

    /// The resources that one refers to, as far as they exist.
    fn referred_to(&self, position: usize) -> impl Iterator<Item = (usize, &'a ResourceSummary)> + use<'a> {
        let set = self.set;
        self.targets.at(position).flatten().map(move |target| (target, &*set.summaries[target]))
    }

    fn id(&self, position: usize) -> &'a ResourceId {
        &self.set.summaries[position].id
    }

    fn report(&mut self, position: usize, mut violation: Violation, related: Option<(usize, FieldPath)>) {
        if !(self.keeps)(position, &violation) {
            return;
        }
        let renames = |position: usize| self.set.summaries[position].renames.iter();
        renames(position).for_each(|renames| renames.apply(&mut violation));
        let related = related.map(|(position, mut path)| {
            renames(position).for_each(|renames| _ = renames.apply_to_path(&mut path));
            Related { resource: self.id(position).clone(), position, path }
        });
        self.found.push(Finding { violation, resource: self.id(position).clone(), position, related });
    }

    /// An error where the set is complete, and otherwise a warning.
    fn report_missing(&mut self, position: usize, violation: Violation) {
        self.report(position, if self.is_complete { violation } else { violation.into_warning() }, None);
    }
}

fn placed((position, summary): (usize, &Arc<ResourceSummary>)) -> Option<(usize, &ResourceSummary)> {
    (!summary.is_placeless).then_some((position, summary))
}

fn duplicates(audit: &mut Audit<'_>) {
    for &(position, first) in &audit.set.duplicates {
        let path = FieldPath::dotted("metadata.name");
        let message = format!("{} is declared twice", audit.id(position));
        let violation = Violation::new(Rule::DuplicateResource, path.clone(), message).with_help(
            "remove or rename one. If they are in different overlays, check each overlay rendered",
        );
        audit.report(position, violation, Some((first, path)));
    }
}
