use std::collections::{HashMap, HashSet};

use super::Audit;
use crate::{
    delivery::summary::{Reference, contract_path},
    path::FieldPath,
    resource::Kind,
    rule::Rule,
    violation::Violation,
};

/// For the resource at each position, the position of the Environment that composes it, if exactly one does.
pub type Composers = Vec<Option<usize>>;

pub fn identities(audit: &mut Audit<'_>) {
    let (mut by_identity, mut by_identity_and_type) = (HashMap::new(), HashMap::new());
    for (position, summary) in audit.resources() {
        let Some(facts) = summary.environment() else { continue };
        if facts.identity.iter().chain([&facts.environment_type]).any(|part| part.is_empty()) {
            continue;
        }
        let identity = (summary.id.namespace(), &facts.identity);
        let kin = *by_identity.entry(identity).or_insert(position);
        let twin = *by_identity_and_type.entry((identity, &facts.environment_type)).or_insert(position);
        let (rule, earlier, shared) = match position {
            _ if twin != position => (Rule::IdentityCollision, twin, "application, branch, owner and type"),
            _ if kin != position => (Rule::SharedIdentity, kin, "application, branch and owner"),
            _ => continue,
        };
        let path = contract_path("applicationName");
        let violation =
            Violation::new(rule, path.clone(), format!("{} has the same {shared}", audit.id(earlier)))
                .with_help("give each Environment its own branch or namespace");
        audit.report(position, violation, Some((earlier, path)));
    }
}

/// Reports the resources that two Environments compose, and those that none does.
pub fn membership(audit: &mut Audit<'_>) -> Composers {
    let mut composers = vec![None; audit.set.summaries.len()];
    let mut claims: HashMap<_, (usize, &Reference)> = HashMap::new();
    // Where an Environment could not be read whole, any resource may be its member.
    let mut uncertain_namespaces = HashSet::new();
    for (position, summary) in audit.resources() {
        let Some(facts) = summary.environment() else { continue };
        if facts.has_gaps || summary.references.iter().any(|reference| !reference.is_well_formed) {
            uncertain_namespaces.insert(summary.id.namespace());
        }
        for reference in &summary.references {
            let (first, first_reference) = *claims.entry(&reference.target).or_insert((position, reference));
            if let Some((member, _)) = audit.set.find(&reference.target) {
                composers[member] = (first == position).then_some(position);
            }
            if first != position && reference.is_well_formed {
                let message = format!("{} already composes {}", audit.id(first), reference.target);
                let violation = Violation::new(Rule::SharedResource, reference.path(), message)
                    .with_help("give each Environment its own copy");
                audit.report(position, violation, Some((first, first_reference.path())));
            }
        }
    }

    let is_unplaced =
        |summary: &std::sync::Arc<super::Summary>| summary.is_placeless && summary.environment().is_some();
    if audit.is_complete && !audit.set.summaries.iter().any(is_unplaced) {
        for (position, summary) in audit.resources() {
            let needs_owner = !matches!(summary.id.kind, Kind::Environment | Kind::GitHubEvent)
                && !summary.id.name.is_empty();
            let is_claimed = composers[position].is_some() || claims.contains_key(&summary.id);
            if needs_owner && !is_claimed && !uncertain_namespaces.contains(summary.id.namespace()) {
                let message = format!("no Environment composes {}", summary.id);
                let violation =
                    Violation::new(Rule::OrphanResource, FieldPath::dotted("metadata.name"), message)
                        .with_help("name it in an Environment's contract, or remove it");
                audit.report(position, violation, None);
            }
        }
    }
    composers
}
