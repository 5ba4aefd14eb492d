//! The loop that follows owners: each names roots, and the output of a root may hold more owners.
//!
//! Owners are taken from rendered output, since a parent may patch its children. One may refer to a source or a
//! ConfigMap that another root delivers. It waits for that as long as anything else can be done.

mod output;
mod record;

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::{
    Context, Owner, Placed, Root, Standing, State,
    entry_points::{EntryPoint, Start},
    interest::{Interest, Offers},
};
use crate::{
    files::File,
    tools::{ClusterId, Inputs, Name, Object},
};

/// A position among a follower's views.
type ViewId = usize;
/// For each view, the inputs that something in it waits for.
type Needs = HashMap<ViewId, HashSet<Name>>;

#[derive(Default)]
pub struct Followed {
    pub roots: Vec<Root>,
    /// The roots of the owners that could not be followed.
    pub unknown: Vec<Root>,
    pub owners: Vec<Placed>,
}

pub struct Follower<'f> {
    context: &'f Context<'f>,
    interest: &'f Interest,
    entry_points: Vec<EntryPoint>,
    /// The positions of those entry points that are bootstraps of Flux.
    bootstraps: Vec<usize>,
    views: Vec<View>,
    view_ids: HashMap<(usize, ClusterId), ViewId>,
    roots: Vec<Root>,
    /// One for each root.
    visits: Vec<Visit>,
    /// The roots of the owners that could not be followed, each with the view that it would go to.
    unknown: Vec<(ViewId, Root)>,
    /// The real owners, each with the view that it is in and the one that it delivers to.
    owners: Vec<(Owner, [ViewId; 2])>,
    /// The owners that have no root yet, each with the view that it is in.
    unresolved: Vec<(ViewId, Owner)>,
    leading_roots: usize,
    is_past_limit: bool,
}

/// What one entry point delivers to one cluster.
struct View {
    entry_point: usize,
    cluster: ClusterId,
    inputs: Inputs,
    /// The keys of the owners that deliver here.
    owners: HashSet<String>,
}

struct Visit {
    /// Where the root's owner is, and finds its variables.
    home: ViewId,
    /// Where the root's output goes.
    destination: ViewId,
    stage: Stage,
    offers: Option<Offers>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The root is of no interest, unless it has an input that an owner needs.
    Unrelated,
    /// It may hold resources of ours, and is rendered later if those are asked for.
    Leaf,
    /// Its output is needed to go on.
    Leading,
    /// The objects in its output have been taken.
    Done,
}

impl<'f> Follower<'f> {
    pub fn new(interest: &'f Interest, context: &'f Context<'f>) -> Self {
        Self {
            context,
            interest,
            entry_points: Vec::new(),
            bootstraps: Vec::new(),
            views: Vec::new(),
            view_ids: HashMap::new(),
            roots: Vec::new(),
            visits: Vec::new(),
            unknown: Vec::new(),
            owners: Vec::new(),
            unresolved: Vec::new(),
            leading_roots: 0,
            is_past_limit: false,
        }
    }

    /// Follows more entry points to the end. Each step is tried only if those before it get nowhere.
    pub fn follow(&mut self, entry_points: Vec<EntryPoint>) -> Result<()> {
        entry_points.into_iter().for_each(|entry| self.enter(entry));
        loop {
            let needs = self.resolve_all(true)?;
            let has_moved_on = self.take_output_of(|missing| missing.is_empty())
                || self.wake_roots_that_offer(needs)
                || self.take_output_of(|missing| missing.iter().all(|(_, is_optional)| *is_optional))
                || self.take_output_of(|_| true);
            match (has_moved_on, self.unresolved.is_empty()) {
                (true, _) => {}
                (false, false) => _ = self.resolve_all(false)?,
                (false, true) => return Ok(()),
            }
        }
    }

    fn enter(&mut self, entry: EntryPoint) {
        let view = self.view(self.entry_points.len(), entry.cluster.clone());
        let objects = match &entry.start {
            Start::Bootstrap(objects) => {
                self.bootstraps.push(self.entry_points.len());
                objects.clone()
            }
            Start::Files(files) => files.iter().flat_map(Object::all_in).collect(),
            Start::Root(root) => {
                self.add_root(Root::clone(root), view, view);
                Vec::new()
            }
        };
        self.entry_points.push(entry);
        for object in objects {
            self.views[view].inputs.add(&object);
            self.add_owner(view, Owner::new(object, None, None));
        }
    }

