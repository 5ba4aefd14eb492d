//! A root that kustomize builds, and the copy of its files in which it does so.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{Layer, Reach, Tree};
use crate::{
    files::paths::{self, KUSTOMIZATION_FILES},
    render::{Program, Staged},
    sources::{
        Deliverer, Kustomization, Sources, Spot, is_remote,
        values::{is_ours, items, text},
    },
};

/// The keys under which kustomize would run helm.
const CHART_KEYS: [&str; 3] = ["helmCharts", "helmChartInflationGenerator", "helmGlobals"];

#[derive(Clone)]
pub struct Build {
    pub reach: Reach,
    /// What a deliverer writes into the folder's kustomization, in kustomize's own keys or in Flux's.
    additions: Option<Value>,
    /// Flux lets a kustomization read files outside its own folder.
    pub is_unrestricted: bool,
    /// Whether it is built without its remote bases.
    pub leaves_out_remote: bool,
}

impl Build {
    /// There is none for a folder without a kustomization.
    pub fn of_folder(folder: &Path, sources: &mut Sources) -> Option<Self> {
        let reach = Reach::of_folder(folder, sources)?;
        Some(Self { reach, additions: None, is_unrestricted: false, leaves_out_remote: false })
    }

    /// Builds a folder as Flux and Argo CD do: with the settings at `spot` written into a copy of its kustomization.
    pub fn with_additions(
        folder: &Path,
        tree: &Tree,
        spot: Spot,
        mut additions: Value,
        sources: &mut Sources,
    ) -> Self {
        let has_own = sources.files.kustomization_in(folder).is_some();
        additions["resources"] =
            if has_own { json!(["."]) } else { plain_resources(folder, tree, sources).into() };
        if additions["ignoreMissingComponents"] == true
            && let Some(components) = additions["components"].as_array_mut()
        {
            components
                .retain(|path| is_remote(text(path)) || sources.files.is_folder(&folder.join(text(path))));
        }
        let reach = Reach::of_layer(folder, Some(tree), spot, Kustomization::of(&additions), sources);
        Self { reach, additions: Some(additions), is_unrestricted: false, leaves_out_remote: false }
    }

    /// What it is built without, if there is anything.
    pub fn left_out(&self) -> Option<String> {
        if self.reach.layers.iter().any(|layer| layer.kustomization.inflates_charts()) {
            return Some("its `helmCharts`".to_owned());
        }
        self.reach.remote.as_ref().filter(|_| self.leaves_out_remote).map(|remote| format!("`{remote}`"))
    }

    /// The copy begins at `base` if it can, so that kustomize's complaints name files as the user does.
    pub fn staged(&self, base: &Path, sources: &Sources) -> (BTreeMap<PathBuf, Staged>, Program) {
        let reach = &self.reach;
        let folder = &reach.layers[0].folder;
        let all_paths =
            || reach.files.keys().chain(reach.links.keys()).chain(reach.links.values()).chain([folder]);
        let top = base.ancestors().find(|top| all_paths().all(|path| path.starts_with(top))).unwrap_or(base);
        let in_copy = |path: &Path| paths::relative(top, path);

        let mut files = BTreeMap::new();
        for (path, &file) in &reach.files {
            files.extend(sources[file].bytes.clone().map(|bytes| (in_copy(path), Staged::File(bytes))));
        }
        for path in reach.missing.iter().filter(|path| path.starts_with(top) && sources.files.is_folder(path))
        {
            files.insert(in_copy(path), Staged::Folder);
        }
        for (link, target) in &reach.links {
            files.insert(in_copy(link), Staged::Link(in_copy(target)));
        }
        for (folder, settings) in self.rewritten(sources) {
            let path =
                sources.files.kustomization_in(folder).unwrap_or_else(|| folder.join(KUSTOMIZATION_FILES[0]));
            files.insert(in_copy(&path), Staged::File(settings.to_string().into_bytes().into()));
        }
        (files, Program::Kustomize { folder: in_copy(folder), is_unrestricted: self.is_unrestricted })
    }

