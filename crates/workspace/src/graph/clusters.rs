//! Which roots go to one cluster, and so form one set.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::PathBuf,
};

use anyhow::Result;

use super::{Context, Obstacle, Recipe, Root, RootId, State, Values};
use crate::{
    scope::Project,
    sources::{Sources, values::name_of},
};

/// What tells a cluster from all others, in any state of the repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClusterId {
    pub name: String,
    /// The folder at which the name begins. A destination of Argo CD has none.
    pub base: Option<PathBuf>,
}

pub struct Cluster {
    pub id: ClusterId,
    pub roots: Vec<RootId>,
    /// Whether the repository or its settings say that anything is delivered there.
    pub is_real: bool,
}

/// All the roots of a cluster, and whether it is real.
type Members = BTreeMap<ClusterId, (BTreeSet<RootId>, bool)>;

/// Roots of one folder are told apart by their deliverer or their values, and at last by a number.
pub fn tell_namesakes_apart(roots: &mut [Root], context: &Context<'_>, sources: &Sources) {
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for root in roots.iter_mut().filter(|root| !matches!(root.state, State::Superseded)) {
        by_folder.entry(root.folder.clone()).or_default().push(root);
    }
    for namesakes in by_folder.into_values().filter(|namesakes| namesakes.len() > 1) {
        let details: Vec<_> = namesakes.iter().map(|root| detail_of(root, context, sources)).collect();
        let mut clusters = BTreeMap::<_, BTreeSet<_>>::new();
        for (root, detail) in namesakes.iter().zip(&details) {
            clusters.entry(detail.clone()).or_default().insert(root.cluster.clone());
        }
        let mut counts = BTreeMap::<_, usize>::new();
        for (root, mut detail) in namesakes.into_iter().zip(details) {
            // One file can deliver a folder to several clusters.
            if let Some(cluster) = root.cluster.as_ref().filter(|_| clusters[&detail].len() > 1) {
                detail.clone_from(&cluster.name);
            }
            let count = counts.entry(detail.clone()).or_default();
            *count += 1;
            root.name += &if *count == 1 { format!(" ({detail})") } else { format!(" ({detail}, {count})") };
        }
    }
}

fn detail_of(root: &Root, context: &Context<'_>, sources: &Sources) -> String {
    let file_name = |file| context.name_of(&sources[file].path, &root.project);
    match (&root.delivery, &root.recipe) {
        (Some(delivery), _) if delivery.is_by_flux() => file_name(delivery.object.spot.file()),
        (Some(delivery), _) => name_of(&delivery.object.data).to_owned(),
        (None, Recipe::Helm(install)) => match install.values.last().and_then(Values::file) {
            Some(values) => file_name(values),
            None => install.namespace.clone().unwrap_or_else(|| "its own values".to_owned()),
        },
        (None, _) => file_name(root.head()),
    }
}

/// A root that neither a deliverer nor a `[[group]]` puts in a cluster is one by itself.
pub fn of(roots: &[Root], context: &Context<'_>, sources: &Sources) -> Result<Vec<Cluster>> {
    let mut members = Members::new();
    for (id, root) in roots.iter().enumerate() {
        if let Some(cluster) = &root.cluster {
            members.entry(cluster.clone()).or_insert((BTreeSet::new(), true)).0.insert(id);
        }
    }
    let mut seen_projects = HashSet::new();
    for project in
        roots.iter().map(|root| &root.project).filter(|project| seen_projects.insert(&project.folder))
    {
        for group in groups_of(project, roots, context, sources)? {
            add_group(&group, project, roots, &mut members);
        }
    }
    let placed: HashSet<_> = members.values().flat_map(|(own, _)| own).copied().collect();
    for (id, root) in roots.iter().enumerate().filter(|(id, _)| !placed.contains(id)) {
        let own =
            ClusterId { name: root.name.clone(), base: Some(context.base_of(&root.folder, &root.project)) };
        let is_listed = matches!(&root.recipe, Recipe::Helm(install) if install.is_listed);
        members.entry(own).or_insert((BTreeSet::new(), is_listed)).0.insert(id);
    }

    let of_interest = of_interest(roots, context, sources);
    let mut clusters = Vec::new();
    for (id, (own, is_real)) in members {
        if own.iter().any(|&root| context.renders(&roots[root].project)) {
            let mut own: Vec<_> = own.into_iter().filter(|root| of_interest.contains(root)).collect();
            own.sort_by_key(|&root| &roots[root].name);
            clusters.push(Cluster { id, roots: own, is_real });
        }
    }
    Ok(clusters)
}

