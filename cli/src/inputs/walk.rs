//! Finds the files that the paths stand for, each once, in an order that does not depend on the file system.

use std::{
    collections::{BTreeSet, HashSet, VecDeque},
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::anyhow;
use blanketops_contract::{
    Kind,
    check::{Checker, Input, Role},
    manifest::Source,
};

use super::{
    exclude::Excluded,
    git,
    ignores::Ignores,
    load::STANDARD_INPUT,
    paths::{Identity, absolute, identity, is_manifest},
};
use crate::output;

pub struct File {
    pub path: PathBuf,
    pub role: Role,
    pub identity: Option<Identity>,
    /// The kind that a kustomization applies it to, if it is a patch with a `target`.
    pub target: Option<Kind>,
    is_behind_link: bool,
}

impl File {
    pub fn new(path: &Path, role: Role) -> Self {
        let identity = if path == STANDARD_INPUT { None } else { identity(path).ok() };
        let short = path.strip_prefix(".").ok().filter(|short| *short != STANDARD_INPUT).unwrap_or(path);
        Self { path: short.to_owned(), role, identity, target: None, is_behind_link: false }
    }

    pub fn read(&self, checker: &Checker, name: String, source: Source<'static>) -> Input<'static> {
        match self.target {
            Some(kind) => checker.read_patch(name, source, kind),
            None => checker.read(name, source, self.role),
        }
    }
}

#[derive(Default)]
pub struct Found {
    pub files: Vec<File>,
    pub failures: Vec<anyhow::Error>,
}

pub fn find(paths: &[PathBuf], excluded: &Excluded, asks_git: bool) -> Found {
    let mut found = Found::default();
    for path in paths.iter().filter(|path| !excluded.covers(path)) {
        if path != STANDARD_INPUT && path.is_dir() {
            Walk::new(path, excluded, &mut found).run(asks_git);
        } else {
            found.files.push(File::new(path, Role::Named));
        }
    }
    // Of several paths to one file, a named one is kept, or else one without a link, and then the first.
    found.files.sort_by_cached_key(|file| (file.role != Role::Named, file.is_behind_link, file.path.clone()));
    found.files.dedup_by(|a, b| a.path == b.path);
    let mut seen = HashSet::new();
    found
        .files
        .retain(|file| file.identity.as_ref().is_none_or(|identity| seen.insert(Identity::clone(identity))));
    found.files.sort_by(|a, b| a.path.cmp(&b.path));
    found
}

struct Folder {
    path: PathBuf,
    ignores: Ignores,
    is_behind_link: bool,
}

/// The walk through one folder of the command line.
struct Walk<'a> {
    root: &'a Path,
    excluded: &'a Excluded,
    found: &'a mut Found,
    waiting: VecDeque<Folder>,
    /// Each link is followed once, so links that lead to each other cost no more than their number.
    followed_links: HashSet<PathBuf>,
    /// The repositories in which something was ignored. Git may track it all the same.
    repositories_to_ask: BTreeSet<PathBuf>,
}

impl<'a> Walk<'a> {
    fn new(root: &'a Path, excluded: &'a Excluded, found: &'a mut Found) -> Self {
        let first =
            Folder { path: root.to_owned(), ignores: Ignores::above(&absolute(root)), is_behind_link: false };
        Self {
            root,
            excluded,
            found,
            waiting: [first].into(),
            followed_links: HashSet::new(),
            repositories_to_ask: BTreeSet::new(),
        }
    }

    fn run(mut self, asks_git: bool) {
        while let Some(folder) = self.waiting.pop_front() {
            if let Err(error) = self.visit(&folder) {
                self.fail(&folder.path, error);
            }
        }
        for folder in std::mem::take(&mut self.repositories_to_ask).into_iter().filter(|_| asks_git) {
            self.add_tracked(&folder);
        }
    }

    fn visit(&mut self, folder: &Folder) -> io::Result<()> {
        let whole_path = absolute(&folder.path);
        let ignores = folder.ignores.entering(&whole_path);
        let mut entries = fs::read_dir(&folder.path)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries.iter().filter(|entry| entry.file_name() != ".git") {
            let (path, own_type) = (entry.path(), entry.file_type()?);
            let is_behind_link = folder.is_behind_link || own_type.is_symlink();
            let file_type = if own_type.is_symlink() {
                path.metadata().map(|target| target.file_type())
            } else {
                Ok(own_type)
            };
            let is_folder = file_type.as_ref().is_ok_and(fs::FileType::is_dir);
            if (!is_folder && !is_manifest(&path)) || self.excluded.has(&path, self.root) {
                continue;
            }
            if ignores.has(&whole_path.join(entry.file_name()), is_folder) {
                self.note_ignored(&folder.path);
            } else if !is_folder {
                self.add_file(&path, file_type, is_behind_link);
            } else if !own_type.is_symlink() || self.is_worth_following(&path)? {
                self.waiting.push_back(Folder { path, ignores: ignores.clone(), is_behind_link });
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, file_type: io::Result<fs::FileType>, is_behind_link: bool) {
        match file_type {
            Ok(file_type) if file_type.is_file() => {
                self.found.files.push(File { is_behind_link, ..File::new(path, Role::Found) })
            }
            Ok(_) => self.fail(path, "it is not a regular file"),
            Err(error) => self.fail(path, error),
        }
    }

    fn is_worth_following(&mut self, link: &Path) -> io::Result<bool> {
        let (target, folder) = (link.canonicalize()?, link.parent().unwrap_or(self.root));
        let mut on_the_way = folder.ancestors().take_while(|folder| folder.starts_with(self.root));
        if let Some(ancestor) =
            on_the_way.find(|folder| folder.canonicalize().is_ok_and(|real| real == target))
        {
            let (link, ancestor) = (link.display(), ancestor.display());
            output::note(
                "note",
                format_args!("{link} is a link cycle back to {ancestor}, which is read once"),
            );
            return Ok(false);
        }
        Ok(self.followed_links.insert(folder.canonicalize()?.join(link.file_name().unwrap_or_default())))
    }

    /// Remembers the outermost folder of this walk that is in the same repository, and reached by the same links.
    fn note_ignored(&mut self, folder: &Path) {
        let is_top =
            |folder: &&Path| *folder == self.root || folder.is_symlink() || folder.join(".git").exists();
        if let Some(top) =
            folder.ancestors().find(is_top).filter(|top| !self.repositories_to_ask.contains(*top))
            && top.canonicalize().is_ok_and(|real| git::root_of(&real).is_some())
        {
            self.repositories_to_ask.insert(top.to_owned());
        }
    }

    fn add_tracked(&mut self, folder: &Path) {
        let tracked = git::tracked(folder).unwrap_or_else(|error| {
            let risk = "so a file that it tracks though .gitignore matches it goes unchecked";
            output::note(
                "warning",
                format_args!("git cannot list the files of {}, {risk}: {error:#}", folder.display()),
            );
            Vec::new()
        });
        for path in tracked.iter().filter(|path| is_manifest(path)).map(|path| folder.join(path)) {
            let mut on_the_way = path.ancestors().take_while(|part| *part != self.root);
            if path.is_file() && !on_the_way.any(|part| self.excluded.has(part, self.root)) {
                self.found.files.push(File {
                    is_behind_link: folder.is_symlink() || path.is_symlink(),
                    ..File::new(&path, Role::Found)
                });
            }
        }
    }

    fn fail(&mut self, path: &Path, cause: impl std::fmt::Display) {
        self.found.failures.push(anyhow!("cannot read {}: {cause}", path.display()));
    }
}
