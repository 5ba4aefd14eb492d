//! Finds what gave a field of a chart's output its value: a post-renderer, some values, or else the template.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Field, PatchIndex, setters};
use crate::{
    graph::Install,
    render::Piece,
    sources::{
        FileId, Sources, Spot,
        values::{leaves, name_of, scalar, text},
    },
};

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.Values((?:\.\w+)+)").expect("a valid pattern"));

/// `line` is that of the piece's text which has the field.
pub fn source_of(
    install: &Install,
    piece: &Piece,
    field: &Field<'_>,
    line: &str,
    sources: &Sources,
) -> Option<Spot> {
    if let Some(spot) = by_post_renderer(install, field, sources) {
        return Some(spot);
    }
    let template = install
        .template_of(piece)
        .or_else(|| only_template_with(text(&field.resource["kind"]), install, sources));
    let key = template.and_then(|file| {
        sources[file].template().key_of(
            line,
            piece.text(),
            text(&field.resource["kind"]),
            name_of(field.resource),
        )
    });
    let (Some(file), Some(key)) = (template, key) else {
        return by_equal_value(install, field, sources).or(template.map(Spot::Top));
    };
    let written = sources[file].text()[key.start..].lines().next().unwrap_or_default();
    let is_about_a_value = !field.is_key && field.value().is_some() && written.contains("{{");
    let by_values =
        || by_reference(install, written, sources).or_else(|| by_equal_value(install, field, sources));
    is_about_a_value.then(by_values).flatten().or(Some(Spot::Text(file, key)))
}

fn by_post_renderer(install: &Install, field: &Field<'_>, sources: &Sources) -> Option<Spot> {
    let names = [name_of(field.resource).to_owned()];
    install.post_renderers.iter().rev().map(|reach| &reach.layers[0]).find_map(|layer| {
        let patches = PatchIndex::of(layer, sources).applied_to(field.resource, &names, layer, sources);
        setters::in_layer(layer, &patches, field, &names)
    })
}

/// A post-renderer drops the comments that name the templates.
fn only_template_with(kind: &str, install: &Install, sources: &Sources) -> Option<FileId> {
    let wanted = format!("kind: {kind}");
    let mut templates = install
        .templates()
        .filter(|&file| sources[file].text().lines().any(|line| line.trim_end() == wanted));
    templates.next().filter(|_| templates.next().is_none())
}

/// The strongest values that set something which a line of a template names.
fn by_reference(install: &Install, written: &str, sources: &Sources) -> Option<Spot> {
    let pointers: Vec<_> = REFERENCE.captures_iter(written).map(|found| found[1].replace('.', "/")).collect();
    install.all_values().rev().find_map(|values| {
        let data = values.data(sources);
        let pointer =
            pointers.iter().find(|pointer| data.pointer(pointer).is_some_and(|value| !value.is_null()))?;
        Some(values.spot_of(pointer, false))
    })
}

/// The strongest values that have the field's key with its value, as a loop or `toYaml` would take it over.
fn by_equal_value(install: &Install, field: &Field<'_>, sources: &Sources) -> Option<Spot> {
    let rendered = field.value().filter(|value| !matches!(value, Value::Object(_) | Value::Array(_)))?;
    let key = &field.pointer[field.pointer.rfind('/')?..];
    install.all_values().rev().find_map(|values| {
        let data = values.data(sources);
        let (pointer, _) = leaves(&data)
            .into_iter()
            .find(|(pointer, value)| pointer.ends_with(key) && scalar(value) == scalar(rendered))?;
        Some(values.spot_of(&pointer, field.is_key))
    })
}
