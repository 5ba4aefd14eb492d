//! Finds the setting of one layer that gave a field its value.
//!
//! A source is blamed only if it has the value that was rendered, so a transformer that is not understood costs the
//! line, and never gives a wrong one.

use serde_json::Value;

use super::{Applied, Field};
use crate::{
    graph::Layer,
    sources::{
        Spot, Stage, Target,
        values::{items, text, texts},
    },
};

/// Asks the settings in the reverse of the order in which kustomize applies them.
pub fn in_layer(layer: &Layer, patches: &[Applied<'_>], field: &Field<'_>, names: &[String]) -> Option<Spot> {
    let by_patch = |stage: Stage| {
        patches.iter().rev().filter(|applied| applied.listed.patch.stage == stage).find_map(|applied| {
            let pointer = field.setting_in(applied.data)?;
            Some(applied.listed.spot_of(applied.document, &pointer, field.is_key))
        })
    };
    by_patch(Stage::Transformer)
        .or_else(|| by_replacement(layer, field, names))
        .or_else(|| by_image(layer, field))
        .or_else(|| by_patch(Stage::Json6902))
        .or_else(|| by_metadata(layer, field))
        .or_else(|| by_patch(Stage::Patches))
        .or_else(|| by_patch(Stage::StrategicMerge))
}

fn by_replacement(layer: &Layer, field: &Field<'_>, names: &[String]) -> Option<Spot> {
    let selects = |selector: &Value| Target::of(selector).selects(field.resource, names);
    let sets_it = |target: &Value| {
        texts(&target["fieldPaths"]).any(|path| format!("/{}", path.replace('.', "/")) == field.pointer)
            && selects(&target["select"])
            && !items(&target["reject"]).iter().any(selects)
    };
    let (spot, _) = layer
        .replacements
        .iter()
        .rfind(|(_, replacement)| items(&replacement["targets"]).iter().any(sets_it))?;
    Some(spot.clone())
}

fn by_image(layer: &Layer, field: &Field<'_>) -> Option<Spot> {
    if !field.pointer.ends_with("/image") {
        return None;
    }
    let image = field.value()?.as_str()?;
    let index =
        items(&layer.kustomization.settings["images"]).iter().rposition(|entry| gives(entry, image))?;
    Some(layer.spot.key(&format!("/images/{index}")))
}

/// Whether an image is as an entry of `images` would leave it.
pub fn gives(entry: &Value, image: &str) -> bool {
    let name = entry["newName"].as_str().unwrap_or(text(&entry["name"]));
    let Some(version) = image.strip_prefix(name) else { return false };
    let has = |key: &str, sign: char| {
        entry
            .get(key)
            .filter(|wanted| !wanted.is_null())
            .is_none_or(|wanted| version.contains(&format!("{sign}{}", text(wanted))))
    };
    (version.is_empty() || version.starts_with([':', '@'])) && has("newTag", ':') && has("digest", '@')
}

fn by_metadata(layer: &Layer, field: &Field<'_>) -> Option<Spot> {
    let kustomization = &layer.kustomization;
    let rendered = field.value()?;
    let below_metadata = field.pointer.strip_prefix("/metadata/")?;
    let mut candidates = Vec::new();
    match below_metadata.split_once('/').unwrap_or((below_metadata, "")) {
        ("name", "") if !kustomization.suffix().is_empty() => return Some(layer.spot.key("/nameSuffix")),
        ("name", "") if !kustomization.prefix().is_empty() => return Some(layer.spot.key("/namePrefix")),
        ("namespace", "") => candidates.push(kustomization.namespace()?.0.to_owned()),
        ("annotations", key) if !key.is_empty() => {
            candidates.push(format!("/commonAnnotations/{key}"));
            candidates.push(format!("/commonMetadata/annotations/{key}"));
        }
        ("labels", key) if !key.is_empty() => {
            candidates.push(format!("/commonLabels/{key}"));
            candidates.push(format!("/commonMetadata/labels/{key}"));
            for index in (0..items(&kustomization.settings["labels"]).len()).rev() {
                candidates.push(format!("/labels/{index}/pairs/{key}"));
            }
        }
        _ => {}
    }
    let pointer =
        candidates.iter().find(|pointer| kustomization.settings.pointer(pointer) == Some(rendered))?;
    Some(layer.spot.key(pointer))
}
