//! What the editor has open, what it can do, and how it names files.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use blanketops_contract::check::TextEdit;
use blanketops_contract_settings::FILE_NAME;
use blanketops_contract_workspace::{
    edit::Draft,
    files::{Files, paths},
    nearest_settings,
};
use lsp_types::{
    DocumentChanges, InitializeParams, OneOf, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, Uri,
    WorkspaceEdit, WorkspaceFoldersChangeEvent,
};
use serde_json::json;

use crate::{
    positions::{Lines, path_of, uri_of},
    watched::OpenTexts,
};

#[derive(Clone)]
pub struct Editor {
    /// Its folders, as it spells them.
    pub folders: Vec<PathBuf>,
    /// By their real paths.
    pub files: BTreeMap<PathBuf, OpenFile>,
    /// Whether an edit may say for which version of a file it is.
    takes_versions: bool,
    pub takes_snippets: bool,
    /// Whether it can be asked to tell of changes on the disk.
    pub can_watch: bool,
    pub shows_progress: bool,
    pub shows_documents: bool,
}

#[derive(Clone)]
pub struct OpenFile {
    pub uri: Uri,
    pub version: i32,
    pub lines: Arc<Lines>,
    pub root: PathBuf,
}

/// The edits of one file: its real path, the text that they are for, and the edits.
pub type FileEdits<'e> = (&'e Path, &'e str, Vec<TextEdit>);

impl Editor {
    pub fn new(client: &InitializeParams) -> Self {
        let listed = client.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        #[expect(deprecated, reason = "a client without workspace folders has only this")]
        let folders = listed.chain(&client.root_uri).filter_map(path_of).collect();
        let capabilities = json!(client.capabilities);
        let has = |pointer| capabilities.pointer(pointer).is_some_and(|flag| flag == true);
        Self {
            folders,
            files: BTreeMap::new(),
            takes_versions: has("/workspace/workspaceEdit/documentChanges"),
            takes_snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            can_watch: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            shows_progress: has("/window/workDoneProgress"),
            shows_documents: has("/window/showDocument/support"),
        }
    }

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

    /// The roots of its folders, which are checked even if no file of theirs is open.
    pub fn roots_of_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().map(|folder| self.root_of(&paths::real(folder).join(FILE_NAME)))
    }

    pub fn texts(&self, root: &Path) -> OpenTexts {
        let own = self.files.iter().filter(|(_, file)| file.root == root);
        own.map(|(path, file)| (path.clone(), Arc::clone(&file.lines.text))).collect()
    }

    /// The disk, with the text of each open file in that file's place.
    pub fn snapshot_of_files(&self) -> Files {
        Files::default()
            .with(self.files.iter().map(|(path, file)| (path.clone(), Arc::clone(&file.lines.text))))
    }

    /// The lines of an open file, or else of the text that a closed one has.
    pub fn lines(&self, path: &Path, text: &str) -> Arc<Lines> {
        self.files.get(path).map_or_else(|| Arc::new(Lines::of(text)), |file| Arc::clone(&file.lines))
    }

    /// Spells a real path as the editor does, which would take another spelling for another file.
    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        if let Some(file) = self.files.get(path) {
            return Some(file.uri.clone());
        }
        let in_folder = |folder: &PathBuf| Some(folder.join(path.strip_prefix(paths::real(folder)).ok()?));
        uri_of(self.folders.iter().find_map(in_folder).as_deref().unwrap_or(path))
    }

    pub fn edit_of_draft(&self, draft: &Draft) -> Option<WorkspaceEdit> {
        self.edit(draft.by_path().map(|(path, edited)| (path, &*edited.before, edited.edits())))
    }

    /// With a file's version, an editor refuses the edit once more has been typed.
    pub fn edit<'e>(&self, files: impl IntoIterator<Item = FileEdits<'e>>) -> Option<WorkspaceEdit> {
        let mut changes = Vec::new();
        for (path, text, edits) in files {
            let lines = self.lines(path, text);
            let edits = edits
                .into_iter()
                .map(|edit| lsp_types::TextEdit::new(lines.range(edit.bytes), edit.replacement));
            changes.push((
                self.uri_of(path)?,
                self.files.get(path).map(|file| file.version),
                Vec::from_iter(edits),
            ));
        }
        if !self.takes_versions {
            return Some(WorkspaceEdit::new(
                changes.into_iter().map(|(uri, _, edits)| (uri, edits)).collect(),
            ));
        }
        let changes = changes.into_iter().map(|(uri, version, edits)| TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        });
        Some(WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(changes.collect())),
            ..WorkspaceEdit::default()
        })
    }
}
