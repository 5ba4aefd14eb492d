//! Compares a set of manifests with an earlier state of it.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::{Checker, Entry, Input, Subject, input::Checked};
use crate::{
    delivery::{ResourceId, ResourceSet},
    diagnostic::{FieldPath, Rule, Violation},
    manifest::Document,
    model::resource::Kind,
    validation::update::{IMMUTABLE, changes_between},
};

/// How many of an Environment's members a message names.
const NAMED_MEMBERS: usize = 20;

/// A named resource of one of the two states.
struct Resource<'a> {
    id: &'a ResourceId,
    input: &'a Input<'a>,
    checked: &'a Checked,
    document: Document<'a>,
}

impl Checker {
    /// Finds what `immutable` forbids, in `later`, and each `destructive-change`, at the resource in `earlier` that is gone.
    ///
    /// This checker must have read both. [`Report::amend`](super::Report::amend) adds the entries to the report on `later`.
    pub fn changes<'a>(&self, earlier: &[&'a Input<'a>], later: &[&'a Input<'a>]) -> Vec<Entry<'a>> {
        let mut earlier_set = self.empty_set();
        let summaries = earlier
            .iter()
            .flat_map(|input| &input.checked)
            .filter_map(|checked| checked.judged.summary.as_ref());
        summaries.for_each(|summary| earlier_set.add(Arc::clone(summary)));
        let members = members_by_environment(&earlier_set);

        let stored: Vec<_> = self.resources(earlier).collect();
        let by_id: HashMap<_, _> = stored.iter().map(|resource| (resource.id, resource)).collect();
        let (mut entries, mut remaining) = (Vec::new(), HashSet::new());
        for new in self.resources(later) {
            remaining.insert(new.id);
            let changes = by_id.get(new.id).map(|old| changes_between(&old.document, &new.document));
            let found = changes.into_iter().flatten().filter_map(|change| self.entry_for(&new, change));
            entries.extend(found.map(|entry| Entry { document: Some(new.checked), ..entry }));
        }
        for gone in stored.iter().filter(|old| !remaining.contains(old.id)) {
            entries.extend(
                consequence(gone, members.get(gone.id)).and_then(|violation| self.entry_for(gone, violation)),
            );
        }
        entries
    }

    /// Reads again the resources of the kinds in which a change can be a finding.
    fn resources<'a>(&self, inputs: &[&'a Input<'a>]) -> impl Iterator<Item = Resource<'a>> {
        let matters = |kind| {
            matches!(kind, Kind::Environment | Kind::Deployment)
                || IMMUTABLE.iter().any(|rule| rule.kind == kind)
        };
        inputs.iter().flat_map(move |&input| {
            let mut read_again = input.source.revisit();
            input.checked.iter().filter_map(move |checked| {
                let id = Some(&checked.judged.summary.as_ref()?.id)
                    .filter(|id| matters(id.kind()) && !id.name().is_empty())?;
                Some(Resource {
                    id,
                    input,
                    checked,
                    document: self.validator.read_untyped(read_again(checked.id)),
                })
            })
        })
    }

    fn entry_for<'a>(&self, resource: &Resource<'a>, violation: Violation) -> Option<Entry<'a>> {
        self.reports_for(&resource.checked.judged, &violation).then(|| {
            let place = resource.input.place_of_value(&resource.document, &violation.path);
            let subject = Subject::of(&resource.document, resource.id.namespace()).map(Arc::new);
            Entry { subject, ..Entry::new(violation, place) }
        })
    }
}

fn members_by_environment(set: &ResourceSet) -> HashMap<ResourceId, Vec<String>> {
    let listed = set.environments().map(|environment| {
        let existing = environment.members().iter().filter(|member| member.exists());
        (environment.id().clone(), existing.map(|member| member.id().to_string()).collect())
    });
    listed.collect()
}

/// What else is lost when a resource is pruned.
fn consequence(gone: &Resource<'_>, members: Option<&Vec<String>>) -> Option<Violation> {
    let outcome = match (gone.id.kind(), members.map(Vec::as_slice).unwrap_or_default()) {
        (Kind::Environment, []) => "and whatever it owns in the cluster is deleted with it".to_owned(),
        (Kind::Environment, members) => {
            let (named, others) = members.split_at(members.len().min(NAMED_MEMBERS));
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            format!("and its members are deleted with it: {}{more}", named.join(", "))
        }
        (Kind::Deployment, _)
            if gone.document.tree.at("spec.contract.manifestsRepo").is_some_and(|repo| repo.is_map()) =>
        {
            "and the controller deletes the GitHub repository of its manifests with it".to_owned()
        }
        _ => return None,
    };
    let message = format!("{} is gone or renamed, {outcome}", gone.id);
    let help =
        "this place is in the earlier state. Keep the name and the namespace, unless you mean to delete it";
    Some(Violation::new(Rule::DestructiveChange, FieldPath::dotted("metadata.name"), message).with_help(help))
}
