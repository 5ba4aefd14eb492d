//! The keys of `blanketops.toml`. The comments on them are the descriptions in its JSON Schema.

use std::{
    collections::BTreeMap,
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
};

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::Text;

/// The settings of the blanketops command for one repository. Paths begin at this file's folder.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "blanketops.toml")]
pub struct File {
    /// The release of the platform to judge by, such as "0.8", or a list of releases. "none" is the contract alone.
    #[schemars(with = "Option<OneOrMany>")]
    pub platform: Option<Spanned<OneOrMany>>,
    /// Each set holds all that its namespaces hold, so a missing reference is an error.
    pub complete: bool,
    /// Whether kustomizations and charts are rendered. Unset means true.
    pub render: Option<bool>,
    /// The seconds that rendering one root may take.
    pub render_timeout: Option<NonZeroU64>,
    /// Use the network, for git repositories and remote bases.
    pub remote: bool,
    /// The seconds that one fetch may take.
    pub remote_timeout: Option<NonZeroU64>,
    /// The namespace of resources that have none.
    #[schemars(with = "Option<String>")]
    pub namespace: Option<Text>,
    /// The supported runtimes, in place of the platform's.
    pub runtime: Vec<String>,
    /// Globs for the files and folders to leave out.
    #[schemars(with = "Vec<String>")]
    pub exclude: Vec<Text>,
    /// The rules not to report.
    #[schemars(with = "Vec<String>")]
    pub ignore: Vec<Text>,
    /// Exit with 1 for warnings too.
    pub deny_warnings: bool,
    /// Exit with 0 when there is nothing to check.
    pub allow_empty: bool,
    /// How many files to read, or roots to render, at once.
    pub jobs: Option<NonZeroUsize>,
    /// The form of the report.
    pub format: Option<Format>,
    /// The file of known findings, which `--write-baseline` writes.
    pub baseline: Option<PathBuf>,
    /// The git revision to compare with.
    pub against: Option<String>,
    /// The resources that this change may delete, each as "Environment NAMESPACE/NAME", which " in CLUSTER" may follow.
    #[schemars(with = "Vec<String>")]
    pub allow_deletion: Vec<Text>,
    /// For each glob, the rules not to report in the files that match it.
    #[schemars(with = "BTreeMap<String, Vec<String>>")]
    pub per_path_ignores: BTreeMap<Text, Vec<Text>>,
    /// The version of Kubernetes that charts are rendered for, such as "1.31.0". Unset means helm's own.
    pub kube_version: Option<String>,
    /// A stand-in for each `${NAME}` that comes from a Secret, or from a ConfigMap that is not in the repository.
    pub variables: BTreeMap<String, String>,
    /// The sources of Flux or Argo CD that are this repository, where its files do not say so.
    pub source: Vec<Source>,
    /// The ways in which charts are installed. Each is one root.
    pub chart: Vec<Chart>,
    /// The roots that go to one cluster, and so are one set.
    pub group: Vec<Group>,
    /// The team's own rules.
    pub rule: Vec<Rule>,
}

/// One text, or a list of them.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "write a string in quotes, or a list of them")]
pub enum OneOrMany {
    /// One.
    One(String),
    /// Any number.
    Many(Vec<String>),
}

impl OneOrMany {
    pub(crate) fn texts(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}

/// A source of Flux or Argo CD that is made from this repository.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// The name of Flux's source, of any kind.
    pub name: Option<String>,
    /// The URL of the source.
    pub url: Option<String>,
    /// The folder at which the source begins.
    #[schemars(with = "String")]
    pub path: Text,
}

/// One way in which a chart is installed.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Chart {
    /// The chart's folder.
    #[schemars(with = "String")]
    pub path: Text,
    /// The files of values. A later one overrides an earlier one.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub values: Vec<Text>,
    /// The namespace of the Helm release.
    #[schemars(with = "Option<String>")]
    pub namespace: Option<Text>,
    /// The name of the Helm release.
    #[schemars(with = "Option<String>")]
    pub release: Option<Text>,
}

/// Roots that go to one cluster.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// The folders of the roots, or their names as reports give them.
    #[schemars(with = "Vec<String>")]
    pub roots: Vec<Text>,
}

/// A rule of the team's own.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The name that reports, `ignore` and the ignore annotation use.
    #[schemars(with = "String")]
    pub name: Text,
    /// The kinds that it looks at.
    #[schemars(with = "Vec<String>")]
    pub kinds: Vec<Text>,
    /// A CEL expression that says which resources it applies to.
    #[schemars(with = "Option<String>")]
    pub when: Option<Text>,
    /// A CEL expression that must be true.
    #[schemars(with = "String")]
    pub require: Text,
    /// The field that a finding points at.
    #[schemars(with = "Option<String>")]
    pub path: Option<Text>,
    /// What a finding says.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// How much a finding matters. Unset means "error".
    pub severity: Option<Severity>,
}

/// How much a finding matters.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It makes the resource invalid.
    Error,
    /// It is only reported.
    Warning,
}

/// The form of a report.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Each finding with an excerpt
    Text,
    /// One line for each finding
    Concise,
    /// For programs
    Json,
    /// Annotations in a GitHub workflow
    Github,
    /// For code scanning
    Sarif,
}
