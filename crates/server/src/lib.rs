//! The language server of the `blanketops` command. Its Rust API is that of a part of the command.
//!
//! It judges twice. An edit is answered at once from the files as they are written. After a pause, a whole check
//! runs on another thread, with its renderers, and its findings take the place of the first.

mod actions;
mod background;
mod capabilities;
mod completion;
mod editor;
mod findings;
mod hover;
mod outline;
mod positions;
mod references;
mod requests;
mod session;
mod shown;
mod snapshot;
mod transport;
mod watched;

use std::{
    io::{self, Write},
    sync::mpsc::{Receiver, Sender, channel},
    time::Instant,
};

use anyhow::{Context, Result};
use blanketops_contract_settings::Flags;
use lsp_server::{ErrorCode, Message, Request, Response};
use lsp_types::{
    InitializeParams,
    notification::{Exit, Notification},
    request::{Initialize, Request as Method, Shutdown},
};
use serde_json::Value;
use session::Session;

/// What wakes the server.
enum Event {
    Received(transport::Received),
    /// The editor's end of the connection has closed.
    Closed,
    /// A whole check has ended.
    Checked(background::Checked),
    /// Another thread has something for the editor.
    Outgoing(Message),
    /// The pause after an edit is over.
    Paused,
}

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
    let (events, inbox) = channel();
    transport::listen(events.clone());
    let mut phase = Phase::Waiting;
    let mut waiting = None;
    loop {
        match (waiting.take().unwrap_or_else(|| phase.next_event(&inbox)), &mut phase) {
            (Event::Closed, _) => break,
            (Event::Received(Ok(Message::Notification(last))), _) if last.method == Exit::METHOD => break,
            (Event::Received(Ok(Message::Notification(notification))), Phase::Serving(session)) => {
                session.notice(notification)
            }
            (Event::Received(Ok(Message::Request(request))), _) => phase.answer(request, flags, &events)?,
            (Event::Received(Err(refusal)), _) => {
                let body = refusal.to_string();
                write!(io::stdout(), "Content-Length: {}\r\n\r\n{body}", body.len())?;
                io::stdout().flush()?;
            }
            (Event::Checked(checked), Phase::Serving(session)) => session.settle(checked),
            (Event::Outgoing(message), _) => send(message)?,
            _ => {}
        }
        waiting = inbox.try_recv().ok();
        if let Phase::Serving(session) = &mut phase {
            // While someone types quickly, only the last text is checked.
            if waiting.is_none() {
                session.catch_up();
                session.check_if_due();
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
    fn next_event(&self, inbox: &Receiver<Event>) -> Event {
        if let Self::Serving(session) = self
            && let Some(due) = session.background.due()
        {
            return inbox
                .recv_timeout(due.saturating_duration_since(Instant::now()))
                .unwrap_or(Event::Paused);
        }
        inbox.recv().unwrap_or(Event::Closed)
    }

    fn answer(&mut self, request: Request, flags: &Flags, events: &Sender<Event>) -> Result<()> {
        let refusal =
            |code: ErrorCode, why: &str| Response::new_err(request.id.clone(), code as i32, why.to_owned());
        match (&*request.method, &mut *self) {
            (Initialize::METHOD, Self::Waiting) => {
                let client: InitializeParams = serde_json::from_value(request.params).unwrap_or_default();
                send(Response::new_ok(request.id, capabilities::description()))?;
                *self = Self::Serving(Box::new(Session::new(&client, flags.clone(), events.clone())));
            }
            (_, Self::Waiting) => send(refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first"))?,
            (_, Self::ShutDown) => {
                send(refusal(ErrorCode::InvalidRequest, "only `exit` follows `shutdown`"))?
            }
            (Initialize::METHOD, _) => {
                send(refusal(ErrorCode::InvalidRequest, "`initialize` comes only once"))?
            }
            (Shutdown::METHOD, _) => {
                // The editor may kill the server once it has the answer, so the renderers are ended first.
                *self = Self::ShutDown;
                send(Response::new_ok(request.id, Value::Null))?;
            }
            (_, Self::Serving(session)) => requests::answer(session, request).map_or(Ok(()), send)?,
        }
        Ok(())
    }
}
