//! Finds the last file that set a field of a resource which kustomize built.
//!
//! It goes back through the layers that the resource passed, last first. A source is blamed only if it has the value that
//! was rendered, so a transformer that is not understood costs the line, and never gives a wrong one.

use std::path::Path;

use blanketops_contract::check::Place;
use serde_json::Value;

use super::{
    files::{Files, Written, items, text},
    layers::{Layer, plugins},
    patches::{self, Patched},
};
use crate::inputs::paths::real;

/// A file can be included in many ways. Only so many steps are taken to find them.
const MAX_STEPS: usize = 10_000;

/// A field of a rendered resource. It may be missing.
pub struct Field<'r> {
    pub resource: &'r Value,
    pub pointer: String,
    pub wants_key: bool,
}

impl Field<'_> {
    pub fn value(&self) -> Option<&Value> {
        self.resource.pointer(&self.pointer)
    }

    /// Whether a source's value can be what was rendered. A mapping may have been merged, and a name may have a prefix.
    pub fn fits(&self, written: &Value) -> bool {
        match (self.value(), written) {
            (Some(Value::String(rendered)), Value::String(written)) => {
                rendered == written || (!written.is_empty() && rendered.contains(written) && self.is_a_name())
            }
            (Some(Value::Object(_)), Value::Object(_)) | (Some(Value::Array(_)), Value::Array(_)) => true,
            (rendered, written) => rendered == Some(written),
        }
    }

    fn is_a_name(&self) -> bool {
        self.pointer.ends_with("name")
            || self.pointer.rsplit('/').next().is_some_and(|last| last.parse::<usize>().is_ok())
    }

    /// The nearest field above it that the resource has.
    fn parent(&self) -> Self {
        let mut pointer = self.pointer.as_str();
        while self.resource.pointer(pointer).is_none() {
            pointer = pointer.rsplit_once('/').map_or("", |(parent, _)| parent);
        }
        Self { resource: self.resource, pointer: pointer.to_owned(), wants_key: true }
    }
}

/// One way in which a resource gets from its file to the root.
struct Passage {
    /// Its own document, if the file is known.
    own: Option<&'static Written>,
    /// In the order in which they were applied.
    layers: Vec<&'static Layer>,
    /// Every name that it had on the way, of which the last is the rendered one.
    names: Vec<String>,
}

/// Returns nothing if not even the file is known.
pub fn place(
    root: Option<&'static Layer>,
    origin: Option<&Path>,
    field: &Field<'_>,
    files: &Files,
) -> Option<Place<'static>> {
    let Some(passage) = Passage::find(root, origin, field.resource, files) else {
        return origin.map(|path| files.get(path).top());
    };
    let in_own_file = |field: &Field<'_>| {
        let own = passage
            .own
            .filter(|own| own.value.pointer(&field.pointer).is_some_and(|value| field.fits(value)))?;
        Some(own.place(&field.pointer, field.wants_key))
    };
    // A finding about a whole resource belongs to its file, though every patch has the mappings at its top.
    let is_whole = ["", "/metadata", "/spec", "/spec/contract"].contains(&field.pointer.as_str());
    let found = if field.value().is_none() {
        let parent = field.parent();
        let is_in_list = parent.pointer.split('/').any(|token| token.parse::<usize>().is_ok());
        let of_parent = || {
            if is_in_list {
                passage.last_setter(&parent, files).or_else(|| in_own_file(&parent))
            } else {
                in_own_file(&parent).or_else(|| passage.last_setter(&parent, files))
            }
        };
        passage.last_setter(field, files).or_else(of_parent)
    } else if is_whole {
        in_own_file(field)
    } else {
        passage.last_setter(field, files).or_else(|| in_own_file(field))
    };
    let is_opaque = |layer: &&&Layer| {
        ["transformers", "replacements", "vars"].iter().any(|key| !items(&layer.settings[key]).is_empty())
    };
    found
        .or_else(|| passage.layers.iter().rfind(is_opaque).map(|layer| layer.file.top()))
        .or_else(|| origin.map(|path| files.get(path).top()))
}

