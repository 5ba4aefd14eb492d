//! Finds the roots among the inputs, and which of them form a set.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::Result;
use blanketops_contract::check::{Place, Role};
use serde_json::json;

use super::{
    charts::{CHART_FILE, Chart},
    files::{Files, OUR_DOMAIN, is_ours},
    flux,
    layers::{Layer, Reach},
    renderer::Job,
};
use crate::inputs::{File, Selection, load, paths};

/// What one run of a renderer builds.
pub struct Root {
    /// Its folder from the settings file or the top of the repository, and what tells it from others of that folder.
    pub name: String,
    pub folder: PathBuf,
    pub recipe: Recipe,
    /// The files that it is made from, a chart's templates aside.
    pub sources: BTreeSet<PathBuf>,
    pub obstacle: Option<Obstacle>,
    mentions_ours: bool,
    /// Whether some of what it includes cannot be seen without rendering it.
    has_gaps: bool,
}

pub enum Recipe {
    Kustomization(&'static Layer),
    Flux { layer: &'static Layer, variables: Option<BTreeMap<String, String>> },
    Chart(Chart),
}

pub enum Obstacle {
    Broken(String),
    Network(String),
    InflatesCharts,
}

#[derive(Default)]
pub struct Plan {
    /// Only the roots that can hold our kinds.
    pub sets: Vec<Vec<Rc<Root>>>,
    /// The files of ours that SOPS has encrypted, and that belong to no root.
    pub encrypted: Vec<PathBuf>,
    /// The files and folders that are not to be read as plain ones.
    covered: BTreeSet<PathBuf>,
}

impl Plan {
    pub fn of(selection: &Selection, found: &[File], files: &Files) -> Result<Self> {
        let paths: Vec<_> =
            found.iter().map(|file| paths::real(&file.path)).filter(|path| path.is_file()).collect();
        let words = Words::of(&paths);
        let mut finder =
            Finder { selection, files, roots: Vec::new(), plan: Self::default(), included: BTreeSet::new() };
        finder.add_charts(&paths);
        finder.add_flux(&words);
        finder.add_kustomizations(&paths);

        let is_encrypted = |path: &PathBuf| {
            files
                .get(path)
                .documents()
                .iter()
                .any(|written| is_ours(&written.value) && written.value["sops"].is_object())
        };
        let encrypted: Vec<_> =
            words.sops.into_iter().filter(|path| !finder.plan.covers(path) && is_encrypted(path)).collect();
        finder.plan.covered.extend(encrypted.iter().cloned());
        let sets = group(with_distinct_names(finder.roots, selection), selection)?;
        Ok(Self { sets, encrypted, ..finder.plan })
    }

    /// Each once, though several groups may have it.
    pub fn roots(&self) -> Vec<Rc<Root>> {
        let by_name: BTreeMap<_, _> =
            self.sets.iter().flatten().map(|root| (&root.name, Rc::clone(root))).collect();
        by_name.into_values().collect()
    }

    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|part| self.covered.contains(part))
    }
}

/// Whether a check without `--render` has met a kustomization or a chart of our kinds.
pub fn has_roots_of_ours(selection: &Selection, found: &[File]) -> bool {
    let marks =
        found.iter().filter(|file| paths::is_kustomization(&file.path) || file.path.ends_with(CHART_FILE));
    let (paths, files) =
        (marks.map(|file| paths::real(&file.path)).collect::<Vec<_>>(), Files::new(selection.naming.clone()));
    let mut finder = Finder {
        selection,
        files: &files,
        roots: Vec::new(),
        plan: Plan::default(),
        included: BTreeSet::new(),
    };
    finder.add_charts(&paths);
    finder.add_kustomizations(&paths);
    finder.roots.iter().any(|root| root.mentions_ours)
}

