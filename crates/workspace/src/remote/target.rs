//! The two rules that need git: what to fetch for a resource, and what the commit must hold.

use std::{collections::HashSet, io, path::Path};

use blanketops_contract::{
    FieldPath, Kind, Rule, Violation,
    check::Resource,
    delivery::TYPE_LABEL,
    manifest::Source,
    text::{printable, quoted},
};
use path_clean::PathClean;
use serde_json::Value;

use crate::files::paths::{self, KUSTOMIZATION_FILES};

const OF_DEPLOYMENT: [&str; 4] =
    ["manifestsRepo.url", "manifestsRepo.ref", "manifestsRepo.path", "manifestsRepo.strategy"];
const OF_PACKAGE: [&str; 4] =
    ["stateRepository.url", "stateRepository.ref", "stateRepository.path", "stateRepository.strategy"];

/// The files of a fetched commit.
pub trait Commit {
    /// Looks at a path from the repository's root, which is the empty path.
    fn open(&mut self, path: &str) -> io::Result<TreeEntry>;
}

/// What a [`Commit`] has at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TreeEntry {
    /// Nothing.
    Missing,
    /// A file with these bytes.
    File(Vec<u8>),
    /// A folder with these files at any depth, each as a path from the folder.
    Folder(Vec<String>),
}

/// Why a commit could not be fetched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FetchError {
    /// The repository did not answer, or refused, for this reason.
    Unreachable(String),
    /// The repository answered, and lacks the ref.
    NoSuchRef,
}

/// A Deployment's `manifestsRepo` or a Package's `stateRepository`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    field: &'static str,
    url: String,
    git_ref: String,
    path: String,
    layout: Layout,
    /// Whether the controller makes the folder if it is not there.
    is_created: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Layout {
    Kustomization,
    Chart,
    Plain,
}

impl Layout {
    /// Which of a folder's files would be applied, and as what.
    fn files_to_apply(self, files: &[String]) -> (Vec<&String>, Self) {
        let those = |is_wanted: &dyn Fn(&str) -> bool| {
            files.iter().filter(|file| is_wanted(file)).collect::<Vec<_>>()
        };
        let is_yaml = |file: &str| file.ends_with(".yaml") || file.ends_with(".yml");
        let own = those(&|file| KUSTOMIZATION_FILES.contains(&file));
        match self {
            Self::Chart => (those(&|file| file == "Chart.yaml"), self),
            Self::Plain => (those(&is_yaml), self),
            Self::Kustomization if !own.is_empty() => (own, self),
            // Flux then takes every YAML file, but of a folder with a kustomization only that.
            Self::Kustomization => {
                let nested = files.iter().filter_map(|file| file.rsplit_once('/'));
                let kustomizations = nested.filter(|(_, name)| KUSTOMIZATION_FILES.contains(name));
                let kustomized: HashSet<_> = kustomizations.map(|(folder, _)| folder).collect();
                let is_applied = |file: &str| {
                    let end = file.match_indices('/').find(|(at, _)| kustomized.contains(&file[..*at]));
                    end.map_or(is_yaml(file), |(at, _)| KUSTOMIZATION_FILES.contains(&&file[at + 1..]))
                };
                (those(&is_applied), Self::Plain)
            }
        }
    }
}

impl Target {
    /// The repository that a resource names, unless its `url` or `ref` is not valid.
    pub fn of(resource: &Resource<'_>, has_release: bool) -> Option<Self> {
        let (field, keys) = match resource.id().kind() {
            Kind::Deployment => ("manifestsRepo", OF_DEPLOYMENT),
            Kind::Package => ("stateRepository", OF_PACKAGE),
            _ => return None,
        };
        let [url, git_ref, path, strategy] = keys.map(|key| resource.text(key));
        let url = url.filter(|url| !url.is_empty())?;
        let path = path.unwrap_or_default();
        let reconciler =
            (field == "manifestsRepo").then(|| resource.text("reconciliationStrategy")).flatten();
        let layout = match (strategy, reconciler) {
            (Some("kustomization" | "kustomize"), _) => Layout::Kustomization,
            (Some("helm"), _) | (_, Some("helm")) => Layout::Chart,
            _ => Layout::Plain,
        };
        let data = resource.data();
        let overlay = data["metadata"]["labels"][TYPE_LABEL].as_str().map(|name| format!("overlays/{name}"));
        let is_created = has_release && reconciler == Some("kustomize") && overlay == Some(from_root(path));
        Some(Self { is_created, field, url: url.into(), git_ref: git_ref?.into(), path: path.into(), layout })
    }

    fn path_of(&self, key: &str) -> FieldPath {
        FieldPath::from_pointer(&format!("/spec/contract/{}/{key}", self.field))
    }

