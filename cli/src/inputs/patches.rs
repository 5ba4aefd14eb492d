//! Finds the files that a kustomization uses as patches: they are fragments, not resources.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

use blanketops_contract::{Kind, check::Role, manifest::Source};
use serde_json::Value;

use super::{
    exclude::Excluded,
    git, load,
    paths::{Identity, absolute, identity, is_kustomization, is_manifest, kustomization_in, tidied},
    walk::File,
};

struct Patch {
    path: PathBuf,
    target: Option<Kind>,
}

/// What some kustomizations list.
#[derive(Default)]
struct Listed {
    patches: HashMap<Identity, Patch>,
    resources: HashSet<Identity>,
    /// The kustomizations that have been read, and the transformers' folders that are being read.
    seen: HashSet<Identity>,
}

pub fn mark(files: &mut Vec<File>, excluded: &Excluded) {
    let mut listed = Listed::default();
    let among_inputs = files.iter().filter(|file| is_kustomization(&file.path));
    among_inputs.for_each(|file| listed.add_kustomization(&file.path));
    // A walk finds only the usual extensions, and a patch may have any.
    let known: HashSet<_> = files.iter().filter_map(|file| file.identity.as_ref()).cloned().collect();
    let unusual = listed
        .patches
        .iter()
        .filter(|(identity, patch)| !known.contains(*identity) && !is_manifest(&patch.path));
    let unusual =
        unusual.map(|(_, patch)| &patch.path).filter(|path| path.is_file() && !excluded.covers(path));
    files.extend(unusual.map(|path| File::new(path, Role::Found)));
    files.sort_by(|a, b| a.path.cmp(&b.path));

    kustomizations_around(files).iter().for_each(|path| listed.add_kustomization(path));
    for file in files {
        let identity = file.identity.as_ref().filter(|identity| !listed.resources.contains(*identity));
        if let Some(patch) = identity.and_then(|identity| listed.patches.get(identity)) {
            (file.role, file.target) = (Role::Fragment, patch.target);
        }
    }
}

/// A patch that is named, or whose folder is, is listed by a kustomization in that folder or above it.
fn kustomizations_around(files: &[File]) -> Vec<PathBuf> {
    let current_folder = absolute(Path::new(""));
    let own_folders: BTreeSet<_> =
        files.iter().filter(|file| file.identity.is_some()).filter_map(|file| file.path.parent()).collect();
    let mut folders = BTreeSet::new();
    for own in own_folders.into_iter().map(absolute) {
        let top = git::root_of(&own).or(own.starts_with(&current_folder).then_some(&*current_folder));
        folders.extend(
            own.ancestors()
                .take_while(|folder| top.is_none_or(|top| folder.starts_with(top)))
                .map(Path::to_owned),
        );
    }
    folders.iter().filter_map(|folder| kustomization_in(folder)).collect()
}

impl Listed {
    fn add_kustomization(&mut self, path: &Path) {
        let folder = path.parent().unwrap_or(Path::new(""));
        for kustomization in self.documents_once(path) {
            for entry in entries(&kustomization, &["patches", "patchesStrategicMerge", "patchesJson6902"]) {
                self.add_patch(entry, folder);
            }
            let resources = entries(&kustomization, &["resources"]).filter_map(Value::as_str);
            self.resources.extend(resources.filter_map(|resource| identity(&folder.join(resource)).ok()));
            for transformer in entries(&kustomization, &["transformers"]).filter_map(Value::as_str) {
                let inline = transformer.contains('\n').then(|| values(&Source::new(transformer)));
                let settings = inline.unwrap_or_else(|| self.transformer_settings(&folder.join(transformer)));
                settings.iter().for_each(|settings| self.add_transformer(settings, folder));
            }
        }
    }

    /// The documents of a file, or of the resources of a folder's kustomization.
    fn transformer_settings(&mut self, path: &Path) -> Vec<Value> {
        let Some(kustomization) = kustomization_in(path) else { return documents(path) };
        let Some(identity) = identity(path).ok().filter(|identity| !self.seen.contains(identity)) else {
            return Vec::new();
        };
        self.seen.insert(Identity::clone(&identity));
        let mut settings = Vec::new();
        for kustomization in documents(&kustomization) {
            for resource in entries(&kustomization, &["resources"]).filter_map(Value::as_str) {
                settings.extend(self.transformer_settings(&path.join(resource)));
            }
        }
        self.seen.remove(&identity);
        settings
    }

    /// A transformer's paths begin at the kustomization that uses it.
    fn add_transformer(&mut self, settings: &Value, folder: &Path) {
        if settings["kind"].as_str().is_some_and(|kind| kind.starts_with("Patch")) {
            std::iter::once(settings)
                .chain(entries(settings, &["paths"]))
                .for_each(|entry| self.add_patch(entry, folder));
        }
    }

    fn add_patch(&mut self, entry: &Value, folder: &Path) {
        let Some(path) = entry.as_str().or(entry["path"].as_str()).map(|path| folder.join(path)) else {
            return;
        };
        let target = entry["target"]["kind"].as_str().and_then(|kind| kind.parse().ok());
        if let Ok(identity) = identity(&path) {
            self.patches.entry(identity).or_insert(Patch { path: tidied(&path), target });
        }
    }

    fn documents_once(&mut self, path: &Path) -> Vec<Value> {
        if identity(path).is_ok_and(|identity| self.seen.insert(identity)) {
            documents(path)
        } else {
            Vec::new()
        }
    }
}

/// A file that cannot be read lists nothing. It is reported when its own turn comes.
fn documents(path: &Path) -> Vec<Value> {
    let source = path.is_file().then(|| load(path).ok()).flatten();
    source.as_ref().map(values).unwrap_or_default()
}

fn values(source: &Source<'_>) -> Vec<Value> {
    source.documents().filter_map(|document| document.to_value().ok()).collect()
}

fn entries<'v>(document: &'v Value, keys: &'static [&str]) -> impl Iterator<Item = &'v Value> {
    keys.iter().filter_map(|key| document[key].as_array()).flatten()
}
