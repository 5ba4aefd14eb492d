//! The fixes of the findings at the cursor, as quick fixes.

use std::collections::HashSet;

use blanketops_contract::check::Fix;
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, Position, TextDocumentEdit, TextEdit, WorkspaceEdit,
};

use crate::{findings::Finding, session::RequestedFile};

/// How many fixes of one stretch of text are offered side by side.
const MAX_RIVALS: usize = 8;

pub fn quick_fixes(view: &RequestedFile<'_>, params: &CodeActionParams) -> Option<CodeActionResponse> {
    let is_quick_fix =
        |kind: &CodeActionKind| [CodeActionKind::QUICKFIX, CodeActionKind::EMPTY].contains(kind);
    if params.context.only.as_ref().is_some_and(|kinds| !kinds.iter().any(is_quick_fix)) {
        return None;
    }
    // An editor asks with the cursor, which may be anywhere in the finding's line.
    let start = view.lines.offset(Position::new(params.range.start.line, 0));
    let end = view.lines.offset(Position::new(params.range.end.line, u32::MAX));
    let asked: Vec<_> = view.findings.iter().filter(|finding| finding.meets(&(start..end))).collect();
    let sound = sound_fixes(asked.iter().filter_map(|finding| finding.fix.as_deref()).collect(), view);
    let mut actions = Vec::new();
    for finding in asked {
        if let Some(fix) = finding.fix.as_deref().filter(|fix| sound.contains(&fix.edits)) {
            actions.push(action(finding, fix, view).into());
        }
    }
    Some(actions)
}

/// The edits of those that do what they intend. Each proof reads a whole document again, so one serves many fixes.
fn sound_fixes<'f>(
    mut unproven: Vec<&'f Fix>,
    view: &RequestedFile<'_>,
) -> HashSet<&'f Vec<blanketops_contract::check::TextEdit>> {
    let mut sound = HashSet::new();
    for _ in 0..MAX_RIVALS {
        sound.extend(view.input.applicable(unproven.iter().copied()).into_iter().map(|fix| &fix.edits));
        unproven.retain(|fix| !sound.contains(&fix.edits));
    }
    sound
}

fn action(finding: &Finding, fix: &Fix, view: &RequestedFile<'_>) -> CodeAction {
    let mut title = fix.title.clone() + if fix.is_safe { "" } else { " (a guess)" };
    title[..1].make_ascii_uppercase();
    CodeAction {
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![finding.diagnostic.clone()]),
        is_preferred: Some(fix.is_safe),
        edit: Some(edit_of(fix, view)),
        ..CodeAction::default()
    }
}

/// With the file's version, an editor refuses the edit once more has been typed.
fn edit_of(fix: &Fix, view: &RequestedFile<'_>) -> WorkspaceEdit {
    let uri = view.file.uri.clone();
    let edits = fix
        .edits
        .iter()
        .map(|edit| TextEdit::new(view.lines.range(edit.bytes.clone()), edit.replacement.clone()));
    if !view.editor.takes_versions {
        return WorkspaceEdit::new([(uri, edits.collect())].into());
    }
    let change = TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier::new(uri, view.file.version),
        edits: edits.map(OneOf::Left).collect(),
    };
    WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(vec![change])), ..WorkspaceEdit::default() }
}
