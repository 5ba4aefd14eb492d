//! Leads from a reference to its target, and completes its name.

use std::collections::BTreeSet;

use blanketops_contract::{
    FieldPath,
    check::Input,
    delivery::{Reference, ResourceId, references},
    manifest::{Document, Source},
};
use lsp_types::{CompletionItem, CompletionItemKind, Location, TextEdit};

use crate::{findings::Locations, session::RequestedFile};

pub fn definition(view: &RequestedFile<'_>, offset: usize) -> Option<Vec<Location>> {
    let reference = reference_at(view.input.documents(), offset)?;
    let name = reference.target.name();
    let mut locations = Locations::new(view.workspace, view.editor);
    let mut targets = Vec::new();
    for (input, document, _) in candidates(view, &reference, name).filter(|(_, _, id)| id.name() == name) {
        let written = document.locate(&FieldPath::from_pointer("/metadata/name"))?;
        targets.extend(locations.of(&input.place_of_text(written.bytes)));
    }
    Some(targets)
}

pub fn completion(view: &RequestedFile<'_>, offset: usize) -> Option<Vec<CompletionItem>> {
    let typed = view.lines.name_at(offset);
    // With a name at the cursor, the document has the reference even if nothing is typed yet.
    let text = format!("{}x{}", &view.lines.text[..typed.start], &view.lines.text[typed.end..]);
    if text[typed.start + 1..].starts_with(':') || text[..typed.start].ends_with(':') {
        return None;
    }
    let reference = reference_at(Source::new(&text).documents(), typed.start)?;
    let kind = reference.target.kind().name();
    let names: BTreeSet<_> =
        candidates(view, &reference, kind).map(|(_, _, id)| id.name().to_owned()).collect();
    let range = view.lines.range(typed);
    let item = |name: String| CompletionItem {
        kind: Some(CompletionItemKind::REFERENCE),
        text_edit: Some(TextEdit::new(range, name.clone()).into()),
        ..CompletionItem::new_simple(name, kind.to_owned())
    };
    Some(names.into_iter().filter(|name| !name.is_empty()).map(item).collect())
}

fn reference_at<'a>(mut documents: impl Iterator<Item = Document<'a>>, offset: usize) -> Option<Reference> {
    documents.find_map(|document| {
        let pointer = document.path_at(offset)?.to_pointer();
        references(document.resource()?).into_iter().find(|reference| reference.path.to_pointer() == pointer)
    })
}

/// The resources that a reference could name, in the files that have a word. One without a namespace may end up in any.
fn candidates<'v>(
    view: &RequestedFile<'v>,
    reference: &Reference,
    word: &str,
) -> impl Iterator<Item = (&'v Input<'static>, Document<'v>, ResourceId)> {
    let inputs =
        view.workspace.plain_files().map(|(_, input)| input).filter(move |input| input.text().contains(word));
    let documents = inputs.flat_map(|input| input.documents().map(move |document| (input, document)));
    documents.filter_map(|(input, document)| {
        let id = ResourceId::of(document.resource()?);
        let namespaces = [id.namespace(), reference.target.namespace()];
        let is_in_reach =
            reference.any_namespace || namespaces.contains(&"") || namespaces[0] == namespaces[1];
        (id.kind() == reference.target.kind() && is_in_reach).then_some((input, document, id))
    })
}
