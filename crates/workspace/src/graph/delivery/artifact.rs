//! An ExternalArtifact, as the `copy` steps of its ArtifactGenerator assemble it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use globset::GlobBuilder;
use path_clean::PathClean;
use serde_json::Value;

use super::{
    Object,
    expansion::{Expansion, Patience},
    site::{Need, SiteId},
    source::Source,
};
use crate::{
    files::{Files, paths},
    graph::Tree,
    sources::values::{items, text, texts},
};

impl Expansion<'_> {
    /// There is none if nothing of it comes from this repository.
    pub fn artifact(
        &mut self,
        site: SiteId,
        generator: &Object,
        name: &str,
        patience: Patience,
    ) -> Result<Option<Source>, Need> {
        let key = (site, name.to_owned());
        if let Some(known) = self.repositories.artifacts.get(&key) {
            return Ok(known.clone());
        }
        let artifact = items(&generator.spec()["artifacts"]).iter().find(|artifact| artifact["name"] == name);
        let mut copies = BTreeMap::new();
        let mut top = None;
        for step in items(&artifact.unwrap_or(&Value::Null)["copy"]) {
            let Some((alias, from)) = text(&step["from"]).trim_start_matches('@').split_once('/') else {
                continue;
            };
            // An artifact of artifacts could name itself.
            let reference = items(&generator.spec()["sources"])
                .iter()
                .find(|source| source["alias"] == alias && source["kind"] != "ExternalArtifact");
            let Some(reference) = reference else { continue };
            if let Some(source) = self.flux_source(site, generator, reference, fixed_start(from), patience)? {
                copies.extend(copies_of(step, from, &source.tree, &self.sources.files));
                top.get_or_insert(source.top);
            }
        }
        let source = top.map(|top| {
            let folder = top.join(paths::ARTIFACTS_FOLDER).join(self.sources.files.copy_count().to_string());
            self.sources
                .files
                .add_copies(copies.into_iter().map(|(path, original)| (folder.join(path), original)));
            Source { tree: Tree::whole(&folder), top }
        });
        self.repositories.artifacts.insert(key, source.clone());
        Ok(source)
    }
}

/// The folders at the start of a glob that have no wildcard.
pub fn fixed_start(glob: &str) -> &str {
    match glob.find(['*', '?', '[', '{']) {
        Some(wildcard) => &glob[..glob[..wildcard].rfind('/').unwrap_or(0)],
        None => glob,
    }
}

/// The path in the artifact and the real path of each file that one step copies.
fn copies_of(step: &Value, from: &str, tree: &Tree, files: &Files) -> Vec<(PathBuf, PathBuf)> {
    let matcher = |glob: &str| {
        GlobBuilder::new(glob).literal_separator(true).build().ok().map(|glob| glob.compile_matcher())
    };
    let written_to = text(&step["to"]).trim_start_matches("@artifact");
    let to = Path::new("/").join(written_to).clean();
    let to = to.strip_prefix("/").unwrap_or(&to);
    let start = tree.path(fixed_start(from), files);
    if tree.objection_to(&start).is_some() {
        return Vec::new();
    }
    let own_name = start.file_name().filter(|_| start != tree.top).unwrap_or_default();
    if files.is_file(&start) {
        let path = if written_to.ends_with('/') { to.join(own_name) } else { to.to_owned() };
        return Vec::from_iter(tree.keeps(&start).then_some((path, start)));
    }

    let pattern = matcher(from).filter(|_| fixed_start(from) != from);
    let excluded: Vec<_> = texts(&step["exclude"]).filter_map(matcher).collect();
    let mut copies = Vec::new();
    for met in tree.files_under(&start, files) {
        let from_top = paths::relative(&tree.top, &met.path);
        let below = paths::relative(&start, &met.path);
        let name = Path::new(below.file_name().unwrap_or_default());
        let is_excluded =
            excluded.iter().any(|glob| [&from_top, &below, name].iter().any(|path| glob.is_match(path)));
        if is_excluded || pattern.as_ref().is_some_and(|pattern| !pattern.is_match(&from_top)) {
            continue;
        }
        // A glob copies what is in the folder, and a plain path the folder itself.
        let path = if pattern.is_some() { to.join(below) } else { to.join(own_name).join(below) };
        copies.push((path, met.behind_link.unwrap_or(met.path)));
    }
    copies
}
