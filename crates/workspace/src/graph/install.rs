//! A root that helm renders: a chart with its dependencies, and one way in which it is installed.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use blanketops_contract::{Kind, Version};
use blanketops_contract_settings::Settings;
use serde_json::Value;

use super::Reach;
use crate::{
    files::paths::{self, CHART_FILE},
    render::{Piece, Program, Staged},
    sources::{
        Chart, Dependency, FileId, Sources, Spot, Words,
        values::{documents_in, text},
    },
};

const VALUES_FILE: &str = "values.yaml";
/// What helm calls a release without a name.
const UNNAMED: &str = "release-name";
/// Dependencies that name each other would otherwise be copied for ever.
const MAX_DEPENDENCIES: usize = 1000;

#[derive(Clone)]
pub struct Install {
    pub chart_file: FileId,
    pub is_library: bool,
    /// By their paths in the chart. Helm wants dependencies inside it, so those from elsewhere are under `charts`.
    pub files: BTreeMap<PathBuf, FileId>,
    /// The folders of those dependencies.
    pub local_dependencies: Vec<PathBuf>,
    /// Its own dependencies that are not in the repository.
    pub remote_dependencies: Vec<Dependency>,
    /// Weakest first.
    pub values: Vec<Values>,
    /// Whether those take the place of the chart's own.
    pub replaces_own_values: bool,
    /// A Secret or a ConfigMap that holds more values, and cannot be seen.
    pub unseen_values: Option<String>,
    pub namespace: Option<String>,
    pub release: Option<String>,
    pub kube_version: Option<String>,
    /// Beside ours.
    pub api_versions: Vec<String>,
    /// Each has one layer.
    pub post_renderers: Vec<Reach>,
    /// Whether a `[[chart]]` says that it is installed so.
    pub is_listed: bool,
}

#[derive(Clone)]
pub enum Values {
    File(FileId),
    Inline {
        text: String,
        spot: Spot,
    },
    /// A key in the syntax of `--set`.
    Single {
        key: String,
        value: String,
        is_string: bool,
        spot: Spot,
    },
}

/// How far `file://` dependencies are followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// As Flux and Argo CD do.
    FirstLevel,
    Any,
}

impl Install {
    /// The chart in a folder with its own values, if there is one.
    pub fn of_folder(folder: &Path, depth: Depth, sources: &mut Sources) -> Option<Self> {
        let chart_file = sources.load(&sources.files.real(&folder.join(CHART_FILE)))?;
        let mut install = Self {
            chart_file,
            is_library: chart_in(chart_file, sources).is_library,
            files: BTreeMap::new(),
            local_dependencies: Vec::new(),
            remote_dependencies: Vec::new(),
            values: Vec::new(),
            replaces_own_values: false,
            unseen_values: None,
            namespace: None,
            release: None,
            kube_version: None,
            api_versions: Vec::new(),
            post_renderers: Vec::new(),
            is_listed: false,
        };
        // Each chart that is still to be added: the folders on the way to it, and its path in the first chart.
        let mut waiting = vec![(vec![folder.to_owned()], PathBuf::new())];
        while let Some((way, in_chart)) = waiting.pop() {
            let own_folder = &way[way.len() - 1];
            install.add_files(own_folder, &in_chart, sources);
            let is_first = way.len() == 1;
            if !is_first && depth == Depth::FirstLevel {
                continue;
            }
            for dependency in install.missing_dependencies(&in_chart, sources) {
                let Some(path) = dependency.local_path() else {
                    install.remote_dependencies.extend(is_first.then_some(dependency));
                    continue;
                };
                let inner = sources.files.real(&own_folder.join(path));
                if !way.contains(&inner) && install.local_dependencies.len() < MAX_DEPENDENCIES {
                    install.local_dependencies.push(inner.clone());
                    waiting.push((
                        [&way[..], &[inner]].concat(),
                        in_chart.join("charts").join(&dependency.name),
                    ));
                }
            }
        }
        Some(install)
    }

