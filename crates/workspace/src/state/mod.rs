//! One state of a repository: its files found, its roots rendered, and its resources read into sets.

mod delivered;
mod environments;
mod listing;
mod notices;
mod overlays;
mod report;
mod sets;
mod survey;
mod undelivered;

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use blanketops_contract::{
    check::{Input, InputId, Role},
    manifest::Source,
};
pub use delivered::Delivered;
pub(crate) use listing::Listing;
pub use report::Resources;
pub(crate) use report::{Finding, merge_roots};
pub(crate) use sets::{Member, Provenance, Set};
pub(crate) use survey::{Setting, Survey};

use crate::{
    files::{Files, paths::STANDARD_INPUT},
    graph::{ClusterId, Graph},
    origin::{Origins, Traces},
    scope::{Found, Note, Project, Request, Scope},
    sources::{FileId, Sources},
};

/// A snapshot of files that has been read as a request asks.
pub struct Workspace {
    pub(crate) setting: Setting,
    pub(crate) scope: Scope,
    pub(crate) sources: Sources,
    pub(crate) graph: Graph,
    pub(crate) listing: Listing,
    /// Those of the plain files come first.
    pub(crate) sets: Vec<Set>,
    /// For each input, the positions of its set and of its member in that.
    positions: HashMap<InputId, (usize, usize)>,
    traces: Traces,
    /// How many files the paths stand for.
    file_count: usize,
    /// Those files, if the workspace is for an edit.
    pub(crate) named_files: Vec<Found>,
    notes: Vec<Note>,
}

impl Workspace {
    /// Opens the files on the disk.
    pub fn open(request: Request) -> Result<Self> {
        Self::of_files(request, Files::default())
    }

    /// Opens any snapshot.
    pub fn of_files(request: Request, files: Files) -> Result<Self> {
        let survey = Survey::new(Setting::new(request, &files)?, files.clone())?;
        let has_lenders = !survey.lenders().is_empty()
            && survey.setting.request.paths.iter().all(|path| path != STANDARD_INPUT);
        let workspace = survey.read()?;
        if has_lenders && workspace.sets.iter().any(Set::lacks_an_environment) {
            return Survey::new(Setting { borrows_environments: true, ..workspace.setting }, files)?.read();
        }
        Ok(workspace)
    }

    /// Opens other files in the same way. A root whose files are the same is not rendered again.
    pub(crate) fn reopen(&self, files: Files) -> Result<Self> {
        Survey::new(self.setting.clone(), files)?.read()
    }

    /// Like [`reopen`](Self::reopen), for an earlier state. It is not read yet.
    pub(crate) fn as_of(&self, earlier: Files) -> Result<Survey> {
        let projects = Arc::new(self.setting.projects.as_of(&earlier)?);
        let also_wanted = self.sets.iter().filter_map(|set| set.cluster.clone()).collect();
        Survey::new(Setting { projects, also_wanted, ..self.setting.clone() }, earlier)
    }

    /// Makes sure that it has a set for each of these clusters that it has, even if that gets nothing of ours.
    pub(crate) fn with_clusters(self, mut wanted: BTreeSet<ClusterId>) -> Result<Self> {
        let read: BTreeSet<_> = self.sets.iter().filter_map(|set| set.cluster.as_ref()).collect();
        if self
            .graph
            .clusters
            .iter()
            .all(|cluster| !wanted.contains(&cluster.id) || read.contains(&cluster.id))
        {
            return Ok(self);
        }
        wanted.extend(read.into_iter().cloned());
        Survey::new(Setting { also_wanted: wanted, ..self.setting }, self.sources.files)?.read()
    }

    /// Like [`reopen`](Self::reopen), for another request.
    pub(crate) fn reopen_as(&self, request: Request, files: Files) -> Result<Self> {
        let renderer = Arc::clone(&self.setting.renderer);
        Survey::new(Setting { renderer, ..Setting::new(request, &files)? }, files)?.read()
    }

    /// Returns what was met on the way, such as a path that could not be read.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Returns the projects that have something to report on, each once.
    pub fn projects(&self) -> Vec<&Arc<Project>> {
        let of_roots = self.sets.iter().flat_map(|set| &set.roots).map(|&id| &self.graph.roots[id].project);
        let mut projects: Vec<_> = self.sets.iter().flat_map(Set::projects).chain(of_roots).collect();
        projects.sort_by_key(|project| &project.folder);
        projects.dedup_by_key(|project| &project.folder);
        projects
    }

    /// Returns the projects that the paths themselves are in, which may have no file left.
    pub fn projects_of_paths(&self) -> Result<Vec<Arc<Project>>> {
        let request = self.request();
        let project_of =
            |path| self.setting.projects.of(&self.sources.files.real(&request.current_folder.join(path)));
        request.paths.iter().map(project_of).collect()
    }

    /// A source file as whole resources, whatever the roots make of it.
    pub(crate) fn read_whole(&self, file: FileId, project: &Project) -> &Input<'static> {
        let source = &self.sources[file];
        source.whole.get_or_init(|| {
            let input = project.checker.read(source.input.name(), source.source(), Role::Found);
            self.sources.naming.in_repository(input, &source.path)
        })
    }

    /// Returns the files that are read as they are written, each after its real path.
    pub fn plain_files(&self) -> impl Iterator<Item = (&Path, &Input<'static>)> {
        self.members().filter_map(|member| match &member.provenance {
            Provenance::File(path) => Some((path.as_path(), &member.input)),
            _ => None,
        })
    }

    /// Gives one of the [plain files](Self::plain_files) another text, and returns whether it is one.
    ///
    /// What that text says about other files, as a kustomization's does, is not taken up.
    pub fn replace_text(&mut self, path: &Path, source: Source<'static>) -> bool {
        let is_it = |member: &&mut Member| matches!(&member.provenance, Provenance::File(own) if own.as_os_str() == path);
        let Some(member) = self.sets.iter_mut().flat_map(|set| &mut set.members).find(is_it) else {
            return false;
        };
        member.project.checker.read_anew(&mut member.input, source);
        true
    }

    /// Whether the text of a file decides how others are read.
    pub fn shapes_others(&self, path: &Path) -> bool {
        self.sources.id_of(path).is_some_and(|file| !self.listing.is_resource(file))
    }

    /// Returns the real paths of the files that a request would find now.
    pub fn find_files(request: &Request, files: &Files) -> Result<Vec<PathBuf>> {
        let setting = Setting::new(request.clone(), files)?;
        let (_, found) = Scope::find(request, &setting.projects, files, &mut Vec::new());
        Ok(found.into_iter().map(|found| found.path).collect())
    }

    pub(crate) fn request(&self) -> &Request {
        &self.setting.request
    }

    pub(crate) fn origins(&self) -> Origins<'_> {
        Origins { graph: &self.graph, sources: &self.sources, traces: &self.traces }
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Member> {
        self.sets.iter().flat_map(|set| &set.members)
    }

    /// The position of an input's set, and its member.
    pub(crate) fn member(&self, input: InputId) -> Option<(usize, &Member)> {
        let &(set, member) = self.positions.get(&input)?;
        Some((set, &self.sets[set].members[member]))
    }
}
