//! What the platform does to its generated objects when the resources change.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use super::{Footprint, GeneratedObject, ResourceId, footprint::Generation};
use crate::release::generated::{About, Caveat, End};

/// What happens to a generated object. Those that destroy come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Its resource is removed or disabled, and takes it along.
    Delete,
    /// Nothing generates it any more, and nothing deletes it.
    Leave,
    /// One of its inputs differs.
    Update,
    /// Only the new state generates it.
    Create,
}

/// What happens to one generated object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// What happens.
    pub action: Action,
    /// The object.
    pub object: GeneratedObject,
    /// What else there is to know about this one.
    pub note: Option<String>,
    /// The resource that causes it.
    pub source: ResourceId,
}

/// All that the platform does for a change, if it reconciles every resource again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effects {
    /// At most one for each object, in the order of their actions.
    pub effects: Vec<Effect>,
    /// What is known of the release that bears on these, each as a sentence.
    pub notes: Vec<&'static str>,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Delete => "delete",
            Self::Leave => "leave",
            Self::Update => "update",
            Self::Create => "create",
        })
    }
}

/// Those who want one object, or want it gone, in one state.
#[derive(Default)]
struct Claims {
    wanting: Vec<Generation>,
    disabling: Vec<Generation>,
}

impl Footprint {
    /// Returns what this one's release does when the resources of an earlier one become these.
    pub fn effects_since(&self, earlier: &Self) -> Effects {
        let mut by_object = BTreeMap::<_, [Claims; 2]>::new();
        for (side, footprint) in [earlier, self].into_iter().enumerate() {
            for generation in footprint.generations() {
                let claims = &mut by_object.entry(generation.object.clone()).or_default()[side];
                (if generation.is_disabled { &mut claims.disabling } else { &mut claims.wanting })
                    .push(generation);
            }
        }
        let mut effects: Vec<Effect> = Vec::new();
        let mut notes = BTreeSet::new();
        for (object, [old, new]) in by_object {
            let Some((action, cause, note)) = self.outcome(&old, &new) else { continue };
            let mut is_listed = true;
            for (position, caveat) in
                self.release.caveats().enumerate().filter(|(_, caveat)| applies(caveat, action, cause))
            {
                notes.insert((position, caveat.text));
                is_listed &= !matches!(caveat.about, About::Idle(_));
            }
            // An object that changes hands between the controller and Flux is listed with what the controller does.
            let is_repeat = effects
                .last()
                .is_some_and(|last| last.object == GeneratedObject { via: None, ..object.clone() });
            if is_listed && !is_repeat {
                effects.push(Effect { action, object, note, source: cause.source.clone() });
            }
        }
        effects.sort_by_key(|effect| (effect.action, effect.object.via.is_some()));
        Effects { effects, notes: notes.into_iter().map(|(_, text)| text).collect() }
    }

    fn outcome<'c>(
        &self,
        old: &'c Claims,
        new: &'c Claims,
    ) -> Option<(Action, &'c Generation, Option<String>)> {
        let Some(first) = old.wanting.first() else {
            return Some((Action::Create, new.wanting.first()?, None));
        };
        if let Some(cause) = self.deleter(old, new) {
            let race = |other: &Generation| {
                format!("{} generates it too, so the outcome depends on timing", other.source)
            };
            return Some((Action::Delete, cause, new.wanting.first().map(race)));
        }
        let Some(cause) = new.wanting.first() else {
            let note = self
                .obstacle_to(&first.source)
                .map(|why| format!("nothing is generated for {} any more, as {why}", first.source));
            return (first.end != End::OneOfMany).then_some((Action::Leave, first, note));
        };
        let inputs = |claims: &'c Claims| {
            claims.wanting.iter().map(|generation| &generation.inputs).collect::<BTreeSet<_>>()
        };
        let is_on = |claims: &Claims| claims.wanting.iter().any(|generation| generation.is_turned_on);
        let action = if first.end == End::OneOfMany { Action::Create } else { Action::Update };
        (inputs(old) != inputs(new) || (is_on(new) && !is_on(old))).then_some((action, cause, None))
    }

    /// The generation whose end deletes an object of the earlier state, if there is one.
    fn deleter<'c>(&self, old: &'c Claims, new: &'c Claims) -> Option<&'c Generation> {
        let deletes = |generation: &&Generation| {
            let is_removed = !self.resources.contains_key(&generation.source);
            match generation.end {
                End::Left => false,
                End::DeletedWhenDropped => {
                    !is_removed && new.wanting.is_empty() && self.obstacle_to(&generation.source).is_none()
                }
                End::DeletedWithItsResource | End::DeletedOrDisabled | End::OneOfMany => is_removed,
            }
        };
        let disabled_before: BTreeSet<_> =
            old.disabling.iter().map(|generation| &generation.source).collect();
        let newly_disabled =
            || new.disabling.iter().find(|generation| !disabled_before.contains(&generation.source));
        old.wanting.iter().find(deletes).or_else(newly_disabled)
    }
}

fn applies(caveat: &Caveat, action: Action, cause: &Generation) -> bool {
    match caveat.about {
        About::Leaving(kinds) => action == Action::Leave && kinds.contains(&cause.object.kind),
        About::Writing(kind) => {
            matches!(action, Action::Create | Action::Update) && kind == cause.object.kind
        }
        About::ChangedUnit => action == Action::Update && cause.is_of_unit,
        About::LifeOf(kind) => action != Action::Update && kind == cause.source.kind(),
        About::Idle(kind) => kind == cause.source.kind(),
        About::Anything => true,
    }
}
