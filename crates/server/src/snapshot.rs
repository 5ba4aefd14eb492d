//! All that another thread needs to answer a request about an open file.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock, mpsc::Sender},
};

use blanketops_contract_workspace::Request;
use lsp_server::Message;
use tempfile::TempDir;

use crate::{
    Event,
    editor::{Editor, OpenFile},
};

pub struct Snapshot {
    pub editor: Editor,
    /// The real path of the file.
    pub path: PathBuf,
    /// What `blanketops check` would ask for in the file's root.
    pub whole: Request,
    /// Where the files are written that the server wants to show. It is removed when the server ends.
    pub scratch: Arc<OnceLock<TempDir>>,
    pub events: Sender<Event>,
}

impl Snapshot {
    pub fn file(&self) -> &OpenFile {
        &self.editor.files[&self.path]
    }

    /// What `blanketops check` would ask for, given this file alone.
    pub fn request_for_file(&self) -> Request {
        Request { paths: vec![self.path.clone()], ..self.whole.clone() }
    }

    pub fn send(&self, message: impl Into<Message>) {
        _ = self.events.send(Event::Outgoing(message.into()));
    }
}
