//! Answers the editor's requests. One that may render or reads a whole file gets a thread, so that typing goes on.

use anyhow::Result;
use lsp_server::{ErrorCode, Request, Response};
use lsp_types::{
    Uri,
    request::{
        CodeActionRequest, Completion, DocumentSymbolRequest, ExecuteCommand, GotoDefinition, HoverRequest,
        PrepareRenameRequest, References, Rename, Request as Method,
    },
};

use crate::{actions, completion, hover, outline, references, session::Session, snapshot::Snapshot};

/// Returns `None` if another thread will answer.
pub fn answer(session: &mut Session, request: Request) -> Option<Response> {
    session.catch_up();
    match &*request.method {
        CodeActionRequest::METHOD if actions::asks_to_fix_all(&request.params) => later::<CodeActionRequest>(
            session,
            request,
            |params| Some(params.text_document.uri.clone()),
            actions::fix_all,
        ),
        CodeActionRequest::METHOD => now::<CodeActionRequest>(request, |params| {
            Some(actions::at_cursor(&session.view(&params.text_document.uri)?, &params))
        }),
        HoverRequest::METHOD => now::<HoverRequest>(request, |params| {
            let (view, offset) = session.view_at(&params.text_document_position_params)?;
            hover::at(&view, offset)
        }),
        GotoDefinition::METHOD => now::<GotoDefinition>(request, |params| {
            let (view, offset) = session.view_at(&params.text_document_position_params)?;
            references::definition(&view, offset).map(Into::into)
        }),
        Completion::METHOD => now::<Completion>(request, |params| {
            let (view, offset) = session.view_at(&params.text_document_position)?;
            completion::at(&view, offset).map(Into::into)
        }),
        PrepareRenameRequest::METHOD => now::<PrepareRenameRequest>(request, |params| {
            let (view, offset) = session.view_at(&params)?;
            references::name_to_rename(&view, offset)
        }),
        References::METHOD => later::<References>(
            session,
            request,
            |params| Some(params.text_document_position.text_document.uri.clone()),
            references::find,
        ),
        Rename::METHOD => later::<Rename>(
            session,
            request,
            |params| Some(params.text_document_position.text_document.uri.clone()),
            references::rename,
        ),
        DocumentSymbolRequest::METHOD => later::<DocumentSymbolRequest>(
            session,
            request,
            |params| Some(params.text_document.uri.clone()),
            |snapshot, _| Ok(Some(outline::of(&snapshot.file().lines).into())),
        ),
        ExecuteCommand::METHOD => later::<ExecuteCommand>(
            session,
            request,
            |params| params.arguments.first()?.as_str()?.parse().ok(),
            actions::show_delivered,
        ),
        method => Some(Response::new_err(
            request.id,
            ErrorCode::MethodNotFound as i32,
            format!("`{method}` is not served"),
        )),
    }
}

fn now<M: Method>(request: Request, work: impl FnOnce(M::Params) -> M::Result) -> Option<Response> {
    Some(match serde_json::from_value(request.params) {
        Ok(params) => Response::new_ok(request.id, work(params)),
        Err(cause) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, cause.to_string()),
    })
}

/// `file_of` names the open file that the request is about. For any other, the answer is null.
fn later<M: Method>(
    session: &mut Session,
    request: Request,
    file_of: fn(&M::Params) -> Option<Uri>,
    work: fn(&Snapshot, M::Params) -> Result<M::Result>,
) -> Option<Response> {
    let Request { id, params, .. } = request;
    let params: M::Params = match serde_json::from_value(params) {
        Ok(params) => params,
        Err(cause) => return Some(Response::new_err(id, ErrorCode::InvalidParams as i32, cause.to_string())),
    };
    let Some(snapshot) = file_of(&params).and_then(|uri| session.snapshot(&uri)) else {
        return Some(Response::new_ok(id, ()));
    };
    session.background.answer(move || match work(&snapshot, params) {
        Ok(result) => Response::new_ok(id, result),
        Err(error) => Response::new_err(id, ErrorCode::RequestFailed as i32, format!("{error:#}")),
    });
    None
}
