//! Which roots go to one cluster, and so form one set.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use super::{Context, Root, RootId, Standing, State};
use crate::{
    discover::Project,
    files::File,
    tools::{
        ClusterId,
        Obstacle::{Broken, Missing, OutputTooLarge, TooManyAliases},
        helm::Values,
    },
};

pub struct Cluster {
    pub id: ClusterId,
    pub roots: Vec<RootId>,
    /// Whether the repository or its settings say that anything is delivered there.
    pub is_real: bool,
}

/// For each cluster, all its roots and its [`Cluster::is_real`].
type Members = BTreeMap<ClusterId, (BTreeSet<RootId>, bool)>;

/// Roots of one folder are told apart by their owner or their values, and at last by a number.
pub fn tell_namesakes_apart(roots: &mut [Root]) {
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for root in roots.iter_mut().filter(|root| !matches!(root.state, State::Superseded)) {
        by_folder.entry((root.folder.clone(), root.name.clone())).or_default().push(root);
    }
    for namesakes in by_folder.into_values().filter(|namesakes| namesakes.len() > 1) {
        let details: Vec<_> = namesakes.iter().map(|root| detail_of(root)).collect();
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

fn detail_of(root: &Root) -> String {
    let file_name = |file: &File| root.project.name_of(&file.path);
    match (&root.owner, root.recipe.install()) {
        (Some(owner), _) if owner.kind.is_known_by_its_file() => file_name(&owner.object.location.file),
        (Some(owner), _) => owner.object.name().to_owned(),
        (None, Some(install)) => match install.release.values.last().and_then(Values::file) {
            Some(values) => file_name(values),
            None => root.namespace.clone().unwrap_or_else(|| "its own values".to_owned()),
        },
        (None, None) => file_name(&root.location.file),
    }
}

/// A root that neither an owner nor a `[[group]]` puts in a cluster is one by itself.
pub fn of(roots: &[Root], context: &Context<'_>) -> Result<Vec<Cluster>> {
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
        for group in groups_of(project, roots, context)? {
            add_group(&group, project, roots, &mut members);
        }
    }
    let placed: HashSet<_> = members.values().flat_map(|(own, _)| own).copied().collect();
    for (id, root) in roots.iter().enumerate().filter(|(id, _)| !placed.contains(id)) {
        let own = ClusterId { name: root.name.clone(), base: Some(root.project.base_of(&root.folder)) };
        members
            .entry(own)
            .or_insert((BTreeSet::new(), root.is_in_settings() && root.standing() == Standing::Real))
            .0
            .insert(id);
    }

    let of_interest = of_interest(roots, context);
    let mut clusters = Vec::new();
    for (id, (own, is_real)) in members {
        if own.iter().any(|&root| context.request.renders(&roots[root].project)) {
            let mut own: Vec<_> = own.into_iter().filter(|root| of_interest.contains(root)).collect();
            own.sort_by_key(|&root| &roots[root].name);
            clusters.push(Cluster { id, roots: own, is_real });
        }
    }
    Ok(clusters)
}

/// The roots that may hold resources of ours, and those on the way to them that are not known to build.
fn of_interest(roots: &[Root], context: &Context<'_>) -> HashSet<RootId> {
    let mut found = HashSet::new();
    for (id, root) in roots.iter().enumerate() {
        let is_built = context.request.renders(&root.project)
            && !root.is_component()
            && !matches!(root.state, State::Superseded);
        if !is_built || !root.may_hold_ours() {
            continue;
        }
        found.insert(id);
        let parent_of = |&id: &RootId| roots[id].parent();
        for above in std::iter::successors(parent_of(&id), parent_of) {
            let has_failed = matches!(
                roots[above].state,
                State::Blocked(Broken(_) | Missing(_) | OutputTooLarge | TooManyAliases(_))
            );
            let is_doubtful = has_failed || matches!(roots[above].state, State::Waiting);
            if is_doubtful && context.request.renders(&roots[above].project) {
                found.insert(above);
            }
        }
    }
    found
}

/// A `[[group]]` adds its roots without an owner to each cluster that has all its other roots.
/// If there is no such cluster, the clusters of its roots become one.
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
    let id = ClusterId { name: Vec::from_iter(names).join(", "), base: project.folder.clone() };
    members.insert(id, (all, true));
}

/// For each group, the roots that each of its entries stands for.
fn groups_of(project: &Project, roots: &[Root], context: &Context<'_>) -> Result<Vec<Vec<BTreeSet<RootId>>>> {
    let mut groups = Vec::new();
    for group in &project.settings.file.group {
        let mut entries = Vec::new();
        for written in &group.roots {
            let folder = project.path(written.get_ref());
            let is_named =
                |root: &Root| root.name == *written.get_ref() && root.project.folder == project.folder;
            let is_meant = |root: &Root| {
                root.standing() != Standing::WorkingTree && (root.folder == folder || is_named(root))
            };
            let meant: BTreeSet<_> = (0..roots.len()).filter(|&id| is_meant(&roots[id])).collect();
            let must_exist = context.request.renders(project) && !context.loader.files.is_earlier();
            if meant.is_empty() && must_exist && context.scope.names(&folder) {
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
