//! What the editor has open, and how it names that.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use blanketops_contract::check::Input;
use blanketops_contract_workspace::{files::paths, nearest_settings};
use lsp_types::{Uri, WorkspaceFoldersChangeEvent};

use crate::{
    positions::{Lines, path_of, uri_of},
    watched::OpenTexts,
};

pub struct Editor {
    /// Its folders, as it spells them.
    pub folders: Vec<PathBuf>,
    /// By their real paths.
    pub files: BTreeMap<PathBuf, OpenFile>,
    /// Whether an edit may say for which version of a file it is.
    pub takes_versions: bool,
}

pub struct OpenFile {
    pub uri: Uri,
    pub version: i32,
    pub text: Arc<str>,
    pub root: PathBuf,
}

impl Editor {
    pub fn change_folders(&mut self, change: &WorkspaceFoldersChangeEvent) {
        let removed: Vec<_> = change.removed.iter().filter_map(|folder| path_of(&folder.uri)).collect();
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(change.added.iter().filter_map(|folder| path_of(&folder.uri)));
    }

    /// The folder of the nearest settings file, or else the editor's folder, or else the file alone.
    pub fn root_of(&self, file: &Path) -> PathBuf {
        let of_settings =
            nearest_settings(paths::folder_of(file)).map(|found| paths::folder_of(&found).to_owned());
        let holding =
            self.folders.iter().map(|folder| paths::real(folder)).filter(|folder| file.starts_with(folder));
        of_settings
            .or(holding.max_by_key(|folder| folder.as_os_str().len()))
            .unwrap_or_else(|| file.to_owned())
    }

    pub fn texts(&self, root: &Path) -> OpenTexts {
        let own = self.files.iter().filter(|(_, file)| file.root == root);
        own.map(|(path, file)| (path.clone(), Arc::clone(&file.text))).collect()
    }

    pub fn has_open(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    pub fn lines<'t>(&self, path: &Path, input: &'t Input<'_>) -> Lines<'t> {
        Lines::of(input.text(), self.files.get(path).is_some_and(|file| file.text.starts_with('\u{feff}')))
    }

    /// Spells a real path as the editor does, which would take another spelling for another file.
    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        if let Some(file) = self.files.get(path) {
            return Some(file.uri.clone());
        }
        let in_folder = |folder: &PathBuf| Some(folder.join(path.strip_prefix(paths::real(folder)).ok()?));
        uri_of(self.folders.iter().find_map(in_folder).as_deref().unwrap_or(path))
    }
}
