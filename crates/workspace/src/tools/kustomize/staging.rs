//! The private copy in which kustomize runs, with the kustomizations rewritten as their owner would.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{Build, Layer, kustomization::is_remote};
use crate::{
    data::{items, kind_of, set_each, text},
    files::paths::{self, KUSTOMIZATION_FILES},
    ours::is_ours,
    render::{Program, Staged},
    tools::owner_kind,
};

/// The keys under which kustomize would run helm.
const CHART_KEYS: [&str; 3] = ["helmCharts", "helmChartInflationGenerator", "helmGlobals"];

impl Build {
    /// The copy begins at `base` if it can, so that kustomize's complaints name files as the user does.
    pub fn staged(&self, base: &Path) -> (BTreeMap<PathBuf, Staged>, Program) {
        let folder = &self.layers[0].folder;
        // The files of a pinned revision are staged as those of the working tree are, so that equal ones are rendered once.
        let base = self.top.as_deref().filter(|top| paths::split_revision(top).is_some()).unwrap_or(base);
        let all_paths = || {
            self.files
                .keys()
                .chain(self.links.keys())
                .chain(self.links.values())
                .chain(&self.absent)
                .chain([folder])
        };
        let top = base.ancestors().find(|top| all_paths().all(|path| path.starts_with(top))).unwrap_or(base);
        let in_copy = |path: &Path| paths::relative(top, path);

        let mut files = Staged::all(self.files.iter().map(|(path, file)| (in_copy(path), file)));
        let bare_folders = self.bare_folders.iter().filter(|path| path.starts_with(top));
        files.extend(bare_folders.map(|path| (in_copy(path), Staged::Folder)));
        files.extend(self.links.iter().map(|(link, target)| (in_copy(link), Staged::Link(in_copy(target)))));
        for (folder, settings) in self.rewritten() {
            let names = KUSTOMIZATION_FILES.map(|name| in_copy(&folder.join(name)));
            let name = names.iter().find(|name| files.contains_key(*name)).unwrap_or(&names[0]);
            files.insert(name.clone(), Staged::text(&settings.to_string()));
        }
        (files, Program::Kustomize { folder: in_copy(folder), is_unrestricted: self.is_unrestricted })
    }

    /// The kustomizations that replace those of these folders.
    ///
    /// One that does not parse stays as it is, so that kustomize says what is wrong with it.
    fn rewritten(&self) -> BTreeMap<&Path, Value> {
        let mut rewritten = BTreeMap::new();
        if self.left_out().is_some() {
            let of_files = &self.layers[usize::from(self.has_additions)..];
            let parsed = of_files.iter().filter(|layer| layer.kustomization.data.is_object());
            rewritten.extend(parsed.map(|layer| (&*layer.folder, self.without_remote_parts(layer))));
        }
        if self.has_additions {
            let Layer { folder, kustomization: additions, .. } = &self.layers[0];
            let own = match self.own_layer() {
                Some(own) => rewritten.remove(&**folder).unwrap_or_else(|| own.kustomization.data.clone()),
                None => json!({"resources": additions.data["resources"]}),
            };
            if own.is_object() {
                rewritten.insert(folder, with_additions(own, &additions.data));
            }
        }
        rewritten
    }

    /// A layer without its charts and URLs. A patch fails if its resource is missing, so other tools' patches go too.
    fn without_remote_parts(&self, layer: &Layer) -> Value {
        let mut settings = layer.kustomization.data.clone();
        let matters =
            |patch: &Value| is_ours(patch) || owner_kind(patch).is_some() || kind_of(patch) == "ConfigMap";
        for listed in &layer.patches {
            if listed.listed_in == layer.location
                && listed.patch.target.is_none()
                && !listed.documents().any(matters)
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

/// A text replaces the kustomization's own, and a list or a mapping adds to it. An image is merged with its namesake.
fn with_additions(mut own: Value, additions: &Value) -> Value {
    for (key, added) in additions.as_object().into_iter().flatten().filter(|(key, _)| *key != "resources") {
        match added {
            Value::Array(added) if key == "images" => {
                own[key] = merged_images(items(&own[key]).to_vec(), added)
            }
            Value::Array(added) => own[key] = [items(&own[key]), added].concat().into(),
            Value::Object(added) => set_each(&mut own[key], added),
            _ if text(added).is_empty() => {}
            _ => own[key] = added.clone(),
        }
    }
    own
}

fn merged_images(mut images: Vec<Value>, added: &[Value]) -> Value {
    for image in added {
        match images.iter_mut().find(|known| known["name"] == image["name"]) {
            Some(known) => set_each(known, image.as_object().into_iter().flatten()),
            None => images.push(image.clone()),
        }
    }
    images.into()
}
