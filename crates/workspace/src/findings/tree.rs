//! How each cluster gets its resources, and what was not followed.

use std::collections::{BTreeMap, HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Workspace, notices::cause_of};
use crate::{
    files::paths,
    repository::{RootId, Standing, State},
    tools::{ClusterId, Obstacle, Unknown},
};

/// What `blanketops tree --format json` prints.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(title = "blanketops tree")]
pub struct Tree {
    /// The clusters. In a repository without Flux or Argo CD, each root counts as one.
    pub clusters: Vec<ClusterTree>,
    /// The files and roots that have resources of our kinds, and that no cluster is known to get.
    pub undelivered: Vec<LeftOut>,
    /// The resources inside other tools' objects and templates.
    pub unrendered: Vec<LeftOut>,
}

/// One cluster.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ClusterTree {
    /// Its name.
    pub name: String,
    /// The roots that no other root of this cluster delivers.
    pub roots: Vec<RootTree>,
}

/// One root, with those that it delivers.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RootTree {
    /// The object that delivers it, such as `Kustomization flux-system/apps`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// Its folder, if that is in this repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The revision that it is read from, unless that is the working tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// What has become of it.
    pub state: RootState,
    /// Why it was not rendered, or what it was rendered without.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Its resources of our kinds.
    pub resources: Vec<String>,
    /// The roots that the owners in its output deliver to the same cluster.
    pub roots: Vec<RootTree>,
}

/// What has become of a root.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RootState {
    /// Its resources were checked.
    Rendered,
    /// It is in this repository, and neither holds nor leads to anything of our kinds.
    Unrelated,
    /// It is in another repository or a registry.
    Foreign,
    /// It may hold something of our kinds, and could not be followed or rendered here.
    Skipped,
    /// It may hold something of our kinds, and does not build.
    Failed,
}

/// Resources that are in no cluster's tree.
#[derive(Debug, Serialize, JsonSchema)]
pub struct LeftOut {
    /// Their file, or the folder of their root.
    pub path: String,
    /// Why they are not.
    pub reason: String,
    /// The resources, as far as they are known.
    pub resources: Vec<String>,
}

impl Tree {
    /// Returns the JSON Schema of its JSON.
    pub fn json_schema() -> anyhow::Result<String> {
        blanketops_contract_settings::json_schema_of::<Self>()
    }
}

struct Builder<'w> {
    workspace: &'w Workspace,
    children: HashMap<RootId, Vec<RootId>>,
    resources: HashMap<RootId, Vec<String>>,
    /// The roots that have a finding if they are blocked or unknown.
    reported: HashSet<RootId>,
}

impl Workspace {
    /// Returns the tree of the clusters that read something that was asked for.
    pub fn tree(&self) -> Tree {
        let roots = &self.repository.roots;
        let in_clusters = self.repository.clusters.iter().flat_map(|cluster| &cluster.roots);
        let reported = in_clusters.chain(self.repository.gaps.iter().map(|(id, _)| id)).copied().collect();
        let mut builder =
            Builder { workspace: self, children: HashMap::new(), resources: HashMap::new(), reported };
        for member in self.members() {
            let resources = member.document().map(|id| builder.resources.entry(id.root).or_default());
            resources
                .into_iter()
                .for_each(|resources| resources.extend(member.input.identities().map(ToString::to_string)));
        }
        let loose = self.loose();
        let is_loose: HashSet<_> = loose.iter().filter_map(|loose| loose.root).collect();
        let of_sets: HashMap<_, _> =
            self.sets.iter().flat_map(|set| set.roots.iter().map(|&id| (id, set.cluster.as_ref()))).collect();
        let cluster_of = |id: RootId| of_sets.get(&id).copied().flatten().or(roots[id].cluster.as_ref());

        let mut tops = BTreeMap::<&ClusterId, (Vec<RootId>, bool)>::new();
        for (id, root) in roots.iter().enumerate() {
            let is_shown = !matches!(root.state, State::Superseded)
                && root.standing() == Standing::Real
                && !is_loose.contains(&id);
            let Some(cluster) = cluster_of(id).filter(|_| is_shown) else { continue };
            let (own, is_asked_for) = tops.entry(cluster).or_default();
            *is_asked_for |= self.is_asked_about(id);
            match root.parent().filter(|&parent| cluster_of(parent) == Some(cluster)) {
                Some(parent) => builder.children.entry(parent).or_default().push(id),
                None => own.push(id),
            }
        }
        tops.retain(|_, (_, is_asked_for)| *is_asked_for);
        let names = self.names_of(&Vec::from_iter(tops.keys().copied().cloned()));
        let clusters = names
            .into_iter()
            .zip(tops.values())
            .map(|(name, (own, _))| ClusterTree { name, roots: builder.nodes(own) });
        let undelivered = loose.iter().map(|loose| LeftOut {
            path: self.naming.shown(loose.path),
            reason: self.why_loose(loose.path),
            resources: loose.resources.iter().map(ToString::to_string).collect(),
        });
        let unrendered = self.gaps().into_iter().filter(|gap| gap.key().1.is_some()).map(|gap| LeftOut {
            path: gap.location.file.input.name().to_owned(),
            resources: Vec::from_iter(
                (gap.severity == blanketops_contract::Severity::Warning).then_some(gap.subject),
            ),
            reason: gap.cause,
        });
        Tree {
            clusters: clusters.collect(),
            undelivered: undelivered.collect(),
            unrendered: unrendered.collect(),
        }
    }
}

impl Builder<'_> {
    fn nodes(&self, ids: &[RootId]) -> Vec<RootTree> {
        let mut nodes: Vec<_> = ids.iter().map(|&id| self.node(id)).collect();
        nodes.sort_by(|a, b| (&a.owner, &a.path).cmp(&(&b.owner, &b.path)));
        nodes
    }

    fn node(&self, id: RootId) -> RootTree {
        let root = &self.workspace.repository.roots[id];
        let has_finding = self.reported.contains(&id);
        let (state, reason) = match &root.state {
            State::Unknown(Unknown::Foreign(reason)) => (RootState::Foreign, Some(reason.clone())),
            State::Unknown(unknown) if unknown.skip().is_some_and(|skip| !skip.is_failure) => {
                (RootState::Skipped, Some(unknown.reason().to_owned()))
            }
            State::Unknown(unknown) => (RootState::Failed, Some(unknown.reason().to_owned())),
            State::Blocked(obstacle @ (Obstacle::Skipped { .. } | Obstacle::Incomplete { .. })) => {
                (RootState::Skipped, Some(cause_of(obstacle)))
            }
            State::Blocked(obstacle) => (RootState::Failed, Some(cause_of(obstacle))),
            _ if root.leads_to_ours || has_finding => {
                (RootState::Rendered, root.lacks.as_ref().map(|skip| skip.cause.clone()))
            }
            _ => (RootState::Unrelated, None),
        };
        let is_harmless =
            matches!(state, RootState::Skipped | RootState::Failed) && !has_finding && !root.leads_to_ours;
        let has_folder = root.unknown().is_none() && root.recipe.generated().is_none();
        RootTree {
            owner: root.owner.as_ref().map(|owner| owner.object.key()),
            path: has_folder.then(|| paths::portable_from(&root.project.base_of(&root.folder), &root.folder)),
            revision: root.revision.clone(),
            state: if is_harmless { RootState::Unrelated } else { state },
            reason: reason.map(|reason| blanketops_contract::text::redact(&reason).into_owned()),
            resources: self.resources.get(&id).cloned().unwrap_or_default(),
            roots: self.nodes(self.children.get(&id).map_or(&[], Vec::as_slice)),
        }
    }
}
