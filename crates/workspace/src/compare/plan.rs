//! What a change does: to the resources of each cluster, and through those to what the platform generates.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use blanketops_contract::{Kind, delivery::ResourceId};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    ChangeAction, Effect, FieldChange, backlogs,
    consequences::{Consequences, adoption, repository_of},
    effects,
    fates::{Fate, Fates},
    pairs::{self, Compared, Held},
};
use crate::{files::paths, findings::Workspace, repository::Cluster, tools::ClusterId};

/// What `blanketops plan --format json` prints.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[schemars(title = "blanketops plan")]
pub struct Plan {
    /// The clusters in which anything happens.
    pub clusters: Vec<ClusterPlan>,
    /// What is known of the release that bears on the effects.
    pub notes: Vec<&'static str>,
    /// The files that differ, and of which it is not known in full what that changes.
    pub unknown: Vec<Unplanned>,
    /// The charts that differ, and whose changes no cluster will get yet.
    pub undelivered: Vec<Unplanned>,
}

/// A changed file whose effect is not known in full, or does not arrive.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Unplanned {
    /// The file.
    pub file: String,
    /// Why that is so.
    pub reason: String,
}

/// What happens in one cluster.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ClusterPlan {
    /// The name of the cluster.
    pub name: String,
    /// The resources that differ.
    pub changes: Vec<Change>,
    /// What the platform then does. This is empty unless a release is named.
    pub effects: Vec<Effect>,
}

/// One resource that differs.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Change {
    /// What happens to it.
    pub action: ChangeAction,
    /// Whether the cluster deletes it, or may.
    pub deletes: bool,
    /// For `remove`, `move` and `replace`, what its owner does. For `replace`, it also has the safe order of commits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What else is deleted with it, such as an Environment's members or a GitHub repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consequence: Option<String>,
    /// Its kind.
    pub kind: &'static str,
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// The values that differ in meaning.
    pub fields: Vec<FieldChange>,
    /// Why the platform generates nothing for it, if a release is named and does not, and which GitHub repository the
    /// controller takes over for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Without a known owner, a deletion is only assumed.
    #[serde(skip)]
    pub(crate) had_an_owner: bool,
}

impl Plan {
    pub(super) fn between(earlier: &Workspace, today: &Workspace) -> Self {
        let clusters = pairs::between(earlier, today, |_| true);
        let names = today.names_of(&Vec::from_iter(clusters.iter().map(|cluster| cluster.id.clone())));
        let fates = Fates::new(&clusters, earlier, today);
        let users = LazyCell::new(|| users_of_repositories(today));
        let mut plan =
            Self { unknown: unplanned(earlier, today), undelivered: undelivered(today), ..Self::default() };
        plan.unknown.extend(backlogs::between(earlier, today));
        for (cluster, name) in clusters.iter().zip(names) {
            let (mut changed, unchanged) = sorted_out(cluster, &fates);
            changed.sort_by_key(|fate| fate.action);

            // Of several named releases, the first is the one that runs until an upgrade.
            let mut all = cluster.after.held.values().chain(cluster.before.held.values());
            let release = all.find_map(|held| held.project.settings.releases().named().next());
            let (effects, after) = release.map(|release| effects::of(release, &changed, unchanged)).unzip();
            let consequences = Consequences::in_state(&cluster.before);
            let change_of = |fate: Fate<'_, '_>| {
                let lost = fate.old.filter(|_| fate.deletes).and_then(|old| consequences.of(&old.resource));
                let obstacle = fate.new.and_then(|_| after.as_ref()?.obstacle_to(fate.id));
                let obstacle = obstacle.map(|why| format!("the platform generates nothing for it: {why}"));
                let note = obstacle
                    .into_iter()
                    .chain(adoption(&fate))
                    .reduce(|one, other| format!("{one}; {other}"));
                Change {
                    action: fate.action,
                    deletes: fate.deletes,
                    reason: fate.reason(),
                    consequence: lost.map(|lost| {
                        let shared =
                            lost.repositories.iter().map(|name| also_used(name, &cluster.id, &users));
                        lost.text + &String::from_iter(shared)
                    }),
                    kind: fate.id.kind().name(),
                    namespace: fate.id.namespace().to_owned(),
                    name: fate.id.name().to_owned(),
                    had_an_owner: fate.old.is_some_and(|old| !old.owners.is_empty()),
                    fields: fate.fields,
                    note,
                }
            };
            let changes: Vec<_> = changed.into_iter().map(change_of).collect();
            let effects = effects.unwrap_or_default();
            let new_notes = effects.notes.into_iter().filter(|note| !plan.notes.contains(note));
            plan.notes.extend(Vec::from_iter(new_notes));
            let effects: Vec<_> = effects.effects.into_iter().map(Effect::from).collect();
            if !changes.is_empty() || !effects.is_empty() {
                plan.clusters.push(ClusterPlan { name, changes, effects });
            }
        }
        plan
    }

