//! kustomize: what a build reads, how it is staged, and which of its settings gave a field its value.

mod build;
mod field;
mod history;
mod kustomization;
mod layer;
mod origin;
mod reader;
mod references;
mod setters;
mod staging;
mod target;
#[cfg(test)]
mod tests;

use std::{collections::HashSet, path::Path};

pub use build::{Additions, Build};
pub use field::Field;
pub use history::History;
pub use kustomization::{Body, Image, Kustomization};
pub use layer::{Applied, Layer, ListedPatch};
pub use origin::{Origin, Origins};
pub use target::Target;

use crate::files::{File, Loader, paths};

/// The builds of those of these kustomizations that no other includes, each with its folder.
pub fn standalone<'p>(kustomizations: &[(&'p Path, File)], loader: &Loader) -> Vec<(&'p Path, Build)> {
    let mut folders = Vec::new();
    let mut included = HashSet::new();
    for (path, file) in kustomizations {
        let folder = paths::folder_of(path);
        let kustomization = Kustomization::of_file(file);
        // A Component is never built by itself, so a folder that only a Component includes is still a root.
        if !kustomization.is_component() {
            let real = |written| loader.files.real(&folder.join(written));
            included.extend(kustomization.included_folders().map(real));
        }
        folders.push((kustomization.is_component(), folder));
    }
    // Those that no other includes come first. What is left after them is a cycle, which must get its error too.
    folders.sort_by_key(|&(is_component, folder)| (is_component, included.contains(folder)));
    let mut builds = Vec::new();
    let mut read = HashSet::new();
    // A folder that is taken for a root may turn out to be included through a Component, or an excluded folder.
    let mut inside_others = HashSet::new();
    for (is_component, folder) in folders {
        if !read.contains(folder)
            && let Some(build) = Build::of_folder(folder, loader)
        {
            let inner = || build.layers[1..].iter().map(|layer| layer.folder.clone());
            read.extend(inner());
            inside_others.extend(inner().filter(|_| !is_component));
            builds.push((folder, build));
        }
    }
    builds.retain(|(folder, _)| !inside_others.contains(*folder));
    builds
}
