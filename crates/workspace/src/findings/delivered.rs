//! What each cluster gets of our kinds, as whole manifests.

use std::collections::HashMap;

use blanketops_contract::{Rule, Scope, check::Entry};
use serde_json::Value;

use super::{Member, Provenance, Set, Workspace, usage::Rendering};
use crate::{data::namespace_of, files::paths, ours::is_ours, tools::ClusterId};

/// The resources of our kinds that one cluster gets.
pub struct Delivered {
    /// The name of the cluster.
    pub cluster: String,
    /// Each is a whole manifest.
    pub resources: Vec<Value>,
}

impl Workspace {
    /// Returns what the clusters get from the paths that were asked for. A cluster that gets none is left out.
    pub fn delivered(&self) -> Vec<Delivered> {
        let ids: Vec<_> = self.sets.iter().map(Set::id).collect();
        let mut clusters = Vec::new();
        for (set, cluster) in self.sets.iter().zip(self.names_of(&ids)) {
            let members = set.members.iter().filter(|member| member.is_reported);
            let resources: Vec<_> = members.flat_map(|member| self.manifests_of(member)).collect();
            if !resources.is_empty() {
                clusters.push(Delivered { cluster, resources });
            }
        }
        clusters
    }

    /// Whether an entry of a report means that some resource is not known as its cluster gets it.
    pub fn hides_a_resource(entry: &Entry<'_>) -> bool {
        let rule = entry.violation.rule;
        entry.violation.is_error()
            && (rule.scope() == Scope::Repository || matches!(rule, Rule::Syntax | Rule::Limit))
    }

    /// Whether a member has whole resources. The files of a root that failed are read only for their keys and values.
    pub(crate) fn is_whole(&self, member: &Member) -> bool {
        if matches!(member.provenance, Provenance::Embedded(_)) {
            return false;
        }
        let usage = member.path().and_then(|path| self.usage_at(path));
        usage.is_none_or(|usage| usage.rendering != Rendering::Blocked && !usage.is_patch())
    }

    fn manifests_of(&self, member: &Member) -> Vec<Value> {
        if !self.is_whole(member) {
            return Vec::new();
        }
        let namespace = member.document().and_then(|id| self.repository.roots[id.root].namespace.as_deref());
        let mut manifests: Vec<_> =
            member.input.outlines().into_iter().map(|outline| outline.data).filter(is_ours).collect();
        for manifest in manifests.iter_mut().filter(|manifest| manifest["metadata"].is_object()) {
            if let Some(namespace) = namespace.filter(|_| namespace_of(manifest).is_empty()) {
                manifest["metadata"]["namespace"] = namespace.into();
            }
        }
        manifests
    }

    /// Clusters of two projects may have one name, and are then shown with their folders.
    pub(crate) fn names_of(&self, ids: &[ClusterId]) -> Vec<String> {
        let mut counts = HashMap::<_, usize>::new();
        ids.iter().for_each(|id| *counts.entry(&id.name).or_default() += 1);
        let name_of = |id: &ClusterId| match id.base.as_ref().filter(|_| counts[&id.name] > 1) {
            Some(base) => {
                format!("{} in {}", id.name, paths::portable_from(&self.request().current_folder, base))
            }
            None => id.name.clone(),
        };
        ids.iter().map(name_of).collect()
    }
}
