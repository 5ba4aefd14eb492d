//! Pairs each resource of an earlier state with its namesake of today, cluster by cluster.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use blanketops_contract::{
    check::{Input, Resource, Role},
    delivery::ResourceId,
};

use crate::{
    discover::Project,
    files::LoadedFile,
    findings::{Provenance, Set, Workspace},
    repository::{OwnerId, RootId, Standing},
    tools::ClusterId,
};

/// One cluster in both states. The plain files of a project count as one too.
pub struct Compared<'w> {
    pub id: ClusterId,
    pub before: Side<'w>,
    pub after: Side<'w>,
    /// For each resource that has left it, the position of the cluster that has taken it over, if one has.
    pub moved: HashMap<&'w ResourceId, usize>,
    /// For each resource that it has taken over, the position of the cluster that had it.
    pub arrived: HashMap<&'w ResourceId, usize>,
}

/// What a cluster gets in one state.
#[derive(Default)]
pub struct Side<'w> {
    /// It is `None` if the state has no such cluster.
    pub set: Option<&'w Set>,
    /// Of two resources with one identity, the first counts.
    pub held: BTreeMap<&'w ResourceId, Held<'w>>,
    /// The real path and the text of each file that may hold more, and could not be read or rendered.
    pub unreadable: Vec<(&'w Path, &'w str)>,
}

/// One state of a resource.
pub struct Held<'w> {
    pub resource: Resource<'w>,
    pub project: &'w Project,
    /// Its own file, or that which its root is known by.
    pub file: &'w Path,
    pub is_asked_for: bool,
    /// The roots that have it. A resource in a plain file has none.
    pub roots: Vec<RootId>,
    /// The owners of those roots.
    pub owners: Vec<OwnerId>,
    /// Its text, if it is all that a rendered document has.
    pub text: Option<&'w str>,
}

type Filter = fn(&ResourceId) -> bool;

/// Compares the resources that `is_wanted` takes. The clusters are in the order of their names.
pub fn between<'w>(earlier: &'w Workspace, today: &'w Workspace, is_wanted: Filter) -> Vec<Compared<'w>> {
    let mut sets = BTreeMap::<_, [Option<&Set>; 2]>::new();
    for (side, workspace) in [earlier, today].into_iter().enumerate() {
        let is_preview = |set: &&Set| {
            set.roots.iter().any(|&id| workspace.repository.roots[id].standing() == Standing::WorkingTree)
        };
        workspace
            .sets
            .iter()
            .filter(|set| !is_preview(set))
            .for_each(|set| sets.entry(set.id()).or_default()[side] = Some(set));
    }
    let mut clusters = Vec::new();
    for (id, [old, new]) in sets {
        // A renderer changes names, so a root that only one state could render is compared as it is written in both.
        let blocked = [(old, earlier), (new, today)].into_iter().flat_map(|(set, workspace)| {
            let roots = set.into_iter().flat_map(|set| &set.roots).map(|&id| &workspace.repository.roots[id]);
            roots.filter(|root| root.is_blocked()).map(|root| &*root.folder)
        });
        let as_written: HashSet<_> = blocked.collect();
        let side = |set: Option<&'w Set>, workspace| {
            set.map(|set| Side::of(set, workspace, &as_written, is_wanted)).unwrap_or_default()
        };
        let before = side(old, earlier);
        clusters.push(Compared {
            id,
            before,
            after: side(new, today),
            moved: HashMap::new(),
            arrived: HashMap::new(),
        });
    }
    find_moves(&mut clusters);
    clusters
}

