//! The files that the paths of a request stand for, and the others around them.

use std::{
    cell::Cell,
    collections::HashSet,
    path::{Path, PathBuf},
};

use path_clean::PathClean;

use super::{Note, Projects, Request};
use crate::files::{
    self, ALLOW_IT, Entry, Files, Ignoring, Walked, git,
    paths::{self, STANDARD_INPUT},
};

/// An editor may open any folder, even `/`.
const MAX_ENTRIES_IN_EDITOR: usize = 50_000;

/// A file to be read. Of several paths to one file, only one is found.
#[derive(Clone)]
pub struct Found {
    /// The real path, or `-`.
    pub path: PathBuf,
    /// What reports call it.
    pub name: String,
    pub asked: Asked,
    is_behind_link: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asked {
    ByName,
    ByFolder,
    /// The file lies elsewhere in the repository. It is read because it may include or deliver the others.
    No,
}

/// The paths that were asked for, and the repositories around them.
pub struct Scope {
    /// The real paths that were asked for.
    named: HashSet<PathBuf>,
    /// The top folders of the repositories that those paths are in.
    pub tops: Vec<PathBuf>,
}

impl Found {
    pub fn is_asked_for(&self) -> bool {
        self.asked != Asked::No
    }

    /// A file that is named by itself is read as a manifest, whatever its extension.
    pub fn is_template(&self) -> bool {
        self.asked != Asked::ByName && paths::is_template(&self.path)
    }

    pub fn new(path: PathBuf, name: String, asked: Asked) -> Self {
        Self { path, name, asked, is_behind_link: false }
    }
}

impl Scope {
    /// Returns the scope, and the files in the order of their names.
    pub fn find(projects: &Projects, files: &Files, notes: &mut Vec<Note>) -> (Self, Vec<Found>) {
        let request = &projects.request;
        let files = &files.within(&projects.bounds);
        let mut search = Search { request, projects, files, found: Vec::new(), notes };
        let mut named = HashSet::new();
        let mut tops = request.confined_to.clone().unwrap_or_default();
        for spelled in &request.paths {
            let Some(path) = search.add_named(spelled) else { continue };
            if request.confined_to.is_none() {
                tops.extend(top_around(&path, request, projects));
            }
            named.insert(path);
        }
        tops.sort();
        tops.dedup_by(|inner, outer| inner.starts_with(outer));
        let scope = Self { named, tops };
        for top in scope.tops.iter().filter(|top| !scope.names(top)) {
            search.add_others(top, &scope);
        }
        (scope, each_once(search.found))
    }

    /// Whether a real path was asked for, by itself or with a folder.
    pub fn names(&self, path: &Path) -> bool {
        paths::in_working_tree(path).ancestors().any(|part| self.named.contains(part))
    }

    /// Whether a folder was asked for, or anything in it.
    pub fn touches(&self, folder: &Path) -> bool {
        self.names(folder) || self.named.iter().any(|path| path.starts_with(folder))
    }

    pub fn has_by_name(&self, path: &Path) -> bool {
        self.named.contains(path)
    }

    /// The outermost folder that was asked for and is or holds a real folder.
    pub fn named_folder_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().filter(|part| self.named.contains(*part)).last()
    }
}

/// The repository that a path is in. Without git, that is the folder of its settings, or else the current one.
fn top_around(path: &Path, request: &Request, projects: &Projects) -> Option<PathBuf> {
    let of_settings = projects.of(paths::folder_of(path)).ok().and_then(|project| project.folder.clone());
    let around = [of_settings, Some(request.current_folder.clone())].into_iter().flatten();
    let holding = around.filter(|folder| path.starts_with(folder) && !paths::holds_unrelated_things(folder));
    let outermost = holding.min_by_key(|folder| folder.components().count());
    git::top_of(path).filter(|top| !paths::holds_unrelated_things(top)).map(Path::to_owned).or(outermost)
}

struct Search<'s> {
    request: &'s Request,
    projects: &'s Projects,
    files: &'s Files,
    found: Vec<Found>,
    notes: &'s mut Vec<Note>,
}

