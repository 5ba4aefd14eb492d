//! The changes between two states that are forbidden, or that destroy something.

use std::collections::{HashMap, HashSet};

use blanketops_contract::{
    FieldPath, Kind, Rule, Severity, Violation,
    check::{Entry, Resource},
    delivery::ResourceId,
    text::printable,
};

use super::{
    inventory::{Held, Inventory},
    pruning::why_it_stays,
};
use crate::{
    files::paths,
    graph::ClusterId,
    scope::{Note, Project},
    state::{Set, Workspace},
};

/// How many of an Environment's members a message names.
const NAMED_MEMBERS: usize = 20;

#[derive(Default)]
pub struct Hazards<'w> {
    /// About members of today.
    pub forbidden: Vec<Entry<'w>>,
    /// About members of the earlier state, which are gone.
    pub destructive: Vec<Entry<'w>>,
    /// What could not be compared.
    pub notes: Vec<Note>,
}

impl<'w> Hazards<'w> {
    /// Only the resources of the projects that `is_compared` takes are looked at.
    pub fn between(
        earlier: &'w Workspace,
        today: &'w Workspace,
        is_compared: &dyn Fn(&Project) -> bool,
    ) -> Self {
        let partners: HashMap<_, _> =
            today.sets.iter().filter_map(|set| Some((set.cluster.as_ref()?, set))).collect();
        let mut hazards = Self::default();
        // What is in no set of today that was there before, and so may have come from another.
        let mut arrivals = HashMap::<_, Vec<_>>::new();
        let mut paired = HashSet::new();
        let mut unpaired = Vec::new();
        for old in &earlier.sets {
            let Some(&new) = old.cluster.as_ref().and_then(|cluster| partners.get(cluster)) else {
                unpaired.push(old);
                continue;
            };
            paired.insert(&new.cluster);
            // A renderer changes names, so what only one side could render is compared as it is written on both.
            let is_written = old.is_partial || new.is_partial;
            let stored = Inventory::of(old, earlier, is_written);
            let mut remaining = Inventory::of(new, today, is_written);
            hazards.notes.extend(stored.unreadable_and_gone(earlier, today));
            let departed = hazards.compare(stored, |id| remaining.held.remove(id), is_compared);
            // What today could not read has its own finding, and may well be there.
            if !new.has_unread_documents() {
                hazards.add_deletions(departed, old, earlier, today);
            }
            remaining
                .held
                .into_iter()
                .for_each(|(id, held)| arrivals.entry(id).or_default().push((new, held)));
        }

        let mut has_unread = false;
        for new in today.sets.iter().filter(|set| !paired.contains(&set.cluster)) {
            has_unread |= new.has_unread_documents();
            for (id, held) in Inventory::of(new, today, false).held {
                arrivals.entry(id).or_default().push((new, held));
            }
        }
        for old in unpaired {
            let stored = Inventory::of(old, earlier, false);
            hazards.notes.extend(stored.unreadable_and_gone(earlier, today));
            let departed = hazards.compare(
                stored,
                |id| take_likeliest(arrivals.get_mut(id)?, old, &paired),
                is_compared,
            );
            if !has_unread {
                hazards.add_deletions(departed, old, earlier, today);
            }
        }
        hazards
    }

    /// Notes the forbidden changes, and returns the resources that have no successor.
    fn compare(
        &mut self,
        stored: Inventory<'w>,
        mut successor: impl FnMut(&ResourceId) -> Option<Held<'w>>,
        is_compared: &dyn Fn(&Project) -> bool,
    ) -> Vec<Held<'w>> {
        let mut departed = Vec::new();
        for (id, old) in stored.held {
            match successor(id) {
                _ if !is_compared(old.project) => {}
                Some(new) if new.is_reported => {
                    self.forbidden.extend(new.resource.forbidden_changes_since(&old.resource))
                }
                None if old.is_reported => departed.push(old),
                _ => {}
            }
        }
        departed
    }

    fn add_deletions(
        &mut self,
        mut departed: Vec<Held<'w>>,
        set: &'w Set,
        earlier: &'w Workspace,
        today: &Workspace,
    ) {
        departed.retain(|gone| !is_allowed(gone, earlier, today));
        if departed.is_empty() {
            return;
        }
        let members = members_by_environment(set);
        let stored = Inventory::of(set, earlier, false);
        for gone in departed {
            let members = members.get(gone.resource.id()).map_or(&[][..], Vec::as_slice);
            let Some(outcome) = consequence(&gone.resource, members, &stored) else { continue };
            let id = gone.resource.id();
            let help = format!(
                "this place is in the earlier state. Keep the name and the namespace. If you mean to delete it, \
                 add `allow-deletion = [\"{id}\"]` to the top of blanketops.toml in this same change"
            );
            let stays = gone
                .root
                .and_then(|root| why_it_stays(&gone.resource.data(), root, &earlier.graph, &today.graph));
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

/// A plain file's resource has most likely stayed in one. What was delivered is kept only by a cluster that has a new name.
fn take_likeliest<'w>(
    namesakes: &mut Vec<(&Set, Held<'w>)>,
    from: &Set,
    paired: &HashSet<&Option<ClusterId>>,
) -> Option<Held<'w>> {
    let may_keep = |to: &Set| !from.is_real || (to.is_real && !paired.contains(&to.cluster));
    let alike =
        namesakes.iter().position(|(to, _)| may_keep(to) && to.cluster.is_some() == from.cluster.is_some());
    let position = alike.or_else(|| namesakes.iter().rposition(|(to, _)| may_keep(to)))?;
    Some(namesakes.swap_remove(position).1)
}

/// An entry that was there before is left over from another change.
fn is_allowed(gone: &Held<'_>, earlier: &Workspace, today: &Workspace) -> bool {
    let id = gone.resource.id();
    let Ok(project) = today.setting.projects.of(paths::folder_of(gone.file)) else { return false };
    let before = project.folder.as_ref().and_then(|folder| earlier.setting.projects.of(folder).ok());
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
fn consequence(gone: &Resource<'_>, members: &[ResourceId], stored: &Inventory<'_>) -> Option<String> {
    if gone.id().kind() != Kind::Environment {
        return Some(format!(
            "and the controller deletes the GitHub repository {} with it",
            repository_of(gone)?
        ));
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

/// The one that the controller keeps for a Deployment.
fn repository_of(resource: &Resource<'_>) -> Option<String> {
    let has_one = resource.id().kind() == Kind::Deployment
        && resource.data()["spec"]["contract"]["manifestsRepo"].is_object();
    has_one.then(|| {
        let owner = resource.text("gitOwner").filter(|owner| !owner.is_empty()).unwrap_or("<gitOwner>");
        format!("`{owner}/{}-manifests`", resource.id().name())
    })
}
