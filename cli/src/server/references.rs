//! Leads from a reference to its target, and completes its name.

use std::collections::BTreeSet;

use blanketops_contract::{
    FieldPath,
    check::Input,
    delivery::{Reference, ResourceId, references},
    manifest::{Document, Source},
};
use serde_json::{Value, json};

use super::{findings::location, session::View};

pub fn definition(view: &View<'_>, params: &Value) -> Option<Value> {
    let reference = reference_at(view.input.documents(), view.lines.offset(&params["position"])?)?;
    let (name, path) = (reference.target.name(), FieldPath::from_pointer("/metadata/name"));
    let targets = candidates(view, &reference, name).filter(|(_, _, id)| id.name() == name);
    Some(targets.map(|(input, document, _)| location(&input.place_of_value(&document, &path))).collect())
}

pub fn completion(view: &View<'_>, params: &Value) -> Option<Value> {
    const REFERENCE: u8 = 18;
    let typed = view.lines.name_at(view.lines.offset(&params["position"])?);
    // With a name at the cursor, the document has the reference even if nothing is typed yet.
    let text = format!("{}x{}", &view.lines.text[..typed.start], &view.lines.text[typed.end..]);
    if text[typed.start + 1..].starts_with(':') || text[..typed.start].ends_with(':') {
        return None;
    }
    let reference = reference_at(Source::new(&text).documents(), typed.start)?;
    let kind = reference.target.kind().name();
    let names: BTreeSet<_> = candidates(view, &reference, kind)
        .map(|(_, _, id)| id.name().to_owned())
        .filter(|name| !name.is_empty())
        .collect();
    let range = view.lines.range(typed);
    let item = |name: String| json!({"label": name, "kind": REFERENCE, "detail": kind, "textEdit": {"range": range, "newText": name}});
    Some(names.into_iter().map(item).collect())
}

fn reference_at<'a>(mut documents: impl Iterator<Item = Document<'a>>, offset: usize) -> Option<Reference> {
    documents.find_map(|document| {
        let pointer = document.path_at(offset)?.to_pointer();
        references(document.resource()?).into_iter().find(|reference| reference.path.to_pointer() == pointer)
    })
}

/// The resources that a reference could name, in the files that have a word. One without a namespace may end up in any.
fn candidates<'v>(
    view: &View<'v>,
    reference: &'v Reference,
    word: &'v str,
) -> impl Iterator<Item = (&'v Input<'static>, Document<'v>, ResourceId)> + use<'v> {
    let inputs = view.workspace.inputs.iter().filter(move |input| input.text().contains(word));
    inputs.flat_map(|input| input.documents().map(move |document| (input, document))).filter_map(
        |(input, document)| {
            let (id, wanted) = (ResourceId::of(document.resource()?), &reference.target);
            let namespaces = [id.namespace(), wanted.namespace()];
            let is_in_reach =
                reference.any_namespace || namespaces.contains(&"") || namespaces[0] == namespaces[1];
            (id.kind() == wanted.kind() && is_in_reach).then_some((input, document, id))
        },
    )
}
