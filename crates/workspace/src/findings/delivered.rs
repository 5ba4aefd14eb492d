//! What each cluster gets of our kinds, as whole manifests.

use std::{collections::HashMap, path::Path};

use blanketops_contract::{
    Rule, Scope,
    check::Entry,
    manifest::{Source, WriteError},
    text::printable,
};
use serde_json::Value;

use super::{Member, Provenance, Set, Workspace, usage::Rendering};
use crate::{data::namespace_of, files::paths, ours::is_ours, repository::DocumentId, tools::ClusterId};

/// The resources of our kinds that one cluster gets.
pub struct Delivered {
    /// The name of the cluster.
    pub cluster: String,
    /// Each is a whole manifest.
    pub resources: Vec<Value>,
}

impl Delivered {
    /// Writes the resources as a stream of YAML, each with its cluster in a comment.
    pub fn to_yaml(&self) -> Result<String, WriteError> {
        let mut stream = String::new();
        for resource in &self.resources {
            let json = resource.to_string();
            for document in Source::new(&json).documents() {
                stream += &format!("---\n# Cluster: {}\n{}", printable(&self.cluster), document.to_yaml()?);
            }
        }
        Ok(stream)
    }
}

impl Workspace {
    /// Returns what the clusters get from the paths that were asked for. A cluster that gets none is left out.
    pub fn delivered(&self) -> Vec<Delivered> {
        self.delivered_of(|member| member.is_reported)
    }

    /// Returns what the clusters get of the resources that a file has or patches. For any other file, such as a
    /// kustomization, that is all that its roots make.
    pub fn delivered_from(&self, path: &Path) -> Vec<Delivered> {
        let is_from_it = |id: DocumentId| {
            let repository = &self.repository;
            let install = repository.roots[id.root].recipe.install();
            let template = install.and_then(|install| install.template_of(repository.document(id)));
            let patches = repository.patches_of(id);
            let patch_files = patches.iter().filter_map(|patch| patch.listed.file.as_ref());
            let origin = repository.origin(id).map(|origin| &origin.file);
            origin.into_iter().chain(template).chain(patch_files).any(|file| file.path == path)
        };
        let own = self.delivered_of(|member| member.document().is_some_and(is_from_it));
        if own.is_empty() { self.delivered() } else { own }
    }

    fn delivered_of(&self, is_wanted: impl Fn(&Member) -> bool) -> Vec<Delivered> {
        let ids: Vec<_> = self.sets.iter().map(Set::id).collect();
        let mut clusters = Vec::new();
        for (set, cluster) in self.sets.iter().zip(self.names_of(&ids)) {
            let members = set.members.iter().filter(|member| is_wanted(member));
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
