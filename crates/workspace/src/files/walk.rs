//! The one walk: which files a folder stands for, in an order that does not depend on the file system.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use ignore::{IncrementalIgnore, WalkBuilder};
use walkdir::{DirEntry, WalkDir};

use super::{Files, Node, git, paths};

/// What becomes of the files that git's ignore files match.
#[derive(Clone, Copy, PartialEq)]
pub enum Ignoring {
    Nothing,
    /// They are left out, unless git says that it tracks them.
    Untracked,
    /// They are left out, and git is not asked.
    Matched,
}

/// A file that the walk has come to.
pub struct Entry {
    pub path: PathBuf,
    /// The file's real path, if a link is on the way to it.
    pub behind_link: Option<PathBuf>,
}

impl Entry {
    pub fn real_path(&self) -> &Path {
        self.behind_link.as_ref().unwrap_or(&self.path)
    }
}

#[derive(Default)]
pub struct Walked {
    pub files: Vec<Entry>,
    /// What could not be read, and why.
    pub failures: Vec<(PathBuf, String)>,
    /// The links that lead out of bounds.
    pub outside: Vec<PathBuf>,
    /// Each link that leads back, and the folder that it leads to.
    pub cycles: Vec<(PathBuf, PathBuf)>,
    /// The folders whose tracked files git could not list, and why.
    pub unasked: Vec<(PathBuf, String)>,
}

/// Says whether a path is wanted, given whether it is a folder.
type Filter<'f> = &'f dyn Fn(&Path, bool) -> bool;

impl Files {
    /// Walks a folder, given by its real path. Links are followed.
    pub(crate) fn walk(&self, folder: &Path, ignoring: Ignoring, is_wanted: Filter<'_>) -> Walked {
        let mut walked = Walked::default();
        if self.commit_with(folder).is_some() {
            self.walk_commit(folder, folder, is_wanted, &mut HashSet::new(), &mut walked);
        } else if let Some(root) = self.on_disk(folder).filter(|root| root.is_dir()) {
            walked = Walk::new(self, &root, ignoring, is_wanted).run();
        }
        for path in self.overlaid_under(folder) {
            let is_on_disk =
                self.commit_with(path).is_none() && self.on_disk(path).is_some_and(|path| path.is_file());
            if !is_on_disk && is_wanted_from(folder, path, is_wanted) {
                walked.files.push(Entry { path: path.clone(), behind_link: None });
            }
        }
        walked.files.sort_by(|a, b| a.path.cmp(&b.path));
        walked.files.dedup_by(|a, b| a.path == b.path);
        walked
    }

    /// Adds the files of a real folder in a commit, as if they were in the folder `shown`. All that a commit has is tracked.
    fn walk_commit(
        &self,
        real: &Path,
        shown: &Path,
        is_wanted: Filter<'_>,
        followed: &mut HashSet<PathBuf>,
        walked: &mut Walked,
    ) {
        // Most files are in the folder of the one before.
        let mut last_folder = (shown.to_owned(), true);
        let Some(commit) = self.commit_with(real) else { return };
        for (own, node) in commit.under(real) {
            let path = if real == shown { own.clone() } else { shown.join(paths::relative(real, &own)) };
            let folder = paths::folder_of(&path);
            if last_folder.0.as_os_str() != folder.as_os_str() {
                let mut on_the_way = folder.ancestors().take_while(|part| *part != shown);
                last_folder = (folder.to_owned(), on_the_way.all(|part| is_wanted(part, true)));
            }
            let target = matches!(node, Node::Link(_)).then(|| self.real(&own));
            let is_folder = target.as_ref().is_some_and(|target| self.is_folder(target));
            if !last_folder.1 || matches!(node, Node::EmptySubmodule) || !is_wanted(&path, is_folder) {
                continue;
            }
            match target {
                None => walked.files.push(Entry { behind_link: (real != shown).then_some(own), path }),
                Some(target) if self.is_file(&target) => {
                    walked.files.push(Entry { path, behind_link: Some(target) })
                }
                Some(target) if is_folder && !own.starts_with(&target) && followed.insert(own) => {
                    self.walk_commit(&target, &path, is_wanted, followed, walked);
                }
                Some(_) => {}
            }
        }
    }

    /// Every file at any depth, as another tool would find them. A link that leads out of bounds counts as one that cannot be read.
    pub(crate) fn all_under(&self, folder: &Path) -> Vec<Entry> {
        let Walked { mut files, outside, .. } = self.walk(folder, Ignoring::Nothing, &|_, _| true);
        files.extend(outside.into_iter().map(|path| Entry { path, behind_link: None }));
        files
    }
}

fn is_wanted_from(folder: &Path, file: &Path, is_wanted: Filter<'_>) -> bool {
    file.ancestors().take_while(|part| *part != folder).all(|part| is_wanted(part, part != file))
}

/// The walk through one folder of the disk. Its own paths are those on the disk.
struct Walk<'w> {
    files: &'w Files,
    root: &'w Path,
    is_wanted: Filter<'w>,
    ignores: Option<IncrementalIgnore>,
    asks_git: bool,
    /// The depth of the outermost link on the way to the current entry.
    link_depth: Option<usize>,
    /// The depth of a folder on the way whose `.gitignore` cannot be read to an end. Below it, nothing is ignored.
    endless_depth: Option<usize>,
    /// Each link is followed once, so links that lead to each other cost no more than their number.
    followed_links: HashSet<PathBuf>,
    /// The repositories in which something was ignored. Git may track it all the same.
    repositories_to_ask: BTreeSet<PathBuf>,
    walked: Walked,
}