    fn add_files(&mut self, folder: &Path, in_chart: &Path, sources: &mut Sources) {
        // A dependency's path may be anything, and only a chart is worth reading whole.
        if !sources.files.is_file(&folder.join(CHART_FILE)) {
            return;
        }
        for met in sources.files.all_under(folder) {
            if let Some(file) = sources.load(met.behind_link.as_ref().unwrap_or(&met.path)) {
                self.files.insert(in_chart.join(paths::relative(folder, &met.path)), file);
            }
        }
    }

    /// Those of the chart at this path of which its folder `charts` has no copy.
    fn missing_dependencies(&self, in_chart: &Path, sources: &Sources) -> Vec<Dependency> {
        let Some(&file) = self.files.get(&in_chart.join(CHART_FILE)) else { return Vec::new() };
        let charts = in_chart.join("charts");
        let vendored = || self.files.keys().filter_map(|path| path.strip_prefix(&charts).ok()?.iter().next());
        let mut dependencies = chart_in(file, sources).dependencies;
        dependencies.retain(|dependency| {
            !vendored().any(|entry| dependency.is_vendored_as(&entry.to_string_lossy()))
        });
        dependencies
    }

    /// The files that helm makes something of. A chart's folder may hold others, and may be the top of the repository.
    pub fn own_files(&self) -> impl Iterator<Item = FileId> {
        let own = self.files.iter().filter(|(path, _)| {
            is_template(path) || is_packed(path) || is_named(path, [CHART_FILE, VALUES_FILE])
        });
        own.map(|(_, &file)| file).chain(self.values.iter().filter_map(Values::file))
    }

    pub fn templates(&self) -> impl Iterator<Item = FileId> {
        self.files.iter().filter(|(path, _)| is_template(path)).map(|(_, &file)| file)
    }

    pub fn template_of(&self, piece: &Piece) -> Option<FileId> {
        self.files.get(Path::new(piece.template.as_ref()?)).copied()
    }

    /// The chart's own values and all the others, weakest first.
    pub fn all_values(&self) -> impl DoubleEndedIterator<Item = Values> {
        let own = self.files.get(Path::new(VALUES_FILE)).filter(|_| !self.replaces_own_values);
        own.map(|&file| Values::File(file)).into_iter().chain(self.values.iter().cloned())
    }

    pub fn value_files(&self) -> impl Iterator<Item = FileId> {
        self.all_values().filter_map(|values| values.file())
    }

    /// Whether values that are in no file of their own may hold a resource of ours.
    pub fn has_ours_inline(&self) -> bool {
        self.values.iter().any(|values| matches!(values, Values::Inline { text, .. } if Words::of(text).ours))
    }

    /// A schema that helm would fetch, because the one for its values refers to it.
    pub fn remote_schema(&self, sources: &Sources) -> Option<String> {
        let schema = self.files.get(Path::new("values.schema.json")).map_or("", |&file| sources[file].text());
        let mut references = schema.split("\"$ref\"").skip(1).filter_map(|rest| rest.split('"').nth(1));
        references.find(|url| url.starts_with("http")).map(str::to_owned)
    }

    /// A remote dependency whose values hold a resource of ours.
    pub fn remote_holder_of_ours(&self, sources: &Sources) -> Option<&Dependency> {
        self.remote_dependencies.iter().find(|dependency| {
            self.all_values()
                .any(|values| values.data(sources)[&dependency.alias].to_string().contains("blanketops.dev/"))
        })
    }

