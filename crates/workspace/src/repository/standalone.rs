//! The roots that the files show without any owner: each chart, and each kustomization that no other includes.

use std::{collections::HashSet, path::Path, sync::Arc};

use anyhow::Result;

use super::{Context, Root, Scanned, State};
use crate::{
    files::{
        File,
        paths::{self, CHART_FILE},
    },
    tools::{
        Recipe,
        helm::{Charts, Install, Release},
        kustomize,
    },
};

pub struct Standalone {
    pub roots: Vec<Root>,
    /// The files that helm makes something of.
    pub in_charts: HashSet<File>,
}

pub fn find(scanned: &[Scanned], context: &Context<'_>) -> Result<Standalone> {
    let loader = &context.loader;
    let all_paths = || scanned.iter().map(|file| file.found.path.as_path());
    let chart_files = all_paths().filter(|path| path.ends_with(CHART_FILE));
    let charts = Charts::in_folders(chart_files.map(paths::folder_of), loader);
    let mut recipes: Vec<(&Path, Recipe)> = Vec::new();
    for (folder, chart, stands_alone) in charts.all {
        let mut releases = Release::in_settings(folder, &context.projects.of_or_default(folder), loader);
        releases.extend((releases.is_empty() && stands_alone).then(Release::default));
        let installs = releases.into_iter().map(|release| Install { release, ..chart.clone() });
        recipes.extend(installs.map(|install| (folder, Recipe::Helm(install))));
    }
    let kustomizations = all_paths().filter(|path| paths::is_kustomization(path));
    let kustomizations = kustomizations.filter_map(|path| Some((path, loader.load(path)?)));
    let kustomizations: Vec<_> = kustomizations.filter(|(_, file)| !charts.files.contains(file)).collect();
    let builds = kustomize::standalone(&kustomizations, loader).into_iter();
    recipes.extend(builds.map(|(folder, build)| (folder, Recipe::Kustomize(build))));

    let mut roots = Vec::new();
    for (folder, recipe) in recipes {
        if let Some((project, location)) = context.project_of(folder)?.zip(recipe.location()) {
            roots.push(Root::new(folder, project, recipe, location));
        }
    }
    Ok(Standalone { roots, in_charts: charts.files })
}

impl Standalone {
    /// Adds those that no owner delivers to the roots that were followed. A delivered one counts only as its owner builds it.
    pub fn add_to(self, followed: &mut Vec<Root>) {
        let (owned, entered): (Vec<_>, Vec<_>) = followed.iter().partition(|root| root.owner.is_some());
        let delivered: HashSet<_> = owned.iter().flat_map(|root| root.files.iter()).cloned().collect();
        let entered: HashSet<_> =
            entered.iter().map(|root| (Arc::clone(&root.location.file), root.recipe.files())).collect();
        // A `[[chart]]` is a root by itself, unless it has stood in for the values of a HelmRelease.
        let stood_in =
            owned.iter().filter(|root| root.is_in_settings()).filter_map(|root| root.recipe.install());
        let stood_in: HashSet<_> = stood_in.map(|install| Arc::clone(&install.chart_file)).collect();
        let is_replaced = |root: &Root| {
            if root.is_in_settings() { &stood_in } else { &delivered }.contains(&root.location.file)
        };
        for root in followed.iter_mut().filter(|root| root.owner.is_none() && is_replaced(root)) {
            root.state = State::Superseded;
        }
        let is_followed = |root: &Root| entered.contains(&(root.location.file.clone(), root.recipe.files()));
        followed.extend(self.roots.into_iter().filter(|root| !is_followed(root) && !is_replaced(root)));
    }
}
