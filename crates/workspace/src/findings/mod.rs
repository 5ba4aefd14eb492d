//! One state of a repository, read into the sets that the checker judges, and the report of all those.

mod delivered;
mod embedded;
mod environments;
mod forced;
mod gaps;
mod help;
mod hidden;
mod mentions;
mod no_effect;
mod notices;
mod opening;
mod overlays;
mod plain_files;
mod report;
mod resources;
mod sections;
mod sets;
mod stale_charts;
#[cfg(test)]
mod tests;
pub mod tree;
mod tree_text;
mod undelivered;
mod usage;
mod variables;

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use blanketops_contract::{
    Kind, Releases,
    check::{Input, InputId},
};
pub use delivered::Delivered;
use hidden::Hidden;
pub use mentions::Mention;
pub(crate) use mentions::Namesakes;
pub(crate) use opening::Options;
pub(crate) use report::{Finding, merge_roots};
pub use resources::Resources;
pub use sections::Section;
pub(crate) use sets::{Member, Provenance, Set};
pub(crate) use stale_charts::StaleChart;
use usage::Usage;

use crate::{
    discover::{Found, Note, Project, Projects, Request, Scope},
    files::{Files, Naming, paths},
    repository::{Repository, RootId},
};

/// A snapshot of files that has been read as a request asks.
pub struct Workspace {
    pub(crate) options: Options,
    pub(crate) files: Files,
    pub(crate) naming: Naming,
    pub(crate) scope: Scope,
    pub(crate) repository: Repository,
    pub(crate) usage: Usage,
    hidden: Hidden,
    /// Only a comparison finds these.
    pub(crate) stale_charts: BTreeMap<RootId, StaleChart>,
    /// The sets of plain files come before those of clusters.
    pub(crate) sets: Vec<Set>,
    /// For each root, whether the paths that were asked for have its folder, its owner or its variables.
    named_roots: Vec<bool>,
    /// For each input, the positions of its set and of its member in that.
    positions: HashMap<InputId, (usize, usize)>,
    /// How many files the paths stand for.
    file_count: usize,
    /// The files that the paths stand for. Only an edit needs them, so the list is otherwise empty.
    pub(crate) named_files: Vec<Found>,
    notes: Vec<Note>,
}

impl Workspace {
    /// Returns what was met on the way, such as a path that could not be read.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Returns the projects that have something to report on, each once.
    pub fn projects(&self) -> Vec<&Arc<Project>> {
        let of_roots =
            self.sets.iter().flat_map(|set| &set.roots).map(|&id| &self.repository.roots[id].project);
        let mut projects: Vec<_> = self.sets.iter().flat_map(Set::projects).chain(of_roots).collect();
        projects.sort_by_key(|project| &project.folder);
        projects.dedup_by_key(|project| &project.folder);
        projects
    }

    /// Returns the projects that the paths themselves are in, which may have no file left.
    pub fn projects_of_paths(&self) -> Result<Vec<Arc<Project>>> {
        let request = self.request();
        let project_of =
            |path| self.options.projects.of(&self.files.real(&request.current_folder.join(path)));
        request.paths.iter().map(project_of).collect()
    }

    /// Returns the files that are read as they are written, each with its real path.
    pub fn plain_files(&self) -> impl Iterator<Item = (&Path, &Input<'static>)> {
        self.members().filter_map(|member| Some((member.path()?, &member.input)))
    }

    /// Whether the text of a file decides how others are read.
    pub fn shapes_others(&self, path: &Path) -> bool {
        self.repository.file(path).is_some_and(|file| !self.usage.of(file).is_resource)
    }

    /// Whether its snapshot has a file at a real path.
    pub fn has_file(&self, path: &Path) -> bool {
        self.files.is_file(path)
    }

    /// Whether kustomize or helm reads a file.
    pub fn is_rendered(&self, path: &Path) -> bool {
        self.usage_at(path).is_some_and(|usage| !usage.readers.is_empty())
    }

    /// Returns the kind that a `target` names, if the file is a patch with one.
    pub fn patched_kind(&self, path: &Path) -> Option<Kind> {
        self.usage_at(path)?.patched_kind()
    }

    /// Returns the releases that the settings of a file name.
    pub fn releases_for(&self, path: &Path) -> Releases {
        self.options.projects.of_or_default(paths::folder_of(path)).settings.releases()
    }

    /// Returns the name of the cluster that each root goes to, by the root's name.
    pub fn clusters_of_roots(&self) -> HashMap<&str, &str> {
        let roots = self.repository.roots.iter();
        roots.filter_map(|root| Some((&*root.name, &*root.cluster.as_ref()?.name))).collect()
    }

    /// Returns the real paths of the files that a request would find now, and what was met on the way.
    pub fn find_files(request: &Request, files: &Files) -> Result<(Vec<PathBuf>, Vec<Note>)> {
        let mut notes = Vec::new();
        let (_, found) = Scope::find(&Projects::new(request, files)?, files, &mut notes);
        Ok((found.into_iter().map(|found| found.path).collect(), notes))
    }

    pub(crate) fn request(&self) -> &Request {
        &self.options.request
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Member> {
        self.sets.iter().flat_map(|set| &set.members)
    }

    fn index_members(&mut self) {
        self.positions.clear();
        for (position, set) in self.sets.iter().enumerate() {
            let ids = set.members.iter().map(|member| member.input.id());
            self.positions.extend(ids.zip((0..).map(|index| (position, index))));
        }
    }

    /// The position of an input's set, and its member.
    fn member(&self, input: InputId) -> Option<(usize, &Member)> {
        let &(set, member) = self.positions.get(&input)?;
        Some((set, &self.sets[set].members[member]))
    }

    /// Whether a root was asked for, or any file that it reads.
    fn is_asked_about(&self, id: RootId) -> bool {
        self.named_roots[id]
            || self.repository.roots[id].files.iter().any(|file| self.scope.names(&file.path))
    }

    /// An edit must harm nothing in a cluster, and a command that only reads must know of all that is missing from one.
    fn reports_whole_clusters(&self) -> bool {
        self.options.is_for_edit || self.request().flags.only_reads
    }

    /// Whether a root's finding in a file is wanted. `check base` does not want those in each overlay's own files.
    fn is_asked_for(&self, root: RootId, file: &Path) -> bool {
        self.reports_whole_clusters() || self.named_roots[root] || self.scope.names(file)
    }
}
