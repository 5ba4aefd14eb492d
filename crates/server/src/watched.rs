//! A workspace that is kept up to date with the editor's texts and with the disk.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use anyhow::Result;
use blanketops_contract_settings::{FILE_NAME, Flags};
use blanketops_contract_workspace::{
    Note, Request, Workspace,
    files::{self, Files, paths},
};
use lsp_types::{
    DidChangeWatchedFilesRegistrationOptions, FileSystemWatcher, Registration, RegistrationParams,
    notification::{DidChangeWatchedFiles, Notification},
    request::{RegisterCapability, Request as _},
};

/// The texts that the editor has, by their real paths.
pub type OpenTexts = BTreeMap<PathBuf, Arc<str>>;
/// When each file was last written.
type Stamps = BTreeMap<PathBuf, Option<SystemTime>>;

pub struct Watched {
    pub workspace: Workspace,
    /// Says that the folder is too large, so that only the open files are in the workspace.
    pub warning: Option<String>,
    /// It starts no program.
    pub request: Request,
    stamps: Stamps,
}

impl Watched {
    /// `root` is a folder, or a file that is in none of the editor's.
    pub fn open(root: &Path, texts: OpenTexts, flags: &Flags) -> Result<Self> {
        let mut request = Request {
            flags: flags.clone(),
            in_editor: true,
            confined_to: Some(Vec::new()),
            ..Request::on(std::iter::once(root.to_owned()).chain(texts.keys().cloned()).collect())
        };
        let (mut stamps, warning) = stamps(&request)?;
        // A folder that is too large is not walked again.
        if warning.is_some() {
            request.paths.remove(0);
            (stamps, _) = self::stamps(&request)?;
        }
        let workspace = Workspace::of_files(request.clone(), Files::default().with(texts.clone()))?;
        let mut watched = Self { workspace, warning, request, stamps };
        // That cuts a large one into sections.
        texts.iter().for_each(|(path, text)| _ = watched.read_again(path, Some(text)));
        Ok(watched)
    }

    /// What `blanketops check` would ask for in the root. Without a folder to walk, only the open files are checked.
    pub fn whole_request(&self, root: &Path) -> Request {
        if self.warning.is_some() || !root.is_dir() {
            return self.request.clone();
        }
        let flags = self.request.flags.clone();
        Request { paths: vec![".".into()], current_folder: root.to_owned(), flags, ..Request::default() }
    }

    /// Reads a file again, from the editor's text or else from the disk. Returns whether the workspace has it.
    pub fn read_again(&mut self, path: &Path, text: Option<&str>) -> bool {
        match text {
            Some(text) => self.workspace.edit_text(path, text),
            // A file that cannot be read counts as empty, as it may have been deleted a moment ago.
            None => self.workspace.replace_text(path, files::load(path).unwrap_or_default()),
        }
    }

    /// Reads the resources that have changed on the disk. Returns false if more has, so that all must be opened again.
    pub fn follow_the_disk(&mut self, texts: &OpenTexts) -> bool {
        let Ok((now, None)) = stamps(&self.request) else { return false };
        if !now.keys().eq(self.stamps.keys()) {
            return false;
        }
        let before = std::mem::replace(&mut self.stamps, now.clone());
        let mut changed = now.iter().filter(|(path, stamp)| before[*path] != **stamp).map(|(path, _)| path);
        changed.all(|path| {
            !self.workspace.shapes_others(path) && self.read_again(path, texts.get(path).map(|text| &**text))
        })
    }
}

/// Those of the manifests, and of each settings file that could hold for one. In an editor, the only warning of a walk is its limit.
fn stamps(request: &Request) -> Result<(Stamps, Option<String>)> {
    let mut stamps = Stamps::new();
    let stamp = |path: &Path| path.metadata().and_then(|found| found.modified()).ok();
    let (found, notes) = Workspace::find_files(request, &Files::default())?;
    for path in found {
        for settings in paths::folder_of(&path).ancestors().map(|folder| folder.join(FILE_NAME)) {
            if stamps.insert(settings.clone(), stamp(&settings)).is_some() {
                break;
            }
        }
        stamps.insert(path.clone(), stamp(&path));
    }
    Ok((
        stamps,
        notes.into_iter().find_map(|note| if let Note::Warning(text) = note { Some(text) } else { None }),
    ))
}

/// Asks the editor to tell of each change to those files, and to what charts and generators usually read.
pub fn request_to_watch() -> lsp_server::Request {
    let globs = ["**/*.{yaml,yml,json,tpl,tgz,env,properties}".to_owned(), format!("**/{FILE_NAME}")];
    let watchers = globs.map(|glob| FileSystemWatcher { glob_pattern: glob.into(), kind: None }).into();
    let registration = Registration {
        id: "files".to_owned(),
        method: DidChangeWatchedFiles::METHOD.to_owned(),
        register_options: serde_json::to_value(DidChangeWatchedFilesRegistrationOptions { watchers }).ok(),
    };
    let params = RegistrationParams { registrations: vec![registration] };
    lsp_server::Request::new(0.into(), RegisterCapability::METHOD.to_owned(), params)
}
