//! The changes between two states that are forbidden, or that destroy something.

use std::{collections::BTreeMap, path::Path};

use blanketops_contract::{
    FieldPath, Kind, Rule, Severity, Violation,
    check::{Entry, Resource},
    delivery::ResourceId,
    text::printable,
};

use super::{
    ChangeAction, backlogs,
    consequences::{Consequences, adoption},
    fates::{Fate, Fates},
    pairs::{self, Compared, Held},
};
use crate::{
    discover::{Note, Project},
    files::paths,
    findings::{Set, Workspace},
};

type IsWanted<'w> = &'w dyn Fn(&Project) -> bool;

#[derive(Default)]
pub struct Hazards<'w> {
    /// The findings about resources of today.
    pub forbidden: Vec<Entry<'w>>,
    /// The findings about resources of the earlier state.
    pub destructive: Vec<Entry<'w>>,
    /// What could not be compared.
    pub notes: Vec<Note>,
}

/// A guarded resource that one cluster deletes, or no longer gets.
struct Departure<'c, 'w> {
    cluster: &'c str,
    old: &'c Held<'w>,
    fate: Fate<'c, 'w>,
    consequence: String,
}

impl<'w> Hazards<'w> {
    /// Only the resources of the projects that `is_wanted` takes are looked at.
    pub fn between(earlier: &'w Workspace, today: &'w Workspace, is_wanted: IsWanted<'_>) -> Self {
        let clusters = pairs::between(earlier, today, can_be_a_hazard);
        let names = today.names_of(&Vec::from_iter(clusters.iter().map(|cluster| cluster.id.clone())));
        let fates = Fates::new(&clusters, earlier, today);
        let has_unread = |cluster: &Compared<'_>| cluster.after.set.is_some_and(Set::has_unread_documents);
        let any_taker_is_unread = clusters.iter().any(|cluster| !cluster.lasts() && has_unread(cluster));
        let mut hazards = Self::default();
        for backlog in backlogs::between(earlier, today) {
            hazards.notes.push(Note::Warning(format!("{}: {}", backlog.file, backlog.reason)));
        }
        let mut departures = BTreeMap::<_, Vec<_>>::new();
        for (cluster, name) in clusters.iter().zip(&names) {
            let risky = cluster.before.unreadable.iter().filter(|(_, text)| may_destroy(text));
            let lost = risky.filter(|(file, _)| is_gone(file, earlier, today));
            hazards.notes.extend(lost.map(|(file, _)| {
                let name = earlier.naming.shown(file);
                Note::Failure(format!("{name} is gone, and its earlier state cannot be read or rendered, so it is not known what that deletes"))
            }));
            // A document that cannot be read today has its own finding, and may well be a missing resource.
            let may_be_unread = if cluster.lasts() { has_unread(cluster) } else { any_taker_is_unread };
            let deployments = cluster.after.held.iter().filter(|(id, _)| id.kind() == Kind::Deployment);
            for (&id, new) in deployments.filter(|(_, new)| new.is_asked_for && is_wanted(new.project)) {
                let message = fates.of(id, cluster).as_ref().and_then(adoption);
                hazards.forbidden.extend(new.resource.entries(message.as_deref().map(adoption_warning)));
            }
            let consequences = Consequences::in_state(&cluster.before);
            for (&id, old) in cluster.before.held.iter().filter(|(_, old)| is_wanted(old.project)) {
                let new = cluster.moved.get(id).map_or(cluster, |&taker| &clusters[taker]).after.held.get(id);
                if let Some(new) = new.filter(|new| new.is_asked_for) {
                    hazards.forbidden.extend(new.resource.forbidden_changes_since(&old.resource));
                }
                let is_asked_for = new
                    .map_or(old.is_asked_for && !may_be_unread, |new| old.is_asked_for || new.is_asked_for);
                if is_asked_for
                    && matches!(id.kind(), Kind::Environment | Kind::Deployment)
                    && let Some(fate) = fates
                        .of(id, cluster)
                        .filter(|fate| fate.deletes || fate.action == ChangeAction::Remove)
                    && let Some(consequence) = consequences.of(&old.resource)
                {
                    let departure = Departure { cluster: name, old, fate, consequence: consequence.text };
                    departures.entry(id).or_default().push(departure);
                }
            }
        }
        for all in departures.values() {
            let deleting: Vec<_> = all.iter().filter(|own| own.fate.deletes).map(|own| own.cluster).collect();
            for departure in all.iter().filter(|own| !own.is_allowed(&deleting, earlier, today)) {
                hazards.destructive.extend(departure.old.resource.entries([departure.violation(&deleting)]));
            }
        }
        hazards
    }
}