    /// Returns the JSON Schema of its JSON.
    pub fn json_schema() -> anyhow::Result<String> {
        blanketops_contract_settings::json_schema_of::<Self>()
    }
}

/// The fates in a cluster, and the resources without one. What was not asked for counts as it is today.
fn sorted_out<'c, 'w>(
    cluster: &'c Compared<'w>,
    fates: &Fates<'c, 'w>,
) -> (Vec<Fate<'c, 'w>>, BTreeMap<&'w ResourceId, &'c Held<'w>>) {
    let mut changed = Vec::new();
    let mut unchanged = BTreeMap::new();
    for id in BTreeSet::from_iter(cluster.before.held.keys().chain(cluster.after.held.keys()).copied()) {
        let [old, new] = [&cluster.before, &cluster.after].map(|side| side.held.get(id));
        let is_asked_for = old.iter().chain(&new).any(|held| held.is_asked_for);
        match is_asked_for.then(|| fates.of(id, cluster)).flatten() {
            Some(fate) => changed.push(fate),
            None => unchanged.extend(new.map(|new| (id, new))),
        }
    }
    (changed, unchanged)
}

/// For each GitHub repository, the clusters that have a Deployment for it today. It is `None` if some could not be read.
type Users = Option<BTreeMap<String, BTreeSet<ClusterId>>>;

fn users_of_repositories(today: &Workspace) -> Users {
    let read = today.clusters_read();
    let may_have_one = |cluster: &&Cluster| {
        let mut files = cluster.roots.iter().flat_map(|&id| today.repository.roots[id].files.iter());
        !read.contains(&cluster.id)
            && files.any(|file| file.mentions_ours && file.text().contains("manifestsRepo"))
    };
    let unread: BTreeSet<_> =
        today.repository.clusters.iter().filter(may_have_one).map(|own| own.id.clone()).collect();
    let rest = if unread.is_empty() {
        None
    } else {
        Some(today.options.clone().find(today.files.clone()).and_then(|pending| pending.read(&unread)).ok()?)
    };
    let has_real_clusters = today.repository.clusters.iter().any(|cluster| cluster.is_real);
    let sets = today.sets.iter().chain(rest.iter().flat_map(|rest| &rest.sets));
    let mut users = BTreeMap::<_, BTreeSet<_>>::new();
    for set in sets.filter(|set| set.cluster.is_some() && (set.is_real || !has_real_clusters)) {
        for member in &set.members {
            let deployments =
                member.project.checker.resources(&member.input, |id| id.kind() == Kind::Deployment);
            for repository in deployments.filter_map(|deployment| repository_of(&deployment)) {
                users.entry(repository).or_default().insert(set.id());
            }
        }
    }
    Some(users)
}

/// A sentence about the other clusters that lose a GitHub repository, after a full stop, or nothing.
fn also_used(repository: &str, own: &ClusterId, users: &Users) -> String {
    let Some(users) = users else {
        return format!(". It is not known whether another cluster uses `{repository}`");
    };
    let others = users.get(repository).into_iter().flatten().filter(|cluster| *cluster != own);
    match Vec::from_iter(others.map(|cluster| &*cluster.name))[..] {
        [] => String::new(),
        ref names => format!(". `{repository}` is also used in {}", names.join(", ")),
    }
}

fn undelivered(today: &Workspace) -> Vec<Unplanned> {
    let all = today.stale_charts.values().filter_map(|chart| chart.finding(&today.repository));
    let all = all.map(|(location, violation)| Unplanned {
        file: location.file.input.name().to_owned(),
        reason: violation.message,
    });
    Vec::from_iter(BTreeSet::from_iter(all))
}

fn unplanned(earlier: &Workspace, today: &Workspace) -> Vec<Unplanned> {
    let differs = |path: &Path| {
        let [before, after] =
            [earlier, today].map(|state| state.files.read(path).ok().map(|content| content.bytes));
        before != after
    };
    let mut by_file = BTreeMap::new();
    for workspace in [earlier, today] {
        for gap in workspace.gaps() {
            let of_root = gap.root.into_iter().flat_map(|id| workspace.repository.roots[id].files.iter());
            for file in of_root
                .chain([&gap.location.file])
                .filter(|file| paths::split_revision(&file.path).is_none() && differs(&file.path))
            {
                by_file.insert(file.input.name().to_owned(), gap.violation(0).message);
            }
        }
    }
    by_file.into_iter().map(|(file, reason)| Unplanned { file, reason }).collect()
}
