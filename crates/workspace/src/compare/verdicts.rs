//! Whether a cluster deletes an object, from its chains of owners in both states.
//!
//! An owner is an object too, so the same steps go up the chain. What each tool deletes is in that tool's folder.

use std::{cell::RefCell, collections::HashMap, rc::Rc, sync::Arc};

use serde_json::Value;

use super::{
    containers::{Container, Containers},
    left_behind::{self, Names},
    succession::Succession,
};
use crate::{
    data::{group_of, kind_of, name_of},
    findings::Workspace,
    repository::{OwnerId, Root, RootId, State},
    tools::{ClusterId, Leaving, Loss, Object, Obstacle, Outcome},
};

/// An object that an earlier owner has delivered.
pub struct Subject<'s> {
    /// What a reason calls it.
    pub noun: &'s str,
    pub group_and_kind: (&'s str, &'s str),
    pub namespace: &'s str,
    pub name: &'s str,
    /// Its earlier state, since that is what the cluster holds. Most subjects never need it.
    pub data: &'s dyn Fn() -> Arc<Value>,
    pub cluster: &'s ClusterId,
    /// The owners that deliver it today.
    pub takers: &'s [OwnerId],
}

/// What happens to an object whose delivery is disturbed.
#[derive(Clone, Default)]
pub struct Verdict {
    pub deletes: bool,
    /// A clause. If it deletes, it ends with the object, so that the next link of the chain can follow.
    pub why: String,
    /// Whether what contains it is gone, so that no owner can create it again.
    pub is_for_good: bool,
    /// The marks that would have saved it, such as "the annotation `…` on Namespace dev".
    pub safeguards: Vec<String>,
}

impl Verdict {
    pub fn keeps(why: String) -> Self {
        Self { why, ..Self::default() }
    }

    pub fn deletes(why: String) -> Self {
        Self { deletes: true, why, ..Self::default() }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Owner(OwnerId),
    Container(ClusterId, Container),
}

pub struct Verdicts<'w> {
    pub succession: Succession<'w>,
    today: &'w Workspace,
    containers: [Containers<'w>; 2],
    known: RefCell<HashMap<Key, Option<Verdict>>>,
    old_outputs: RefCell<HashMap<RootId, Rc<Option<Names>>>>,
}

impl<'w> Verdicts<'w> {
    pub fn between(earlier: &'w Workspace, today: &'w Workspace) -> Self {
        Self {
            succession: Succession::between(&earlier.repository, &today.repository),
            today,
            containers: [earlier, today].map(|state| Container::all_in(&state.repository)),
            known: RefCell::default(),
            old_outputs: RefCell::default(),
        }
    }

    /// The verdict on an object that these earlier roots have delivered. `None` means that nothing disturbs it.
    pub fn of_delivered(&self, subject: &Subject<'_>, roots: &[RootId]) -> Option<Verdict> {
        let by_root = |&id: &RootId| self.by_owner(subject, self.earlier_root(id).owner_id()?, Some(id));
        worst(roots.iter().filter_map(by_root).chain(self.by_containers(subject)))
    }

    fn earlier_root(&self, id: RootId) -> &'w Root {
        &self.succession.earlier.repository.roots[id]
    }

    /// A bootstrap lies in the Namespace that it delivers, so a verdict that is being worked out counts as none.
    fn remembered(&self, key: Key, work_out: impl FnOnce() -> Option<Verdict>) -> Option<Verdict> {
        if let Some(known) = self.known.borrow().get(&key) {
            return known.clone();
        }
        self.known.borrow_mut().insert(key.clone(), None);
        let verdict = work_out();
        self.known.borrow_mut().insert(key, verdict.clone());
        verdict
    }

    fn of_owner(&self, id: OwnerId) -> Option<Verdict> {
        self.remembered(Key::Owner(id), || {
            let Succession { earlier, today, .. } = &self.succession;
            let placed = earlier.get(id);
            let object = &placed.owner.object;
            let next = self.succession.successor(id);
            let subject = Subject {
                noun: &object.key(),
                group_and_kind: placed.owner.kind.group_and_kind(),
                namespace: object.namespace(),
                name: object.name(),
                data: &|| Arc::clone(&object.data),
                cluster: &placed.home,
                takers: &Vec::from_iter(next.and_then(|next| today.above(next))),
            };
            let own = match earlier.above(id) {
                Some(above) if placed.owner.generator.is_some() => self.by_owner(&subject, above, None),
                Some(above) => self.by_owner(&subject, above, placed.owner.parent),
                None if next.is_some() => None,
                None if placed.owner.kind.may_patch_itself()
                    && self.delivers_itself_from_a_lost_folder(id) =>
                {
                    Some(Verdict::keeps(format!("the path of {} is missing", subject.noun)))
                }
                None => Some(Verdict::deletes(format!("this change removes {}", subject.noun))),
            };
            worst(own.into_iter().chain(self.by_containers(&subject)))
        })
    }

