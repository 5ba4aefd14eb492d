//! The roots that the files show by themselves: each chart, and each kustomization that no other includes.

use std::{collections::HashSet, path::Path, sync::Arc};

use anyhow::Result;

use super::{Build, Candidate, Context, Depth, Install, Recipe, Root, Values};
use crate::{
    files::paths::{self, CHART_FILE},
    scope::Project,
    sources::{FileId, Sources, is_remote},
};

#[derive(Default)]
pub struct Standalone {
    pub roots: Vec<Root>,
    /// The files that helm makes something of, and that therefore mean nothing as they are.
    pub in_charts: HashSet<FileId>,
}

impl Standalone {
    pub fn find(candidates: &[Candidate<'_>], context: &Context<'_>, sources: &mut Sources) -> Result<Self> {
        let mut found = Self::default();
        found.add_charts(candidates, context, sources)?;
        found.add_kustomizations(candidates, context, sources)?;
        Ok(found)
    }

    fn add_charts(
        &mut self,
        candidates: &[Candidate<'_>],
        context: &Context<'_>,
        sources: &mut Sources,
    ) -> Result<()> {
        let mut charts = Vec::new();
        for candidate in candidates.iter().filter(|candidate| candidate.path.ends_with(CHART_FILE)) {
            let folder = paths::folder_of(candidate.path);
            charts.extend(Install::of_folder(folder, Depth::Any, sources).map(|chart| (folder, chart)));
        }
        let mut parts = HashSet::new();
        for (_, chart) in &charts {
            self.in_charts.extend(chart.own_files());
            parts.extend(
                chart.files.iter().filter(|(path, _)| path.starts_with("charts")).map(|(_, &file)| file),
            );
        }
        for (folder, chart) in charts {
            let Some(project) = context.project_of(folder)? else { continue };
            let mut installs = listed_installs(&chart, folder, &project, sources);
            if installs.is_empty() && !chart.is_library && !parts.contains(&chart.chart_file) {
                installs.push(chart);
            }
            for install in installs {
                self.roots.push(context.root(folder, Arc::clone(&project), Recipe::Helm(install), sources));
            }
        }
        Ok(())
    }

    fn add_kustomizations(
        &mut self,
        candidates: &[Candidate<'_>],
        context: &Context<'_>,
        sources: &mut Sources,
    ) -> Result<()> {
        let mut folders = Vec::new();
        let mut included = HashSet::new();
        for candidate in candidates.iter().filter(|candidate| paths::is_kustomization(candidate.path)) {
            let Some(file) = sources.load(candidate.path).filter(|file| !self.in_charts.contains(file))
            else {
                continue;
            };
            let folder = paths::folder_of(candidate.path);
            let kustomization = sources[file].kustomization();
            let local = kustomization
                .included()
                .filter(|written| !is_remote(written) && !paths::is_manifest(written.as_ref()));
            // A Component is never built by itself, so what only it includes is still a root.
            if !kustomization.is_component() {
                included.extend(local.map(|written| sources.files.real(&folder.join(written))));
            }
            folders.push((kustomization.is_component(), folder));
        }
        // Those that no other includes come first. What is left after them is a cycle, which must have its error too.
        folders.sort_by_key(|&(is_component, folder)| (is_component, included.contains(folder)));
        let mut built = HashSet::new();
        // A folder that is taken for a root may turn out to be included through a Component, or an excluded folder.
        let mut inside_others = HashSet::new();
        for (is_component, folder) in folders {
            if !built.contains(folder)
                && let Some(project) = context.project_of(folder)?
                && let Some(build) = Build::of_folder(folder, sources)
            {
                let inner = || build.reach.layers[1..].iter().map(|layer| layer.folder.clone());
                built.extend(inner());
                inside_others.extend(inner().filter(|_| !is_component));
                self.roots.push(context.root(folder, project, Recipe::Kustomize(build), sources));
            }
        }
        self.roots.retain(|root| root.reach().is_none() || !inside_others.contains(&root.folder));
        Ok(())
    }
}

/// The ways in which the settings say that a chart is installed.
pub fn listed_installs(
    chart: &Install,
    folder: &Path,
    project: &Project,
    sources: &mut Sources,
) -> Vec<Install> {
    let mut installs = Vec::new();
    for entry in
        project.settings.file.chart.iter().filter(|entry| project.path(entry.path.get_ref()) == folder)
    {
        let files = entry.values.iter().filter_map(|values| sources.load(&project.path(values.get_ref())));
        installs.push(Install {
            values: files.map(Values::File).collect(),
            namespace: entry.namespace.as_ref().map(ToString::to_string),
            release: entry.release.as_ref().map(ToString::to_string),
            is_listed: true,
            ..chart.clone()
        });
    }
    installs
}
