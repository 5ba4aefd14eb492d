//! What each cluster gets of our kinds, as whole manifests.

use std::collections::HashMap;

use blanketops_contract::{Rule, Scope, check::Entry};
use serde_json::Value;

use super::{Member, Provenance, Set, Workspace};
use crate::{
    files::paths,
    graph::ClusterId,
    sources::values::{is_ours, namespace_of},
};

/// The name of the set of the files that no renderer reads.
const PLAIN_FILES: &str = "plain files";

/// The resources of our kinds that one cluster gets.
pub struct Delivered {
    /// The name of the cluster.
    pub cluster: String,
    /// Each is a whole manifest.
    pub resources: Vec<Value>,
}

impl Workspace {
    /// Returns those of the paths that were asked for. A cluster that gets none is left out.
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
        let Provenance::File(path) = &member.provenance else { return true };
        self.sources
            .id_of(path)
            .is_none_or(|file| !self.listing.is_unrendered(file) && self.listing.patch(file).is_none())
    }

    fn manifests_of(&self, member: &Member) -> Vec<Value> {
        if !self.is_whole(member) {
            return Vec::new();
        }
        let namespace = match member.provenance {
            Provenance::Piece(piece) => self.graph.roots[piece.root].namespace(),
            Provenance::File(_) => None,
        };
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
            Some(base) => format!(
                "{} in {}",
                id.name,
                paths::portable(&paths::relative(&self.request().current_folder, base))
            ),
            None => id.name.clone(),
        };
        ids.iter().map(name_of).collect()
    }
}

impl Set {
    /// That of its cluster, or one for the plain files of its project.
    pub(crate) fn id(&self) -> ClusterId {
        let base = || self.members.first()?.project.folder.clone();
        self.cluster.clone().unwrap_or_else(|| ClusterId { name: PLAIN_FILES.to_owned(), base: base() })
    }
}