/// Prepares files for reading without a renderer. What a root is made from need not be whole, and a template is not YAML.
pub fn take_sources_as_fragments(selection: &Selection, found: &mut Vec<File>) -> Result<()> {
    let plan = Plan::of(selection, found, &Files::new(selection.naming.clone()))?;
    found.retain(|file| !paths::is_chart_template(&file.path));
    let sources = found
        .iter_mut()
        .filter(|file| !paths::is_kustomization(&file.path) && plan.covers(&paths::real(&file.path)));
    sources.for_each(|file| file.role = Role::Fragment);
    Ok(())
}

/// The files that are worth parsing, by a word that each has.
#[derive(Default)]
struct Words {
    flux: Vec<PathBuf>,
    config_maps: Vec<PathBuf>,
    sops: Vec<PathBuf>,
}

impl Words {
    fn of(paths: &[PathBuf]) -> Self {
        let mut words = Self::default();
        for (path, source) in paths.iter().filter_map(|path| Some((path, load(path).ok()?))) {
            let has = |word| source.text().contains(word);
            words.flux.extend(has(flux::GROUP).then(|| path.clone()));
            words.config_maps.extend((has("ConfigMap") || has("configMapGenerator")).then(|| path.clone()));
            words.sops.extend((has("sops") && has(OUR_DOMAIN)).then(|| path.clone()));
        }
        words
    }
}

struct Finder<'f> {
    selection: &'f Selection,
    files: &'f Files,
    roots: Vec<Root>,
    plan: Plan,
    /// The folders of the kustomizations that a root builds.
    included: BTreeSet<PathBuf>,
}

