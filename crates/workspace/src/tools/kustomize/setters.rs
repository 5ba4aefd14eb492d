//! Finds the setting of one layer that gave a field its value.
//!
//! A setting is blamed only if it has the value that was rendered. So with a transformer that is not understood here,
//! a finding may lack its line, but it never gets a wrong one.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Applied, Field, Layer, Target, kustomization::Stage};
use crate::{
    data::{token, typed},
    files::Location,
};

#[derive(Default, Deserialize)]
struct Replacement {
    targets: Vec<ReplacementTarget>,
}

#[derive(Default, Deserialize)]
struct ReplacementTarget {
    select: Target,
    reject: Vec<Target>,
    field_paths: Vec<String>,
}

type Patches<'p> = &'p [Applied<'p>];

/// Asks the settings in the reverse of the order in which kustomize applies them.
pub fn in_layer(
    layer: &Layer,
    patches: Patches<'_>,
    field: &Field<'_>,
    names: &[String],
) -> Option<Location> {
    let by_patch = |stage: Stage| {
        patches.iter().rev().filter(|applied| applied.listed.patch.stage == stage).find_map(|applied| {
            let pointer = field.setting_in(applied.data)?;
            Some(applied.listed.location_of(applied.document, &pointer, field.is_key))
        })
    };
    by_patch(Stage::Transformer)
        .or_else(|| by_replacement(layer, field, names))
        .or_else(|| by_image(layer, field))
        .or_else(|| by_patch(Stage::Json6902))
        .or_else(|| by_metadata(layer, field).map(|pointer| layer.location.key(&pointer)))
        .or_else(|| by_patch(Stage::Patches))
        .or_else(|| by_patch(Stage::StrategicMerge))
}

fn by_replacement(layer: &Layer, field: &Field<'_>, names: &[String]) -> Option<Location> {
    let selects = |selector: &Target| selector.selects(field.resource, names);
    let sets_it = |target: &ReplacementTarget| {
        target.field_paths.iter().any(|path| format!("/{}", path.replace('.', "/")) == field.pointer)
            && selects(&target.select)
            && !target.reject.iter().any(selects)
    };
    let found =
        layer.replacements.iter().rfind(|(_, data)| typed::<Replacement>(data).targets.iter().any(sets_it));
    found.map(|(location, _)| location.clone())
}

fn by_image(layer: &Layer, field: &Field<'_>) -> Option<Location> {
    let image = field.value()?.as_str().filter(|_| field.pointer.ends_with("/image"))?;
    let index = layer.kustomization.images.iter().rposition(|entry| entry.gives(image))?;
    Some(layer.location.key(&format!("/images/{index}")))
}

/// Returns the pointer of the setting.
fn by_metadata(layer: &Layer, field: &Field<'_>) -> Option<String> {
    let own = &layer.kustomization;
    let rendered = field.value()?;
    let below_metadata = field.pointer.strip_prefix("/metadata/")?;
    let (part, key) = below_metadata.split_once('/').unwrap_or((below_metadata, ""));
    let has_it =
        |pairs: &Map<String, Value>| pairs.iter().any(|(own, value)| token(own) == key && value == rendered);
    match part {
        "name" if !own.name_suffix.is_empty() => Some("/nameSuffix".to_owned()),
        "name" if !own.name_prefix.is_empty() => Some("/namePrefix".to_owned()),
        "namespace" if !own.namespace.is_empty() && *rendered == own.namespace => {
            Some(layer.namespace_key.to_owned())
        }
        "annotations" if has_it(&own.common_annotations) => Some(format!("/commonAnnotations/{key}")),
        "labels" if has_it(&own.common_labels) => Some(format!("/commonLabels/{key}")),
        "labels" => {
            let index = own.labels.iter().rposition(|labels| has_it(&labels.pairs))?;
            Some(format!("/labels/{index}/pairs/{key}"))
        }
        _ => None,
    }
}
