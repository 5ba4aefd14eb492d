//! The changes between two states that are forbidden, or that destroy something.

use std::{collections::HashMap, path::Path};

use blanketops_contract::{
    FieldPath, Kind, Rule, Severity, Violation,
    check::{Entry, Resource},
    delivery::ResourceId,
    text::printable,
};

use super::{
    pairs::{self, Compared, Held, Side},
    pruning::why_it_stays,
};
use crate::{
    discover::{Note, Project},
    files::paths,
    findings::{Set, Workspace},
};

/// How many of an Environment's members a message names.
const NAMED_MEMBERS: usize = 20;

type IsWanted<'w> = &'w dyn Fn(&Project) -> bool;

#[derive(Default)]
pub struct Hazards<'w> {
    /// The findings about resources of today.
    pub forbidden: Vec<Entry<'w>>,
    /// The findings about resources that only the earlier state has.
    pub destructive: Vec<Entry<'w>>,
    /// What could not be compared.
    pub notes: Vec<Note>,
}

impl<'w> Hazards<'w> {
    /// Only the resources of the projects that `is_wanted` takes are looked at.
    pub fn between(earlier: &'w Workspace, today: &'w Workspace, is_wanted: IsWanted<'_>) -> Self {
        let clusters = pairs::between(earlier, today, can_be_a_hazard);
        let has_unread = |cluster: &Compared<'_>| cluster.after.set.is_some_and(Set::has_unread_documents);
        let any_taker_is_unread = clusters.iter().any(|cluster| !cluster.lasts() && has_unread(cluster));
        let mut hazards = Self::default();
        for cluster in &clusters {
            let risky = cluster.before.unreadable.iter().filter(|(_, text)| may_destroy(text));
            let lost = risky.filter(|(file, _)| is_gone(file, earlier, today));
            hazards.notes.extend(lost.map(|(file, _)| {
                let name = earlier.naming.shown(file);
                Note::Failure(format!("{name} is gone, and its earlier state cannot be read or rendered, so it is not known what that deletes"))
            }));
            let mut departed = Vec::new();
            for (id, old) in cluster.before.held.iter().filter(|(_, old)| is_wanted(old.project)) {
                match cluster.moved.get(id).map_or(cluster, |&taker| &clusters[taker]).after.held.get(id) {
                    Some(new) if new.is_asked_for => {
                        hazards.forbidden.extend(new.resource.forbidden_changes_since(&old.resource))
                    }
                    None if old.is_asked_for => departed.push(old),
                    _ => {}
                }
            }
            // A document that cannot be read today has its own finding, and may well be the missing resource.
            if !(if cluster.lasts() { has_unread(cluster) } else { any_taker_is_unread }) {
                hazards.add_deletions(departed, &cluster.before, [earlier, today]);
            }
        }
        hazards
    }

    fn add_deletions(&mut self, mut departed: Vec<&Held<'w>>, stored: &Side<'w>, states: [&Workspace; 2]) {
        let [earlier, today] = states;
        let repositories = states.map(|state| &state.repository);
        departed.retain(|gone| !is_allowed(gone, earlier, today));
        if departed.is_empty() {
            return;
        }
        let members = stored.set.map(members_by_environment).unwrap_or_default();
        for gone in departed {
            let members = members.get(gone.resource.id()).map_or(&[][..], Vec::as_slice);
            let Some(outcome) = consequence(&gone.resource, members, stored) else { continue };
            let id = gone.resource.id();
            let help = format!(
                "this place is in the earlier state. Keep the name and the namespace. If you mean to delete it, \
                 add `allow-deletion = [\"{id}\"]` to the top of blanketops.toml in this same change"
            );
            let stays = gone.root.and_then(|root| why_it_stays(&gone.resource.data(), root, repositories));
            let message = match &stays {
                Some(why) => format!(
                    "{id} is no longer delivered. It stays in the cluster, as {why}. Deleting it there ends it, {outcome}"
                ),
                None => format!("{id} is gone or renamed, {outcome}"),
            };
            let message = printable(&message).into_owned();
            let mut violation =
                Violation::new(Rule::DestructiveChange, FieldPath::from_pointer("/metadata/name"), message);
            if stays.is_some() {
                violation.severity = Severity::Warning;
            }
            self.destructive.extend(gone.resource.entries([violation.with_help(help)]));
        }
    }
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

/// An entry of `allow-deletion` counts only in the change that adds it. An older one is left over from another deletion.
fn is_allowed(gone: &Held<'_>, earlier: &Workspace, today: &Workspace) -> bool {
    let id = gone.resource.id();
    let Ok(project) = today.options.projects.of(paths::folder_of(gone.file)) else { return false };
    let before = project.folder.as_ref().and_then(|folder| earlier.options.projects.of(folder).ok());
    project.settings.allows_deleting(id) && !before.is_some_and(|before| before.settings.allows_deleting(id))
}

fn members_by_environment(set: &Set) -> HashMap<ResourceId, Vec<ResourceId>> {
    let Some(first) = set.members.first() else { return HashMap::new() };
    let resources = set.report(&first.project).resources;
    let mut members = HashMap::new();
    for environment in resources.environments() {
        let existing = environment.members().iter().filter(|member| member.exists());
        members.insert(environment.id().clone(), existing.map(|member| member.id().clone()).collect());
    }
    members
}

/// What else is lost when a resource is pruned.
fn consequence(gone: &Resource<'_>, members: &[ResourceId], stored: &Side<'_>) -> Option<String> {
    if gone.id().kind() != Kind::Environment {
        let repository = repository_of(gone)?;
        return Some(format!("and the controller deletes the GitHub repository {repository} with it"));
    }
    if members.is_empty() {
        return Some("and whatever it owns in the cluster is deleted with it".to_owned());
    }
    let named: Vec<_> = members.iter().take(NAMED_MEMBERS).map(ToString::to_string).collect();
    let mut outcome = format!("and its members are deleted with it: {}", named.join(", "));
    if members.len() > named.len() {
        outcome += &format!(" and {} more", members.len() - named.len());
    }
    for repository in members.iter().filter_map(|member| repository_of(&stored.held.get(member)?.resource)) {
        outcome += &format!(". The controller then deletes the GitHub repository {repository}");
    }
    Some(outcome)
}

/// The GitHub repository that the controller keeps for a Deployment.
fn repository_of(resource: &Resource<'_>) -> Option<String> {
    let has_one = resource.id().kind() == Kind::Deployment
        && resource.data()["spec"]["contract"]["manifestsRepo"].is_object();
    has_one.then(|| {
        let owner = resource.text("gitOwner").filter(|owner| !owner.is_empty()).unwrap_or("<gitOwner>");
        format!("`{owner}/{}-manifests`", resource.id().name())
    })
}
