//! One run of `helm template`: a chart with its dependencies, and the values that it is installed with.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use blanketops_contract_settings::Settings;
use memchr::memmem;
use serde_json::Value;

use super::{
    Values,
    chart::{Chart, Dependency},
    schemas::outside_reference,
};
use crate::{
    data::{scalar, text},
    discover::Project,
    files::{
        File, Loader, Location,
        paths::{self, CHART_FILE},
    },
    ours::{embeds_ours, mentions_ours},
    render::{Document, Output},
    tools::{Checkout, Obstacle, Recipe, kustomize::Layer},
};

pub const VALUES_FILE: &str = "values.yaml";
pub const GIVE_STAND_INS: &str = "give stand-ins for them with a `[[chart]]` in blanketops.toml";
const HOOK: &str = "helm.sh/hook";
/// Dependencies that name each other would otherwise be copied for ever.
const MAX_DEPENDENCIES: usize = 1000;

#[derive(Clone)]
pub struct Install {
    pub chart_file: File,
    pub is_library: bool,
    /// Each file by its path in the chart. Helm wants dependencies inside it, so those from elsewhere are under `charts`.
    pub files: BTreeMap<PathBuf, File>,
    /// The folders of its `file://` dependencies.
    pub local_dependencies: Vec<PathBuf>,
    /// Its own dependencies of which the repository has no copy.
    pub remote_dependencies: Vec<Dependency>,
    /// The first link or dependency that leads out of bounds.
    pub outside: Option<String>,
    pub release: Release,
}

/// How a chart is installed.
#[derive(Clone, Default)]
pub struct Release {
    pub name: Option<String>,
    pub namespace: Option<String>,
    /// Weakest first.
    pub values: Vec<Values>,
    /// Whether those take the place of the chart's `values.yaml`.
    pub replaces_own_values: bool,
    /// Names a Secret or a ConfigMap that holds more values, and is not in the repository.
    pub unseen_values: Option<String>,
    pub kube_version: Option<String>,
    /// What the cluster serves beside our kinds.
    pub api_versions: Vec<String>,
    pub post_renderers: Vec<Layer>,
    /// Whether its values come from a `[[chart]]` of the settings.
    pub is_in_settings: bool,
    /// It is `None` if each change of the chart's files is delivered.
    pub packing: Option<Packing>,
}

/// How a chart is packed whose owner keeps the package until the chart has another version.
#[derive(Clone)]
pub struct Packing {
    /// The owner's settings whose change makes a new package too.
    pub settings: Value,
    /// How many of the release's first values are packed with the chart.
    pub values_files: usize,
}

impl Install {
    /// The chart in a folder, with its own values and `depth` levels of dependencies.
    pub fn of_folder(folder: &Path, depth: usize, loader: &Loader) -> Option<Self> {
        let chart_file = loader.follow(&folder.join(CHART_FILE))?;
        let mut install = Self {
            is_library: Chart::of(&chart_file).r#type == "library",
            chart_file,
            files: BTreeMap::new(),
            local_dependencies: Vec::new(),
            remote_dependencies: Vec::new(),
            outside: None,
            release: Release::default(),
        };
        // Each chart that is still to be added: the folders on the way to it, and its path in the first chart.
        let mut waiting = vec![(vec![folder.to_owned()], PathBuf::new())];
        while let Some((way, in_chart)) = waiting.pop() {
            let own_folder = &way[way.len() - 1];
            install.add_files(own_folder, &in_chart, loader);
            for dependency in
                install.missing_dependencies(&in_chart).into_iter().filter(|_| way.len() <= depth)
            {
                let Some(path) = dependency.repository.strip_prefix("file://") else {
                    install.remote_dependencies.extend((way.len() == 1).then_some(dependency));
                    continue;
                };
                if loader.files.refuses(own_folder, path.as_ref()) {
                    install.outside.get_or_insert(dependency.repository);
                    continue;
                }
                let inner = loader.files.real(&own_folder.join(path));
                if !way.contains(&inner) && install.local_dependencies.len() < MAX_DEPENDENCIES {
                    install.local_dependencies.push(inner.clone());
                    let path = in_chart.join("charts").join(&dependency.name);
                    waiting.push(([&way[..], &[inner]].concat(), path));
                }
            }
        }
        Some(install)
    }

