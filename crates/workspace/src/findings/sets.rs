//! The sets of resources that are judged together: one for each cluster, and one for the plain files of each project.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use blanketops_contract::{
    Rule,
    check::{Input, InputId, Report, Role},
    delivery::Completeness,
    manifest::Source,
};

use super::{Workspace, embedded::Embedded, environments::Environments};
use crate::{
    discover::Project,
    repository::{Cluster, DocumentId, RootId, Standing},
    tools::ClusterId,
};

/// The name of the set of the files that no renderer reads.
const PLAIN_FILES: &str = "plain files";

/// The resources that go to one cluster.
#[derive(Default)]
pub struct Set {
    /// It is `None` for a set of plain files.
    pub cluster: Option<ClusterId>,
    /// Whether the repository or its settings say that it is delivered.
    pub is_real: bool,
    pub roots: Vec<RootId>,
    pub members: Vec<Member>,
    /// The Environments of all sets, if a team's rule reads them.
    pub environments: Option<Arc<Environments>>,
    /// Whether a root is missing from it, so that references to that root's resources cannot be judged.
    pub is_partial: bool,
}

/// One plain file, or one rendered document.
pub struct Member {
    pub input: Input<'static>,
    pub project: Arc<Project>,
    pub provenance: Provenance,
    /// A member that is not reported on is only there to be referred to.
    pub is_reported: bool,
}

pub enum Provenance {
    /// A file as it is written, by its real path.
    File(PathBuf),
    Rendered(DocumentId),
    Embedded(Box<Embedded>),
}

impl Member {
    /// The real path of a plain file.
    pub fn path(&self) -> Option<&Path> {
        if let Provenance::File(path) = &self.provenance { Some(path) } else { None }
    }

    pub fn document(&self) -> Option<DocumentId> {
        if let Provenance::Rendered(id) = self.provenance { Some(id) } else { None }
    }
}

impl Set {
    /// The id of its cluster, or one for the plain files of its project.
    pub fn id(&self) -> ClusterId {
        let base = || self.members.first()?.project.folder.clone();
        self.cluster.clone().unwrap_or_else(|| ClusterId { name: PLAIN_FILES.to_owned(), base: base() })
    }

    pub fn name(&self) -> Option<&str> {
        self.cluster.as_ref().map(|cluster| &*cluster.name)
    }

    pub fn reported(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.is_reported)
    }

    /// The projects of the members that are reported on, each once.
    pub fn projects(&self) -> Vec<&Arc<Project>> {
        let mut projects: Vec<_> = self.reported().map(|member| &member.project).collect();
        projects.dedup_by(|a, b| Arc::ptr_eq(a, b));
        projects.sort_by_key(|project| &project.folder);
        projects.dedup_by(|a, b| Arc::ptr_eq(a, b));
        projects
    }

    /// Whether a team's rule would find no `environment` in it for a resource that is reported on.
    pub fn lacks_an_environment(&self) -> bool {
        let inputs = || self.members.iter().map(|member| &member.input);
        let composed: HashSet<_> = inputs().flat_map(Input::environments).map(|(id, _)| id).collect();
        let mut reported = self.reported().filter(|member| member.project.reads_environments());
        reported.any(|member| member.input.identities().any(|id| !composed.contains(id)))
    }

    pub fn has_unread_documents(&self) -> bool {
        self.reported().any(|member| member.input.has_unread_documents())
    }

    /// Judges the whole set under one project's settings, and reports on that project's members.
    pub fn report(&self, project: &Arc<Project>) -> Report<'_> {
        let own = self.reported().filter(|member| Arc::ptr_eq(&member.project, project));
        self.report_on(project, own.map(|member| member.input.id()).collect())
    }

    /// Like [`report`](Self::report), for some members.
    pub fn report_on(&self, project: &Project, mut reported: Vec<InputId>) -> Report<'_> {
        let mut checker = project.checker.clone();
        if let Some(environments) = self.environments.clone() {
            checker = checker.environments_elsewhere(move |id| environments.of(id));
        }
        if self.is_partial {
            checker = checker.completeness(Completeness::Partial).ignore([Rule::MissingReference]);
        }
        reported.sort_unstable();
        checker.report_on(self.members.iter().map(|member| &member.input), |input| {
            reported.binary_search(&input.id()).is_ok()
        })
    }
}

impl Workspace {
    pub(super) fn set_of(&self, cluster: &Cluster) -> Set {
        let mut members =
            self.without_overridden(cluster.roots.iter().flat_map(|&root| self.members_of(root)).collect());
        // Of two resources that clash, the later gets the finding, and that must be one that is reported on.
        members.sort_by_key(|member| member.is_reported);
        let mut roots = cluster.roots.iter().map(|&id| &self.repository.roots[id]);
        Set {
            cluster: Some(cluster.id.clone()),
            is_real: cluster.is_real,
            roots: cluster.roots.clone(),
            members,
            environments: None,
            is_partial: roots
                .any(|root| (root.is_blocked() && !root.is_excused) || root.standing() != Standing::Real)
                || self.has_a_gap_in(&cluster.id),
        }
    }

    /// Whether an owner that may deliver something of ours to a cluster was not followed.
    fn has_a_gap_in(&self, cluster: &ClusterId) -> bool {
        self.repository
            .gaps
            .iter()
            .any(|(id, _)| self.repository.roots[*id].cluster.as_ref() == Some(cluster))
    }

    /// If several roots of one owner have a resource, the last counts, as among an Application's `sources`.
    fn without_overridden(&self, mut members: Vec<Member>) -> Vec<Member> {
        let source_of = |member: &Member| {
            let root = member.document()?.root;
            let owner = self.repository.roots[root].owner.as_ref().filter(|owner| owner.has_several_roots)?;
            Some(((owner.object.key(), member.input.identities().next()?.clone()), root))
        };
        let mut last = HashMap::new();
        for (resource, root) in members.iter().filter_map(source_of) {
            last.entry(resource).and_modify(|known: &mut RootId| *known = root.max(*known)).or_insert(root);
        }
        members.retain(|member| source_of(member).is_none_or(|(resource, root)| last[&resource] == root));
        members
    }

    fn members_of(&self, id: RootId) -> Vec<Member> {
        let root = &self.repository.roots[id];
        if !root.may_hold_ours() {
            return Vec::new();
        }
        let namespace = root.namespace.as_deref().unwrap_or(root.project.settings.namespace());
        // A value that an unknown generator would give is missing.
        let muted = (root.standing() == Standing::Partial).then_some(Rule::Required);
        let checker = root.project.checker.clone().default_namespace(namespace).ignore(muted);
        let is_reported = self.options.is_for_edit
            || (self.is_asked_about(id) && !self.options.projects.covers(&root.folder));
        let members = root.documents().iter().enumerate().map(|(index, document)| Member {
            input: checker.read("<rendered>", Source::from_bytes(document.text().into()), Role::Found),
            project: Arc::clone(&root.project),
            provenance: Provenance::Rendered(DocumentId { root: id, index }),
            is_reported,
        });
        members.collect()
    }
}