impl Finder<'_> {
    fn add_charts(&mut self, paths: &[PathBuf]) {
        let folders: BTreeSet<_> =
            paths.iter().filter(|path| path.ends_with(CHART_FILE)).filter_map(|path| path.parent()).collect();
        let charts: Vec<_> = folders.iter().map(|folder| Chart::at(folder, self.files)).collect();
        let settings = &self.selection.settings;
        for chart in &charts {
            // Helm applies nothing else of a chart's folder, which may be the top of the repository.
            let own = chart
                .folders()
                .flat_map(|folder| ["templates", CHART_FILE, "values.yaml"].map(|name| folder.join(name)));
            self.plan.covered.extend(own);
            let entries =
                settings.file.chart.iter().filter(|entry| settings.path(&entry.path) == chart.folder);
            let mut installs: Vec<_> = entries
                .map(|entry| Chart {
                    values: entry.values.iter().map(|values| settings.path(values)).collect(),
                    namespace: entry.namespace.as_ref().map(ToString::to_string),
                    release: entry.release.as_ref().map(ToString::to_string),
                    ..chart.clone()
                })
                .collect();
            let is_part_of = |other: &Chart| {
                chart.folder.starts_with(other.folder.join("charts"))
                    || other.local_dependencies.iter().any(|(_, folder)| *folder == chart.folder)
            };
            if installs.is_empty() && !chart.is_library && !charts.iter().any(is_part_of) {
                installs.push(chart.clone());
            }
            installs.into_iter().for_each(|chart| self.add_chart(chart));
        }
    }

    fn add_chart(&mut self, chart: Chart) {
        let all_files = chart.all_files();
        self.plan.covered.extend(chart.values.iter().cloned());
        self.roots.push(Root {
            name: self.name_of(&chart.folder),
            folder: chart.folder.clone(),
            sources: chart.values.iter().cloned().chain([chart.folder.join("values.yaml")]).collect(),
            obstacle: chart.remote(self.files).map(Obstacle::Network),
            mentions_ours: all_files.iter().any(|path| self.files.get(path).mentions_ours),
            has_gaps: chart.remote_dependency.is_some()
                || all_files.iter().any(|path| path.extension() == Some("tgz".as_ref())),
            recipe: Recipe::Chart(chart),
        });
    }

    fn add_flux(&mut self, words: &Words) {
        let (files, selection) = (self.files, self.selection);
        let holders: Vec<_> =
            words.flux.iter().filter(|path| !self.plan.covers(path)).map(|path| files.get(path)).collect();
        let config_maps = std::cell::LazyCell::new(|| {
            let maps_in = |path: &PathBuf| {
                flux::config_maps_in(files.get(path), files)
                    .into_iter()
                    .map(|map| (path.clone(), map))
                    .collect::<Vec<_>>()
            };
            words.config_maps.iter().flat_map(maps_in).collect::<Vec<_>>()
        });
        for file in holders {
            let checked_folder = selection
                .paths
                .iter()
                .map(|path| paths::real(path))
                .find(|path| path.is_dir() && file.path.starts_with(path));
            // A settings file marks the top of a project that lies within a larger repository.
            let tops = [
                selection.top.as_deref().or(checked_folder.as_deref()),
                selection.settings.folder.as_deref(),
            ];
            let tops: Vec<_> = tops.into_iter().flatten().collect();
            for written in file.documents().iter().filter(|written| flux::is_kustomization(&written.value)) {
                let Some(folder) = flux::folder(&written.value, &tops) else { continue };
                let layer = Box::leak(Box::new(flux::layer(file, written, &folder)));
                let variables = flux::variables(file, &written.value, &config_maps);
                self.add_layered(layer, Recipe::Flux { layer, variables }, &tops);
                if !file.documents().iter().any(|written| is_ours(&written.value)) {
                    self.plan.covered.insert(file.path.clone());
                }
            }
        }
    }

    fn add_kustomizations(&mut self, paths: &[PathBuf]) {
        let folders =
            paths.iter().filter(|path| paths::is_kustomization(path)).filter_map(|path| path.parent());
        let in_chart = |folder: &Path| {
            self.roots.iter().any(|root| {
                matches!(root.recipe, Recipe::Chart(_)) && folder.starts_with(root.folder.join("templates"))
            })
        };
        let layers = folders.filter(|folder| !in_chart(folder)).filter_map(|folder| self.files.layer(folder));
        let mut layers: Vec<_> = layers.filter(|layer| !layer.is_component()).collect();
        let included: BTreeSet<_> =
            layers.iter().flat_map(|layer| Reach::of(layer, self.files).folders).collect();
        // Those that no other includes come first. What is left after them is a cycle, which must have its error too.
        layers.sort_by_key(|layer| included.contains(&layer.folder));
        for layer in layers {
            if self.included.insert(layer.folder.clone()) {
                self.plan.covered.insert(layer.file.path.clone());
                self.add_layered(layer, Recipe::Kustomization(layer), &[]);
            }
        }
    }

    /// Flux reads no file outside its source, whose top is one of `tops`.
    fn add_layered(&mut self, layer: &'static Layer, recipe: Recipe, tops: &[&Path]) {
        let reach = Reach::of(layer, self.files);
        let outside =
            reach.files.iter().find(|path| !tops.is_empty() && !tops.iter().any(|top| path.starts_with(top)));
        let obstacle = match (&reach.cycle, outside) {
            (Some(folder), _) => {
                Some(Obstacle::Broken(format!("`{}` includes itself, in a cycle", self.name_of(folder))))
            }
            (_, Some(path)) => {
                Some(Obstacle::Broken(format!("`{}` is outside the repository", self.name_of(path))))
            }
            _ if reach.inflates_charts => Some(Obstacle::InflatesCharts),
            _ => reach.remote.map(Obstacle::Network),
        };
        self.plan.covered.extend(reach.files.iter().filter(|path| path.is_file()).cloned());
        self.included.extend(reach.folders);
        let sources: BTreeSet<_> = reach.files.into_iter().chain([layer.file.path.clone()]).collect();
        self.roots.push(Root {
            name: self.name_of(&layer.folder),
            folder: layer.folder.clone(),
            mentions_ours: sources.iter().any(|path| self.files.get(path).mentions_ours),
            has_gaps: reach.has_gaps
                || obstacle.is_some()
                || sources.iter().any(|path| self.files.get(path).is_missing),
            recipe,
            sources,
            obstacle,
        });
    }

    fn name_of(&self, path: &Path) -> String {
        name_from_base(path, self.selection)
    }
}

