//! Flux's sources: whether one is this repository, and which of its files Flux leaves out.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use path_clean::PathClean;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Reference, artifact,
    bootstrap::{FLUX_SYSTEM, OPERATOR_LABEL},
};
use crate::{
    data::{group_of, kind_of, name_of},
    files::{Entry, Ignoring, Loader, paths},
    tools::{Checkout, Known, Name, Object, Pin, Unknown, Unresolved},
};

/// What Flux leaves out of a source that has no pattern of its own, as far as a build could read it.
const IGNORED_BY_DEFAULT: &str = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\n\
    cloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml";

/// Sources that include each other would otherwise never end.
const MAX_INCLUDE_DEPTH: usize = 3;

/// The `spec` of a GitRepository, an OCIRepository or a Bucket.
#[derive(Default, Deserialize)]
pub struct Spec {
    pub url: String,
    pub r#ref: Ref,
    /// Patterns as in `.gitignore`. They add to those of the repository's `.sourceignore` files.
    ignore: String,
    /// If there are any, only these folders are checked out.
    sparse_checkout: Vec<String>,
    include: Vec<Include>,
}

/// The first of these that is set counts.
#[derive(Default, Deserialize)]
pub struct Ref {
    commit: String,
    name: String,
    semver: String,
    tag: String,
    branch: String,
}

/// Another GitRepository whose files are copied into this one.
#[derive(Default, Deserialize)]
struct Include {
    repository: Reference,
    from_path: String,
    /// The default is the other source's name.
    to_path: String,
}

impl Ref {
    pub fn branch_name(&self) -> &str {
        self.name.strip_prefix("refs/heads/").unwrap_or(&self.branch)
    }

    fn pin(&self) -> Pin<'_> {
        match [&self.commit, &self.name, &self.semver, &self.tag].iter().position(|field| !field.is_empty()) {
            Some(0) => Pin::Name(&self.commit),
            Some(1) => Pin::Name(&self.name),
            Some(2) => Pin::Range(&self.semver),
            Some(_) => Pin::Name(&self.tag),
            None => Pin::Name(&self.branch),
        }
    }
}

/// The source that a cluster was bootstrapped from is also listed under [`Name::ANY`].
pub fn names(document: &Value) -> Vec<Name> {
    match (group_of(document), kind_of(document)) {
        ("source.toolkit.fluxcd.io", kind) => {
            let names = [name_of(document)].into_iter().chain(is_bootstrap(document).then_some(Name::ANY));
            names.map(|name| Name::new(kind, name)).collect()
        }
        ("source.extensions.fluxcd.io", "ArtifactGenerator") => artifact::names(document),
        _ => Vec::new(),
    }
}

fn is_bootstrap(source: &Value) -> bool {
    name_of(source) == FLUX_SYSTEM || source["metadata"]["labels"][OPERATOR_LABEL].is_string()
}

pub type Fetched = Result<Checkout, Unresolved>;

/// The files of the source that an object refers to, and from which it wants `path`.
pub fn checkout(to: &Reference, from: &Object, path: &str, known: &Known<'_>) -> Fetched {
    with_includes(to, from, path, known, MAX_INCLUDE_DEPTH)
}

fn with_includes(to: &Reference, from: &Object, path: &str, known: &Known<'_>, depth: usize) -> Fetched {
    let Reference { kind, name, .. } = to;
    let namespace = to.namespace.as_deref().unwrap_or(from.namespace());
    let source = known.inputs.find(kind, name, namespace);
    let spec: Spec = source.map(Object::spec).unwrap_or_default();
    let top = match &**kind {
        _ if let Some(top) = known.listed_top(Some(name), &spec.url) => Some(top),
        "GitRepository" if name == FLUX_SYSTEM || source.is_some_and(|source| is_bootstrap(&source.data)) => {
            Some(known.top_for(path))
        }
        "GitRepository" => {
            known.input(kind, name, namespace)?;
            // A folder that is included from another source cannot show that this one is here.
            let is_included =
                spec.include.iter().any(|include| Path::new(path).clean().starts_with(include.folder()));
            known.top_of_url(&spec.url, if is_included { "." } else { path })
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
    let origin = if spec.url.is_empty() { format!("the {kind} `{name}`") } else { spec.url.clone() };
    let mut checkout =
        Checkout::whole(&top.ok_or(Unknown::Foreign(format!("it comes from {origin}")))?, known.loader);
    if let Some(source) = source.filter(|_| kind == "GitRepository") {
        checkout = known.at_pin(checkout, spec.r#ref.pin(), path, source.location.key("/spec/ref"))?;
        checkout.sparse = spec.sparse_checkout.iter().map(|folder| checkout.path(folder)).collect();
        for include in spec.include.iter().filter(|_| depth > 0) {
            include.add_to(&mut checkout, source, known, depth - 1)?;
        }
    }
    checkout.ignores =
        known.loader.memo.get_or(&checkout.top, || ignore_files(&checkout.top, known.loader)).to_vec();
    checkout.ignores.extend(matcher(&checkout.top, &spec.ignore));
    if checkout.ignores.is_empty() {
        let defaults = known.loader.memo.get_or(&checkout.top, || matcher(&checkout.top, IGNORED_BY_DEFAULT));
        checkout.ignores.extend(defaults.as_ref().clone());
    }
    Ok(checkout)
}

impl Include {
    fn folder(&self) -> PathBuf {
        let written = if self.to_path.is_empty() { &self.repository.name } else { &self.to_path };
        Path::new(written.trim_start_matches('/')).clean()
    }

    fn add_to(
        &self,
        checkout: &mut Checkout,
        source: &Object,
        known: &Known<'_>,
        depth: usize,
    ) -> Result<(), Unresolved> {
        let to = checkout.top.join(self.folder()).clean();
        let reference = Reference { kind: "GitRepository".to_owned(), ..self.repository.clone() };
        let other = match with_includes(&reference, source, &self.from_path, known, depth) {
            Err(Unresolved::Unknown(Unknown::Foreign(_))) => {
                checkout.foreign.push(to);
                return Ok(());
            }
            other => other?,
        };
        let from = other.path(&self.from_path);
        let entries = other.confine(&from).map(|()| other.files_under(&from)).into_iter().flatten();
        let original = |entry: &Entry| other.loader.files.original(entry.real_path()).to_owned();
        let copies = entries.map(|entry| (to.join(paths::relative(&from, &entry.path)), original(&entry)));
        checkout.loader.files = checkout.loader.files.with_copies(copies.collect());
        checkout.sparse.extend((!checkout.sparse.is_empty()).then_some(to));
        Ok(())
    }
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
