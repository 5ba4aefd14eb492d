//! What reports call a file.

use std::{
    collections::HashMap,
    env,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use blanketops_contract::check::Input;

use super::{git, paths};

#[derive(Clone)]
pub struct Naming {
    pub current_folder: PathBuf,
    repository: Option<PathBuf>,
    /// A checkout without `.git`, as GitHub makes when a runner has no git, begins here.
    github_workspace: Option<PathBuf>,
    /// The repository of each folder outside the current one's. Finding it takes a system call for each level.
    other_repositories: Arc<Mutex<HashMap<PathBuf, Option<PathBuf>>>>,
}

impl Naming {
    pub fn from_folder(current_folder: PathBuf) -> Self {
        Self {
            repository: git::top_of(&current_folder).map(Path::to_owned),
            github_workspace: env::var_os("GITHUB_WORKSPACE")
                .and_then(|folder| Path::new(&folder).canonicalize().ok()),
            current_folder,
            other_repositories: Arc::default(),
        }
    }

    /// The path from the current folder. A file of a pinned revision is named as git names it: `v1:apps/unit.yaml`.
    pub fn shown(&self, path: &Path) -> String {
        match paths::split_revision(path) {
            Some((_, revision, from_top)) => format!("{revision}:{}", paths::portable(from_top)),
            None => paths::relative(&self.current_folder, path).display().to_string(),
        }
    }

    /// Gives an input the path that GitHub expects in a report.
    pub fn in_repository(&self, input: Input<'static>, path: &Path) -> Input<'static> {
        let path = &*paths::in_working_tree(path);
        let own_top = self.repository.as_deref().filter(|top| path.starts_with(top));
        let other_top = if own_top.is_none() { self.repository_of(paths::folder_of(path)) } else { None };
        let top = own_top.or(other_top.as_deref()).or(self.github_workspace.as_deref());
        match top.and_then(|top| path.strip_prefix(top).ok()) {
            Some(from_top) => input.in_repository(paths::portable(from_top)),
            None => input,
        }
    }

    fn repository_of(&self, folder: &Path) -> Option<PathBuf> {
        let mut known = self.other_repositories.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(folder.to_owned()).or_insert_with(|| git::top_of(folder).map(Path::to_owned)).clone()
    }
}
