//! What an owner would deliver if it ran once more with its old spec, on today's files.

use std::collections::HashSet;

use serde_json::Value;

use crate::{
    data::{documents_in, kind_of, name_of},
    files::{File, paths},
    findings::Workspace,
    repository::Root,
};

/// The kind and the name of each object.
pub type Names = HashSet<(String, String)>;

/// What is known to be in the output of an earlier root today. `None` means that nothing can leave it.
pub fn output_today(root: &Root, today: &Workspace) -> Option<Names> {
    let differs = |file: &File| {
        let bytes = today.files.read(&file.path).ok().and_then(|content| content.bytes);
        bytes.as_deref() != file.bytes.as_deref()
    };
    // No tool prunes for a path that is missing.
    if root.revision.is_some() || !today.files.is_folder(&root.folder) || !root.files.iter().any(differs) {
        return None;
    }
    let name = |data: &Value| (kind_of(data).to_owned(), name_of(data).to_owned());
    let heirs =
        today.repository.roots.iter().filter(|other| other.folder == root.folder && other.revision.is_none());
    let mut names: Names =
        heirs.flat_map(Root::documents).map(|document| name(&document.delivered_data())).collect();
    if root.recipe.build().is_some_and(|build| build.is_plain) {
        for entry in
            today.files.all_under(&root.folder).iter().filter(|entry| paths::is_manifest(&entry.path))
        {
            let bytes = today.files.read(entry.real_path()).ok().and_then(|content| content.bytes);
            names.extend(documents_in(&String::from_utf8_lossy(&bytes.unwrap_or_default())).iter().map(name));
        }
    }
    Some(names)
}
