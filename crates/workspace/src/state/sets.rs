//! Reads the plain files and the rendered documents, and gathers them into the sets that are judged together.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::Result;
use blanketops_contract::{
    Rule,
    check::{Checker, Input, Report, Role},
    delivery::Completeness,
    manifest::Source,
};

use super::{
    Listing, Setting,
    environments::Environments,
    survey::{Loaded, is_asked_about},
};
use crate::{
    files::paths::{self, STANDARD_INPUT},
    graph::{ClusterId, Graph, PieceId, RootId, State},
    scope::{Asked, Found, Project, Purpose, Scope, in_parallel},
    sources::{FileId, Sources},
};

const LARGE_BYTES: usize = 256 << 10;

/// The resources that go to one cluster.
pub struct Set {
    /// The plain files have none.
    pub cluster: Option<ClusterId>,
    /// Whether the repository or its settings say that it is delivered.
    pub is_real: bool,
    pub roots: Vec<RootId>,
    pub members: Vec<Member>,
    /// Those of all sets, if a rule reads them.
    pub environments: Option<Arc<Environments>>,
    /// Whether a root is missing from it, so that references to that root's resources cannot be judged.
    pub is_partial: bool,
}

pub struct Member {
    pub input: Input<'static>,
    pub project: Arc<Project>,
    pub provenance: Provenance,
    /// If not, it is only there to be referred to.
    pub is_reported: bool,
}

pub enum Provenance {
    /// A file as it is written, by its real path.
    File(PathBuf),
    Piece(PieceId),
}

impl Set {
    pub fn name(&self) -> Option<&str> {
        self.cluster.as_ref().map(|cluster| &*cluster.name)
    }

    /// The projects of the members that are reported on, each once.
    pub fn projects(&self) -> Vec<&Arc<Project>> {
        let mut projects: Vec<_> =
            self.members.iter().filter(|member| member.is_reported).map(|member| &member.project).collect();
        projects.dedup_by(|a, b| Arc::ptr_eq(a, b));
        projects.sort_by_key(|project| &project.folder);
        projects.dedup_by(|a, b| Arc::ptr_eq(a, b));
        projects
    }

    /// Whether a team's rule would find no `environment` in it for a resource that is reported on.
    pub fn lacks_an_environment(&self) -> bool {
        let inputs = || self.members.iter().map(|member| &member.input);
        let composed: HashSet<_> = inputs().flat_map(Input::environments).map(|(id, _)| id).collect();
        let mut reported =
            self.members.iter().filter(|member| member.is_reported && member.project.reads_environments());
        reported.any(|member| member.input.identities().any(|id| !composed.contains(id)))
    }

    pub fn has_unread_documents(&self) -> bool {
        self.members.iter().any(|member| member.is_reported && member.input.has_unread_documents())
    }

    /// Judges the whole set under one project's settings, and reports on that project's members.
    pub fn report(&self, project: &Arc<Project>) -> Report<'_> {
        let mut checker = project.checker.clone();
        if let Some(environments) = self.environments.clone() {
            let name = self.name().unwrap_or_default().to_owned();
            checker = checker.environments_elsewhere(move |id| environments.nearest_to(&name, id));
        }
        if self.is_partial {
            checker = checker.completeness(Completeness::Partial).ignore([Rule::MissingReference]);
        }
        let own =
            self.members.iter().filter(|member| member.is_reported && Arc::ptr_eq(&member.project, project));
        let mut reported: Vec<_> = own.map(|member| member.input.id()).collect();
        reported.sort_unstable();
        checker.report_on(self.members.iter().map(|member| &member.input), |input| {
            reported.binary_search(&input.id()).is_ok()
        })
    }
}

/// Without settings, nothing says that the files around belong together. One that has a resource of the named files
/// is taken for another copy, and any other clash with them is its own fault.
fn put_the_named_first(members: &mut Vec<Member>) {
    if members.iter().all(|member| member.is_reported) {
        return;
    }
    let of_named =
        members.iter().filter(|member| member.is_reported).flat_map(|member| member.input.identities());
    let named: HashSet<_> = of_named.cloned().collect();
    members.retain(|member| member.is_reported || !member.input.identities().any(|id| named.contains(id)));
    members.sort_by_key(|member| !member.is_reported);
}

pub struct Reader<'r> {
    pub setting: &'r Setting,
    pub scope: &'r Scope,
    pub sources: &'r Sources,
    pub graph: &'r Graph,
    pub listing: &'r Listing,
}

