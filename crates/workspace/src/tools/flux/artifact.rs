//! An ExternalArtifact, as the `copy` steps of its ArtifactGenerator assemble it.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use path_clean::PathClean;
use serde::Deserialize;
use serde_json::Value;

use super::{Reference, source};
use crate::{
    data::typed,
    files::paths,
    tools::{Checkout, Known, Name, Object, Unknown, Unresolved, checkout::fixed_start},
};

/// The folder of the repository in which an artifact's files appear to be. It is never on the disk.
const FOLDER: &str = ".assembled-artifact";

#[derive(Default, Deserialize)]
struct Spec {
    sources: Vec<Reference>,
    artifacts: Vec<Artifact>,
}

#[derive(Default, Deserialize)]
struct Artifact {
    name: String,
    copy: Vec<Step>,
}

#[derive(Debug, Default, Deserialize)]
struct Step {
    /// `@alias/path`, where the path may be a glob.
    from: String,
    /// `@artifact/path`. A path that ends with a slash is a folder.
    to: String,
    exclude: Vec<String>,
}

pub fn names(generator: &Value) -> Vec<Name> {
    let Spec { artifacts, .. } = typed(&generator["spec"]);
    artifacts.iter().map(|artifact| Name::new("ExternalArtifact", &artifact.name)).collect()
}

/// The files that an artifact gets from this repository. Those of other sources are left out.
pub fn checkout(generator: &Object, name: &str, known: &Known<'_>) -> Result<Checkout, Unresolved> {
    let Spec { sources, artifacts } = generator.spec();
    let mut steps = Vec::new();
    let artifact = artifacts.into_iter().find(|artifact| artifact.name == name).unwrap_or_default();
    for step in &artifact.copy {
        let Some((alias, from)) = step.from.trim_start_matches('@').split_once('/') else { continue };
        // An artifact that is made of artifacts could name itself.
        let Some(own) = sources.iter().find(|own| own.alias == alias && own.kind != "ExternalArtifact")
        else {
            continue;
        };
        match source::checkout(own, generator, fixed_start(from), known) {
            Err(Unresolved::Unknown(Unknown::Foreign(_))) => {}
            source => steps.push((step, from, source?)),
        }
    }
    let foreign = || Unknown::Foreign(format!("the artifact `{name}` is made from other repositories"));
    let (.., first) = steps.first().ok_or_else(foreign)?;
    let top = first.top.join(FOLDER);
    let keys =
        steps.iter().map(|(step, _, source)| format!("{step:?} {:?} {:?}", source.top, source.ignores));
    let files = known.loader.memo.get_or(String::from_iter(keys).as_ref(), || {
        let copies = steps.iter().flat_map(|(step, from, source)| copies_of(step, from, source));
        known.loader.files.with_copies(copies.map(|(path, original)| (top.join(path), original)).collect())
    });
    let mut checkout =
        Checkout { assembled_from: Some(first.top.clone()), ..Checkout::whole(&top, known.loader) };
    checkout.loader.files = files.as_ref().clone();
    Ok(checkout)
}

/// The path in the artifact and the real path of each file that one step copies.
fn copies_of(step: &Step, from: &str, source: &Checkout) -> Vec<(PathBuf, PathBuf)> {
    let matcher =
        |glob: &str| Some(GlobBuilder::new(glob).literal_separator(true).build().ok()?.compile_matcher());
    let to = Path::new("/").join(step.to.trim_start_matches("@artifact")).clean();
    let to = to.strip_prefix("/").unwrap_or(&to);
    let start = source.path(fixed_start(from));
    if source.confine(&start).is_err() {
        return Vec::new();
    }
    let own_name = start.file_name().filter(|_| start != source.top).unwrap_or_default();
    if source.loader.files.is_file(&start) {
        let path = if step.to.ends_with('/') { to.join(own_name) } else { to.to_owned() };
        return Vec::from_iter(source.has(&start).then_some((path, start)));
    }

    let pattern = matcher(from).filter(|_| fixed_start(from) != from);
    let excluded: Vec<_> = step.exclude.iter().filter_map(|glob| matcher(glob)).collect();
    let mut copies = Vec::new();
    for entry in source.files_under(&start) {
        let from_top = paths::relative(&source.top, &entry.path);
        let below = paths::relative(&start, &entry.path);
        let name = Path::new(below.file_name().unwrap_or_default());
        let is_excluded =
            excluded.iter().any(|glob| [&from_top, &below, name].iter().any(|path| glob.is_match(path)));
        if !is_excluded && pattern.as_ref().is_none_or(|pattern| pattern.is_match(&from_top)) {
            // A glob copies what is in the folder, and a plain path copies the folder itself.
            let path = if pattern.is_some() { to.join(below) } else { to.join(own_name).join(below) };
            copies.push((path, source.loader.files.original(entry.real_path()).to_owned()));
        }
    }
    copies
}
