//! What a change does: to the resources of each cluster, and through those to what the platform generates.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use blanketops_contract::{
    Release,
    delivery::{self, Footprint, ResourceId},
};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{
    FieldChange, fields,
    pairs::{self, Compared, Held},
};
use crate::{files::paths, findings::Workspace};

/// What `blanketops plan --format json` prints.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[schemars(title = "blanketops plan")]
pub struct Plan {
    /// The clusters in which anything happens.
    pub clusters: Vec<ClusterPlan>,
    /// What is known of the release that bears on the effects.
    pub notes: Vec<&'static str>,
    /// The files that differ, and of which it is not known in full what that changes.
    pub unknown: Vec<Unplanned>,
}

/// A changed file whose effect is not known in full.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Unplanned {
    /// The file.
    pub file: String,
    /// What could not be followed or rendered, and why.
    pub reason: String,
}

/// What happens in one cluster.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ClusterPlan {
    /// The name of the cluster.
    pub name: String,
    /// The resources that differ.
    pub changes: Vec<Change>,
    /// What the platform then does. This is empty unless a release is named.
    pub effects: Vec<Effect>,
}

/// One resource that differs.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Change {
    /// What happens to it.
    pub action: ChangeAction,
    /// Its kind.
    pub kind: &'static str,
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// The values that differ in meaning.
    pub fields: Vec<FieldChange>,
    /// Why the platform generates nothing for it, if a release is named and does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// What happens to a resource. A rename is one removal and one addition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeAction {
    /// Only the earlier state has it.
    Remove,
    /// Both have it, and it means something else.
    Change,
    /// Only the new state has it.
    Add,
}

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

impl Plan {
    pub(super) fn between(earlier: &Workspace, today: &Workspace) -> Self {
        let clusters = pairs::between(earlier, today, |_| true);
        let names = today.names_of(&Vec::from_iter(clusters.iter().map(|cluster| cluster.id.clone())));
        let mut plan = Self { unknown: unplanned(earlier, today), ..Self::default() };
        for (cluster, name) in clusters.iter().zip(names) {
            let old = &cluster.before.held;
            let new = &cluster.after.held;
            let ids: BTreeSet<_> = old.keys().chain(new.keys()).copied().collect();
            let is_asked_for = |id: &ResourceId| {
                [old, new].iter().any(|side| side.get(id).is_some_and(|held| held.is_asked_for))
            };

            // Of several named releases, the first is the one that runs until an upgrade.
            let mut all = new.values().chain(old.values());
            let release = all.find_map(|held| held.project.settings.releases().named().next());
            let after = release.map(|release| footprint(release, new.values()));

            let asked_for = ids.iter().filter(|id| is_asked_for(id));
            let mut changes: Vec<_> =
                asked_for.filter_map(|id| change_of(id, cluster, after.as_ref())).collect();
            changes.sort_by_key(|change| change.action);
            // What was not asked for counts as it is today, on both sides.
            let before = ids.iter().filter_map(|id| if is_asked_for(id) { old.get(id) } else { new.get(id) });
            let effects =
                after.zip(release).map(|(after, release)| after.effects_since(&footprint(release, before)));
            plan.add(name, changes, effects.unwrap_or_default());
        }
        plan
    }

    fn add(&mut self, name: String, changes: Vec<Change>, effects: delivery::Effects) {
        for note in effects.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        let effects: Vec<_> = effects.effects.into_iter().map(Effect::from).collect();
        if !changes.is_empty() || !effects.is_empty() {
            self.clusters.push(ClusterPlan { name, changes, effects });
        }
    }

    /// Returns the JSON Schema of its JSON.
    pub fn json_schema() -> anyhow::Result<String> {
        blanketops_contract_settings::json_schema_of::<Self>()
    }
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

fn unplanned(earlier: &Workspace, today: &Workspace) -> Vec<Unplanned> {
    let differs = |path: &Path| {
        let [before, after] =
            [earlier, today].map(|state| state.files.read(path).ok().map(|content| content.bytes));
        before != after
    };
    let mut by_file = BTreeMap::new();
    for workspace in [earlier, today] {
        for gap in workspace.gaps() {
            let of_root = gap.root.into_iter().flat_map(|id| workspace.repository.roots[id].files.iter());
            for file in of_root
                .chain([&gap.location.file])
                .filter(|file| paths::split_revision(&file.path).is_none() && differs(&file.path))
            {
                by_file.insert(file.input.name().to_owned(), gap.violation(0).message);
            }
        }
    }
    by_file.into_iter().map(|(file, reason)| Unplanned { file, reason }).collect()
}

fn as_text<S: Serializer>(action: &delivery::Action, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(action)
}

fn change_of(id: &ResourceId, cluster: &Compared<'_>, after: Option<&Footprint>) -> Option<Change> {
    let [old, new] = [&cluster.before, &cluster.after].map(|side| side.held.get(id));
    let meaning = |held: Option<&Held<'_>>| {
        held.and_then(|held| held.resource.document().meaning()).unwrap_or(Value::Null)
    };
    let fields = fields::between(&meaning(old), &meaning(new));
    let action = match (old, new) {
        (None, _) => ChangeAction::Add,
        (_, None) => ChangeAction::Remove,
        _ if fields.is_empty() => return None,
        _ => ChangeAction::Change,
    };
    let obstacle = after.and_then(|after| after.obstacle_to(id));
    let note = obstacle.map(|why| format!("the platform generates nothing for it: {why}"));
    let namespace = id.namespace().to_owned();
    Some(Change { action, kind: id.kind().name(), namespace, name: id.name().to_owned(), fields, note })
}

fn footprint<'h>(release: Release, resources: impl Iterator<Item = &'h Held<'h>>) -> Footprint {
    let mut footprint = Footprint::new(release, "");
    resources
        .for_each(|held| footprint.insert_document(held.resource.document(), held.resource.id().namespace()));
    footprint
}