impl Reader<'_> {
    /// A walk finds only the usual extensions, and a patch may have any.
    pub fn with_unusual_patches(&self, mut loaded: Vec<Loaded>) -> Vec<Loaded> {
        let usual = loaded.len();
        for file in self.listing.patches().map(|file| &self.sources[file]) {
            let is_new = !paths::is_manifest(&file.path) && !self.scope.has_by_name(&file.path);
            if is_new && self.scope.names(&file.path) && !self.setting.projects.covers(&file.path) {
                let found = Found::new(file.path.clone(), file.input.name().to_owned(), Asked::ByFolder);
                loaded.push(Loaded { found, source: file.source(), words: file.words });
            }
        }
        if loaded.len() > usual {
            loaded.sort_by(|a, b| Path::new(&a.found.name).cmp(Path::new(&b.found.name)));
        }
        loaded
    }

    /// The files that no renderer makes anything of form one set for each project.
    pub fn plain_sets(&self, loaded: Vec<Loaded>) -> Result<Vec<Set>> {
        let request = &self.setting.request;
        let mut wanted = Vec::new();
        for file in loaded.into_iter().filter(|file| self.is_plain(file)) {
            let path = file.found.path.as_path();
            let folder =
                if path == STANDARD_INPUT { &request.current_folder } else { paths::folder_of(path) };
            match self.setting.projects.of(folder) {
                Err(_) if file.found.asked == Asked::No => {}
                project => wanted.push((project?, file)),
            }
        }
        self.keep_what_is_referred_to(&mut wanted);
        let overlaid =
            self.overlaid_words(wanted.iter().filter_map(|(_, file)| self.sources.id_of(&file.found.path)));
        let turn = Mutex::new(());
        let members = in_parallel(request.threads(), wanted, |(project, file)| {
            // One large input at a time gets threads of its own, so that their number stays near that of the jobs.
            let turn = (file.source.text().len() >= LARGE_BYTES).then(|| turn.try_lock().ok()).flatten();
            let threaded = turn.as_ref().map(|_| project.checker.clone().threads(request.threads()));
            let Loaded { found, source, .. } = file;
            let input =
                self.read_plain(threaded.as_ref().unwrap_or(&project.checker), &found, source, &overlaid);
            let is_reported = found.asked != Asked::No;
            Member { input, project, provenance: Provenance::File(found.path), is_reported }
        });

        let mut by_project = BTreeMap::<_, Vec<_>>::new();
        for member in members {
            by_project.entry(member.project.folder.clone()).or_default().push(member);
        }
        if let Some(members) = by_project.get_mut(&None) {
            put_the_named_first(members);
        }
        Ok(by_project
            .into_values()
            .map(|members| Set {
                cluster: None,
                is_real: false,
                roots: Vec::new(),
                members,
                environments: None,
                is_partial: false,
            })
            .collect())
    }

    /// A file that was not asked for is read only if it is in the set of one that was, or may have its Environment.
    fn keep_what_is_referred_to(&self, files: &mut Vec<(Arc<Project>, Loaded)>) {
        let is_named = |file: &Loaded| file.found.asked != Asked::No;
        let of_named =
            files.iter().filter(|(_, file)| is_named(file) && file.found.path.as_path() != STANDARD_INPUT);
        let projects: HashSet<_> = of_named.map(|(project, _)| project.folder.clone()).collect();
        let is_compared = self.setting.request.is_compared;
        let is_around = |project: &Project, file: &Loaded| {
            project.folder.as_ref().is_none_or(|folder| file.found.path.starts_with(folder))
                && (is_compared || projects.contains(&project.folder) || project.reads_environments())
        };
        files.retain(|(project, file)| is_named(file) || is_around(project, file));
    }

    fn is_plain(&self, file: &Loaded) -> bool {
        if file.found.asked == Asked::No && !file.words.ours {
            return false;
        }
        let Some(id) = self.sources.id_of(&file.found.path) else { return true };
        match self.setting.request.purpose {
            _ if self.listing.is_rendered(id) => false,
            _ if self.listing.is_unrendered(id) && self.sources[id].bytes.is_none() => false,
            // Only a template without actions is YAML.
            _ if self.listing.is_unrendered(id) && self.listing.is_in_chart(id) => {
                !file.source.text().contains("{{")
            }
            Purpose::Editor => !self.listing.is_in_chart(id),
            Purpose::Resources => self.listing.patch(id).is_none(),
            Purpose::Check | Purpose::Edit => true,
        }
    }

    fn read_plain(
        &self,
        checker: &Checker,
        found: &Found,
        source: Source<'static>,
        overlaid: &HashMap<FileId, Arc<HashSet<String>>>,
    ) -> Input<'static> {
        let is_for_editor = self.setting.request.purpose == Purpose::Editor;
        let input = match self.sources.id_of(&found.path) {
            Some(file) if let Some(words) = overlaid.get(&file) => {
                checker.read_base(&found.name, source, Arc::clone(words))
            }
            Some(file)
                if self.listing.patch(file).is_some()
                    || (self.listing.is_unrendered(file) && !paths::is_kustomization(&found.path)) =>
            {
                self.listing.read_fragment(checker, file, found.name.clone(), source)
            }
            // An editor opens other tools' YAML too, which need not parse.
            _ if found.asked == Asked::ByName && !is_for_editor => {
                checker.read(&found.name, source, Role::Named)
            }
            _ => checker.read(&found.name, source, Role::Found),
        };
        self.sources.naming.in_repository(input, &found.path)
    }

    /// For each base that is read without its overlays, the words that those have. Files of the same roots share them.
    fn overlaid_words(&self, files: impl Iterator<Item = FileId>) -> HashMap<FileId, Arc<HashSet<String>>> {
        let mut by_readers = HashMap::new();
        let mut by_file = HashMap::new();
        for file in files
            .filter(|&file| self.setting.request.purpose == Purpose::Editor && self.listing.is_resource(file))
        {
            let readers = self.listing.readers(file);
            let words = by_readers.entry(readers).or_insert_with(|| {
                let overlays =
                    readers.iter().map(|&root| self.listing.overlays(root, self.graph, self.sources));
                Arc::new(overlays.flat_map(|overlays| overlays.words()).cloned().collect())
            });
            by_file.insert(file, Arc::clone(words));
        }
        by_file
    }

    pub fn cluster_sets(&self, wanted: &[usize]) -> Vec<Set> {
        let mut sets = Vec::new();
        for cluster in wanted.iter().map(|&position| &self.graph.clusters[position]) {
            sets.push(Set {
                cluster: Some(cluster.id.clone()),
                is_real: cluster.is_real,
                roots: cluster.roots.clone(),
                members: self.without_overridden(
                    cluster.roots.iter().flat_map(|&root| self.members_of(root)).collect(),
                ),
                environments: None,
                is_partial: cluster
                    .roots
                    .iter()
                    .any(|&root| matches!(self.graph.roots[root].state, State::LeftOut(_))),
            });
        }
        sets
    }

    /// Of an Application's sources, the last that has a resource counts.
    fn without_overridden(&self, mut members: Vec<Member>) -> Vec<Member> {
        let source_of = |member: &Member| {
            let Provenance::Piece(piece) = member.provenance else { return None };
            let object = &self.graph.roots[piece.root].delivery.as_ref()?.object;
            let id = member.input.identities().next().filter(|_| object.spec()["sources"].is_array())?;
            Some(((object.key(), id.clone()), piece.root))
        };
        let mut last = HashMap::new();
        for (resource, root) in members.iter().filter_map(source_of) {
            last.entry(resource).and_modify(|known: &mut RootId| *known = root.max(*known)).or_insert(root);
        }
        members.retain(|member| source_of(member).is_none_or(|(resource, root)| last[&resource] == root));
        members
    }

    fn members_of(&self, id: RootId) -> Vec<Member> {
        let root = &self.graph.roots[id];
        if !root.may_hold_ours(self.sources) {
            return Vec::new();
        }
        let namespace = root.namespace().unwrap_or(root.project.settings.namespace());
        let checker = root.project.checker.clone().default_namespace(namespace);
        let is_reported = self.setting.request.purpose == Purpose::Edit
            || (is_asked_about(root, self.scope, self.sources)
                && !self.setting.projects.covers(&root.folder));
        let mut members = Vec::new();
        for (index, piece) in root.pieces().iter().enumerate() {
            members.push(Member {
                input: checker.read("<rendered>", piece.source(), Role::Found),
                project: Arc::clone(&root.project),
                provenance: Provenance::Piece(PieceId { root: id, index }),
                is_reported,
            });
        }
        members
    }
}