impl Passage {
    fn find(
        root: Option<&'static Layer>,
        origin: Option<&Path>,
        resource: &Value,
        files: &Files,
    ) -> Option<Self> {
        let name = text(&resource["metadata"]["name"]);
        let Some(origin) = origin else {
            // It is from a remote base, so only the root is known to have touched it.
            return Some(Self {
                own: None,
                layers: with_components(root?, files),
                names: vec![name.to_owned()],
            });
        };
        let mut steps = MAX_STEPS;
        let ways = root.map_or_else(|| vec![Vec::new()], |root| ways_to(origin, root, files, &mut steps));
        let documents =
            files.get(origin).documents().iter().filter(|own| own.value["kind"] == resource["kind"]);
        let mut passages: Vec<_> =
            documents.flat_map(|own| ways.iter().map(move |layers| Self::new(own, layers))).collect();
        // Each test that some candidate passes rules out the others.
        let tests: [&dyn Fn(&Self) -> bool; 2] =
            [&|passage| passage.names.last().is_some_and(|last| last == name), &|passage| {
                passage.namespace() == text(&resource["metadata"]["namespace"])
            }];
        for test in tests {
            if passages.iter().any(test) {
                passages.retain(test);
            }
        }
        let mut passage = passages.pop().filter(|_| passages.is_empty())?;
        passage.names.push(name.to_owned());
        Some(passage)
    }

    fn new(own: &'static Written, layers: &[&'static Layer]) -> Self {
        let mut names = vec![text(&own.value["metadata"]["name"]).to_owned()];
        for layer in layers {
            names.push(format!(
                "{}{}{}",
                text(&layer.settings["namePrefix"]),
                names[names.len() - 1],
                text(&layer.settings["nameSuffix"])
            ));
        }
        Self { own: Some(own), layers: layers.to_vec(), names }
    }

    fn namespace(&self) -> &str {
        let of_layers = self.layers.iter().rev().find_map(|layer| {
            layer.settings["namespace"].as_str().or(layer.settings["targetNamespace"].as_str())
        });
        of_layers.or(self.own.map(|own| text(&own.value["metadata"]["namespace"]))).unwrap_or_default()
    }

    fn last_setter(&self, field: &Field<'_>, files: &Files) -> Option<Place<'static>> {
        let patched = Patched { field, names: &self.names, files };
        self.layers.iter().rev().find_map(|layer| setter_in(layer, &patched))
    }
}

/// The layers that each way from a layer down to a file applies, in their order.
fn ways_to(
    origin: &Path,
    layer: &'static Layer,
    files: &Files,
    steps: &mut usize,
) -> Vec<Vec<&'static Layer>> {
    let mut ways = Vec::new();
    for (index, included) in layer.resources.iter().chain(&layer.components).enumerate() {
        let below = match files.layer(included) {
            Some(inner) if *steps > 0 => {
                *steps -= 1;
                ways_to(origin, inner, files, steps)
            }
            None if included == origin => vec![Vec::new()],
            _ => continue,
        };
        // A Component also changes what was included before it.
        let later = &layer.components[(index + 1).saturating_sub(layer.resources.len())..];
        let later: Vec<_> = later
            .iter()
            .filter_map(|folder| files.layer(folder))
            .flat_map(|component| with_components(component, files))
            .collect();
        ways.extend(below.into_iter().map(|way| [way, later.clone(), vec![layer]].concat()));
    }
    ways
}