/// The roots that may hold resources of ours, and those on the way to them that are not known to build.
fn of_interest(roots: &[Root], context: &Context<'_>, sources: &Sources) -> HashSet<RootId> {
    let mut found = HashSet::new();
    for (id, root) in roots.iter().enumerate() {
        let is_built = context.renders(&root.project)
            && !root.is_component()
            && !matches!(root.state, State::Superseded);
        if !is_built || !root.may_hold_ours(sources) {
            continue;
        }
        found.insert(id);
        let parent_of = |&id: &RootId| roots[id].delivery.as_ref()?.object.parent;
        for above in std::iter::successors(parent_of(&id), parent_of) {
            let is_doubtful = matches!(
                roots[above].state,
                State::Waiting | State::LeftOut(Obstacle::Broken(_) | Obstacle::GrowsTooLarge)
            );
            if is_doubtful && context.renders(&roots[above].project) {
                found.insert(above);
            }
        }
    }
    found
}

/// A group adds its undelivered roots to each cluster that has all its others. Without one, it makes a cluster of them all.
fn add_group(entries: &[BTreeSet<RootId>], project: &Project, roots: &[Root], members: &mut Members) {
    let is_delivered = |id: &RootId| roots[*id].cluster.is_some();
    let (delivered, undelivered): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| entry.iter().any(is_delivered));
    let mut has_a_cluster = false;
    for (own, _) in members.values_mut().filter(|_| !delivered.is_empty()) {
        if delivered.iter().all(|entry| !entry.is_disjoint(own)) {
            own.extend(undelivered.iter().copied().flatten());
            has_a_cluster = true;
        }
    }
    let mut all: BTreeSet<_> = entries.iter().flatten().copied().collect();
    if has_a_cluster || all.is_empty() {
        return;
    }
    let names: BTreeSet<_> = all.iter().map(|&id| roots[id].name.as_str()).collect();
    for cluster in entries.iter().flatten().filter_map(|&id| roots[id].cluster.as_ref()) {
        all.extend(members.remove(cluster).into_iter().flat_map(|(own, _)| own));
    }
    members.insert(
        ClusterId { name: Vec::from_iter(names).join(", "), base: project.folder.clone() },
        (all, true),
    );
}

/// For each group, the roots that each of its entries stands for.
fn groups_of(
    project: &Project,
    roots: &[Root],
    context: &Context<'_>,
    sources: &Sources,
) -> Result<Vec<Vec<BTreeSet<RootId>>>> {
    let mut groups = Vec::new();
    for group in &project.settings.file.group {
        let mut entries = Vec::new();
        for written in &group.roots {
            let folder = project.path(written.get_ref());
            let is_meant = |root: &Root| {
                root.folder == folder
                    || (root.name == *written.get_ref() && root.project.folder == project.folder)
            };
            let meant: BTreeSet<_> = (0..roots.len()).filter(|&id| is_meant(&roots[id])).collect();
            if meant.is_empty()
                && context.scope.names(&folder)
                && context.renders(project)
                && !sources.files.is_earlier()
            {
                let names: BTreeSet<_> = roots.iter().map(|root| root.name.as_str()).collect();
                let cause =
                    format!("`{written}` is not a root. The roots are: {}", Vec::from_iter(names).join(", "));
                return Err(project.settings.mistake(written.span(), cause));
            }
            entries.push(meant);
        }
        groups.push(entries);
    }
    Ok(groups)
}
