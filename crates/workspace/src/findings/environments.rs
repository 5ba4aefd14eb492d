//! The Environments of all sets, so that a team's rule finds one that another root delivers.

use std::{collections::HashMap, sync::Arc};

use blanketops_contract::delivery::ResourceId;
use serde_json::Value;

use super::Set;

/// For each resource, the different Environments that name it as a member. An Environment is listed for itself too.
#[derive(Default)]
pub struct Environments(HashMap<ResourceId, Vec<Arc<Value>>>);

impl Environments {
    /// Gives each set the Environments of all the sets under its settings.
    pub fn share_among(sets: &mut [Set]) {
        let project_of = |set: &Set| set.members.first().map(|member| member.project.folder.clone());
        let mut by_project = HashMap::<_, Self>::new();
        for set in sets.iter() {
            for (id, environment) in set.members.iter().flat_map(|member| member.input.environments()) {
                let known = by_project.entry(project_of(set)).or_default().0.entry(id.clone()).or_default();
                if !known.contains(environment) {
                    known.push(Arc::clone(environment));
                }
            }
        }
        let by_project: HashMap<_, _> =
            by_project.into_iter().map(|(project, own)| (project, Arc::new(own))).collect();
        for set in sets {
            set.environments = by_project.get(&project_of(set)).cloned();
        }
    }

    pub fn of(&self, id: &ResourceId) -> Vec<Arc<Value>> {
        self.0.get(id).cloned().unwrap_or_default()
    }
}
