//! The part of the disk that may be read and written. Whoever wrote the repository must reach nothing else through it.

use std::{
    collections::HashSet,
    io,
    path::{Path, PathBuf},
};

use path_clean::PathClean;

use super::{git, paths};

pub const ALLOW_IT: &str = "keep a copy in the repository, or pass `--allow-path` with its folder";

/// The default allows nothing.
#[derive(Clone, Default)]
pub struct Bounds {
    /// The real paths of the repositories, and of what the user has named or allowed outside of one.
    folders: HashSet<PathBuf>,
    /// What the user has named outside of a repository, as it is spelled. That may be a pipe, which has no real path.
    spelled: HashSet<PathBuf>,
    /// Without git nothing says where a repository ends, so a relative path may lead anywhere if no link is on its way.
    is_without_git: bool,
}

impl Bounds {
    /// Adds the repository of an absolute path that the user has named, or without one the path itself.
    pub fn add_named(&mut self, path: &Path) {
        let path = path.clean();
        let real = paths::real(&path);
        let top = if real == path {
            repository_of(&real)
        } else {
            repository_before_links(&path).or(repository_of(&real))
        };
        if let Some(top) = top {
            self.folders.insert(top.to_owned());
            return;
        }
        self.is_without_git = true;
        self.folders.insert(if real.is_file() { paths::folder_of(&real).to_owned() } else { real });
        self.spelled.insert(path);
    }

    pub fn allow(&mut self, path: &Path) {
        self.folders.insert(paths::real(path));
        self.spelled.insert(path.clean());
    }

    pub fn allow_unless_it_is_a_way_out(&mut self, path: &Path) {
        if refuse_a_way_out(path).is_ok() {
            self.allow(path);
        }
    }

    /// The real path of an absolute one, if it may be used wherever its links lead.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let real = paths::real(path);
        let is_inside = self.has_real(&real)
            || self.spelled.contains(path)
            || (self.is_without_git && real == path.clean() && !is_gits_own(&real));
        is_inside.then_some(real)
    }

    /// Whether a real path is in one of its folders.
    pub fn has_real(&self, real: &Path) -> bool {
        let top = real.ancestors().find(|folder| self.folders.contains(*folder));
        top.is_some_and(|top| !is_gits_own(real.strip_prefix(top).unwrap_or(real)))
    }
}

/// git's folder is no part of a change, and a CI job keeps its token there.
fn is_gits_own(path: &Path) -> bool {
    path.iter().any(|part| part.eq_ignore_ascii_case(".git"))
}

/// The repository that a real path is in. That of a submodule is the one around it.
fn repository_of(real: &Path) -> Option<&Path> {
    let outer = |inner: &&Path| git::is_submodule(inner);
    let tops =
        std::iter::successors(git::top_of(real), |inner| git::top_of(Some(*inner).filter(outer)?.parent()?));
    tops.last().filter(|top| !paths::holds_unrelated_things(top))
}

/// The repository in which a path meets its first link.
fn repository_before_links(path: &Path) -> Option<&Path> {
    repository_of(path.ancestors().find(|part| paths::real(part) == *part)?)
}

/// Fails for a path of the command line that a link in a repository leads out of that. A change may have added the link.
pub fn refuse_a_way_out(path: &Path) -> io::Result<()> {
    let path = paths::absolute(path);
    let real = paths::real(&path);
    match repository_before_links(&path).filter(|_| real != path) {
        Some(top) if real.strip_prefix(top).map_or(true, is_gits_own) => {
            let message =
                "a link leads out of the repository: name the file by its real path, if you mean it";
            Err(io::Error::new(io::ErrorKind::PermissionDenied, message))
        }
        _ => Ok(()),
    }
}

pub fn refusal() -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, format!("it is outside the repository: {ALLOW_IT}"))
}
