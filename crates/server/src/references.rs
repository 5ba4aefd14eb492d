//! Leads from a reference to its target and back, and renames both.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context, Result};
use blanketops_contract::{
    FieldPath,
    delivery::{ENVIRONMENT_LABEL, Reference, ResourceId, references},
    manifest::{Document, Source},
};
use blanketops_contract_workspace::{
    Workspace,
    edit::{self, Renaming},
    files,
};
use lsp_types::{Location, Position, PrepareRenameResponse, ReferenceParams, RenameParams, WorkspaceEdit};

use crate::{findings::Locations, positions::Lines, session::RequestedFile, snapshot::Snapshot};

pub fn definition(view: &RequestedFile<'_>, offset: usize) -> Option<Vec<Location>> {
    let Reference { target, any_namespace, .. } = in_document_at(view.lines, offset, reference_at)?;
    let mut locations = Locations::in_editor(view.workspace, view.editor);
    let mut targets = Vec::new();
    for (_, input) in view.workspace.plain_files().filter(|(_, input)| input.text().contains(target.name())) {
        for document in input.documents() {
            let Some(id) = document.resource().map(ResourceId::of) else { continue };
            let is_namesake = id.kind() == target.kind() && id.name() == target.name();
            if is_namesake && (any_namespace || may_share_a_namespace(id.namespace(), target.namespace())) {
                let written = document.locate(&FieldPath::from_pointer("/metadata/name"))?;
                let (path, range) = locations.of(&input.place_of_text(written.bytes));
                targets.extend(view.editor.uri_of(&path).map(|uri| Location::new(uri, range)));
            }
        }
    }
    Some(targets)
}

/// A resource without a namespace may end up in any.
pub fn may_share_a_namespace(one: &str, other: &str) -> bool {
    one.is_empty() || other.is_empty() || one == other
}

pub fn name_to_rename(view: &RequestedFile<'_>, offset: usize) -> Option<PrepareRenameResponse> {
    let names_a_resource = |document: &Document<'_>, offset| {
        document.resource()?;
        let pointer = document.path_at(offset)?.to_pointer();
        let is_label = pointer.replace("~1", "/").ends_with(ENVIRONMENT_LABEL);
        (pointer == "/metadata/name" || is_label || reference_at(document, offset).is_some()).then_some(())
    };
    let name = view.lines.name_at(offset);
    let is_key = view.lines.text[name.end..].trim_start_matches('"').starts_with(':');
    in_document_at(view.lines, offset, names_a_resource).filter(|()| !name.is_empty() && !is_key)?;
    Some(PrepareRenameResponse::Range(view.lines.range(name)))
}

pub fn find(snapshot: &Snapshot, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
    let (offset, name) = name_at(snapshot, params.text_document_position.position);
    if name.is_empty() {
        return Ok(None);
    }
    let workspace = Workspace::of_files(snapshot.whole.clone(), snapshot.editor.snapshot_of_files())?;
    let mut mentions = workspace.mentions(&snapshot.path, offset, name);
    mentions.retain(|mention| params.context.include_declaration || !mention.is_declaration);
    let mut lines = HashMap::<_, Arc<Lines>>::new();
    let mut locations = Vec::new();
    for mention in &mentions {
        let Some(uri) = snapshot.editor.uri_of(&mention.path).filter(|_| workspace.has_file(&mention.path))
        else {
            continue;
        };
        let own = lines.entry(&mention.path).or_insert_with(|| {
            snapshot.editor.lines(&mention.path, files::load(&mention.path).unwrap_or_default().text())
        });
        locations.push(Location::new(uri, own.range(mention.bytes.clone())));
    }
    Ok(Some(locations))
}

pub fn rename(snapshot: &Snapshot, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let (offset, old) = name_at(snapshot, params.text_document_position.position);
    let renaming = Renaming { path: &snapshot.path, offset, old, new: &params.new_name };
    let draft = edit::rename(snapshot.whole.clone(), snapshot.editor.snapshot_of_files(), &renaming);
    Ok(snapshot.editor.edit_of_draft(&draft.with_context(|| format!("`{old}` was not renamed"))?))
}

fn name_at(snapshot: &Snapshot, position: Position) -> (usize, &str) {
    let lines = &snapshot.file().lines;
    let offset = lines.offset(position);
    (offset, &lines.text[lines.name_at(offset)])
}

/// Parses only the document around an offset. `look` gets the offset within that.
fn in_document_at<T>(
    lines: &Lines,
    offset: usize,
    look: impl Fn(&Document<'_>, usize) -> Option<T>,
) -> Option<T> {
    let around = lines.document_at(offset);
    let within = offset - around.start;
    Source::new(&lines.text[around]).documents().find_map(|document| look(&document, within))
}

fn reference_at(document: &Document<'_>, offset: usize) -> Option<Reference> {
    let pointer = document.path_at(offset)?.to_pointer();
    references(document.resource()?).into_iter().find(|reference| reference.path.to_pointer() == pointer)
}