impl Search<'_> {
    /// Returns the real path, unless it is left out or is standard input.
    fn add_named(&mut self, spelled: &Path) -> Option<PathBuf> {
        let by_name = |path| Found::new(path, short_name(spelled), Asked::ByName);
        if spelled == STANDARD_INPUT {
            self.found.push(by_name(spelled.to_owned()));
            return None;
        }
        let whole = self.request.current_folder.join(spelled);
        let path = self.files.real(&whole);
        if self.projects.covers(&whole.clean()) || self.projects.covers(&path) {
            return None;
        }
        if self.files.is_folder(&path) {
            self.add_folder(spelled, &path);
        } else if self.files.is_file(&path) {
            self.found.push(by_name(path.clone()));
        } else if !self.files.is_earlier() {
            // A pipe has no real path to be opened by. What is missing fails when it is read.
            self.found.push(by_name(whole));
            return None;
        }
        Some(path)
    }

    fn add_folder(&mut self, spelled: &Path, folder: &Path) {
        let walked = self.walk(folder, &|_| true);
        let name = |path: &Path| short_name(&spelled.join(path.strip_prefix(folder).unwrap_or(path)));
        for (path, cause) in &walked.failures {
            self.notes.push(Note::Failure(format!("cannot read {}: {cause}", name(path))));
        }
        for link in &walked.outside {
            self.notes.push(Note::Failure(format!(
                "{} is a link that leads out of the repository: {ALLOW_IT}",
                name(link)
            )));
        }
        for (link, target) in &walked.cycles {
            let cycle =
                format!("{} is a link cycle back to {}, which is read once", name(link), name(target));
            self.notes.push(Note::Remark(cycle));
        }
        for (repository, cause) in &walked.unasked {
            let risk = "so a file that it tracks though .gitignore matches it goes unchecked";
            let warning = format!("git cannot list the files of {}, {risk}: {cause}", name(repository));
            self.notes.push(Note::Warning(warning));
        }
        self.found
            .extend(walked.files.into_iter().map(|entry| found(name(&entry.path), entry, Asked::ByFolder)));
    }

    fn add_others(&mut self, top: &Path, scope: &Scope) {
        for entry in self.walk(top, &|path| !scope.named.contains(path)).files {
            let name = paths::relative(&self.request.current_folder, &entry.path).display().to_string();
            self.found.push(found(name, entry, Asked::No));
        }
    }

    fn walk(&mut self, folder: &Path, is_new: &dyn Fn(&Path) -> bool) -> Walked {
        let ignoring = if self.request.in_editor { Ignoring::Matched } else { Ignoring::Untracked };
        let seen = Cell::new(0);
        let is_past_limit = || self.request.in_editor && seen.get() > MAX_ENTRIES_IN_EDITOR;
        let walked = self.files.walk(folder, ignoring, &|path, is_folder| {
            seen.set(seen.get() + 1);
            !is_past_limit()
                && (is_folder || paths::is_manifest(path) || paths::is_template(path))
                && is_new(path)
                && !self.projects.excludes(path, folder)
        });
        if is_past_limit() {
            let size = format!("more than {MAX_ENTRIES_IN_EDITOR} files and folders");
            self.notes.push(Note::Warning(format!(
                "{} has {size}, so only the open files are checked",
                folder.display()
            )));
            return Walked::default();
        }
        walked
    }
}

fn found(name: String, entry: Entry, asked: Asked) -> Found {
    let is_behind_link = entry.behind_link.is_some();
    Found { name, asked, is_behind_link, path: entry.behind_link.unwrap_or(entry.path) }
}

/// The user's spelling, without a leading `./`.
fn short_name(spelled: &Path) -> String {
    let short = spelled.strip_prefix(".").ok().filter(|short| *short != STANDARD_INPUT && *short != "");
    files::name(short.unwrap_or(spelled))
}

/// Of several paths to one file, a named one is kept, or else one without a link, and then the first.
fn each_once(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_by(|a, b| {
        let by_path = a.path.as_os_str().cmp(b.path.as_os_str());
        by_path.then_with(|| (a.asked, a.is_behind_link, &a.name).cmp(&(b.asked, b.is_behind_link, &b.name)))
    });
    found.dedup_by(|later, first| later.path.as_os_str() == first.path.as_os_str());
    found.sort_by(|a, b| Path::new(&a.name).cmp(Path::new(&b.name)));
    found
}
