//! Marks the files that a kustomization lists as patches: they are fragments, not resources.

use std::{collections::HashSet, path::Path};

use blanketops_contract::check::Role;
use serde_json::Value;

use super::{
    load,
    walk::{File, Identity, identity, is_kustomization},
};

pub fn mark(files: &mut [File]) {
    let (mut patches, mut resources) = (HashSet::new(), HashSet::new());
    for file in files.iter().filter(|file| is_kustomization(&file.path) && file.path.is_file()) {
        // One that cannot be read lists nothing. It is reported when its own turn comes.
        let Ok(source) = load(&file.path) else { continue };
        let folder = file.path.parent().unwrap_or(Path::new(""));
        for kustomization in source.documents().filter_map(|document| document.to_value().ok()) {
            patches.extend(listed(
                &kustomization,
                &["patches", "patchesStrategicMerge", "patchesJson6902"],
                folder,
            ));
            resources.extend(listed(&kustomization, &["resources"], folder));
        }
    }
    for file in files.iter_mut().filter(|file| file.role == Role::Found) {
        if file
            .identity
            .as_ref()
            .is_some_and(|identity| patches.contains(identity) && !resources.contains(identity))
        {
            file.role = Role::Fragment;
        }
    }
}

fn listed(kustomization: &Value, keys: &[&str], folder: &Path) -> Vec<Identity> {
    let entries = keys.iter().filter_map(|key| kustomization[key].as_array()).flatten();
    let paths = entries.filter_map(|entry| entry.as_str().or(entry["path"].as_str()));
    paths.filter_map(|path| identity(&folder.join(path)).ok()).collect()
}
