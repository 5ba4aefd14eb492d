//! What Flux makes of a Kustomization: the folder that it builds, what it adds to that, and its variables.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{
    files::{Files, SourceFile, Written, items, text},
    layers::{Layer, edit_paths, is_remote, local_paths},
};
use crate::inputs::paths::{kustomization_in, real};

pub const GROUP: &str = "kustomize.toolkit.fluxcd.io";

pub fn is_kustomization(document: &Value) -> bool {
    text(&document["apiVersion"]).starts_with(GROUP)
        && document["kind"] == "Kustomization"
        && document["spec"]["sourceRef"].is_object()
}

/// The folder that it builds, if that is below one of `tops`.
pub fn folder(kustomization: &Value, tops: &[&Path]) -> Option<PathBuf> {
    let spec = &kustomization["spec"];
    tops.iter().find_map(|top| {
        let folder = real(&top.join(text(&spec["path"]).trim_start_matches('/')));
        // Every repository has a top folder, so that path alone does not show that this one is meant.
        let is_meant =
            folder != *top || spec["sourceRef"]["name"] == "flux-system" || kustomization_in(top).is_some();
        (folder.is_dir() && folder.starts_with(top) && is_meant).then_some(folder)
    })
}

pub fn layer(file: &'static SourceFile, written: &'static Written, folder: &Path) -> Layer {
    let mut settings = written.value["spec"].clone();
    // To a transformer, `path` names a patch.
    settings.as_object_mut().map(|spec| spec.remove("path"));
    let resources =
        if kustomization_in(folder).is_some() { vec![folder.to_owned()] } else { plain_resources(folder) };
    let components = local_paths(&settings["components"], folder);
    Layer {
        file,
        written: Some((written, "/spec")),
        folder: folder.to_owned(),
        settings,
        resources,
        components,
    }
}

/// Without a kustomization, Flux takes every YAML file, and each folder that has one. Its sources leave out most dotfiles.
fn plain_resources(folder: &Path) -> Vec<PathBuf> {
    let mut walk = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let mut resources = Vec::new();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        let (path, is_hidden) = (entry.path(), entry.file_name().as_encoded_bytes().starts_with(b"."));
        let is_built = kustomization_in(path).is_some();
        if entry.file_type().is_dir() && (is_hidden || is_built) {
            walk.skip_current_dir();
        }
        let is_yaml = path.is_file()
            && path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
        if !is_hidden && (is_built || is_yaml) {
            resources.push(real(path));
        }
    }
    resources
}

/// A kustomization that builds what Flux does, with absolute paths.
pub fn kustomization(layer: &Layer, files: &Files) -> Value {
    let spec = &layer.settings;
    // Flux edits the folder's own kustomization. One around it gives the same, unless Flux replaces one of its settings.
    let own = files.layer(&layer.folder).map(|own| &own.settings).filter(|own| replaces_a_setting(spec, own));
    let mut built = own.cloned().unwrap_or_else(|| json!({"resources": layer.resources.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>()}));

    for (from, to) in
        [("targetNamespace", "namespace"), ("namePrefix", "namePrefix"), ("nameSuffix", "nameSuffix")]
    {
        if !text(&spec[from]).is_empty() {
            built[to] = spec[from].clone();
        }
    }
    let kept_images = items(&built["images"]).iter().filter(|image| !has_image(spec, image));
    built["images"] = kept_images.chain(items(&spec["images"])).cloned().collect();
    for key in ["patches", "components"] {
        built[key] = [items(&built[key]), items(&spec[key])].concat().into();
    }
    if let Some(labels) = spec["commonMetadata"].get("labels") {
        built["labels"] = [items(&built["labels"]), &[json!({"pairs": labels})]].concat().into();
    }
    for (key, value) in spec["commonMetadata"]["annotations"].as_object().into_iter().flatten() {
        if built["commonAnnotations"].is_object() || built["commonAnnotations"].is_null() {
            built["commonAnnotations"][key] = value.clone();
        }
    }
    edit_paths(&mut built, &mut |path| {
        if is_remote(path) { path.to_owned() } else { layer.folder.join(path).to_string_lossy().into_owned() }
    });
    built
}

fn replaces_a_setting(spec: &Value, own: &Value) -> bool {
    ["namePrefix", "nameSuffix"].iter().any(|key| spec[key].is_string() && own[key].is_string())
        || items(&own["images"]).iter().any(|image| has_image(spec, image))
}

fn has_image(settings: &Value, image: &Value) -> bool {
    items(&settings["images"]).iter().any(|other| other["name"] == image["name"])
}

/// Its variables, if it substitutes any. A later ConfigMap overrides an earlier one, and `substitute` overrides them all.
pub fn variables(
    file: &SourceFile,
    kustomization: &Value,
    config_maps: &[(PathBuf, Value)],
) -> Option<BTreeMap<String, String>> {
    let post_build = Some(&kustomization["spec"]["postBuild"]).filter(|post_build| post_build.is_object())?;
    let references =
        items(&post_build["substituteFrom"]).iter().filter(|reference| reference["kind"] == "ConfigMap");
    let namespace = &kustomization["metadata"]["namespace"];
    let data =
        references.filter_map(|reference| nearest(&reference["name"], namespace, &file.path, config_maps));
    let pairs = data.chain([&post_build["substitute"]]).filter_map(Value::as_object).flatten();
    let as_text =
        |value: &Value| value.as_str().map_or_else(|| value.to_string(), |text| text.replace('\n', ""));
    Some(pairs.map(|(name, value)| (name.clone(), as_text(value))).collect())
}

/// The data of the ConfigMap with a name. Each cluster may have its own, so the nearest file counts, unless two differ.
fn nearest<'c>(
    name: &Value,
    namespace: &Value,
    from: &Path,
    config_maps: &'c [(PathBuf, Value)],
) -> Option<&'c Value> {
    let is_it = |metadata: &Value| {
        metadata["name"] == *name
            && (metadata["namespace"] == *namespace || metadata["namespace"].is_null() || namespace.is_null())
    };
    let nearness = |path: &Path| path.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    let named: Vec<_> = config_maps
        .iter()
        .filter(|(_, map)| is_it(&map["metadata"]))
        .map(|(path, map)| (nearness(path), &map["data"]))
        .collect();
    let &(best, data) = named.iter().max_by_key(|(nearness, _)| *nearness)?;
    named.iter().all(|&(nearness, other)| nearness < best || other == data).then_some(data)
}

/// The ConfigMaps that a file has, and those that it generates if it is a kustomization.
pub fn config_maps_in(file: &SourceFile, files: &Files) -> Vec<Value> {
    let documents = || file.documents().iter().map(|written| &written.value);
    let mut maps: Vec<_> = documents().filter(|document| document["kind"] == "ConfigMap").cloned().collect();
    for generator in documents().flat_map(|document| items(&document["configMapGenerator"])) {
        let env_files = local_paths(&generator["envs"], file.path.parent().unwrap_or(&file.path));
        let lines = env_files.iter().flat_map(|path| files.get(path).input.text().lines());
        let pairs = lines.chain(
            items(&generator["literals"]).iter().map(|literal| text(literal).trim_end_matches(['"', '\''])),
        );
        let data: BTreeMap<_, _> = pairs
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, value)| (name, value.trim_start_matches(['"', '\''])))
            .collect();
        maps.push(json!({"metadata": {"name": generator["name"], "namespace": generator["namespace"]}, "data": data}));
    }
    maps
}
