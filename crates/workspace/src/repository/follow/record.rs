//! Asks each owner's tool what that delivers, and records the answer. No other code gives a root an owner.

use std::{cell::Cell, sync::Arc};

use anyhow::Result;

use super::{Follower, Needs, Stage, ViewId, Visit};
use crate::{
    files::{Part, paths},
    repository::{Owner, Root, Standing, State},
    tools::{
        Delivery, Extent, Known, Recipe, Resolution, Resolved, Skip, Unknown, Unresolved,
        flux::{Mode, this_repository},
    },
};

/// How many roots may be delivered, and how many of them may deliver others.
const MAX_ROOTS: usize = 20_000;
const MAX_LEADING_ROOTS: usize = 2000;
/// How many roots may lie on the way to another.
const MAX_DEPTH: usize = 12;
/// How often one written owner may lie on the way to itself, each time under another name.
const MAX_REPEATS: usize = 3;

impl Follower<'_> {
    /// Returns what the owners that are left wait for. If no more inputs are expected, none is left.
    pub(super) fn resolve_all(&mut self, expects_more: bool) -> Result<Needs> {
        let mut needs = Needs::new();
        let mut waiting = Vec::new();
        while !self.unresolved.is_empty() {
            for (home, owner) in std::mem::take(&mut self.unresolved) {
                match self.resolve(home, &owner, expects_more) {
                    Ok(all) => {
                        let owner = Owner { has_several_roots: all.len() > 1, ..owner };
                        all.into_iter().try_for_each(|resolved| self.record(home, &owner, resolved))?;
                    }
                    Err(Unresolved::Unknown(unknown)) => {
                        self.record(home, &owner, Resolved::Unknown(unknown))?
                    }
                    Err(Unresolved::Needs(name)) => {
                        needs.entry(home).or_default().insert(name);
                        waiting.push((home, owner));
                    }
                }
            }
        }
        self.unresolved = waiting;
        Ok(needs)
    }

    fn resolve(&mut self, home: ViewId, owner: &Owner, expects_more: bool) -> Resolution {
        self.check_limits(owner)?;
        let inputs_at = |entry_point: usize| {
            &self.views[self.view_ids[&(entry_point, self.entry_points[entry_point].cluster.clone())]].inputs
        };
        let own = self.views[home].entry_point;
        let tops = &self.entry_points[own].tops;
        let others =
            self.bootstraps.iter().copied().filter(|&other| self.entry_points[other].tops[0] == tops[0]);
        let known = Known {
            request: self.context.request,
            projects: self.context.projects,
            loader: &self.context.loader,
            project: &self.context.projects.of_or_default(paths::folder_of(&owner.object.location.file.path)),
            repository: this_repository(
                tops,
                [&self.views[home].inputs, inputs_at(own)],
                &mut others.map(inputs_at),
            ),
            inputs: &self.views[home].inputs,
            expects_more,
            ignores_pins: owner.standing != Standing::Real,
            has_met_a_pin: Cell::default(),
        };
        let resolution = owner.kind.resolve(&owner.object, &known);
        if known.has_met_a_pin.get() && !matches!(resolution, Err(Unresolved::Needs(_))) {
            self.add_owner(home, Some(Owner { standing: Standing::WorkingTree, ..owner.clone() }));
        }
        resolution
    }

    /// Only the first owner that is past a limit gets a finding. Nothing is followed after it.
    fn check_limits(&mut self, owner: &Owner) -> Result<(), Unknown> {
        let location = &owner.object.location;
        let way: Vec<_> =
            std::iter::successors(Some(owner), |inner| self.roots[inner.parent?].owner.as_ref()).collect();
        let is_same = |outer: &&&Owner| outer.object.location == *location && location.part != Part::Start;
        let repeats = way.iter().filter(is_same).count();
        let excess = if self.is_past_limit {
            return Err(Unknown::quiet("another owner is past a limit".to_owned(), location.clone()));
        } else if repeats > MAX_REPEATS {
            "it delivers itself under ever new names".to_owned()
        } else if way.len() > MAX_DEPTH {
            format!("more than {MAX_DEPTH} roots lie on the way to it")
        } else if self.roots.len() >= MAX_ROOTS {
            format!("more than {MAX_ROOTS} roots are delivered")
        } else if self.leading_roots > MAX_LEADING_ROOTS {
            format!("more than {MAX_LEADING_ROOTS} roots deliver others")
        } else {
            return Ok(());
        };
        self.is_past_limit = true;
        Err(Unknown::Limit(excess))
    }

    /// An owner may deliver itself, as a bootstrap does. If it does so through another, neither can be removed or applied first.
    pub(super) fn cycle_through(&self, owner: &Owner) -> Option<Unknown> {
        let key = owner.object.key();
        let way: Vec<_> = std::iter::successors(owner.parent, |&id| self.roots[id].parent())
            .map(|id| &self.roots[id])
            .collect();
        let is_its_own = |root: &&Root| root.owner.as_ref().is_some_and(|outer| outer.object.key() == key);
        let own = way.iter().position(is_its_own).filter(|_| owner.standing == Standing::Real)?;
        let through =
            way[..own].iter().rfind(|root| root.recipe.generated().is_none())?.owner.as_ref()?.object.key();
        // A FluxInstance delivers itself through the Kustomization that it makes.
        let is_direct = own == 1 && way[own].recipe.generated().is_some();
        let cause = format!("it delivers {through}, which delivers it in turn");
        let skip = Skip::new(
            cause,
            "remove one of them from the folder that the other delivers",
            owner.object.location.key("/spec"),
            Extent::of_folder(&way[own].folder),
        );
        (!is_direct).then(|| skip.into())
    }

    pub(super) fn record_unknown(&mut self, destination: ViewId, owner: &Owner, unknown: Unknown) {
        let location =
            unknown.skip().map_or_else(|| owner.object.location.key("/spec"), |skip| skip.location.clone());
        let folder = paths::in_working_tree(paths::folder_of(&owner.object.location.file.path));
        let mut root =
            Root::new(&folder, self.context.projects.of_or_default(&folder), Recipe::Nothing, location);
        root.owner = Some(owner.clone());
        root.state = State::Unknown(unknown);
        // The real owner has said all that there is to say.
        self.unknown.extend((owner.standing == Standing::Real).then_some((destination, root)));
    }

    fn record(&mut self, home: ViewId, owner: &Owner, resolved: Resolved) -> Result<()> {
        let destination = self.destination_of(home, owner);
        let generated = |object, standing| {
            let generator = Some(Arc::new(owner.clone()));
            Owner::new(object, owner.parent, owner.document).map(|own| Owner { generator, standing, ..own })
        };
        match resolved {
            Resolved::Object(object) => self.add_owner(home, generated(object, owner.standing)),
            Resolved::Partial(object) => self.add_owner(home, generated(object, Standing::Partial)),
            Resolved::Unknown(unknown) => self.record_unknown(destination, owner, unknown),
            // What no cluster gets may well name a path that has moved.
            Resolved::Root(delivery) if owner.standing != Standing::Real && delivery.obstacle.is_some() => {}
            Resolved::Root(delivery) => match self.root_of(*delivery, owner)? {
                Some(root) => self.add_root(root, home, destination),
                None => {
                    let unknown = Unknown::quiet(
                        "its settings cannot be read".to_owned(),
                        owner.object.location.clone(),
                    );
                    self.record_unknown(destination, owner, unknown);
                }
            },
        }
        Ok(())
    }

    fn root_of(&self, delivery: Delivery, owner: &Owner) -> Result<Option<Root>> {
        let Delivery { folder, top, recipe, namespace, obstacle, lacks } = delivery;
        let own_folder = paths::folder_of(&owner.object.location.file.path);
        let Some(project) =
            self.context.project_of(if folder.starts_with(&top) { &folder } else { own_folder })?
        else {
            return Ok(None);
        };
        let own_location = recipe.location().filter(|_| recipe.install().is_none());
        let location = own_location.unwrap_or_else(|| owner.object.location.key("/spec"));
        let mut root = Root::new(&paths::in_working_tree(&folder), project, recipe, location);
        if let Some((obstacle, location)) = obstacle {
            root.state = State::Blocked(obstacle);
            root.location = location;
        }
        root.revision = paths::split_revision(&folder).map(|(_, revision, _)| revision);
        if let Some(revision) = &root.revision {
            root.name = format!("{revision}:{}", root.name);
        } else if root.recipe.generated().is_some() {
            root.name = owner.object.key();
        }
        if owner.standing == Standing::WorkingTree {
            root.name += " (working tree)";
        }
        root.namespace = root.namespace.or(namespace);
        root.variables.mode = Mode::Off;
        root.owner = Some(owner.clone());
        root.top = (owner.standing != Standing::Partial).then(|| paths::in_working_tree(&top).into_owned());
        root.lacks = lacks;
        Ok(Some(root))
    }

    pub(super) fn add_root(&mut self, root: Root, home: ViewId, destination: ViewId) {
        let stage = if self.interest.leads_on(&root) {
            self.leading_roots += 1;
            Stage::Leading
        } else if root.may_hold_ours() {
            Stage::Leaf
        } else {
            Stage::Unrelated
        };
        self.roots.push(root);
        self.visits.push(Visit { home, destination, stage, offers: None });
    }
}
