//! The resources of a file, each with the keys of its contract.

use blanketops_contract::{
    FieldPath, Kind,
    check::{Input, Outline},
    manifest::Source,
};
use lsp_types::{DocumentSymbol, Range, SymbolKind};

use crate::positions::Lines;

pub fn of(lines: &Lines) -> Vec<DocumentSymbol> {
    let input = Input::unchecked("", Source::new(&lines.text));
    input.outlines().iter().filter_map(|outline| resource(outline, &input, lines)).collect()
}

fn resource(outline: &Outline, input: &Input<'_>, lines: &Lines) -> Option<DocumentSymbol> {
    let data = &outline.data;
    let kind: Kind = data["kind"].as_str()?.parse().ok()?;
    data["apiVersion"].as_str()?.strip_prefix(kind.group())?;
    // An editor refuses a whole outline for one name that is blank.
    let name =
        data["metadata"]["name"].as_str().filter(|name| !name.trim().is_empty()).unwrap_or("(no name)");
    let keys = data["spec"]["contract"].as_object().into_iter().flat_map(|contract| contract.keys());
    let field = |key: &String| {
        let path = FieldPath::from_pointer(&format!("/spec/contract/{key}"));
        let range = lines.range(input.place_of_key(outline, &path).location.bytes);
        symbol(key, SymbolKind::FIELD, range)
    };
    let mut fields: Vec<_> = keys.filter(|key| !key.trim().is_empty()).map(field).collect();
    fields.sort_by_key(|field| field.range.start);

    let whole = lines.range(outline.bytes());
    let written = lines.range(outline.bytes_of(&FieldPath::from_pointer("/metadata/name")));
    // With an alias, the name is written in another item of a List.
    let is_inside = whole.start <= written.start && written.end <= whole.end;
    Some(DocumentSymbol {
        detail: Some(kind.name().to_owned()),
        selection_range: if is_inside { written } else { whole },
        children: Some(fields),
        ..symbol(name, SymbolKind::OBJECT, whole)
    })
}

#[expect(deprecated, reason = "the struct has no default, so its old field must be given")]
fn symbol(name: &str, kind: SymbolKind, range: Range) -> DocumentSymbol {
    DocumentSymbol {
        name: name.to_owned(),
        detail: None,
        kind,
        tags: None,
        deprecated: None,
        range,
        selection_range: range,
        children: None,
    }
}
