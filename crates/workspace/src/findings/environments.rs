//! The Environments of all sets, so that a team's rule finds one that another root delivers.

use std::{collections::HashMap, sync::Arc};

use blanketops_contract::delivery::ResourceId;
use serde_json::Value;

use super::Set;

/// For each resource, the Environments that name it as a member. An Environment is listed for itself too.
#[derive(Default)]
pub struct Environments(HashMap<ResourceId, Vec<InSet>>);

/// The name of a set, and an Environment in it.
type InSet = (Arc<str>, Arc<Value>);

impl Environments {
    /// Gives each set the Environments of all the sets under its settings.
    pub fn share_among(sets: &mut [Set]) {
        let project_of = |set: &Set| set.members.first().map(|member| member.project.folder.clone());
        let mut by_project = HashMap::<_, Self>::new();
        for set in sets.iter() {
            let name: Arc<str> = set.name().unwrap_or_default().into();
            for (id, environment) in set.members.iter().flat_map(|member| member.input.environments()) {
                let known = by_project.entry(project_of(set)).or_default().0.entry(id.clone()).or_default();
                known.push((Arc::clone(&name), Arc::clone(environment)));
            }
        }
        let by_project: HashMap<_, _> =
            by_project.into_iter().map(|(project, own)| (project, Arc::new(own))).collect();
        for set in sets {
            set.environments = by_project.get(&project_of(set)).cloned();
        }
    }

    /// Of several, `envs/prod` is taken to belong with `apps/prod`: the name with the most words in common counts.
    pub fn nearest_to(&self, set: &str, id: &ResourceId) -> Option<Arc<Value>> {
        let is_separator = |c: char| !c.is_alphanumeric();
        let in_common = |other: &str| {
            other.split(is_separator).filter(|word| set.split(is_separator).any(|own| own == *word)).count()
        };
        let (_, environment) = self.0.get(id)?.iter().rev().max_by_key(|(other, _)| in_common(other))?;
        Some(Arc::clone(environment))
    }
}