impl Departure<'_, '_> {
    /// An entry of `allow-deletion` counts only in the change that adds it. An older one is left over from another deletion.
    fn is_allowed(&self, deleting: &[&str], earlier: &Workspace, today: &Workspace) -> bool {
        let Ok(project) = today.options.projects.of(paths::folder_of(self.old.file)) else { return false };
        let before = project.folder.as_ref().and_then(|folder| earlier.options.projects.of(folder).ok());
        let is_new_entry = |cluster| {
            let has_it = |project: &Project| project.settings.allows_deleting(self.fate.id, cluster);
            has_it(&project) && !before.as_ref().is_some_and(|before| has_it(before))
        };
        is_new_entry(Some(self.cluster)) || (deleting.len() <= 1 && is_new_entry(None))
    }

    /// `deleting` names all the clusters that delete the resource.
    fn violation(&self, deleting: &[&str]) -> Violation {
        let Self { fate: Fate { id, action, deletes, cause, safe_order, .. }, consequence, .. } = self;
        let cause = cause.as_deref().unwrap_or_default();
        let message = match (action, deletes) {
            (ChangeAction::Replace, _) => {
                format!("{id} is replaced, as {cause}. It comes back empty, and {consequence}")
            }
            (_, true) => format!("{id} is deleted, as {cause}. Then {consequence}"),
            _ => format!(
                "{id} is no longer delivered, and stays in the cluster: {cause}. If it is deleted there, {consequence}"
            ),
        };
        let entries = match deleting {
            [_, _, ..] => deleting.iter().map(|cluster| format!("{id} in {cluster}")).collect(),
            _ => vec![id.to_string()],
        };
        let entries: Vec<_> = entries.iter().map(|entry| serde_json::json!(entry).to_string()).collect();
        let to_keep_it = safe_order.as_deref().unwrap_or("go on delivering it under this name and namespace");
        let help = format!(
            "this place is in the earlier state. To keep it, {to_keep_it}. If you mean to delete it, \
             add `allow-deletion = [{}]` to the top of blanketops.toml in this same change",
            entries.join(", ")
        );
        let path = FieldPath::from_pointer("/metadata/name");
        let mut violation = Violation::new(Rule::DestructiveChange, path, printable(&message));
        violation.severity = if *deletes { Severity::Error } else { Severity::Warning };
        violation.with_help(printable(&help))
    }
}

fn adoption_warning(message: &str) -> Violation {
    let path = FieldPath::from_pointer("/spec/contract/manifestsRepo");
    Violation::new(Rule::DeletesRepository, path, printable(message))
        .with_help("keep nothing in that repository that has no other copy. Only the change that adds it gets this warning")
}

fn can_be_a_hazard(id: &ResourceId) -> bool {
    let kind = id.kind();
    !id.name().is_empty()
        && (matches!(kind, Kind::Environment | Kind::Deployment) || Resource::has_immutable_fields(kind))
}

fn may_destroy(text: &str) -> bool {
    ["Environment", "manifestsRepo"].iter().any(|word| text.contains(word))
}

/// Whether a file has been removed, or is no longer read by any root.
fn is_gone(file: &Path, earlier: &Workspace, today: &Workspace) -> bool {
    let is_listed =
        |workspace: &Workspace| workspace.usage_at(file).is_some_and(|usage| !usage.readers.is_empty());
    !today.files.is_file(file) || (is_listed(earlier) && !is_listed(today))
}
