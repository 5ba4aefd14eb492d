//! What is known to be the same in two states without rendering it, and what must be rendered to compare the rest.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::Path,
};

use serde_json::Value;

use super::{charts, succession::Succession};
use crate::{
    findings::Workspace,
    repository::{Cluster, Repository, Root},
    tools::ClusterId,
};

/// The clusters in which nothing can happen to a resource of ours.
pub fn clusters(earlier: &Repository, today: &Repository) -> BTreeSet<ClusterId> {
    let succession = Succession::between(earlier, today);
    let may_lose_a_container = |root: &&Root| root.mentions_a_container() && is_touched(root, &succession);
    let shaken: HashSet<_> =
        earlier.roots.iter().filter(may_lose_a_container).filter_map(|root| root.cluster.as_ref()).collect();
    let is_safe = |root: &&Root| {
        let mut chain = succession.earlier.chain(root.owner_id()).map(|id| succession.earlier.get(id));
        succession.has_the_same_chain(root.owner_id())
            && !chain.any(|placed| shaken.contains(&placed.home) || shaken.contains(&placed.destination))
    };
    let after = roots_by_cluster(today);
    let mut alike = roots_by_cluster(earlier);
    alike.retain(|id, old| after.get(id).is_some_and(|new| all_alike(old, new)) && old.iter().all(is_safe));
    alike.into_keys().cloned().collect()
}

/// Renders the roots without resources of ours that a comparison needs, and notes the charts that will not arrive.
///
/// Such a root may deliver a Namespace or a CRD, or be what an owner has left once it has lost our resources.
pub fn prepare(earlier: &mut Workspace, today: &mut Workspace) {
    let succession = Succession::between(&earlier.repository, &today.repository);
    let roots = &earlier.repository.roots;
    let owners = earlier.sets.iter().flat_map(|set| &set.roots).map(|&id| roots[id].owner_id());
    let chains = owners.flat_map(|id| succession.earlier.chain(id)).map(|id| succession.earlier.get(id));
    let clusters: HashSet<_> = chains.flat_map(|placed| [&placed.home, &placed.destination]).collect();
    let is_compared = |root: &Root| root.cluster.as_ref().is_some_and(|cluster| clusters.contains(cluster));

    let mut old = BTreeSet::new();
    let mut new = BTreeSet::new();
    let mut untouched = HashSet::new();
    for (id, root) in roots.iter().enumerate().filter(|(_, root)| is_compared(root)) {
        if !root.leads_to_ours && !root.mentions_a_container() {
            continue;
        }
        if root.is_rendered() || is_touched(root, &succession) {
            old.insert(id);
            new.extend(succession.roots_after(root));
        } else {
            untouched.extend(succession.roots_after(root).iter().copied());
        }
    }
    let may_take_a_container = |(id, root): &(usize, &Root)| {
        is_compared(root) && !untouched.contains(id) && root.mentions_a_container()
    };
    new.extend(today.repository.roots.iter().enumerate().filter(may_take_a_container).map(|(id, _)| id));

    for (workspace, mut ids) in [(&mut *earlier, old), (&mut *today, new)] {
        ids.retain(|&id| workspace.request().renders(&workspace.repository.roots[id].project));
        // Without its renderer a root stays as it is, and the fates say that they do not know.
        _ = workspace.repository.render(&ids, &workspace.options.request);
    }
    let stale = charts::stale(&Succession::between(&earlier.repository, &today.repository));
    today.stale_charts.extend(stale.into_iter().map(|chart| (chart.root, chart)));
}

/// Whether anything about an earlier root that has an owner, or about the way to it, is different today.
fn is_touched(root: &Root, succession: &Succession<'_>) -> bool {
    let mut successors =
        succession.roots_after(root).iter().map(|&id| &succession.today.repository.roots[id]);
    root.owner_id().is_some()
        && !(succession.has_the_same_chain(root.owner_id()) && successors.any(|new| render_alike(root, new)))
}

fn roots_by_cluster(repository: &Repository) -> BTreeMap<&ClusterId, Vec<&Root>> {
    let roots = |cluster: &Cluster| cluster.roots.iter().map(|&id| &repository.roots[id]).collect();
    repository.clusters.iter().map(|cluster| (&cluster.id, roots(cluster))).collect()
}

fn all_alike(old: &[&Root], new: &[&Root]) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(one, other)| render_alike(one, other))
}

fn render_alike(one: &Root, other: &Root) -> bool {
    let owner_of = |root: &Root| root.owner.as_ref().map(|owner| owner.object.data.clone());
    let job_of = |root: &Root| root.recipe.job(&root.folder, &root.project.settings);
    is_readable(one)
        && is_readable(other)
        && (&one.variables.values, &one.variables.mode) == (&other.variables.values, &other.variables.mode)
        && owner_of(one) == owner_of(other)
        && contents_of(one) == contents_of(other)
        && job_of(one) == job_of(other)
}

/// A root that needs no renderer has no job to compare.
fn contents_of(root: &Root) -> BTreeMap<&Path, Option<&[u8]>> {
    root.files.iter().map(|file| (&*file.path, file.bytes.as_deref())).collect()
}

/// Whether nothing is wrong with a root that shows without rendering it.
fn is_readable(root: &Root) -> bool {
    let mut resources = root.recipe.resource_files();
    !root.is_blocked() && !resources.any(|file| file.mentions_ours && file.documents().any(Value::is_null))
}
