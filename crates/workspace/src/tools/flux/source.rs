//! Flux's sources: whether one is this repository, and which of its files Flux leaves out.

use std::{path::Path, sync::Arc};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use serde_json::Value;

use super::{Reference, artifact, bootstrap::FLUX_SYSTEM};
use crate::{
    data::{group_of, kind_of, name_of},
    files::{Ignoring, Loader, paths},
    tools::{Checkout, Known, Name, Object, Unknown, Unresolved},
};

/// What Flux leaves out of a source that has no pattern of its own, as far as a build could read it.
const IGNORED_BY_DEFAULT: &str = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\n\
    cloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml";

/// The `spec` of a GitRepository, an OCIRepository or a Bucket.
#[derive(Default, Deserialize)]
pub struct Spec {
    pub url: String,
    pub r#ref: Ref,
    /// Patterns as in `.gitignore`. They add to those of the repository's `.sourceignore` files.
    ignore: String,
}

#[derive(Default, Deserialize)]
pub struct Ref {
    pub branch: String,
}

pub fn names(document: &Value) -> Vec<Name> {
    match (group_of(document), kind_of(document)) {
        ("source.toolkit.fluxcd.io", kind) => vec![Name::new(kind, name_of(document))],
        ("source.extensions.fluxcd.io", "ArtifactGenerator") => artifact::names(document),
        _ => Vec::new(),
    }
}

pub type Fetched = Result<Checkout, Unresolved>;

/// The files of the source that an object refers to, and from which it wants `path`.
pub fn checkout(to: &Reference, from: &Object, path: &str, known: &Known<'_>) -> Fetched {
    let Reference { kind, name, .. } = to;
    let namespace = to.namespace.as_deref().unwrap_or(from.namespace());
    let source = known.inputs.find(kind, name, namespace);
    let spec: Spec = source.map(Object::spec).unwrap_or_default();
    let own_branch = &known.repository.branch;
    let top = match &**kind {
        _ if let Some(top) = known.listed_top(Some(name), &spec.url) => Some(top),
        "GitRepository" if name == FLUX_SYSTEM => Some(known.top_for(path)),
        "GitRepository" => {
            known.input(kind, name, namespace)?;
            let is_another_branch =
                !own_branch.is_empty() && !["", own_branch].contains(&&*spec.r#ref.branch);
            if is_another_branch { None } else { known.top_of_url(&spec.url, path) }
        }
        "ExternalArtifact" if let Some(generator) = known.input(kind, name, namespace)? => {
            return artifact::checkout(generator, name, known);
        }
        // Any other kind is this repository only if a `[[source]]` names its URL, so only then is it worth waiting for.
        _ if known.project.settings.file.source.iter().any(|entry| entry.url.is_some()) => {
            known.input(kind, name, namespace).map(|_| None)?
        }
        _ => None,
    };
    let origin = if spec.url.is_empty() { format!("the {kind} `{name}`") } else { spec.url };
    let mut checkout =
        Checkout::whole(&top.ok_or(Unknown::Foreign(format!("it comes from {origin}")))?, known.loader);
    checkout.ignores =
        known.loader.memo.get_or(&checkout.top, || ignore_files(&checkout.top, known.loader)).to_vec();
    checkout.ignores.extend(matcher(&checkout.top, &spec.ignore));
    if checkout.ignores.is_empty() {
        let defaults = known.loader.memo.get_or(&checkout.top, || matcher(&checkout.top, IGNORED_BY_DEFAULT));
        checkout.ignores.extend(defaults.as_ref().clone());
    }
    Ok(checkout)
}

/// The patterns of each `.sourceignore` in a repository, outermost first.
fn ignore_files(top: &Path, loader: &Loader) -> Vec<Arc<Gitignore>> {
    let is_wanted = |path: &Path, is_folder| is_folder || path.ends_with(".sourceignore");
    let mut found = loader.files.walk(top, Ignoring::Matched, &is_wanted).files;
    found.sort_by_key(|entry| entry.path.components().count());
    let files = found.iter().filter_map(|entry| Some((&entry.path, loader.load(entry.real_path())?)));
    files.filter_map(|(path, file)| matcher(paths::folder_of(path), file.text())).collect()
}

/// A pattern that is not valid matches nothing, as in git.
fn matcher(folder: &Path, patterns: &str) -> Option<Arc<Gitignore>> {
    let mut builder = GitignoreBuilder::new(folder);
    patterns.lines().for_each(|pattern| _ = builder.add_line(None, pattern));
    builder.build().ok().filter(|matcher| !matcher.is_empty()).map(Arc::new)
}