    /// Returns the URL. It has an allowed scheme and no credentials, and does not begin with `-`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Returns the branch, tag or commit. Without one, fetch the default branch.
    pub fn git_ref(&self) -> Option<&str> {
        Some(&*self.git_ref).filter(|name| !name.is_empty())
    }

    /// Returns the `unreachable-repository` violation for a fetch that failed.
    pub fn unreachable(&self, error: &FetchError) -> Violation {
        let (key, message, help) = match (error, self.git_ref()) {
            (FetchError::Unreachable(why), _) => {
                ("url", format!("{} cannot be fetched", quoted(&self.url)), &**why)
            }
            (_, Some(name)) => (
                "ref",
                format!("the repository has no {}", quoted(name)),
                "name a branch, tag or commit that it has",
            ),
            (_, None) => ("url", "the repository has no default branch".to_owned(), "push one, or set `ref`"),
        };
        Violation::new(Rule::UnreachableRepository, self.path_of(key), message).with_help(printable(help))
    }

    /// Returns the `invalid-manifests` violation, if the commit lacks what the strategy needs at `path`.
    pub fn judge(&self, commit: &mut dyn Commit) -> Option<Violation> {
        if self.path.is_empty() {
            return None;
        }
        let why = self.inspect(commit).err()?;
        Some(Violation::new(Rule::InvalidManifests, self.path_of("path"), why))
    }

    fn inspect(&self, commit: &mut dyn Commit) -> Result<(), String> {
        let path = from_root(&self.path);
        let files = match (open(commit, &path)?, self.layout) {
            (TreeEntry::Missing, _) if self.is_created => return Ok(()),
            (TreeEntry::Missing, _) => return Err(format!("{} is not in that commit", quoted(&self.path))),
            (TreeEntry::File(_), Layout::Chart) => {
                return Err(format!("{} is a file, and a chart is a folder", quoted(&path)));
            }
            (TreeEntry::File(bytes), layout) => {
                return parse(&path, bytes, layout).and_then(|count| some_objects(&path, count));
            }
            (TreeEntry::Folder(files), _) => files,
        };
        let (wanted, layout) = self.layout.files_to_apply(&files);
        if wanted.is_empty() {
            let lack = if layout == Layout::Chart { "Chart.yaml" } else { "YAML file" };
            return Err(format!("the folder {} has no {lack}", quoted(&self.path)));
        }
        let mut count = 0;
        for file in wanted.iter().map(|file| format!("{path}/{file}").trim_start_matches('/').to_owned()) {
            let TreeEntry::File(bytes) = open(commit, &file)? else {
                return Err(format!("{} is not a file", quoted(&file)));
            };
            count += parse(&file, bytes, layout)?;
        }
        some_objects(&self.path, count)
    }
}

/// The path without `.` and `..`. The root itself is the empty one.
fn from_root(path: &str) -> String {
    paths::portable(&Path::new("/").join(path).clean()).trim_start_matches('/').to_owned()
}

fn open(commit: &mut dyn Commit, path: &str) -> Result<TreeEntry, String> {
    let cause =
        |error: io::Error| format!("{} cannot be read: {}", quoted(path), printable(&error.to_string()));
    commit.open(path).map_err(cause)
}

fn some_objects(path: &str, count: usize) -> Result<(), String> {
    if count == 0 { Err(format!("there is nothing to apply in {}", quoted(path))) } else { Ok(()) }
}

/// Counts a file's documents, if each is what the layout needs.
fn parse(file: &str, bytes: Vec<u8>, layout: Layout) -> Result<usize, String> {
    let is_kustomization = KUSTOMIZATION_FILES.contains(&file.rsplit('/').next().unwrap_or(file));
    let has = |tree: &Value, key: &str| !tree[key].is_null() && tree[key] != "";
    let source = Source::from_bytes(bytes);
    let mut count = 0;
    for document in source.documents() {
        let tree = &document.to_value().map_err(|error| {
            let cause = document.problems().first().map_or(error.to_string(), ToString::to_string);
            format!("{} does not parse: {cause}", quoted(file))
        })?;
        let (fits, what) = match (layout, tree["kind"].as_str()) {
            (Layout::Chart, _) => {
                (has(tree, "name") && has(tree, "version"), "a chart with a `name` and a `version`")
            }
            (Layout::Plain, _) if !is_kustomization => (
                has(tree, "apiVersion") && has(tree, "kind"),
                "Kubernetes objects, each with `apiVersion` and `kind`",
            ),
            (_, None) => (tree.is_object() && is_kustomization, "a kustomization"),
            (_, Some(kind)) => (matches!(kind, "Kustomization" | "Component"), "a kustomization"),
        };
        if !fits {
            return Err(format!("{} does not hold {what}", quoted(file)));
        }
        count += 1;
    }
    Ok(count)
}
