//! The one function that gives each resource its fate. A plan and a check only present that.

use std::{cell::LazyCell, collections::HashSet, sync::Arc};

use blanketops_contract::delivery::ResourceId;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    FieldChange, fields,
    pairs::{Compared, Held},
    verdicts::{Subject, Verdict, Verdicts},
};
use crate::{findings::Workspace, repository::OwnerId};

const NOUN: &str = "the resource";

/// What happens to a resource. A rename is one removal and one addition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeAction {
    /// No owner delivers it any more, or what contains it is deleted.
    Remove,
    /// It may be deleted, and then comes back empty, with a new UID.
    Replace,
    /// Its owner changes, and the old one leaves it alone.
    Move,
    /// Both states have it, and it means something else.
    Change,
    /// Only the new state has it.
    Add,
}

pub struct Fate<'c, 'w> {
    pub id: &'w ResourceId,
    pub action: ChangeAction,
    pub deletes: bool,
    /// A clause, for all actions but `Add` and `Change`.
    pub cause: Option<String>,
    /// For a replacement, the order of commits that avoids it.
    pub safe_order: Option<String>,
    pub fields: Vec<FieldChange>,
    /// Its earlier state, which may have been among other plain files or in another root.
    pub old: Option<&'c Held<'w>>,
    pub new: Option<&'c Held<'w>>,
}

pub struct Fates<'c, 'w> {
    clusters: &'c [Compared<'w>],
    today: &'w Workspace,
    verdicts: Verdicts<'w>,
    /// The resources that a real cluster had, and has no more.
    dropped: HashSet<&'w ResourceId>,
}

