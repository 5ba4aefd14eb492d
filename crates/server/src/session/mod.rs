//! The open files, the workspaces that they belong to, and what the editor has yet to be told.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use blanketops_contract::{check::Input, text::printable};
use blanketops_contract_settings::Flags;
use blanketops_contract_workspace::{Workspace, files::paths};
use lsp_server::{Message, Notification};
use lsp_types::{
    Diagnostic, InitializeParams, MessageType, PublishDiagnosticsParams, ShowMessageParams, TextDocumentItem,
    TextDocumentPositionParams, Uri,
    notification::{
        DidChangeTextDocument, DidChangeWatchedFiles, DidChangeWorkspaceFolders, DidCloseTextDocument,
        DidOpenTextDocument, DidSaveTextDocument, Initialized, Notification as Method, PublishDiagnostics,
        ShowMessage,
    },
};
use serde_json::Value;

use crate::{
    editor::{Editor, OpenFile},
    findings::{self, Finding},
    positions::{Lines, path_of},
    watched::{Watched, request_to_watch},
};

pub struct Session {
    flags: Flags,
    editor: Editor,
    /// By its root. One whose settings cannot be read is `None`, and gives no findings.
    workspaces: BTreeMap<PathBuf, Option<Watched>>,
    /// The roots whose findings are out of date.
    stale: BTreeSet<PathBuf>,
    /// The roots of which the user has been told that they are too large.
    too_large: BTreeSet<PathBuf>,
    /// Those of each open file.
    findings: HashMap<PathBuf, Vec<Finding>>,
    /// Whether the editor can be asked to tell of changes on the disk.
    can_watch: bool,
    outbox: Vec<Message>,
}

/// An open file that a request is about.
pub struct RequestedFile<'s> {
    pub editor: &'s Editor,
    pub file: &'s OpenFile,
    pub findings: &'s [Finding],
    pub workspace: &'s Workspace,
    pub input: &'s Input<'static>,
    pub lines: Lines<'s>,
}

impl Session {
    pub fn new(client: &InitializeParams, flags: Flags) -> Self {
        let listed = client.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        #[expect(deprecated, reason = "a client without workspace folders has only this")]
        let folders = listed.chain(&client.root_uri).filter_map(path_of).collect();
        let abilities = client.capabilities.workspace.clone().unwrap_or_default();
        let watching = abilities.did_change_watched_files;
        let takes_versions =
            abilities.workspace_edit.is_some_and(|edits| edits.document_changes == Some(true));
        let editor = Editor { folders, files: BTreeMap::new(), takes_versions };
        Self {
            flags,
            editor,
            workspaces: BTreeMap::new(),
            stale: BTreeSet::new(),
            too_large: BTreeSet::new(),
            findings: HashMap::new(),
            can_watch: watching.is_some_and(|watching| watching.dynamic_registration == Some(true)),
            outbox: Vec::new(),
        }
    }

    pub fn notice(&mut self, Notification { method, params }: Notification) {
        match &*method {
            DidOpenTextDocument::METHOD if let Some(params) = parsed::<DidOpenTextDocument>(&params) => {
                self.open(params.text_document);
            }
            DidChangeTextDocument::METHOD
                if let Some(mut params) = parsed::<DidChangeTextDocument>(&params) =>
            {
                let document = params.text_document;
                if let Some(change) = params.content_changes.pop() {
                    self.change(&document.uri, document.version, change.text);
                }
            }
            DidCloseTextDocument::METHOD if let Some(params) = parsed::<DidCloseTextDocument>(&params) => {
                self.close(&params.text_document.uri);
            }
            DidChangeWorkspaceFolders::METHOD
                if let Some(params) = parsed::<DidChangeWorkspaceFolders>(&params) =>
            {
                self.editor.change_folders(&params.event);
                self.follow_the_disk();
            }
            Initialized::METHOD if self.can_watch => self.outbox.push(request_to_watch().into()),
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => self.follow_the_disk(),
            _ => {}
        }
    }

    fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let Some(path) = real_path_of(&uri) else { return };
        let root = self.editor.root_of(&path);
        let file = OpenFile { uri, version, text: text.into(), root: root.clone() };
        self.editor.files.insert(path.clone(), file);
        if !self.read_again(&root, &path) {
            self.workspaces.remove(&root);
        }
    }

    fn change(&mut self, uri: &Uri, version: i32, text: String) {
        let Some(path) = real_path_of(uri) else { return };
        let Some(file) = self.editor.files.get_mut(&path) else { return };
        file.text = text.into();
        file.version = version;
        let root = file.root.clone();
        self.read_again(&root, &path);
    }

    fn close(&mut self, uri: &Uri) {
        let Some((path, file)) = real_path_of(uri).and_then(|path| self.editor.files.remove_entry(&path))
        else {
            return;
        };
        self.findings.remove(&path);
        self.outbox.push(published(file.uri, None, Vec::new()));
        self.read_again(&file.root, &path);
    }

    /// Returns whether the root's workspace has the file.
    fn read_again(&mut self, root: &Path, path: &Path) -> bool {
        self.stale.insert(root.to_owned());
        let text = self.editor.files.get(path).map(|file| &*file.text);
        self.workspaces
            .get_mut(root)
            .and_then(Option::as_mut)
            .is_some_and(|watched| watched.read_again(path, text))
    }

    fn follow_the_disk(&mut self) {
        let roots: Vec<_> = self.editor.files.keys().map(|path| self.editor.root_of(path)).collect();
        for (file, root) in self.editor.files.values_mut().zip(&roots) {
            file.root.clone_from(root);
        }
        self.workspaces.retain(|root, watched| {
            roots.contains(root)
                && watched.as_mut().is_some_and(|watched| watched.follow_the_disk(&self.editor.texts(root)))
        });
        self.stale.extend(roots);
    }

    /// Checks each workspace in which something has changed.
    pub fn catch_up(&mut self) {
        for root in std::mem::take(&mut self.stale) {
            if !self.workspaces.contains_key(&root) {
                let opened = Watched::open(&root, self.editor.texts(&root), &self.flags);
                if let Err(error) = &opened {
                    let message =
                        printable(&format!("blanketops checks nothing until this is mended: {error:#}"))
                            .into_owned();
                    self.outbox.push(notification::<ShowMessage>(ShowMessageParams {
                        typ: MessageType::ERROR,
                        message,
                    }));
                }
                if let Some(warning) = opened.as_ref().ok().and_then(|watched| watched.warning.as_ref())
                    && self.too_large.insert(root.clone())
                {
                    let message = printable(&format!("blanketops: {warning}")).into_owned();
                    self.outbox.push(notification::<ShowMessage>(ShowMessageParams {
                        typ: MessageType::WARNING,
                        message,
                    }));
                }
                self.workspaces.insert(root.clone(), opened.ok());
            }
            let watched = self.workspaces[&root].as_ref();
            let mut found = watched
                .map(|watched| findings::of_open_files(&watched.workspace, &self.editor))
                .unwrap_or_default();
            for (path, file) in self.editor.files.iter().filter(|(_, file)| file.root == root) {
                let own =
                    self.findings.entry(path.clone()).insert_entry(found.remove(path).unwrap_or_default());
                let diagnostics = own.get().iter().map(|finding| finding.diagnostic.clone()).collect();
                self.outbox.push(published(file.uri.clone(), Some(file.version), diagnostics));
            }
        }
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.outbox)
    }

    pub fn view(&self, uri: &Uri) -> Option<RequestedFile<'_>> {
        let path = real_path_of(uri)?;
        let file = self.editor.files.get(&path)?;
        let workspace = &self.workspaces.get(&file.root)?.as_ref()?.workspace;
        let (_, input) = workspace.plain_files().find(|(own, _)| *own == path)?;
        Some(RequestedFile {
            editor: &self.editor,
            file,
            findings: self.findings.get(&path)?,
            workspace,
            input,
            lines: self.editor.lines(&path, input),
        })
    }

    /// The view, and the offset in its text.
    pub fn view_at(&self, place: &TextDocumentPositionParams) -> Option<(RequestedFile<'_>, usize)> {
        let view = self.view(&place.text_document.uri)?;
        let offset = view.lines.offset(place.position);
        Some((view, offset))
    }
}

fn real_path_of(uri: &Uri) -> Option<PathBuf> {
    Some(paths::real(&path_of(uri)?))
}

fn parsed<M: Method>(params: &Value) -> Option<M::Params> {
    serde::Deserialize::deserialize(params).ok()
}

fn notification<M: Method>(params: M::Params) -> Message {
    Notification::new(M::METHOD.to_owned(), params).into()
}

fn published(uri: Uri, version: Option<i32>, diagnostics: Vec<Diagnostic>) -> Message {
    notification::<PublishDiagnostics>(PublishDiagnosticsParams { uri, diagnostics, version })
}
