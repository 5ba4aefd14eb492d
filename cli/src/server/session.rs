//! The open files, the workspaces that they belong to, and what the editor has yet to be told.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use blanketops_contract::{Release, check::Input, text::printable};
use serde_json::{Value, json};

use super::{
    findings::{self, Finding},
    positions::{Lines, path_of},
    workspace::{OpenTexts, Workspace},
};
use crate::settings;

pub struct Session {
    release: Option<Release>,
    /// The editor's workspace folders.
    folders: Vec<PathBuf>,
    open: BTreeMap<PathBuf, OpenFile>,
    /// By its root. One whose settings cannot be read is `None`, and gives no findings.
    workspaces: BTreeMap<PathBuf, Option<Workspace>>,
    /// The roots whose findings are out of date.
    stale: BTreeSet<PathBuf>,
    notifications: Vec<(&'static str, Value)>,
}

pub struct OpenFile {
    pub uri: Value,
    version: Value,
    text: String,
    root: PathBuf,
    pub findings: Vec<Finding>,
}

/// An open file that a request is about.
pub struct View<'s> {
    pub file: &'s OpenFile,
    pub workspace: &'s Workspace,
    pub input: &'s Input<'static>,
    pub lines: Lines<'s>,
}

impl Session {
    pub fn new(client: &Value, release: Option<Release>) -> Self {
        let listed = client["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let folders = listed.chain([&client["rootUri"]]).filter_map(path_of).collect();
        Self {
            release,
            folders,
            open: BTreeMap::new(),
            workspaces: BTreeMap::new(),
            stale: BTreeSet::new(),
            notifications: Vec::new(),
        }
    }

    /// Returns nothing for a notification that says nothing to this server.
    pub fn notice(&mut self, method: &str, params: &Value) -> Option<()> {
        if matches!(method, "textDocument/didSave" | "workspace/didChangeWatchedFiles") {
            self.follow_the_disk();
            return Some(());
        }
        let document = &params["textDocument"];
        let (path, version) = (path_of(&document["uri"])?, document["version"].clone());
        let root = match method {
            "textDocument/didOpen" => {
                let (text, root) = (document["text"].as_str()?.to_owned(), self.root_of(&path));
                self.open.insert(
                    path.clone(),
                    OpenFile {
                        uri: document["uri"].clone(),
                        version,
                        text,
                        root: root.clone(),
                        findings: Vec::new(),
                    },
                );
                root
            }
            "textDocument/didChange" => {
                let (file, text) = (
                    self.open.get_mut(&path)?,
                    params["contentChanges"].as_array()?.last()?["text"].as_str()?,
                );
                (file.text, file.version) = (text.to_owned(), version);
                file.root.clone()
            }
            "textDocument/didClose" => {
                let file = self.open.remove(&path)?;
                self.notifications
                    .push(("textDocument/publishDiagnostics", json!({"uri": file.uri, "diagnostics": []})));
                file.root
            }
            _ => return None,
        };
        let workspace = self.workspaces.get_mut(&root).and_then(Option::as_mut);
        let is_known =
            workspace.is_some_and(|workspace| workspace.read_again(&path, &texts(&self.open, &root)));
        if !is_known && method == "textDocument/didOpen" {
            self.workspaces.remove(&root);
        }
        self.stale.insert(root);
        Some(())
    }

    /// The folder of the nearest settings file, or else the editor's folder, or else the file alone.
    fn root_of(&self, file: &Path) -> PathBuf {
        let of_settings =
            file.parent().and_then(settings::nearest).and_then(|found| Some(found.parent()?.to_owned()));
        let of_editor = self
            .folders
            .iter()
            .filter(|folder| file.starts_with(folder))
            .max_by_key(|folder| folder.as_os_str().len());
        of_settings.or(of_editor.cloned()).unwrap_or_else(|| file.to_owned())
    }

    fn follow_the_disk(&mut self) {
        let roots: Vec<_> = self.open.keys().map(|path| self.root_of(path)).collect();
        self.open.values_mut().zip(&roots).for_each(|(file, root)| file.root.clone_from(root));
        self.workspaces.retain(|root, workspace| {
            roots.contains(root)
                && workspace
                    .as_mut()
                    .and_then(|workspace| workspace.follow_the_disk(&texts(&self.open, root)))
                    .is_some()
        });
        self.stale.extend(roots);
    }

    /// Checks each workspace in which something has changed.
    pub fn catch_up(&mut self) {
        for root in std::mem::take(&mut self.stale) {
            let workspace = self.workspaces.entry(root.clone()).or_insert_with(|| {
                let loaded = Workspace::load(&root, &texts(&self.open, &root), self.release);
                let message = |error| json!({"type": 1, "message": printable(&format!("blanketops checks nothing until this is mended: {error:#}"))});
                loaded.map_err(|error| self.notifications.push(("window/showMessage", message(error)))).ok()
            });
            let checked =
                workspace.as_ref().map(|workspace| (workspace, workspace.checker.report(&workspace.inputs)));
            for (path, file) in self.open.iter_mut().filter(|(_, file)| file.root == root) {
                file.findings = checked
                    .as_ref()
                    .map(|(workspace, report)| findings::of(path, workspace, report))
                    .unwrap_or_default();
                let diagnostics: Value =
                    file.findings.iter().map(|finding| finding.diagnostic.clone()).collect();
                let published = json!({"uri": file.uri, "version": file.version, "diagnostics": diagnostics});
                self.notifications.push(("textDocument/publishDiagnostics", published));
            }
        }
    }

    pub fn take_notifications(&mut self) -> Vec<(&'static str, Value)> {
        std::mem::take(&mut self.notifications)
    }

    pub fn view(&self, params: &Value) -> Option<View<'_>> {
        let path = path_of(&params["textDocument"]["uri"])?;
        let file = self.open.get(&path)?;
        let workspace = self.workspaces.get(&file.root)?.as_ref()?;
        let input = &workspace.inputs[workspace.position(&path)?];
        Some(View { file, workspace, input, lines: Lines::of(input.text()) })
    }
}

impl OpenFile {
    /// A byte order mark that the editor has kept would shift the columns of the first line.
    pub fn has_byte_order_mark(&self) -> bool {
        self.text.starts_with('\u{feff}')
    }
}

fn texts<'s>(open: &'s BTreeMap<PathBuf, OpenFile>, root: &Path) -> OpenTexts<'s> {
    open.iter().filter(|(_, file)| file.root == root).map(|(path, file)| (&**path, &*file.text)).collect()
}
