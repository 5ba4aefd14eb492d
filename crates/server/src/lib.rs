//! The language server of the `blanketops` command. Its Rust API is that of a part of the command.

mod actions;
mod editor;
mod findings;
mod hover;
mod positions;
mod references;
mod session;
mod transport;
mod watched;

use std::io::{self, Write};

use anyhow::{Context, Result};
use blanketops_contract_settings::Flags;
use lsp_server::{ErrorCode, Message, Request, Response};
use lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, InitializeParams, InitializeResult, OneOf,
    ServerCapabilities, ServerInfo, TextDocumentSyncKind, TextDocumentSyncOptions,
    WorkspaceFoldersServerCapabilities, WorkspaceServerCapabilities,
    notification::{Exit, Notification},
    request::{
        CodeActionRequest, Completion, GotoDefinition, HoverRequest, Initialize, Request as Method, Shutdown,
    },
};
use serde_json::Value;
use session::Session;

/// How far the conversation with the editor has come.
enum Phase {
    Waiting,
    Serving(Box<Session>),
    ShutDown,
}

/// Serves an editor on standard input and output, and returns whether that asked it to shut down before it left.
pub fn run(flags: Flags) -> Result<bool> {
    serve(&flags).context("the connection to the editor broke")
}

fn serve(flags: &Flags) -> Result<bool> {
    let inbox = transport::listen();
    let mut phase = Phase::Waiting;
    let mut waiting = None;
    while let Some(received) = waiting.take().or_else(|| inbox.recv().ok()) {
        match (received, &mut phase) {
            (Ok(Message::Notification(notification)), _) if notification.method == Exit::METHOD => break,
            (Ok(Message::Notification(notification)), Phase::Serving(session)) => {
                session.notice(notification)
            }
            (Ok(Message::Request(request)), _) => phase.answer(request, flags)?,
            (Ok(_), _) => {}
            (Err(refusal), _) => {
                let body = refusal.to_string();
                write!(io::stdout(), "Content-Length: {}\r\n\r\n{body}", body.len())?;
                io::stdout().flush()?;
            }
        }
        waiting = inbox.try_recv().ok();
        if let Phase::Serving(session) = &mut phase {
            // While someone types quickly, only the last text is checked.
            if waiting.is_none() {
                session.catch_up();
            }
            session.take_messages().into_iter().try_for_each(send)?;
        }
    }
    Ok(matches!(phase, Phase::ShutDown))
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

impl Phase {
    fn answer(&mut self, request: Request, flags: &Flags) -> Result<()> {
        let refusal =
            |code: ErrorCode, why: &str| Response::new_err(request.id.clone(), code as i32, why.to_owned());
        match (&*request.method, &mut *self) {
            (Initialize::METHOD, Self::Waiting) => {
                let client: InitializeParams = serde_json::from_value(request.params).unwrap_or_default();
                send(Response::new_ok(request.id, description()))?;
                *self = Self::Serving(Box::new(Session::new(&client, flags.clone())));
            }
            (_, Self::Waiting) => send(refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first"))?,
            (_, Self::ShutDown) => {
                send(refusal(ErrorCode::InvalidRequest, "only `exit` follows `shutdown`"))?
            }
            (Initialize::METHOD, _) => {
                send(refusal(ErrorCode::InvalidRequest, "`initialize` comes only once"))?
            }
            (Shutdown::METHOD, _) => {
                send(Response::new_ok(request.id, Value::Null))?;
                *self = Self::ShutDown;
            }
            (_, Self::Serving(session)) => send(answer(session, request))?,
        }
        Ok(())
    }
}

fn description() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(lsp_types::TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let actions =
        CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]), ..Default::default() };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    InitializeResult {
        server_info: Some(ServerInfo {
            name: "blanketops".to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        }),
        capabilities: ServerCapabilities {
            text_document_sync: Some(sync.into()),
            code_action_provider: Some(actions.into()),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            completion_provider: Some(CompletionOptions::default()),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                file_operations: None,
            }),
            ..Default::default()
        },
    }
}

fn answer(session: &mut Session, request: Request) -> Response {
    session.catch_up();
    match &*request.method {
        CodeActionRequest::METHOD => respond::<CodeActionRequest>(request, |params| {
            actions::quick_fixes(&session.view(&params.text_document.uri)?, &params)
        }),
        HoverRequest::METHOD => respond::<HoverRequest>(request, |params| {
            let (view, offset) = session.view_at(&params.text_document_position_params)?;
            hover::at(&view, offset)
        }),
        GotoDefinition::METHOD => respond::<GotoDefinition>(request, |params| {
            let (view, offset) = session.view_at(&params.text_document_position_params)?;
            references::definition(&view, offset).map(Into::into)
        }),
        Completion::METHOD => respond::<Completion>(request, |params| {
            let (view, offset) = session.view_at(&params.text_document_position)?;
            references::completion(&view, offset).map(Into::into)
        }),
        method => Response::new_err(
            request.id,
            ErrorCode::MethodNotFound as i32,
            format!("`{method}` is not served"),
        ),
    }
}

fn respond<M: Method>(request: Request, work: impl FnOnce(M::Params) -> M::Result) -> Response {
    match serde_json::from_value(request.params) {
        Ok(params) => Response::new_ok(request.id, work(params)),
        Err(cause) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, cause.to_string()),
    }
}