    fn view(&mut self, entry_point: usize, cluster: ClusterId) -> ViewId {
        *self.view_ids.entry((entry_point, cluster.clone())).or_insert_with(|| {
            self.views.push(View { entry_point, cluster, inputs: Inputs::default(), owners: HashSet::new() });
            self.views.len() - 1
        })
    }

    fn destination_of(&mut self, home: ViewId, owner: &Owner) -> ViewId {
        let View { entry_point, cluster, .. } = &self.views[home];
        let destination = owner.kind.destination(&owner.object, cluster);
        // Only Flux delivers to a cluster that is named after a folder. For Argo CD, that one is then `in-cluster`.
        let is_in_a_flux_cluster =
            cluster.base.is_some() && owner.parent.is_some_and(|parent| self.roots[parent].owner.is_some());
        if is_in_a_flux_cluster && destination == ClusterId::of_argo_cd_itself() {
            home
        } else {
            self.view(*entry_point, destination)
        }
    }

    /// An owner that has been met before is passed over, which ends a cycle.
    fn add_owner(&mut self, home: ViewId, owner: Option<Owner>) {
        let Some(mut owner) = owner else { return };
        owner.id = None;
        let destination = self.destination_of(home, &owner);
        let key = match owner.standing {
            Standing::Real => owner.object.key(),
            standing => format!("{standing:?} {} {}", owner.object.key(), owner.object.data["spec"]),
        };
        if self.views[destination].owners.insert(key) {
            if owner.standing == Standing::Real {
                owner.id = Some(self.owners.len());
                self.owners.push((owner.clone(), [home, destination]));
            }
            self.unresolved.push((home, owner));
        } else if let Some(cycle) = self.cycle_through(&owner) {
            self.record_unknown(destination, &owner, cycle);
        }
    }

    /// For each entry point, the files that it delivers.
    pub fn delivered_files(&self) -> Vec<HashSet<File>> {
        let mut files = vec![HashSet::new(); self.entry_points.len()];
        for (root, visit) in self.roots.iter().zip(&self.visits).filter(|(root, _)| root.owner.is_some()) {
            files[self.views[visit.destination].entry_point].extend(root.files.iter().cloned());
        }
        files
    }

    pub fn finish(mut self) -> Followed {
        self.tell_installations_apart();
        let parents: HashSet<_> = self.roots.iter().filter_map(Root::parent).collect();
        for id in 0..self.roots.len() {
            if matches!(self.roots[id].state, State::Waiting) {
                self.set_variables(id);
            }
            let root = &self.roots[id];
            if (root.owner.is_some() || parents.contains(&id)) && root.standing() == Standing::Real {
                self.roots[id].cluster = Some(self.views[self.visits[id].destination].cluster.clone());
            }
        }
        for (view, root) in &mut self.unknown {
            root.cluster = Some(self.views[*view].cluster.clone());
        }
        let placed = |(owner, views): (Owner, [ViewId; 2])| {
            let [home, destination] = views.map(|view| self.views[view].cluster.clone());
            Placed { owner, home, destination }
        };
        Followed {
            roots: self.roots,
            unknown: self.unknown.into_iter().map(|(_, root)| root).collect(),
            owners: self.owners.into_iter().map(placed).collect(),
        }
    }

    /// If two entry points have the same Application for `in-cluster`, they are two installations of Argo CD.
    fn tell_installations_apart(&mut self) {
        let mut seen = HashSet::new();
        let named = self.views.iter().filter(|view| view.cluster.base.is_none());
        let repeating = named.filter(|view| !view.owners.iter().all(|key| seen.insert((&view.cluster, key))));
        let ambiguous: HashSet<_> = repeating.map(|view| view.cluster.clone()).collect();
        for view in self.views.iter_mut().filter(|view| ambiguous.contains(&view.cluster)) {
            view.cluster.name += &format!(" ({})", self.entry_points[view.entry_point].cluster.name);
        }
    }
}
