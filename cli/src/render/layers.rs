//! What a kustomization includes, and all that can be reached from one.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use blanketops_contract::check::Place;
use serde_json::Value;

use super::files::{Files, SourceFile, Written, items, text, values_of};
use crate::inputs::paths::real;

/// Where a kustomization, or a transformer's settings, can name a file or a folder. `*` stands for each item of a list.
const PATHS: [&str; 22] = [
    "resources/*",
    "bases/*",
    "components/*",
    "crds/*",
    "configurations/*",
    "generators/*",
    "transformers/*",
    "validators/*",
    "patches/*",
    "patches/*/path",
    "patchesJson6902/*/path",
    "patchesStrategicMerge/*",
    "replacements/*/path",
    "openapi/path",
    "configMapGenerator/*/files/*",
    "configMapGenerator/*/envs/*",
    "configMapGenerator/*/env",
    "secretGenerator/*/files/*",
    "secretGenerator/*/envs/*",
    "secretGenerator/*/env",
    "path",
    "paths/*",
];

/// A kustomization, a Component, or what a Flux Kustomization adds to its folder.
pub struct Layer {
    pub file: &'static SourceFile,
    /// The document that has the settings, and their pointer in it.
    pub written: Option<(&'static Written, &'static str)>,
    /// The folder at which its paths begin.
    pub folder: PathBuf,
    pub settings: Value,
    /// Files and folders.
    pub resources: Vec<PathBuf>,
    pub components: Vec<PathBuf>,
}

impl Layer {
    pub fn of_kustomization(file: &'static SourceFile, folder: &Path) -> Self {
        let written = file.documents().first();
        let settings = written.map(|written| written.value.clone()).unwrap_or_default();
        Self {
            file,
            written: written.map(|written| (written, "")),
            resources: [local_paths(&settings["resources"], folder), local_paths(&settings["bases"], folder)]
                .concat(),
            components: local_paths(&settings["components"], folder),
            folder: folder.to_owned(),
            settings,
        }
    }

    pub fn is_component(&self) -> bool {
        self.settings["kind"] == "Component"
    }

    /// The place of one of its settings.
    pub fn place(&self, pointer: &str) -> Place<'static> {
        self.written.map_or_else(
            || self.file.top(),
            |(written, prefix)| written.place(&format!("{prefix}{pointer}"), true),
        )
    }
}

pub fn local_paths(list: &Value, folder: &Path) -> Vec<PathBuf> {
    let written =
        items(list).iter().filter_map(Value::as_str).filter(|path| !is_remote(path) && !path.contains('\n'));
    written.map(|path| real(&folder.join(path))).collect()
}

/// kustomize takes these for a URL, whether or not there is such a file.
pub fn is_remote(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let has_user = path.split_once('@').is_some_and(|(user, _)| {
        !user.is_empty() && user.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    });
    has_user
        || path.contains("://")
        || ["git::", "github.com/", "github.com:"].iter().any(|start| path.starts_with(start))
}

/// Replaces each path in some settings with what `edit` returns for it.
pub fn edit_paths(settings: &mut Value, edit: &mut dyn FnMut(&str) -> String) {
    fn follow(value: &mut Value, steps: &[&str], takes_key: bool, edit: &mut dyn FnMut(&str) -> String) {
        match (steps, value) {
            // A text of several lines is a document, written in place.
            ([], Value::String(path)) if !path.contains('\n') && !path.starts_with('{') => {
                let start = path.find('=').filter(|_| takes_key).map_or(0, |at| at + 1);
                *path = format!("{}{}", &path[..start], edit(&path[start..]));
            }
            (["*", rest @ ..], Value::Array(items)) => {
                items.iter_mut().for_each(|item| follow(item, rest, takes_key, edit))
            }
            ([key, rest @ ..], Value::Object(entries)) => {
                entries.get_mut(*key).into_iter().for_each(|inner| follow(inner, rest, takes_key, edit))
            }
            _ => {}
        }
    }
    for place in PATHS {
        follow(settings, &place.split('/').collect::<Vec<_>>(), place.ends_with("files/*"), edit);
    }
}