    /// The chart in a folder that an owner has written. Flux and Argo CD fetch only its own dependencies, not theirs.
    pub fn recipe_for(folder: &Path, written: &str, checkout: &Checkout) -> Result<Recipe, String> {
        let mut install = Self::of_folder(folder, 1, &checkout.loader)
            .ok_or_else(|| format!("`{written}` has no Chart.yaml"))?;
        install.files.retain(|_, file| checkout.has(&file.path));
        Ok(Recipe::Helm(install))
    }

    fn add_files(&mut self, folder: &Path, in_chart: &Path, loader: &Loader) {
        // A dependency's path may be anything, and only a chart is worth reading whole.
        if loader.files.is_file(&folder.join(CHART_FILE)) {
            for entry in loader.files.all_under(folder) {
                let path = in_chart.join(paths::relative(folder, &entry.path));
                match loader.load(entry.real_path()) {
                    Some(file) => _ = self.files.insert(path, file),
                    None if loader.files.refuses(entry.real_path(), Path::new("")) => {
                        self.outside.get_or_insert_with(|| paths::portable(&path));
                    }
                    None => {}
                }
            }
        }
    }

    /// The dependencies of the chart at this path of which its folder `charts` has no copy.
    fn missing_dependencies(&self, in_chart: &Path) -> Vec<Dependency> {
        let charts = in_chart.join("charts");
        let vendored = || self.files.keys().filter_map(|path| path.strip_prefix(&charts).ok()?.iter().next());
        let mut dependencies =
            self.files.get(&in_chart.join(CHART_FILE)).map(Chart::of).unwrap_or_default().dependencies;
        dependencies.retain(|dependency| {
            !vendored().any(|entry| dependency.is_vendored_as(&entry.to_string_lossy()))
        });
        dependencies
    }

    pub fn name_and_version(&self) -> (String, String) {
        let chart = self.chart_file.data();
        (scalar(&chart["name"]), scalar(&chart["version"]))
    }

    /// The files of the chart and of the release's values.
    pub fn own_files(&self) -> impl Iterator<Item = &File> {
        let of_chart = self.files_of_the_chart().map(|(_, file)| file);
        of_chart.chain(self.release.values.iter().filter_map(Values::file))
    }

    /// The files that helm makes something of. A chart's folder may hold others, and may be the top of the repository.
    pub fn files_of_the_chart(&self) -> impl Iterator<Item = (&Path, &File)> {
        let is_read = |path: &Path| {
            let is_in_subchart = path.starts_with("charts");
            let is_named = |name: &&str| path == *name || (is_in_subchart && path.ends_with(name));
            is_template(path)
                || (is_in_subchart && path.extension() == Some("tgz".as_ref()))
                || [CHART_FILE, VALUES_FILE].iter().any(is_named)
        };
        self.files.iter().map(|(path, file)| (&**path, file)).filter(move |(path, _)| is_read(path))
    }

    pub fn template_of(&self, document: &Document) -> Option<&File> {
        self.files.get(Path::new(document.template.as_ref()?))
    }

    /// The chart's own values and all the others, weakest first.
    pub fn all_values(&self) -> impl DoubleEndedIterator<Item = Values> {
        let own = self.files.get(Path::new(VALUES_FILE)).filter(|_| !self.release.replaces_own_values);
        own.cloned().map(Values::File).into_iter().chain(self.release.values.iter().cloned())
    }

    pub fn value_files(&self) -> impl Iterator<Item = File> {
        self.all_values().filter_map(|values| values.file().cloned())
    }

    /// Whether values that are in no file of their own may hold a resource of ours.
    pub fn has_ours_inline(&self) -> bool {
        let has_ours = |values: &Values| matches!(values, Values::Inline { text, .. } if mentions_ours(text));
        self.release.values.iter().any(has_ours)
    }