/// A resource may move out of the plain files, or with a cluster that is renamed. One that leaves a lasting cluster is gone.
fn find_moves(clusters: &mut [Compared<'_>]) {
    let mut arrivals = HashMap::<_, Vec<_>>::new();
    for (position, cluster) in clusters.iter().enumerate() {
        for &id in cluster.after.held.keys().filter(|id| !cluster.before.held.contains_key(*id)) {
            arrivals.entry(id).or_default().push(position);
        }
    }
    for position in 0..clusters.len() {
        let from = &clusters[position];
        let may_take = |&to: &usize| !from.is_real() || (clusters[to].is_real() && !clusters[to].lasts());
        let departed =
            from.before.held.keys().filter(|id| !from.lasts() && !from.after.held.contains_key(*id));
        let moves = departed.filter_map(|&id| {
            let takers = arrivals.get_mut(id)?;
            let alike =
                takers.iter().position(|to| may_take(to) && clusters[*to].is_plain() == from.is_plain());
            let likeliest = alike.or_else(|| takers.iter().rposition(may_take))?;
            Some((id, takers.swap_remove(likeliest)))
        });
        let moved: HashMap<_, _> = moves.collect();
        moved.iter().for_each(|(id, &to)| _ = clusters[to].arrived.insert(id, position));
        clusters[position].moved = moved;
    }
}

impl<'w> Compared<'w> {
    fn sets(&self) -> impl Iterator<Item = &'w Set> {
        self.before.set.into_iter().chain(self.after.set)
    }

    fn is_plain(&self) -> bool {
        self.sets().all(|set| set.cluster.is_none())
    }

    pub fn is_real(&self) -> bool {
        self.sets().any(|set| set.is_real)
    }

    /// Whether it is a cluster that both states have.
    pub fn lasts(&self) -> bool {
        !self.is_plain() && self.sets().count() == 2
    }
}

impl<'w> Side<'w> {
    /// A build counts with its files as they are written if its folder is among `as_written`.
    fn of(set: &'w Set, workspace: &'w Workspace, as_written: &HashSet<&Path>, is_wanted: Filter) -> Self {
        let roots = &workspace.repository.roots;
        let mut side = Self { set: Some(set), ..Self::default() };
        let mut add = |input: &'w Input<'static>,
                       project: &'w Arc<Project>,
                       file,
                       is_asked_for,
                       root: Option<RootId>| {
            side.unreadable
                .extend((is_asked_for && input.has_unread_documents()).then(|| (file, input.text())));
            let text = (root.is_some() && input.identities().count() == 1).then(|| input.text());
            for resource in project.checker.resources(input, is_wanted) {
                let first = Held {
                    resource,
                    project,
                    file,
                    is_asked_for,
                    roots: Vec::new(),
                    owners: Vec::new(),
                    text,
                };
                let held = side.held.entry(first.resource.id()).or_insert(first);
                held.roots.extend(root);
                held.owners.extend(root.and_then(|id| roots[id].owner_id()));
            }
        };
        for member in set.members.iter().filter(|member| workspace.is_whole(member)) {
            let (file, root) = match &member.provenance {
                Provenance::File(path) => (path.as_path(), None),
                Provenance::Rendered(id)
                    if as_written.contains(&*roots[id.root].folder)
                        && roots[id.root].recipe.build().is_some() =>
                {
                    continue;
                }
                Provenance::Embedded(_) => continue,
                Provenance::Rendered(id) => (roots[id.root].location.file.path.as_path(), Some(id.root)),
            };
            add(&member.input, &member.project, file, member.is_reported, root);
        }
        for (id, root) in set
            .roots
            .iter()
            .map(|&id| (id, &roots[id]))
            .filter(|(_, root)| as_written.contains(&*root.folder))
        {
            for file in root.recipe.resource_files().filter(|file| file.mentions_ours) {
                add(read_whole(file, &root.project, workspace), &root.project, &file.path, true, Some(id));
            }
        }
        let blocked = set.roots.iter().map(|&id| &roots[id]).filter(|root| root.is_blocked());
        let blocked_charts = blocked.filter(|root| root.recipe.install().is_some());
        let templates = blocked_charts.flat_map(|root| root.files.iter()).filter(|file| file.mentions_ours);
        side.unreadable.extend(templates.map(|file| (&*file.path, file.text())));
        side
    }
}

/// A file as whole resources, whatever the roots make of it.
fn read_whole<'w>(file: &'w LoadedFile, project: &Project, workspace: &Workspace) -> &'w Input<'static> {
    let read = || project.checker.read(file.input.name(), file.source(), Role::Found);
    file.checked.get_or_init(|| workspace.naming.in_repository(read(), &file.path))
}