fn with_components(layer: &'static Layer, files: &Files) -> Vec<&'static Layer> {
    let components = layer.components.iter().filter_map(|folder| files.layer(folder));
    components.flat_map(|component| with_components(component, files)).chain([layer]).collect()
}

/// Asks the settings of one layer, in the reverse of the order in which kustomize applies them.
fn setter_in(layer: &'static Layer, patched: &Patched<'_>) -> Option<Place<'static>> {
    let listed = |key: &str| {
        let mut entries = items(&layer.settings[key]).iter().enumerate().rev();
        entries.find_map(|(index, entry)| {
            patched.by(entry, &layer.folder, &|| layer.place(&format!("/{key}/{index}/patch")))
        })
    };
    let by_transformer = || {
        plugins(layer, "transformers", patched.files).into_iter().rev().find_map(|plugin| {
            let inline = || {
                plugin
                    .written
                    .map_or_else(|| layer.place(&plugin.listed_at), |written| written.place("/patch", true))
            };
            let mut entries = items(&plugin.settings["paths"]).iter().rev().chain([&plugin.settings]);
            entries.find_map(|entry| patched.by(entry, &layer.folder, &inline))
        })
    };
    by_transformer()
        .or_else(|| by_replacement(layer, patched))
        .or_else(|| by_image(layer, patched.field))
        .or_else(|| listed("patchesJson6902"))
        .or_else(|| by_metadata(layer, patched.field))
        .or_else(|| listed("patches"))
        .or_else(|| listed("patchesStrategicMerge"))
}

fn by_replacement(layer: &Layer, patched: &Patched<'_>) -> Option<Place<'static>> {
    let is_it = |path: &Value| format!("/{}", text(path).replace('.', "/")) == patched.field.pointer;
    let sets_it = |replacement: &Value| {
        items(&replacement["targets"]).iter().any(|target| {
            let selects = |selector| patches::selects(selector, patched);
            selects(&target["select"])
                && !items(&target["reject"]).iter().any(selects)
                && items(&target["fieldPaths"]).iter().any(is_it)
        })
    };
    items(&layer.settings["replacements"]).iter().enumerate().rev().find_map(|(index, entry)| {
        match entry["path"].as_str() {
            Some(path) => patched
                .files
                .get(&real(&layer.folder.join(path)))
                .documents()
                .iter()
                .rfind(|written| sets_it(&written.value))
                .map(|written| written.place("", false)),
            None => sets_it(entry).then(|| layer.place(&format!("/replacements/{index}"))),
        }
    })
}

fn by_image(layer: &Layer, field: &Field<'_>) -> Option<Place<'static>> {
    let image = field.value()?.as_str().filter(|_| field.pointer.ends_with("/image"))?;
    let gives_it = |entry: &Value| {
        let version = image.strip_prefix(entry["newName"].as_str().unwrap_or(text(&entry["name"])));
        let has = |key: &str, sign: &str| {
            version.is_some_and(|version| version.contains(&format!("{sign}{}", text(&entry[key]))))
        };
        version.is_some_and(|version| version.is_empty() || version.starts_with([':', '@']))
            && (entry.get("newTag").is_none() || has("newTag", ":"))
            && (entry.get("digest").is_none() || has("digest", "@"))
    };
    items(&layer.settings["images"])
        .iter()
        .rposition(gives_it)
        .map(|index| layer.place(&format!("/images/{index}")))
}

fn by_metadata(layer: &Layer, field: &Field<'_>) -> Option<Place<'static>> {
    let rendered = field.value()?;
    let candidates: Vec<String> = match field.pointer.strip_prefix("/metadata/")?.split_once('/') {
        Some(("annotations", key)) => {
            vec![format!("/commonAnnotations/{key}"), format!("/commonMetadata/annotations/{key}")]
        }
        Some(("labels", key)) => {
            let listed = (0..items(&layer.settings["labels"]).len())
                .rev()
                .map(|index| format!("/labels/{index}/pairs/{key}"));
            [format!("/commonLabels/{key}"), format!("/commonMetadata/labels/{key}")]
                .into_iter()
                .chain(listed)
                .collect()
        }
        None if field.pointer.ends_with("/namespace") => {
            vec!["/namespace".to_owned(), "/targetNamespace".to_owned()]
        }
        None if field.pointer.ends_with("/name") => {
            let key = ["nameSuffix", "namePrefix"]
                .into_iter()
                .find(|key| !text(&layer.settings[key]).is_empty())?;
            return Some(layer.place(&format!("/{key}")));
        }
        _ => return None,
    };
    candidates
        .into_iter()
        .find(|pointer| layer.settings.pointer(pointer) == Some(rendered))
        .map(|pointer| layer.place(&pointer))
}
