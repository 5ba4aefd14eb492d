//! What the editor has yet to be told.

use std::{collections::HashSet, path::Path};

use blanketops_contract::text::printable;
use lsp_server::{Message, Notification, Request};
use lsp_types::{
    MessageType, NumberOrString, ProgressParams, ProgressParamsValue, PublishDiagnosticsParams,
    ShowMessageParams, WorkDoneProgress, WorkDoneProgressBegin, WorkDoneProgressCreateParams,
    notification::{Notification as Method, Progress, PublishDiagnostics, ShowMessage},
    request::{Request as _, WorkDoneProgressCreate},
};

use crate::{editor::Editor, shown::Shown};

#[derive(Default)]
pub struct Outbox {
    messages: Vec<Message>,
    said: HashSet<String>,
    /// How often progress has begun. Each time has a token of its own.
    beginnings: usize,
    is_in_progress: bool,
}

impl Outbox {
    pub fn push(&mut self, message: impl Into<Message>) {
        self.messages.push(message.into());
    }

    pub fn take(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.messages)
    }

    pub fn say_once(&mut self, typ: MessageType, text: &str) {
        if self.said.insert(text.to_owned()) {
            let message = printable(&format!("blanketops: {text}")).into_owned();
            self.notify::<ShowMessage>(ShowMessageParams { typ, message });
        }
    }

    pub fn publish(&mut self, path: &Path, shown: &Shown, editor: &Editor) {
        let Some(uri) = editor.uri_of(path) else { return };
        let diagnostics = shown.diagnostics(&editor.lines(path, &shown.text), editor);
        let version = editor.files.get(path).map(|file| file.version);
        self.notify::<PublishDiagnostics>(PublishDiagnosticsParams { uri, diagnostics, version });
    }

    /// While a whole check is pending, "no problems" is not known yet, and the editor's status bar says so.
    pub fn show_progress(&mut self, is_busy: bool) {
        if std::mem::replace(&mut self.is_in_progress, is_busy) == is_busy {
            return;
        }
        self.beginnings += usize::from(is_busy);
        let name = format!("blanketops/check/{}", self.beginnings);
        let token = NumberOrString::String(name.clone());
        let progress = if is_busy {
            let params = WorkDoneProgressCreateParams { token: token.clone() };
            self.push(Request::new(name.into(), WorkDoneProgressCreate::METHOD.to_owned(), params));
            WorkDoneProgress::Begin(WorkDoneProgressBegin {
                title: "blanketops check".to_owned(),
                ..Default::default()
            })
        } else {
            WorkDoneProgress::End(Default::default())
        };
        self.notify::<Progress>(ProgressParams { token, value: ProgressParamsValue::WorkDone(progress) });
    }

    fn notify<M: Method>(&mut self, params: M::Params) {
        self.push(Notification::new(M::METHOD.to_owned(), params));
    }
}
