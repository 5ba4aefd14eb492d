//! The language server: the protocol's loop, and what it knows of the open files.

mod findings;
mod hover;
mod positions;
mod references;
mod session;
mod workspace;

use anyhow::{Context, Result, anyhow};
use blanketops_contract::Release;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use session::Session;

use crate::output::Exit;

pub fn run(release: Option<Release>) -> Result<Exit> {
    let (connection, threads) = Connection::stdio();
    let (id, client) = connection.initialize_start().context("the client did not begin with `initialize`")?;
    connection.initialize_finish(id, description())?;
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        connection.sender.send(request_to_watch().into())?;
    }

    let (mut session, mut was_shut_down) = (Session::new(&client, release), false);
    for message in &connection.receiver {
        match message {
            Message::Request(request) => {
                was_shut_down |= request.method == "shutdown";
                connection.sender.send(answer(&mut session, request).into())?;
            }
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(Notification { method, params }) => _ = session.notice(&method, &params),
            Message::Response(_) => {}
        }
        // While someone types quickly, only the last text is checked.
        if connection.receiver.is_empty() {
            session.catch_up();
        }
        for (method, params) in session.take_notifications() {
            connection.sender.send(Notification { method: method.to_owned(), params }.into())?;
        }
    }
    drop(connection);
    threads.join().map_err(|error| anyhow!("the connection to the editor broke: {error}"))?;
    Ok(Exit::errors_if(!was_shut_down))
}

fn description() -> Value {
    const WHOLE_TEXT: u8 = 1;
    json!({
        "serverInfo": {"name": "blanketops", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": WHOLE_TEXT, "save": {}},
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            "hoverProvider": true,
            "definitionProvider": true,
            "completionProvider": {},
        },
    })
}

fn request_to_watch() -> Request {
    let watchers = json!([{"globPattern": "**/*.{yaml,yml,json}"}, {"globPattern": "**/blanketops.toml"}]);
    let registration = json!({"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": {"watchers": watchers}});
    Request::new(0.into(), "client/registerCapability".to_owned(), json!({"registrations": [registration]}))
}

fn answer(session: &mut Session, Request { id, method, params }: Request) -> Response {
    let respond: fn(&session::View<'_>, &Value) -> Option<Value> = match &*method {
        "textDocument/codeAction" => findings::quick_fixes,
        "textDocument/hover" => hover::at,
        "textDocument/definition" => references::definition,
        "textDocument/completion" => references::completion,
        "shutdown" => return Response::new_ok(id, Value::Null),
        _ => {
            return Response::new_err(
                id,
                ErrorCode::MethodNotFound as i32,
                format!("`{method}` is not served"),
            );
        }
    };
    session.catch_up();
    Response::new_ok(id, session.view(&params).and_then(|view| respond(&view, &params)))
}