    fn delivers_itself_from_a_lost_folder(&self, id: OwnerId) -> bool {
        let earlier = &self.succession.earlier;
        let file = &earlier.get(id).owner.object.location.file;
        earlier
            .roots(id)
            .any(|root| file.path.starts_with(&root.folder) && !self.today.files.is_folder(&root.folder))
    }

    fn by_containers(&self, subject: &Subject<'_>) -> impl Iterator<Item = Verdict> {
        Container::around(subject.namespace, subject.group_and_kind).into_iter().filter_map(|container| {
            let outer = self.of_container(subject.cluster, &container).filter(|outer| outer.deletes)?;
            Some(Verdict {
                why: format!("{}, which {} {}", outer.why, container.relation(), subject.noun),
                ..outer
            })
        })
    }

    fn of_container(&self, cluster: &ClusterId, container: &Container) -> Option<Verdict> {
        let [before, after] = self.containers.each_ref().map(|all| all.get(&(cluster, container.clone())));
        let before = before?;
        self.remembered(Key::Container(cluster.clone(), container.clone()), || {
            let data = Arc::new(before[0].1.delivered_data());
            let takers =
                after.into_iter().flatten().filter_map(|(id, _)| self.today.repository.roots[*id].owner_id());
            let subject = Subject {
                noun: &format!("{} {}", kind_of(&data), name_of(&data)),
                group_and_kind: (group_of(&data), kind_of(&data)),
                namespace: "",
                name: name_of(&data),
                data: &|| Arc::clone(&data),
                cluster,
                takers: &Vec::from_iter(takers),
            };
            let verdict = self.of_delivered(&subject, &Vec::from_iter(before.iter().map(|(id, _)| *id)))?;
            Some(Verdict { is_for_good: after.is_none(), ..verdict })
        })
    }

    /// What one earlier owner does to an object. A generator has no root.
    fn by_owner(&self, subject: &Subject<'_>, id: OwnerId, root: Option<RootId>) -> Option<Verdict> {
        let Succession { earlier, today, .. } = &self.succession;
        let owner = &earlier.get(id).owner;
        let key = owner.object.key();
        let noun = subject.noun;
        let next = self.succession.successor(id);
        let still_delivers = next.is_some_and(|next| subject.takers.contains(&next));
        let outcome = |loss| owner.kind.outcome(&owner.object, &(subject.data)(), loss);

        let above = self.of_owner(id);
        let verdict = match (above, next) {
            (Some(Verdict { deletes: true, why, is_for_good, .. }), _) => match outcome(Loss::OwnerIsDeleted)
            {
                Outcome::Deletes => Verdict {
                    is_for_good: is_for_good && still_delivers,
                    ..Verdict::deletes(format!("{why}, which then deletes {noun}"))
                },
                Outcome::Unknown => {
                    Verdict::deletes(format!("{why}, and we do not know whether that deletes {noun}"))
                }
                Outcome::Keeps(_) if still_delivers => return None,
                Outcome::Keeps(clause) => self
                    .under_the_old_spec(subject, id, root, true)
                    .unwrap_or_else(|| Verdict::keeps(format!("{why}, which {clause}"))),
            },
            (above, None) => self.under_the_old_spec(subject, id, root, false).unwrap_or_else(|| {
                let why = above.map(|above| format!("{}, so ", above.why)).unwrap_or_default();
                Verdict::keeps(format!("{why}{key} lives on with its old spec"))
            }),
            (_, Some(next))
                if root.is_some() && today.get(next).destination != earlier.get(id).destination =>
            {
                let cluster = &today.get(next).destination.name;
                let why = format!(
                    "{key} now delivers to {cluster}, and deletes nothing in the cluster that it leaves"
                );
                return (!still_delivers).then(|| Verdict::keeps(why));
            }
            (_, Some(_)) if let Some(setting) = self.succession.why_reinstalled(id) => {
                let why = format!("a new {setting} uninstalls {key}");
                match outcome(Loss::Reinstalled) {
                    Outcome::Keeps(_) if still_delivers => return None,
                    Outcome::Keeps(clause) => Verdict::keeps(format!("{why}, which {clause}")),
                    _ => Verdict::deletes(format!("{why}, which then deletes {noun}")),
                }
            }
            (_, Some(_)) if still_delivers => return None,
            (_, Some(next)) => self.on_leaving(subject, id, next),
        };
        let mark = owner.kind.safeguard().filter(|_| verdict.deletes);
        Some(Verdict { safeguards: Vec::from_iter(mark.map(|mark| format!("{mark} on {noun}"))), ..verdict })
    }

