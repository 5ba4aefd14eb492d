//! Describes the field and the rules at the cursor.

use blanketops_contract::{
    Rule,
    manifest::Source,
    schema::{Description, describe},
};
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

use crate::session::RequestedFile;

pub fn at(view: &RequestedFile<'_>, offset: usize) -> Option<Hover> {
    let broken =
        view.findings.iter().filter(|finding| finding.meets(&(offset..offset))).map(|finding| finding.rule);
    let mut rules: Vec<_> = broken.filter(|rule| *rule != Rule::Custom).collect();

    let around = view.lines.document_at(offset);
    let within = offset - around.start;
    let field = Source::new(&view.lines.text[around])
        .documents()
        .find_map(|document| Some((document.resource()?.kind(), document.path_at(within)?.to_pointer())));
    if field.as_ref().is_some_and(|(_, pointer)| pointer.starts_with("/metadata/annotations/")) {
        rules.extend(view.lines.text[view.lines.name_at(offset)].parse::<Rule>());
    }
    rules.dedup();
    let of_field = field.and_then(|(kind, pointer)| {
        let root = describe().into_iter().find(|root| root.name == kind.name())?;
        let mut keys = pointer.split('/').skip(1).filter(|key| *key != "kind" || pointer != "/kind");
        Some(field_text(keys.try_fold(&root, child)?))
    });
    let of_rules = rules
        .into_iter()
        .map(|rule| format!("**{rule}** ({})\n\n{} {}", rule.severity(), rule.summary(), rule.reason()));
    let parts: Vec<_> = of_field.into_iter().chain(of_rules).collect();
    let contents = MarkupContent { kind: MarkupKind::Markdown, value: parts.join("\n\n---\n\n") };
    (!parts.is_empty()).then_some(Hover { contents: HoverContents::Markup(contents), range: None })
}

/// A list's entry and a map's key have the description of their field.
fn child<'d>(parent: &'d Description, key: &str) -> Option<&'d Description> {
    let is_member = key.parse::<usize>().is_ok() || parent.type_name.starts_with("map[");
    if is_member { Some(parent) } else { parent.field(key) }
}

pub fn field_text(field: &Description) -> String {
    let required = if field.required { ", required" } else { "" };
    let values: String =
        field.values.iter().map(|(spelling, doc)| format!("\n- `{spelling}`: {doc}")).collect();
    format!(
        "**{}** (`{}`{required})\n\n{} {}\n{values}",
        field.name,
        field.type_name,
        field.doc,
        field.facts.join(" ")
    )
}
