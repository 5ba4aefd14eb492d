//! The open files, the workspaces that they belong to, and what the editor has yet to be told.

mod judging;
mod outbox;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, mpsc::Sender},
};

use blanketops_contract_settings::Flags;
use blanketops_contract_workspace::{Request, Workspace, files::paths};
use lsp_server::{Message, Notification};
use lsp_types::{
    DidChangeTextDocumentParams, InitializeParams, TextDocumentItem, TextDocumentPositionParams, Uri,
    notification::{
        DidChangeTextDocument, DidChangeWatchedFiles, DidChangeWorkspaceFolders, DidCloseTextDocument,
        DidOpenTextDocument, DidSaveTextDocument, Initialized, Notification as Method,
    },
};
use outbox::Outbox;
use serde_json::Value;
use tempfile::TempDir;

use crate::{
    Event,
    background::Background,
    editor::{Editor, OpenFile},
    findings::Finding,
    positions::{Lines, path_of},
    shown::Shown,
    snapshot::Snapshot,
    watched::{Watched, request_to_watch},
};

pub struct Session {
    pub background: Background,
    flags: Flags,
    editor: Editor,
    /// By its root. One whose settings cannot be read is `None`, and gives no findings.
    workspaces: BTreeMap<PathBuf, Option<Watched>>,
    /// The roots whose open files have yet to get their quick judgement.
    stale: BTreeSet<PathBuf>,
    /// The open files that have been edited since then, each with whether it has only just been opened.
    edited: HashMap<PathBuf, bool>,
    /// By the real path of each file that is open or has findings.
    shown: HashMap<PathBuf, Shown>,
    scratch: Arc<OnceLock<TempDir>>,
    outbox: Outbox,
}

/// An open file that a request is about.
pub struct RequestedFile<'s> {
    pub editor: &'s Editor,
    pub path: &'s Path,
    pub file: &'s OpenFile,
    pub lines: &'s Lines,
    pub findings: &'s [Finding],
    pub workspace: &'s Workspace,
}

impl Session {
    pub fn new(client: &InitializeParams, flags: Flags, events: Sender<Event>) -> Self {
        Self {
            background: Background::new(events),
            flags,
            editor: Editor::new(client),
            workspaces: BTreeMap::new(),
            stale: BTreeSet::new(),
            edited: HashMap::new(),
            shown: HashMap::new(),
            scratch: Arc::default(),
            outbox: Outbox::default(),
        }
    }

    pub fn notice(&mut self, Notification { method, params }: Notification) {
        match &*method {
            DidOpenTextDocument::METHOD if let Some(params) = parsed::<DidOpenTextDocument>(&params) => {
                self.open(params.text_document);
            }
            DidChangeTextDocument::METHOD if let Some(params) = parsed::<DidChangeTextDocument>(&params) => {
                self.change(params);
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
            Initialized::METHOD => {
                if self.editor.can_watch {
                    self.outbox.push(request_to_watch());
                }
                self.follow_the_disk();
            }
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => self.follow_the_disk(),
            _ => {}
        }
    }

    fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let Some(path) = real_path_of(&uri) else { return };
        // What the server has written to be shown is part of no repository.
        if self.scratch.get().is_some_and(|scratch| path.starts_with(paths::real(scratch.path()))) {
            return;
        }
        let root = self.editor.root_of(&path);
        let file = OpenFile { uri, version, lines: Arc::new(Lines::of(&text)), root: root.clone() };
        self.editor.files.insert(path.clone(), file);
        self.edited.insert(path.clone(), true);
        if !self.read_again(&root, &path) {
            self.workspaces.remove(&root);
        }
    }

    fn change(
        &mut self,
        DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams,
    ) {
        let Some(path) = real_path_of(&text_document.uri) else { return };
        let Some(file) = self.editor.files.get_mut(&path) else { return };
        for change in &content_changes {
            file.lines = Arc::new(file.lines.changed(change));
        }
        file.version = text_document.version;
        let root = file.root.clone();
        self.read_again(&root, &path);
        self.edited.entry(path).or_insert(false);
    }

