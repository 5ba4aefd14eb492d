//! Which owner of today each earlier owner has become.

use std::collections::{HashMap, HashSet};

use crate::repository::{OwnerId, Placed, Repository, Root, RootId, State};

pub struct Succession<'r> {
    pub earlier: Owners<'r>,
    pub today: Owners<'r>,
    /// One for each earlier owner.
    successors: Vec<Option<OwnerId>>,
}

/// The owners of one state.
pub struct Owners<'r> {
    pub repository: &'r Repository,
    /// For each owner, its roots.
    roots: Vec<Vec<RootId>>,
}

impl<'r> Owners<'r> {
    fn of(repository: &'r Repository) -> Self {
        let mut roots = vec![Vec::new(); repository.owners.len()];
        for (id, root) in repository.roots.iter().enumerate() {
            if let Some(owner) = root.owner_id().filter(|_| !matches!(root.state, State::Superseded)) {
                roots[owner].push(id);
            }
        }
        Self { repository, roots }
    }

    pub fn get(&self, id: OwnerId) -> &'r Placed {
        &self.repository.owners[id]
    }

    pub fn root_ids(&self, id: OwnerId) -> &[RootId] {
        &self.roots[id]
    }

    pub fn roots(&self, id: OwnerId) -> impl Iterator<Item = &'r Root> {
        self.roots[id].iter().map(|&root| &self.repository.roots[root])
    }

    /// The owner that generates or delivers an owner. One that is applied by hand has none.
    pub fn above(&self, id: OwnerId) -> Option<OwnerId> {
        let owner = &self.get(id).owner;
        match &owner.generator {
            Some(generator) => generator.id,
            None => self.repository.roots[owner.parent?].owner_id(),
        }
    }

    /// An owner and all those above it.
    pub fn chain(&self, id: Option<OwnerId>) -> impl Iterator<Item = OwnerId> {
        std::iter::successors(id, |&inner| self.above(inner))
    }
}

impl<'r> Succession<'r> {
    pub fn between(earlier: &'r Repository, today: &'r Repository) -> Self {
        let [earlier, today] = [earlier, today].map(Owners::of);
        let identity = |placed: &'r Placed| (&placed.destination, placed.owner.object.key());
        let old_identities: HashSet<_> = earlier.repository.owners.iter().map(identity).collect();
        let homes: HashSet<_> = today.repository.owners.iter().map(|placed| &placed.home).collect();

        let mut by_destination = HashMap::new();
        let mut new_by_home = HashMap::new();
        let mut new_at_the_top = HashMap::new();
        for (id, placed) in today.repository.owners.iter().enumerate() {
            by_destination.entry(identity(placed)).or_insert(id);
            if !old_identities.contains(&identity(placed)) {
                new_by_home.entry((&placed.home, placed.owner.object.key())).or_insert(id);
                new_at_the_top.extend(today.above(id).is_none().then(|| (placed.owner.object.key(), id)));
            }
        }
        let successor = |(id, placed): (OwnerId, &'r Placed)| {
            let key = placed.owner.object.key();
            // The owners that are applied by hand are in a cluster that is named after their folder.
            let may_have_moved = earlier.above(id).is_none() && !homes.contains(&placed.home);
            let found = by_destination
                .get(&identity(placed))
                .or_else(|| new_by_home.get(&(&placed.home, key.clone())))
                .or_else(|| new_at_the_top.get(&key).filter(|_| may_have_moved));
            found.copied()
        };
        let successors = earlier.repository.owners.iter().enumerate().map(successor).collect();
        Self { earlier, today, successors }
    }

    pub fn successor(&self, id: OwnerId) -> Option<OwnerId> {
        self.successors[id]
    }

    /// The setting whose change makes an earlier owner remove all that it has delivered, and deliver it anew.
    pub fn why_reinstalled(&self, id: OwnerId) -> Option<&'static str> {
        let next = self.successor(id)?;
        let old = &self.earlier.get(id).owner;
        let recipes =
            [self.earlier.roots(id).next()?, self.today.roots(next).next()?].map(|root| &root.recipe);
        old.kind.why_it_reinstalls([&old.object, &self.today.get(next).owner.object], recipes)
    }

    /// Whether an earlier owner and all those above it are the same today.
    pub fn has_the_same_chain(&self, id: Option<OwnerId>) -> bool {
        self.earlier.chain(id).all(|id| {
            let Some(next) = self.successor(id) else { return false };
            let [old, new] = [self.earlier.get(id), self.today.get(next)];
            old.owner.object.data == new.owner.object.data
                && old.destination == new.destination
                && self.earlier.above(id).map(|above| self.successor(above))
                    == self.today.above(next).map(Some)
                && self.why_reinstalled(id).is_none()
        })
    }

    /// The roots that an earlier root's owner has today.
    pub fn roots_after(&self, root: &Root) -> &[RootId] {
        root.owner_id().and_then(|id| self.successor(id)).map_or(&[], |next| self.today.root_ids(next))
    }
}