impl<'w> Walk<'w> {
    fn new(files: &'w Files, root: &'w Path, ignoring: Ignoring, is_wanted: Filter<'w>) -> Self {
        let is_in_repository = git::top_of(root).is_some();
        let mut builder = WalkBuilder::new(root);
        builder.standard_filters(false).git_ignore(true).git_exclude(true);
        builder.require_git(is_in_repository).parents(is_in_repository);
        let has_ignores = ignoring != Ignoring::Nothing && !root.ancestors().any(has_endless_gitignore);
        Self {
            files,
            root,
            is_wanted,
            ignores: builder.build_matchers().pop().filter(|_| has_ignores),
            asks_git: ignoring == Ignoring::Untracked,
            link_depth: None,
            endless_depth: None,
            followed_links: HashSet::new(),
            repositories_to_ask: BTreeSet::new(),
            walked: Walked::default(),
        }
    }

    fn run(mut self) -> Walked {
        let mut entries = WalkDir::new(self.root).min_depth(1).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if !self.visit(&entry) && entry.file_type().is_dir() => entries.skip_current_dir(),
                Ok(_) => {}
                Err(error) => self.note_error(&error),
            }
        }
        for repository in std::mem::take(&mut self.repositories_to_ask) {
            self.add_tracked(&repository);
        }
        self.walked
    }

    /// Returns whether the entry is taken.
    fn visit(&mut self, entry: &DirEntry) -> bool {
        self.leave_folders_at(entry.depth());
        let is_folder = entry.file_type().is_dir();
        let path = self.files.as_of_today(entry.path().to_owned());
        if entry.file_name() == ".git" || !(self.is_wanted)(&path, is_folder) {
            return false;
        }
        if is_folder && self.ignores.is_some() && has_endless_gitignore(entry.path()) {
            self.endless_depth.get_or_insert(entry.depth());
        }
        if self.is_ignored(entry.path(), is_folder) {
            return false;
        }
        if entry.path_is_symlink() && self.files.resolve(entry.path()).is_none() {
            self.walked.outside.push(path);
            return false;
        }
        if entry.path_is_symlink() {
            self.link_depth.get_or_insert(entry.depth());
            let link = paths::real(paths::folder_of(entry.path())).join(entry.file_name());
            if is_folder && !self.followed_links.insert(link) {
                return false;
            }
        }
        if entry.file_type().is_file() {
            let behind_link = self.link_depth.map(|_| self.files.real(&path));
            self.walked.files.push(Entry { path, behind_link });
        } else if !is_folder {
            self.walked.failures.push((path, "it is not a regular file".to_owned()));
        }
        true
    }

    fn leave_folders_at(&mut self, depth: usize) {
        self.link_depth.take_if(|link| *link >= depth);
        self.endless_depth.take_if(|folder| *folder >= depth);
    }

    fn is_ignored(&mut self, path: &Path, is_folder: bool) -> bool {
        let Some(ignores) = self.ignores.as_mut().filter(|_| self.endless_depth.is_none()) else {
            return false;
        };
        if !ignores.matched(path.strip_prefix(self.root).unwrap_or(path), is_folder).is_ignore() {
            return false;
        }
        // The outermost folder of this walk that is in the same repository, and reached by the same links.
        let is_top = |folder: &&Path| *folder == self.root || folder.is_symlink() || git::is_top(folder);
        if self.asks_git
            && let Some(top) = path.ancestors().skip(1).find(is_top)
            && !self.repositories_to_ask.contains(top)
            && git::top_of(&paths::real(top)).is_some()
        {
            self.repositories_to_ask.insert(top.to_owned());
        }
        true
    }

    fn note_error(&mut self, error: &walkdir::Error) {
        self.leave_folders_at(error.depth());
        let on_disk = error.path().unwrap_or(self.root);
        let path = self.files.as_of_today(on_disk.to_owned());
        let is_folder = on_disk.is_dir();
        if !(self.is_wanted)(&path, is_folder) || self.is_ignored(on_disk, is_folder) {
            return;
        }
        match (error.loop_ancestor(), error.io_error()) {
            (Some(ancestor), _) => {
                self.walked.cycles.push((path, self.files.as_of_today(ancestor.to_owned())))
            }
            (None, cause) => {
                self.walked.failures.push((path, cause.map(ToString::to_string).unwrap_or_default()))
            }
        }
    }

    fn add_tracked(&mut self, repository: &Path) {
        let folder = self.files.as_of_today(repository.to_owned());
        let tracked = git::tracked(repository).unwrap_or_else(|error| {
            self.walked.unasked.push((folder.clone(), format!("{error:#}")));
            Vec::new()
        });
        let root = self.files.as_of_today(self.root.to_owned());
        let known: HashSet<_> = self.walked.files.iter().map(|entry| entry.path.clone()).collect();
        for path in tracked.iter().map(|path| folder.join(path)).filter(|path| !known.contains(path)) {
            if is_wanted_from(&root, &path, self.is_wanted) && self.files.is_file(&path) {
                let behind_link = Some(self.files.real(&path)).filter(|real| *real != path);
                self.walked.files.push(Entry { path, behind_link });
            }
        }
    }
}

/// A link to a device or a pipe, which the matcher would read for ever.
fn has_endless_gitignore(folder: &Path) -> bool {
    folder.join(".gitignore").metadata().is_ok_and(|found| !found.is_file())
}