fn name_from_base(path: &Path, selection: &Selection) -> String {
    paths::relative(&selection.base, path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Roots of one folder are told apart by their Flux file or their values, and at last by a number.
fn with_distinct_names(mut roots: Vec<Root>, selection: &Selection) -> Vec<Root> {
    roots.sort_by(|a, b| a.name.cmp(&b.name));
    for namesakes in roots.chunk_by_mut(|a, b| a.name == b.name).filter(|namesakes| namesakes.len() > 1) {
        let mut counts = BTreeMap::<_, usize>::new();
        for root in namesakes {
            let detail = match &root.recipe {
                Recipe::Kustomization(layer) | Recipe::Flux { layer, .. } => {
                    name_from_base(&layer.file.path, selection)
                }
                Recipe::Chart(chart) => chart
                    .values
                    .last()
                    .map(|path| name_from_base(path, selection))
                    .or(chart.namespace.clone())
                    .unwrap_or_else(|| "its own values".to_owned()),
            };
            let count = counts.entry(detail.clone()).and_modify(|count| *count += 1).or_insert(1);
            root.name += &if *count == 1 { format!(" ({detail})") } else { format!(" ({detail}, {count})") };
        }
    }
    roots
}

fn group(roots: Vec<Root>, selection: &Selection) -> Result<Vec<Vec<Rc<Root>>>> {
    let (roots, settings): (Vec<_>, _) = (roots.into_iter().map(Rc::new).collect(), &selection.settings);
    let mut sets = Vec::new();
    for group in &settings.file.group {
        let mut members = BTreeMap::new();
        for written in &group.roots {
            let folder = settings.path(written);
            let named: Vec<_> = roots
                .iter()
                .filter(|root| root.folder == folder || root.name == *written.get_ref())
                .collect();
            let is_checked = selection.naming.moved.is_none()
                && selection.paths.iter().any(|path| folder.starts_with(paths::real(path)));
            if named.is_empty() && is_checked {
                let names: Vec<_> = roots.iter().map(|root| root.name.as_str()).collect();
                return Err(settings.mistake(
                    written.span(),
                    format_args!("`{written}` is not a root. The roots are: {}", names.join(", ")),
                ));
            }
            members.extend(named.into_iter().map(|root| (&root.name, Rc::clone(root))));
        }
        sets.push(members.into_values().collect::<Vec<_>>());
    }
    let grouped: BTreeSet<_> = sets.iter().flatten().map(|root| root.name.clone()).collect();
    sets.extend(roots.iter().filter(|root| !grouped.contains(&root.name)).map(|root| vec![Rc::clone(root)]));
    sets.iter_mut().for_each(|set| set.retain(|root| root.mentions_ours || root.has_gaps));
    sets.retain(|set| !set.is_empty());
    Ok(sets)
}

impl Root {
    /// The namespace of its resources that have none, if it decides that.
    pub fn namespace(&self) -> Option<&str> {
        if let Recipe::Chart(chart) = &self.recipe { chart.namespace.as_deref() } else { None }
    }

    /// The place of what is wrong with it as a whole.
    pub fn place(&self, files: &Files) -> Place<'static> {
        match &self.recipe {
            Recipe::Kustomization(layer) => layer.file.top(),
            Recipe::Flux { layer, .. } => {
                files.layer(&layer.folder).map_or_else(|| layer.place("/path"), |own| own.file.top())
            }
            Recipe::Chart(chart) => files.get(&chart.folder.join(CHART_FILE)).top(),
        }
    }

    pub fn job(&self, files: &Files) -> Job {
        match &self.recipe {
            Recipe::Kustomization(layer) => Job::Kustomize {
                kustomization: json!({"resources": [layer.folder.to_string_lossy()]}),
                as_flux: false,
            },
            Recipe::Flux { layer, .. } => {
                Job::Kustomize { kustomization: flux::kustomization(layer, files), as_flux: true }
            }
            Recipe::Chart(chart) => Job::Helm(chart.clone()),
        }
    }
}