    /// An object has left the output of an owner that lasts.
    fn on_leaving(&self, subject: &Subject<'_>, id: OwnerId, next: OwnerId) -> Verdict {
        let Succession { earlier, today, .. } = &self.succession;
        let owner = &earlier.get(id).owner;
        let key = owner.object.key();
        if today.roots(next).any(has_failed) {
            return Verdict::keeps(format!("{key} fails to build its output, and so deletes nothing"));
        }
        if today.root_ids(next).iter().any(|&root| self.today.is_held_back(root)) {
            return Verdict::keeps(format!(
                "{key} deletes {} only once its chart has a new version",
                subject.noun
            ));
        }
        let is_output_empty = today.roots(next).all(|root| root.is_rendered() && root.has_no_objects());
        let taker = subject.takers.first().map(|&taker| &today.get(taker).owner.object);
        let leaving = Leaving { taker, is_output_empty, is_last_run: false };
        // The owner may see the new files before or after it gets its own new spec.
        let specs = [&owner.object, &today.get(next).owner.object];
        let verdict = self.pruned(subject, id, &specs, leaving);
        let is_unseen = |root: &&Root| !root.is_rendered();
        let has_new_gap =
            today.roots(next).filter(is_unseen).count() > earlier.roots(id).filter(is_unseen).count();
        if verdict.deletes && has_new_gap {
            return Verdict::deletes(format!(
                "{key} can no longer be followed, so we do not know whether it prunes {}",
                subject.noun
            ));
        }
        verdict
    }

    fn pruned(&self, subject: &Subject<'_>, id: OwnerId, specs: &[&Object], leaving: Leaving<'_>) -> Verdict {
        let owner = &self.succession.earlier.get(id).owner;
        let key = owner.object.key();
        let noun = subject.noun;
        let data = (subject.data)();
        let verdicts =
            specs.iter().map(|spec| match owner.kind.outcome(spec, &data, Loss::LeavesTheOutput(leaving)) {
                Outcome::Deletes => Verdict::deletes(format!("{key} prunes {noun}")),
                Outcome::Unknown => Verdict::deletes(format!("we do not know whether {key} prunes {noun}")),
                Outcome::Keeps(clause) => {
                    Verdict::keeps(format!("{noun} leaves the output of {key}, which {clause}"))
                }
            });
        worst(verdicts).unwrap_or_default()
    }

    /// An owner that is gone from the repository may still run, and prune what the same change takes out of its folder.
    fn under_the_old_spec(
        &self,
        subject: &Subject<'_>,
        id: OwnerId,
        root: Option<RootId>,
        is_last_run: bool,
    ) -> Option<Verdict> {
        let root = root?;
        let output = Rc::clone(
            (self.old_outputs.borrow_mut().entry(root))
                .or_insert_with(|| Rc::new(left_behind::output_today(self.earlier_root(root), self.today))),
        );
        let names = output.as_ref().as_ref()?;
        if names.contains(&(subject.group_and_kind.1.to_owned(), subject.name.to_owned())) {
            return None;
        }
        let spec = &self.succession.earlier.get(id).owner.object;
        Some(self.pruned(subject, id, &[spec], Leaving { is_last_run, ..Leaving::default() }))
            .filter(|own| own.deletes)
    }
}

/// The first verdict that deletes, with all that is needed to avert each of those, or else the first.
fn worst(verdicts: impl Iterator<Item = Verdict>) -> Option<Verdict> {
    verdicts.reduce(|mut first, other| match (first.deletes, other.deletes) {
        (false, true) => other,
        (true, true) => {
            let more = other.safeguards.into_iter().filter(|mark| !first.safeguards.contains(mark));
            first.safeguards.extend(Vec::from_iter(more));
            let why = if other.is_for_good && !first.is_for_good { other.why } else { first.why };
            Verdict { why, is_for_good: first.is_for_good || other.is_for_good, ..first }
        }
        _ => first,
    })
}

/// Whether the cluster's own tool fails on a root too.
fn has_failed(root: &Root) -> bool {
    matches!(root.state, State::Blocked(Obstacle::Broken(_) | Obstacle::Missing(_)))
        || root.unknown().and_then(|unknown| unknown.skip()).is_some_and(|skip| skip.is_failure)
}
