//! Asks each owner's tool what that delivers, and records the answer. No other code gives a root an owner.

use std::sync::Arc;

use anyhow::Result;

use super::{Follower, Needs, Stage, ViewId, Visit};
use crate::{
    files::{Part, paths},
    repository::{Owner, Root, State},
    tools::{
        Delivery, Known, Recipe, Resolution, Resolved, Unknown, Unresolved,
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
            repository: this_repository(tops, inputs_at(own), &mut others.map(inputs_at)),
            inputs: &self.views[home].inputs,
            expects_more,
        };
        owner.kind.resolve(&owner.object, &known)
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

    fn record(&mut self, home: ViewId, owner: &Owner, resolved: Resolved) -> Result<()> {
        let destination = self.destination_of(home, owner);
        let own_folder = paths::folder_of(&owner.object.location.file.path);
        let own_spec = owner.object.location.key("/spec");
        match resolved {
            Resolved::Object(object) => {
                self.views[home].inputs.add(&object);
                let generated = Owner::new(object, owner.parent, owner.document);
                let generator = Some(Arc::new(owner.clone()));
                self.add_owner(home, generated.map(|generated| Owner { generator, ..generated }));
            }
            Resolved::Unknown(unknown) => {
                let location = unknown.location().cloned().unwrap_or(own_spec);
                let project = self.context.projects.of_or_default(own_folder);
                let mut root = Root::new(own_folder, project, Recipe::Nothing, location);
                root.owner = Some(owner.clone());
                root.state = State::Unknown(unknown);
                self.unknown.push((destination, root));
            }
            Resolved::Root(delivery) => {
                let Delivery { folder, top, recipe, namespace, obstacle } = *delivery;
                let project =
                    self.context.project_of(if folder.starts_with(&top) { &folder } else { own_folder })?;
                let Some(project) = project else {
                    let unknown = Unknown::quiet("its settings cannot be read".to_owned(), own_spec);
                    return self.record(home, owner, Resolved::Unknown(unknown));
                };
                let location = recipe.build().map_or(own_spec, |build| build.location());
                let mut root = Root::new(&folder, project, recipe, location);
                if let Some((obstacle, location)) = obstacle {
                    root.state = State::Blocked(obstacle);
                    root.location = location;
                }
                root.namespace = root.namespace.or(namespace);
                root.variables.mode = Mode::Off;
                root.owner = Some(owner.clone());
                root.top = Some(top);
                self.add_root(root, home, destination);
            }
        }
        Ok(())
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
