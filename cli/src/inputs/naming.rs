//! What reports call a file.

use std::path::{Path, PathBuf};

use blanketops_contract::check::Input;

use super::{git, load, paths};

/// The files of an earlier state lie elsewhere, and are called by the paths that they would have today.
#[derive(Clone, Default)]
pub struct Naming {
    pub moved: Option<Move>,
}

/// Both paths are absolute.
#[derive(Clone)]
pub struct Move {
    pub today: PathBuf,
    pub earlier: PathBuf,
}

impl Move {
    pub fn to_earlier(&self, path: &Path) -> PathBuf {
        paths::tidied(&self.earlier.join(paths::relative(&self.today, &paths::real(path))))
    }
}

impl Naming {
    /// The path from the current folder.
    pub fn shown(&self, absolute: &Path) -> PathBuf {
        let moved = self
            .moved
            .as_ref()
            .and_then(|moved| Some(moved.today.join(absolute.strip_prefix(&moved.earlier).ok()?)));
        paths::relative(&paths::absolute(Path::new("")), &paths::tidied(moved.as_deref().unwrap_or(absolute)))
    }

    /// Makes an input under the name of a path, which keeps the user's spelling if it is today's.
    pub fn input(
        &self,
        path: &Path,
        root: &git::Root,
        make: impl FnOnce(String) -> Input<'static>,
    ) -> Input<'static> {
        let path = if self.moved.is_some() { &self.shown(path) } else { path };
        let input = make(load::name(path));
        match root.path_of(path) {
            Some(path) => input.in_repository(path),
            None => input,
        }
    }
}