/// All that a build of one layer reads.
#[derive(Default)]
pub struct Reach {
    /// The folders of the kustomizations that it includes.
    pub folders: BTreeSet<PathBuf>,
    pub files: BTreeSet<PathBuf>,
    /// A kustomization that includes itself.
    pub cycle: Option<PathBuf>,
    pub remote: Option<String>,
    pub inflates_charts: bool,
    /// Whether something does not parse, so that it may include more.
    pub has_gaps: bool,
    on_the_way: Vec<PathBuf>,
}

impl Reach {
    pub fn of(layer: &Layer, files: &Files) -> Self {
        let mut reach = Self::default();
        reach.add_layer(layer, files);
        reach
    }

    fn add_layer(&mut self, layer: &Layer, files: &Files) {
        self.has_gaps |= layer.written.is_some() && !layer.settings.is_object();
        self.inflates_charts |= ["helmCharts", "helmChartInflationGenerator"]
            .iter()
            .any(|key| !items(&layer.settings[key]).is_empty());
        layer.resources.iter().for_each(|path| self.add_path(path, files));
        self.add_named(&layer.settings, &layer.folder, files);
        for plugin in ["transformers", "generators"].iter().flat_map(|key| plugins(layer, key, files)) {
            self.add_named(&plugin.settings, &layer.folder, files);
        }
    }

    fn add_named(&mut self, settings: &Value, folder: &Path, files: &Files) {
        edit_paths(&mut settings.clone(), &mut |path| {
            if is_remote(path) {
                self.remote.get_or_insert_with(|| path.to_owned());
            } else {
                self.add_path(&real(&folder.join(path)), files);
            }
            String::new()
        });
    }

    fn add_path(&mut self, path: &Path, files: &Files) {
        match files.layer(path) {
            None => _ = self.files.insert(path.to_owned()),
            Some(_) if self.on_the_way.iter().any(|folder| folder == path) => {
                _ = self.cycle.get_or_insert_with(|| path.to_owned())
            }
            Some(layer) if self.folders.insert(path.to_owned()) => {
                self.files.insert(layer.file.path.clone());
                self.on_the_way.push(path.to_owned());
                self.add_layer(layer, files);
                self.on_the_way.pop();
            }
            Some(_) => {}
        }
    }
}

/// The settings of a transformer or a generator that a kustomization lists.
pub struct Plugin {
    pub settings: Value,
    /// Its document, unless it is written in the kustomization.
    pub written: Option<&'static Written>,
    /// The pointer of its entry in the kustomization.
    pub listed_at: String,
}

pub fn plugins(layer: &Layer, key: &str, files: &Files) -> Vec<Plugin> {
    let mut found = Vec::new();
    for (index, entry) in items(&layer.settings[key]).iter().map(text).enumerate() {
        let plugin = |settings, written| Plugin { settings, written, listed_at: format!("/{key}/{index}") };
        if entry.contains('\n') {
            found.extend(values_of(entry).into_iter().map(|settings| plugin(settings, None)));
        } else if !is_remote(entry) {
            let documents = resource_files(real(&layer.folder.join(entry)), files)
                .into_iter()
                .flat_map(SourceFile::documents);
            found.extend(documents.map(|written| plugin(written.value.clone(), Some(written))));
        }
    }
    found
}

/// A file, or the resources of a folder's kustomization at any depth.
fn resource_files(path: PathBuf, files: &Files) -> Vec<&'static SourceFile> {
    let (mut waiting, mut seen, mut found) = (vec![path], BTreeSet::new(), Vec::new());
    while let Some(path) = waiting.pop() {
        match files.layer(&path) {
            Some(layer) if seen.insert(path.clone()) => waiting.extend(layer.resources.iter().rev().cloned()),
            Some(_) => {}
            None => found.push(files.get(&path)),
        }
    }
    found
}
