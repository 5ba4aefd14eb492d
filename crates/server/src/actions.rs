//! The code actions: quick fixes, all safe fixes of a file, and a view of what its clusters get.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use blanketops_contract::{
    check::{Fix, Input, TextEdit},
    manifest::Source,
};
use blanketops_contract_workspace::{
    Workspace,
    check::Known,
    edit::{self, Fixing},
};
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, Command, ExecuteCommandParams,
    Position, ShowDocumentParams,
    request::{Request as _, ShowDocument},
};
use serde_json::{Value, json};

use crate::{findings::Finding, positions::uri_of, session::RequestedFile, snapshot::Snapshot};

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.blanketops");
/// The command takes the URI of an open file.
pub const SHOW_DELIVERED: &str = "blanketops.showDelivered";
/// How many fixes of one stretch of text are offered side by side.
const MAX_RIVALS: usize = 8;

/// Whether a request names that kind, as one on saving does. Any other would wait for renderers in vain.
pub fn asks_to_fix_all(params: &Value) -> bool {
    let only = params["context"]["only"].as_array().into_iter().flatten();
    only.filter_map(Value::as_str)
        .any(|kind| kind == FIX_ALL.as_str() || kind == CodeActionKind::SOURCE_FIX_ALL.as_str())
}

pub fn at_cursor(view: &RequestedFile<'_>, params: &CodeActionParams) -> CodeActionResponse {
    let is_wanted = |kind: CodeActionKind| {
        params
            .context
            .only
            .as_ref()
            .is_none_or(|only| only.contains(&kind) || only.contains(&CodeActionKind::EMPTY))
    };
    let mut actions = Vec::new();
    if is_wanted(CodeActionKind::QUICKFIX) {
        actions = quick_fixes(view, params.range);
    }
    if is_wanted(CodeActionKind::SOURCE) && view.workspace.is_rendered(view.path) {
        let title = "Show what each cluster gets from this file".to_owned();
        let command =
            Command::new(title.clone(), SHOW_DELIVERED.to_owned(), Some(vec![json!(view.file.uri)]));
        actions.push(CodeAction {
            title,
            kind: Some(CodeActionKind::SOURCE),
            command: Some(command),
            ..Default::default()
        });
    }
    actions.into_iter().map(Into::into).collect()
}

fn quick_fixes(view: &RequestedFile<'_>, range: lsp_types::Range) -> Vec<CodeAction> {
    // An editor asks with the cursor, which may be anywhere in the finding's line.
    let start = view.lines.offset(Position::new(range.start.line, 0));
    let end = view.lines.offset(Position::new(range.end.line, u32::MAX));
    let mut by_section = BTreeMap::<_, Vec<_>>::new();
    for finding in view.findings.iter().filter(|finding| finding.meets(&(start..end))) {
        if let Some((fix, section)) = &finding.fix {
            by_section.entry(*section).or_default().push((finding, &**fix));
        }
    }
    let mut actions = Vec::new();
    for (section, asked) in by_section {
        let input = Input::unchecked("", Source::new(&view.lines.text[section..]));
        let sound = sound_fixes(asked.iter().map(|(_, fix)| *fix).collect(), &input);
        let proven = asked.into_iter().filter(|(_, fix)| sound.contains(&fix.edits));
        actions.extend(proven.map(|(finding, fix)| quick_fix(finding, fix, section, view)));
    }
    actions
}

/// The edits of those that do what they intend. Each proof reads a whole document again, so one serves many fixes.
fn sound_fixes<'f>(mut unproven: Vec<&'f Fix>, input: &Input<'_>) -> HashSet<&'f Vec<TextEdit>> {
    let mut sound = HashSet::new();
    for _ in 0..MAX_RIVALS {
        sound.extend(input.applicable(unproven.iter().copied()).into_iter().map(|fix| &fix.edits));
        unproven.retain(|fix| !sound.contains(&fix.edits));
    }
    sound
}

/// `section` is the offset from which the fix counts its bytes.
fn quick_fix(finding: &Finding, fix: &Fix, section: usize, view: &RequestedFile<'_>) -> CodeAction {
    let mut title = fix.title.clone() + if fix.is_safe { "" } else { " (a guess)" };
    title[..1].make_ascii_uppercase();
    let in_file = |edit: &TextEdit| {
        TextEdit::new(section + edit.bytes.start..section + edit.bytes.end, &edit.replacement)
    };
    CodeAction {
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![finding.diagnostic(view.lines, view.editor)]),
        is_preferred: Some(fix.is_safe),
        edit: view.editor.edit([(view.path, &*view.lines.text, fix.edits.iter().map(in_file).collect())]),
        ..CodeAction::default()
    }
}

/// What `check --fix` does to the file, as far as that changes no other.
pub fn fix_all(snapshot: &Snapshot, _: CodeActionParams) -> Result<Option<CodeActionResponse>> {
    let files = snapshot.editor.snapshot_of_files();
    // What keeps a check from running has been said already, and must not get in the way of saving.
    let fixed = edit::fix(snapshot.request_for_file(), files, &Known::BySettings, Fixing::SafeWithinPaths);
    let action = fixed.ok().filter(|fixed| fixed.count > 0).map(|fixed| CodeAction {
        title: "Make all safe fixes".to_owned(),
        kind: Some(FIX_ALL),
        edit: snapshot.editor.edit_of_draft(&fixed.draft),
        ..CodeAction::default()
    });
    Ok(Some(action.into_iter().map(Into::into).collect()))
}

/// Returns the resources as YAML, and has the editor open a temporary file with them.
pub fn show_delivered(snapshot: &Snapshot, params: ExecuteCommandParams) -> Result<Option<Value>> {
    ensure!(params.command == SHOW_DELIVERED, "there is no command `{}`", params.command);
    let mut request = snapshot.request_for_file();
    request.flags.only_reads = true;
    let workspace = Workspace::of_files(request, snapshot.editor.snapshot_of_files())?;
    if let Some(entry) = workspace.report().entries.into_iter().find(Workspace::hides_a_resource) {
        bail!("it is not known what the clusters get: {}: {}", entry.place, entry.violation.message);
    }
    let mut text = String::new();
    for cluster in workspace.delivered_from(&snapshot.path) {
        text += &cluster.to_yaml()?;
    }
    ensure!(!text.is_empty(), "no cluster gets a BlanketOps resource from this file");
    if snapshot.editor.shows_documents {
        show(&text, snapshot).context("the rendered resources cannot be written to a temporary file")?;
    }
    Ok(Some(text.into()))
}

fn show(text: &str, snapshot: &Snapshot) -> Result<()> {
    let new = tempfile::tempdir()?;
    let scratch = snapshot.scratch.get_or_init(|| new);
    let stem = snapshot.path.file_stem().unwrap_or_default().to_string_lossy();
    // Only its owner may read a file that is made so.
    let file =
        tempfile::Builder::new().prefix(&format!("{stem}-rendered-")).suffix(".yaml").tempfile_in(scratch)?;
    let (_, path) = file.keep()?;
    std::fs::write(&path, text)?;
    let uri = uri_of(&path).context("its path is no URI")?;
    let id = uri.to_string().into();
    let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
    snapshot.send(lsp_server::Request::new(id, ShowDocument::METHOD.to_owned(), params));
    Ok(())
}