    pub fn staged(&self, settings: &Settings, sources: &Sources) -> (BTreeMap<PathBuf, Staged>, Program) {
        let content = |file: FileId| sources[file].bytes.clone().map(Staged::File);
        let made_of = |text: &str| Staged::File(text.as_bytes().into());
        let in_chart = |path: &Path| Path::new("chart").join(path);
        let mut files = BTreeMap::new();
        for (path, &file) in &self.files {
            files.extend(content(file).map(|content| (in_chart(path), content)));
        }
        if self.replaces_own_values {
            files.remove(&in_chart(VALUES_FILE.as_ref()));
        }

        let mut flags = self.flags_of_the_cluster(settings);
        for (index, values) in self.values.iter().enumerate() {
            let staged = match values {
                Values::File(file) => content(*file),
                Values::Inline { text, .. } => Some(made_of(text)),
                Values::Single { key, value, is_string, .. } => {
                    flags.push(format!("--set{}={key}={value}", if *is_string { "-string" } else { "" }));
                    continue;
                }
            };
            let name = format!("values-{index}.yaml");
            flags.push(format!("--values={name}"));
            files.extend(staged.map(|staged| (name.into(), staged)));
        }
        if !self.remote_dependencies.is_empty() && settings.is_remote() {
            flags.push("--dependency-update".to_owned());
        } else if !self.remote_dependencies.is_empty() {
            files.insert(
                in_chart(CHART_FILE.as_ref()),
                made_of(&self.chart_without_remote(sources).to_string()),
            );
        }
        let program = Program::Helm {
            release: self.release.clone().unwrap_or_else(|| UNNAMED.to_owned()),
            flags,
            post_renderers: self
                .post_renderers
                .iter()
                .map(|reach| reach.layers[0].kustomization.settings.clone())
                .collect(),
        };
        (files, program)
    }

    /// A chart may ask whether the cluster has our kinds, and a cluster that gets it does.
    fn flags_of_the_cluster(&self, settings: &Settings) -> Vec<String> {
        let mut versions = BTreeSet::from_iter(self.api_versions.iter().cloned());
        for kind in Kind::ALL {
            for version in Version::ALL {
                let api_version = format!("{}/{version}", kind.group());
                versions.extend([format!("{api_version}/{kind}"), api_version]);
            }
        }
        let mut flags: Vec<_> = versions.iter().map(|version| format!("--api-versions={version}")).collect();
        flags.push(format!("--namespace={}", self.namespace.as_deref().unwrap_or(settings.namespace())));
        let kube_version = self.kube_version.as_ref().or(settings.file.kube_version.as_ref());
        flags.extend(kube_version.map(|version| format!("--kube-version={version}")));
        flags
    }

    fn chart_without_remote(&self, sources: &Sources) -> Value {
        let mut chart = sources[self.chart_file].documents().next().cloned().unwrap_or_default();
        if let Some(dependencies) = chart.get_mut("dependencies").and_then(Value::as_array_mut) {
            dependencies.retain(|entry| {
                self.remote_dependencies.iter().all(|remote| remote.name != text(&entry["name"]))
            });
        }
        chart
    }
}

impl Values {
    pub fn file(&self) -> Option<FileId> {
        if let Self::File(file) = self { Some(*file) } else { None }
    }

    /// What it sets. The value of a single key is a text, whatever helm makes of it.
    pub fn data(&self, sources: &Sources) -> Value {
        match self {
            Self::File(file) => sources[*file].documents().next().cloned().unwrap_or_default(),
            Self::Inline { text, .. } => documents_in(text).into_iter().next().unwrap_or_default(),
            Self::Single { key, value, .. } => {
                let keys = key.rsplit(['.', '[', ']']).filter(|key| !key.is_empty()).take(64);
                keys.fold(value.as_str().into(), |inner, key| Value::from_iter([(key, inner)]))
            }
        }
    }

    /// Where something in its data is written.
    pub fn spot_of(&self, pointer: &str, is_key: bool) -> Spot {
        match self {
            Self::File(file) => Spot::document(*file, 0).below(pointer, is_key),
            Self::Inline { spot, .. } => spot.below(pointer, is_key),
            Self::Single { spot, .. } => spot.clone(),
        }
    }
}

fn chart_in(file: FileId, sources: &Sources) -> Chart {
    Chart::of(sources[file].documents().next().unwrap_or(&Value::Null))
}

fn is_template(in_chart: &Path) -> bool {
    (in_chart.starts_with("templates") || in_chart.starts_with("charts"))
        && in_chart.iter().any(|part| part == "templates")
}

fn is_packed(in_chart: &Path) -> bool {
    in_chart.starts_with("charts") && in_chart.extension() == Some("tgz".as_ref())
}

fn is_named(in_chart: &Path, names: [&str; 2]) -> bool {
    names.iter().any(|name| in_chart == *name || (in_chart.starts_with("charts") && in_chart.ends_with(name)))
}
