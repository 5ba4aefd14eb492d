//! Applies the rules between resources to documents that have been judged alone.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;

use super::{
    Checker,
    custom::Scene,
    judge::{Judged, as_written},
    limits::{MAX_FINDINGS_BETWEEN, Omitted},
};
use crate::delivery::{Catalog, Finding, ResourceSet, Stored};

const SETTLE_IT: &str =
    "and the rule must hold with each. A `[[group]]` in blanketops.toml says which belongs with it";

/// What the rules between resources make of some judged documents.
pub(crate) struct Together {
    pub resources: ResourceSet,
    /// Their positions count all the documents, also those that are no resource.
    pub findings: Vec<Finding>,
    /// By position, what was only counted.
    pub omitted: BTreeMap<usize, Omitted>,
}

/// Of two resources that clash, the later is at fault.
pub(crate) fn judge_together(checker: &Checker, documents: &[&Judged]) -> Together {
    let mut resources = ResourceSet::for_releases(checker.validator.releases, &checker.default_namespace);
    resources.reserve(documents.len());
    // For each resource of the set, the position of its document.
    let mut document_of = Vec::new();
    for (position, document) in documents.iter().enumerate() {
        if let Some(summary) = &document.summary {
            resources.add(Arc::clone(summary));
            document_of.push(position);
        }
    }

    let mut omitted = BTreeMap::<_, Omitted>::new();
    let mut room = MAX_FINDINGS_BETWEEN;
    let mut findings = resources.check_keeping(checker.completeness, &mut |resource, violation| {
        let position = document_of[resource];
        if !checker.reports_for(documents[position], violation) {
            return false;
        }
        if room == 0 {
            omitted.entry(position).or_default().count(violation);
            return false;
        }
        room -= 1;
        true
    });
    if checker.custom_rules.iter().any(|rule| rule.needs_set) {
        let members: Vec<_> = document_of.iter().map(|&position| documents[position]).collect();
        resources = apply_custom_rules(checker, resources, &members, &mut findings);
    }
    for finding in &mut findings {
        finding.position = document_of[finding.position];
        if let Some(related) = &mut finding.related {
            related.position = document_of[related.position];
        }
    }
    Together { resources, findings, omitted }
}

/// `members` are the documents of the set's resources, in its order.
fn apply_custom_rules(
    checker: &Checker,
    resources: ResourceSet,
    members: &[&Judged],
    findings: &mut Vec<Finding>,
) -> ResourceSet {
    let values = members.iter().map(|member| {
        let kept = member.kept.as_ref().filter(|kept| kept.unread.is_all_in_status())?;
        kept.resource.clone().map(Stored::whole)
    });
    let catalog = Catalog::with_values(resources, values.collect());
    for (position, member) in members.iter().enumerate().filter(|(_, member)| member.was_read) {
        let Some(kept) = &member.kept else { continue };
        let Some(id) = catalog.id(position) else { continue };
        let own = kept.data.as_ref().and_then(|_| members[catalog.environment_of(id)?].kept.as_deref());
        let others = if own.is_none() { checker.elsewhere.environments_of(member) } else { Vec::new() };
        let mut environments: Vec<_> = others.iter().map(Arc::as_ref).collect();
        environments.extend(
            others.is_empty().then(|| own.and_then(|own| own.data.as_deref()).unwrap_or(&Value::Null)),
        );
        for rule in checker.custom_rules.iter().filter(|rule| rule.needs_set) {
            let mut outcomes = environments.iter().map(|&environment| {
                let scene = Scene {
                    catalog: &catalog,
                    resource: kept.resource.as_deref(),
                    object: kept.data.as_deref().unwrap_or(&Value::Null),
                    environment,
                    has_gaps: own.into_iter().chain([&**kept]).any(|seen| !seen.unread.is_empty()),
                };
                rule.apply(id.kind(), &scene)
            });
            let violations = outcomes.find(|violations| !violations.is_empty()).unwrap_or_default();
            for mut violation in as_written(violations, &kept.unread, &kept.renames) {
                if others.len() > 1 {
                    let own_help = violation.help.take().map(|help| help + ". ").unwrap_or_default();
                    violation.help = Some(format!(
                        "{own_help}{} Environments could compose it, {SETTLE_IT}",
                        others.len()
                    ));
                }
                if checker.reports_for(member, &violation) {
                    findings.push(Finding { violation, resource: id.clone(), position, related: None });
                }
            }
        }
    }
    catalog.into_set()
}
