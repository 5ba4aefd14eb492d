//! What the platform does to the objects that it generates, once each resource has met its fate.

use std::collections::BTreeMap;

use blanketops_contract::{
    Release,
    delivery::{self, Footprint, ResourceId},
};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::{ChangeAction, fates::Fate, pairs::Held};

/// What the platform does to one object that it generates. This was read in its source, and no controller was run.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Effect {
    /// What happens to it.
    #[schemars(with = "String", extend("enum" = ["create", "update", "delete", "leave"]))]
    #[serde(serialize_with = "as_text")]
    pub action: delivery::Action,
    /// Its kind.
    pub kind: &'static str,
    /// Its namespace. A cluster-wide object has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// A `*` stands for what is not known of its name.
    pub name: String,
    /// What makes it, unless the resource's own resolver does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<&'static str>,
    /// What else there is to know about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl From<delivery::Effect> for Effect {
    fn from(effect: delivery::Effect) -> Self {
        let delivery::Effect { action, object, note, .. } = effect;
        Self {
            action,
            kind: object.kind,
            namespace: object.namespace,
            name: object.name,
            via: object.via,
            note,
        }
    }
}

fn as_text<S: Serializer>(action: &delivery::Action, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(action)
}

/// `unchanged` has the resources without a fate, which count on both sides. The footprint is that of all that then exists.
pub fn of<'h>(
    release: Release,
    fates: &[Fate<'h, '_>],
    unchanged: BTreeMap<&ResourceId, &'h Held<'h>>,
) -> (delivery::Effects, Footprint) {
    let insert = |footprint: &mut Footprint, held: &Held<'_>| {
        footprint.insert_document(held.resource.document(), held.resource.id().namespace());
    };
    let mut before = Footprint::new(release, "");
    unchanged.values().for_each(|held| insert(&mut before, held));
    let mut after = before.clone();
    for fate in fates {
        fate.old.into_iter().for_each(|old| insert(&mut before, old));
        fate.new.or(fate.old).filter(|_| !fate.deletes).into_iter().for_each(|left| insert(&mut after, left));
    }
    let effects = after.effects_since(&before);
    let replaced = fates.iter().filter(|fate| fate.action == ChangeAction::Replace);
    replaced.filter_map(|fate| fate.new).for_each(|new| insert(&mut after, new));
    (effects, after)
}