    /// A chart is rendered without its remote dependencies, unless the values for one of them hold a resource of ours.
    /// Helm also fetches any schema that `values.schema.json` refers to.
    pub fn obstacle(&self, settings: &Settings) -> Option<Obstacle> {
        let key_of = |dependency: &Dependency| dependency.alias.clone().unwrap_or(dependency.name.clone());
        let gets_ours =
            |own: &&Dependency| self.all_values().any(|values| embeds_ours(&values.data()[key_of(own)]));
        let of_dependency = self.remote_dependencies.iter().find(gets_ours).map(Obstacle::needs_network);
        let of_schema = || self.schemas().find_map(|schema| outside_reference(schema.text().as_bytes()));
        let of_network = of_dependency.or_else(|| of_schema().map(Obstacle::needs_network));
        let outside =
            self.outside.clone().map(|path| Obstacle::Outside(path, Location::start(&self.chart_file)));
        outside.or(of_network.filter(|_| !settings.is_remote()))
    }

    fn schemas(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|(path, _)| path.ends_with("values.schema.json")).map(|(_, file)| file)
    }

    /// helm reads only the private copy, unless a schema or the key of a `--set-file` sends it elsewhere.
    pub fn doubt(&self, settings: &Settings) -> Option<String> {
        let leads_out = |text: &[u8]| {
            let may_be_fetched = |_: &String| settings.is_remote() && memmem::find(text, b"file:").is_none();
            outside_reference(text).is_some_and(|target| !may_be_fetched(&target))
        };
        let is_doubtful = |unpacked: &[u8]| {
            let has = |name: &[u8]| memmem::find(unpacked, name).is_some();
            has(b".tgz\0") || (has(b"values.schema.json") && leads_out(unpacked))
        };
        let mut archives = self.files.values().filter(|file| file.path.extension() == Some("tgz".as_ref()));
        let file = (self.schemas().find(|schema| leads_out(schema.text().as_bytes())))
            .or_else(|| archives.find(|archive| archive.search(is_doubtful)));
        let names_a_file =
            |values: &Values| matches!(values, Values::TextOf { key, .. } if key.contains([',', '=']));
        match file {
            Some(file) => Some(format!("{} may refer to another file", file.input.name())),
            None => self
                .release
                .values
                .iter()
                .any(names_a_file)
                .then(|| "the name of a file parameter has a `,` or a `=`".to_owned()),
        }
    }

    pub fn documents(&self, output: Output, settings: &Settings) -> Result<Vec<Document>, Obstacle> {
        let printed = output.map_err(|complaint| {
            let without = |part: String, help| Obstacle::fails_without(&part, &complaint, help);
            match (&self.release.unseen_values, self.remote_dependencies.first()) {
                _ if complaint.contains("requires kubeVersion") => Obstacle::Broken(complaint),
                (Some(holder), _) => without(format!("the values in {holder}"), GIVE_STAND_INS),
                (None, Some(dependency)) if !settings.is_remote() => {
                    without(format!("`{dependency}`"), Obstacle::FETCH_IT)
                }
                _ => Obstacle::Broken(complaint),
            }
        })?;
        Ok(Document::all_in(&printed).into_iter().filter(|document| !is_test_hook(document)).collect())
    }
}

impl Release {
    /// The releases that the `[[chart]]` entries of the settings give for the chart in a folder.
    pub fn in_settings(folder: &Path, project: &Project, loader: &Loader) -> Vec<Self> {
        let entries =
            project.settings.file.chart.iter().filter(|entry| project.path(entry.path.get_ref()) == folder);
        let values_at = |path| loader.load(&project.path(path)).map(Values::File);
        let releases = entries.map(|entry| Self {
            name: entry.release.as_ref().map(ToString::to_string),
            namespace: entry.namespace.as_ref().map(ToString::to_string),
            values: entry.values.iter().filter_map(|path| values_at(path.get_ref())).collect(),
            is_in_settings: true,
            ..Self::default()
        });
        releases.collect()
    }
}

pub(super) fn is_template(in_chart: &Path) -> bool {
    (in_chart.starts_with("templates") || in_chart.starts_with("charts"))
        && in_chart.iter().any(|part| part == "templates")
}

/// Whether helm makes a document only for `helm test`.
fn is_test_hook(document: &Document) -> bool {
    let hooks = || text(&document.data()["metadata"]["annotations"][HOOK]).split(',');
    document.rendered.contains(HOOK) && hooks().all(|hook| hook.trim().starts_with("test"))
}