    /// Its findings stay until the next whole check, which reads the file from the disk.
    fn close(&mut self, uri: &Uri) {
        let Some((path, file)) = real_path_of(uri).and_then(|path| self.editor.files.remove_entry(&path))
        else {
            return;
        };
        self.edited.remove(&path);
        self.read_again(&file.root, &path);
        self.forget_other_roots();
    }

    /// Returns whether the root's workspace has the file.
    fn read_again(&mut self, root: &Path, path: &Path) -> bool {
        self.stale.insert(root.to_owned());
        self.check_again();
        let text = self.editor.files.get(path).map(|file| &*file.lines.text);
        self.workspaces
            .get_mut(root)
            .and_then(Option::as_mut)
            .is_some_and(|watched| watched.read_again(path, text))
    }

    fn follow_the_disk(&mut self) {
        let roots: Vec<_> = self.editor.files.keys().map(|path| self.editor.root_of(path)).collect();
        for (file, root) in self.editor.files.values_mut().zip(roots) {
            file.root = root;
        }
        self.stale = self.roots();
        self.forget_other_roots();
        self.workspaces.retain(|root, watched| {
            watched.as_mut().is_some_and(|watched| watched.follow_the_disk(&self.editor.texts(root)))
        });
        self.check_again();
    }

    /// The roots of the open files and of the editor's folders.
    fn roots(&self) -> BTreeSet<PathBuf> {
        self.editor
            .files
            .values()
            .map(|file| file.root.clone())
            .chain(self.editor.roots_of_folders())
            .collect()
    }

    /// An overlay may lie in another root than its base, so a change has all of them checked.
    fn check_again(&mut self) {
        self.background.start_over(self.roots());
    }

    fn forget_other_roots(&mut self) {
        let roots = self.roots();
        self.workspaces.retain(|root, _| roots.contains(root));
        self.stale.retain(|root| roots.contains(root));
        let is_gone = |path: &PathBuf, shown: &mut Shown| {
            !roots.contains(&shown.root) && !self.editor.files.contains_key(path)
        };
        for (path, _) in self.shown.extract_if(is_gone) {
            self.outbox.publish(&path, &Shown::default(), &self.editor);
        }
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        if self.editor.shows_progress {
            self.outbox.show_progress(self.background.is_busy());
        }
        self.outbox.take()
    }

    pub fn view(&self, uri: &Uri) -> Option<RequestedFile<'_>> {
        let (path, file) = self.editor.files.get_key_value(&real_path_of(uri)?)?;
        Some(RequestedFile {
            editor: &self.editor,
            path,
            file,
            lines: &file.lines,
            findings: &self.shown.get(path)?.findings,
            workspace: &self.workspaces.get(&file.root)?.as_ref()?.workspace,
        })
    }

    /// The view, and the offset in its text.
    pub fn view_at(&self, place: &TextDocumentPositionParams) -> Option<(RequestedFile<'_>, usize)> {
        let view = self.view(&place.text_document.uri)?;
        let offset = view.lines.offset(place.position);
        Some((view, offset))
    }

    pub fn snapshot(&mut self, uri: &Uri) -> Option<Snapshot> {
        let path = real_path_of(uri)?;
        let root = &self.editor.files.get(&path)?.root;
        let whole = self.workspaces.get(root)?.as_ref()?.whole_request(root);
        Some(Snapshot {
            whole: Request { renderer: self.background.renderer(root), ..whole },
            editor: self.editor.clone(),
            path,
            scratch: Arc::clone(&self.scratch),
            events: self.background.events.clone(),
        })
    }
}

fn real_path_of(uri: &Uri) -> Option<PathBuf> {
    Some(paths::real(&path_of(uri)?))
}

fn parsed<M: Method>(params: &Value) -> Option<M::Params> {
    serde::Deserialize::deserialize(params).ok()
}