    /// The kustomizations that stand in for those of these folders.
    ///
    /// One that does not parse stays as it is, so that kustomize says what is wrong with it.
    fn rewritten(&self, sources: &Sources) -> BTreeMap<&Path, Value> {
        let written = &self.reach.layers[usize::from(self.additions.is_some())..];
        let mut rewritten = BTreeMap::new();
        if self.left_out().is_some() {
            for layer in written.iter().filter(|layer| layer.kustomization.settings.is_object()) {
                rewritten.insert(&*layer.folder, self.part_at_hand(layer, sources));
            }
        }
        if let Some(additions) = &self.additions {
            let folder = &*self.reach.layers[0].folder;
            let own = match written.iter().find(|layer| layer.folder == folder) {
                Some(own) => rewritten.remove(folder).unwrap_or_else(|| own.kustomization.settings.clone()),
                None => json!({"resources": additions["resources"]}),
            };
            if own.is_object() {
                rewritten.insert(folder, with_additions(own, additions));
            }
        }
        rewritten
    }

    /// A layer without what is left out, and without the patches that would fail for the lack of that.
    fn part_at_hand(&self, layer: &Layer, sources: &Sources) -> Value {
        let mut settings = layer.kustomization.settings.clone();
        let matters =
            |patch: &&Value| is_ours(patch) || Deliverer::of(patch).is_some() || patch["kind"] == "ConfigMap";
        for listed in
            layer.patches.iter().filter(|listed| listed.holder == layer.spot && listed.patch.target.is_none())
        {
            if !listed.documents(sources).iter().any(matters)
                && let Some(entry) = settings.pointer_mut(&listed.patch.entry)
            {
                *entry = Value::Null;
            }
        }
        let Some(keys) = settings.as_object_mut() else { return settings };
        keys.retain(|key, _| !CHART_KEYS.contains(&key.as_str()));
        for list in keys.values_mut().filter_map(Value::as_array_mut) {
            list.retain(|entry| !(entry.is_null() || (self.leaves_out_remote && is_remote(text(entry)))));
        }
        keys.entry("resources").or_insert(json!([]));
        settings
    }
}

/// Without a kustomization, Flux takes every YAML file, and each folder that has one.
fn plain_resources(folder: &Path, tree: &Tree, sources: &Sources) -> Vec<String> {
    let mut resources = Vec::new();
    for met in tree.files_under(folder, &sources.files) {
        let path = paths::relative(folder, &met.path);
        let above = path.ancestors().skip(1).filter(|part| *part != "");
        let kustomized =
            above.filter(|part| sources.files.kustomization_in(&folder.join(part)).is_some()).last();
        let is_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
        if kustomized.is_some() || is_yaml {
            resources.push(format!("./{}", paths::portable(kustomized.unwrap_or(&path))));
        }
    }
    resources.dedup();
    resources
}

fn with_additions(mut own: Value, additions: &Value) -> Value {
    for (from, to) in [
        ("targetNamespace", "namespace"),
        ("namespace", "namespace"),
        ("namePrefix", "namePrefix"),
        ("nameSuffix", "nameSuffix"),
    ] {
        if !text(&additions[from]).is_empty() {
            own[to] = additions[from].clone();
        }
    }
    let mut images = items(&own["images"]).to_vec();
    for image in items(&additions["images"]) {
        match images.iter_mut().find(|known| known["name"] == image["name"]) {
            Some(known) => set_each(known, image),
            None => images.push(image.clone()),
        }
    }
    own["images"] = images.into();
    for key in ["patches", "components"] {
        own[key] = [items(&own[key]), items(&additions[key])].concat().into();
    }
    for key in ["commonLabels", "commonAnnotations"] {
        set_each(&mut own[key], &additions[key]);
    }
    own
}

/// Sets each key of one mapping in another, which may not be there yet.
pub fn set_each(mapping: &mut Value, entries: &Value) {
    if mapping.is_object() || mapping.is_null() {
        for (key, value) in entries.as_object().into_iter().flatten() {
            mapping[key] = value.clone();
        }
    }
}