impl<'c, 'w> Fates<'c, 'w> {
    pub fn new(clusters: &'c [Compared<'w>], earlier: &'w Workspace, today: &'w Workspace) -> Self {
        let dropped = clusters.iter().filter(|cluster| cluster.is_real()).flat_map(|cluster| {
            cluster.before.held.keys().copied().filter(|id| !cluster.after.held.contains_key(id))
        });
        Self { clusters, today, verdicts: Verdicts::between(earlier, today), dropped: dropped.collect() }
    }

    /// The fate of a resource in one of the clusters. `None` means that nothing happens to it there.
    pub fn of(&self, id: &'w ResourceId, cluster: &'c Compared<'w>) -> Option<Fate<'c, 'w>> {
        let new = cluster.after.held.get(id);
        let source = cluster.arrived.get(id).map(|&from| &self.clusters[from]);
        let moved = source.map(|source| &source.before.held[id]).filter(|old| is_loose_move(old, new));
        let old = cluster.before.held.get(id).or(moved);
        let fate = |action, verdict: Option<Verdict>, fields| {
            let (deletes, cause) = verdict.map_or((false, None), |own| (own.deletes, Some(own.why)));
            Some(Fate { id, action, deletes, cause, safe_order: None, fields, old, new })
        };
        let fields = || fields::between(old, new);

        let Some(old) = old else {
            // A file that no cluster gets any more has not been added to anything.
            let is_left_over = !cluster.is_real() && self.dropped.contains(id);
            return if is_left_over || self.is_held_back(new?) {
                None
            } else {
                fate(ChangeAction::Add, None, fields())
            };
        };
        let takers = new.map_or(&[][..], |new| &new.owners);
        if old.owners.is_empty() {
            let why = match (new, source.filter(|_| moved.is_some()), takers.first()) {
                (None, ..) if cluster.moved.contains_key(id) => return None,
                (None, ..) => {
                    let why =
                        format!("{NOUN} is gone and had no known owner, so we assume that it is pruned");
                    return fate(ChangeAction::Remove, Some(Verdict::deletes(why)), fields());
                }
                (_, Some(source), _) => {
                    format!("{NOUN} comes from {}, and has no known owner", source.id.name)
                }
                (_, _, Some(&taker)) => format!("{} takes {NOUN} over", self.key_of(taker)),
                _ => return fate(ChangeAction::Change, None, Some(fields()).filter(|own| !own.is_empty())?),
            };
            return fate(ChangeAction::Move, Some(Verdict::keeps(why)), fields());
        }

        let fields = if new.is_some_and(|new| self.is_held_back(new)) { Vec::new() } else { fields() };
        let verdict = self.verdict(old, takers);
        let recreation = new.filter(|_| !fields.is_empty()).and_then(|new| self.recreation(old, new));
        match (verdict, takers.first()) {
            (Some(verdict), _) if new.is_none() || verdict.is_for_good => {
                fate(ChangeAction::Remove, Some(verdict), fields::between(Some(old), None))
            }
            (Some(mut verdict), taker) if verdict.deletes => {
                let safe_order = Some(safe_order(&verdict.safeguards));
                verdict.why += &taker
                    .map(|&id| format!(", and {} creates it again", self.key_of(id)))
                    .unwrap_or_default();
                Some(Fate { safe_order, ..fate(ChangeAction::Replace, Some(verdict), fields)? })
            }
            _ if recreation.is_some() => {
                let safe_order = "do not change it while the repository or the cluster has that option on it";
                Some(Fate {
                    safe_order: Some(safe_order.to_owned()),
                    ..fate(ChangeAction::Replace, recreation, fields)?
                })
            }
            (Some(mut verdict), taker) => {
                verdict.why +=
                    &taker.map(|&id| format!(", and {} takes it over", self.key_of(id))).unwrap_or_default();
                fate(ChangeAction::Move, Some(verdict), fields)
            }
            (None, _) if fields.is_empty() => None,
            // An owner that has still delivered it would have kept it in the cluster.
            (None, _) if new.is_none() => {
                let why = format!("we do not know what its owner does with {NOUN}");
                fate(ChangeAction::Remove, Some(Verdict::deletes(why)), fields)
            }
            (None, _) => fate(ChangeAction::Change, None, fields),
        }
    }

    /// Whether a resource of today comes from a chart that the cluster will not get yet.
    fn is_held_back(&self, new: &Held<'_>) -> bool {
        new.roots.first().is_some_and(|&root| self.today.is_held_back(root))
    }

    fn key_of(&self, taker: OwnerId) -> String {
        self.verdicts.succession.today.get(taker).owner.object.key()
    }

    fn verdict(&self, old: &Held<'_>, takers: &[OwnerId]) -> Option<Verdict> {
        let id = old.resource.id();
        let data = LazyCell::new(|| Arc::new(old.resource.data()));
        let subject = Subject {
            noun: NOUN,
            group_and_kind: (id.kind().group(), id.kind().name()),
            namespace: id.namespace(),
            name: id.name(),
            data: &|| Arc::clone(&data),
            cluster: &self.verdicts.succession.earlier.get(old.owners[0]).destination,
            takers,
        };
        self.verdicts.of_delivered(&subject, &old.roots)
    }

    /// An owner may be told to delete a resource whenever that changes.
    fn recreation(&self, old: &Held<'_>, new: &Held<'_>) -> Option<Verdict> {
        let owner = &self.verdicts.succession.today.get(*new.owners.first()?).owner;
        let option =
            owner.kind.why_it_recreates(&owner.object, &|| [old, new].map(|held| held.resource.data()))?;
        Some(Verdict::deletes(format!(
            "under `{option}`, {} deletes {NOUN} to change it",
            owner.object.key()
        )))
    }
}

impl Fate<'_, '_> {
    /// The cause and the safe order as one sentence.
    pub fn reason(&self) -> Option<String> {
        let order =
            self.safe_order.as_ref().map(|order| format!("; to keep it, {order}")).unwrap_or_default();
        self.cause.as_ref().map(|cause| format!("{cause}{order}"))
    }
}

/// Whether a resource without an owner has turned up elsewhere, and has none there either. With one, it is an addition.
fn is_loose_move(old: &Held<'_>, new: Option<&Held<'_>>) -> bool {
    old.owners.is_empty() && new.is_some_and(|new| new.owners.is_empty())
}

fn safe_order(safeguards: &[String]) -> String {
    match safeguards {
        [] => "make sure first that its old owner leaves it alone, and then make this change".to_owned(),
        marks => format!(
            "first commit {}, wait until the cluster has that, and then make this change",
            marks.join(" and ")
        ),
    }
}
