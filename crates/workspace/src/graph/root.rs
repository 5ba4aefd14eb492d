//! What one run of a renderer builds.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Build, ClusterId, Delivery, Install, Reach};
use crate::{
    files::paths,
    render::{Job, Piece, Substitution},
    scope::Project,
    sources::{FileId, Sources, Spot, values::items},
};

#[derive(Clone)]
pub struct Root {
    /// Its folder from the settings file or the top of the repository, and what tells it from others of that folder.
    pub name: String,
    pub folder: PathBuf,
    pub project: Arc<Project>,
    pub recipe: Recipe,
    /// The place of what is wrong with it as a whole.
    pub spot: Spot,
    /// The files that it is made from.
    pub files: BTreeSet<FileId>,
    pub delivery: Option<Delivery>,
    /// There is none for a root that goes nowhere, as far as the repository says.
    pub cluster: Option<ClusterId>,
    pub substitution: Substitution,
    /// Whether it, or what delivers it, is among the paths that were asked for.
    pub is_named: bool,
    pub state: State,
}

#[derive(Clone)]
pub enum Recipe {
    Kustomize(Build),
    Helm(Install),
    /// Files that Argo CD applies as they are. They are the resources of its one layer.
    Directory(Reach),
}

#[derive(Clone)]
pub enum State {
    Waiting,
    Rendered(Vec<Piece>),
    LeftOut(Obstacle),
    /// It has only led to another root, which is the same as its deliverer builds it.
    Superseded,
}

#[derive(Clone)]
pub enum Obstacle {
    /// The cluster would get nothing from it.
    Broken(String),
    /// Its deliverer names a path that is not there, so nobody can tell what it should have held.
    Misdirected(String),
    Network(String),
    /// It cannot be rendered here, for this reason.
    Unsupported {
        cause: String,
        help: &'static str,
    },
    /// A file of it is past the limit.
    TooLarge(FileId),
    GrowsTooLarge,
}

pub const RENDER_IT_YOURSELF: &str = "render it yourself, and pipe the result to `blanketops check -`";

impl Root {
    pub fn new(
        name: String,
        folder: &Path,
        project: Arc<Project>,
        recipe: Recipe,
        sources: &Sources,
    ) -> Self {
        let (spot, files) = match &recipe {
            Recipe::Kustomize(Build { reach, .. }) | Recipe::Directory(reach) => {
                (spot_of(reach, sources), reach.files.values().copied().collect())
            }
            Recipe::Helm(install) => (Spot::Top(install.chart_file), install.own_files().collect()),
        };
        let substitution =
            Substitution { values: project.settings.file.variables.clone(), ..Substitution::default() };
        let mut root = Self {
            name,
            folder: folder.to_owned(),
            project,
            recipe,
            spot,
            files,
            delivery: None,
            cluster: None,
            substitution,
            is_named: false,
            state: State::Waiting,
        };
        // What leads to our resources is worth rendering even in part.
        let is_foreign = !root.mentions_ours(sources);
        if let Recipe::Kustomize(build) = &mut root.recipe {
            build.leaves_out_remote = is_foreign && !root.project.settings.is_remote();
        }
        if let Some(obstacle) = root.obstacle(sources) {
            root.state = State::LeftOut(obstacle);
        }
        root
    }

    /// What keeps it from being rendered, as far as that shows without trying.
    fn obstacle(&self, sources: &Sources) -> Option<Obstacle> {
        if let Some(&file) = self.files.iter().find(|&&file| sources[file].bytes.is_none()) {
            return Some(Obstacle::TooLarge(file));
        }
        let remote = match &self.recipe {
            Recipe::Kustomize(Build { reach, leaves_out_remote, .. }) => {
                if let Some(base) = &reach.missing_base {
                    return Some(Obstacle::Broken(format!(
                        "`{base}` is listed under `resources`, and does not exist"
                    )));
                }
                let mut charts =
                    reach.layers.iter().flat_map(|layer| items(&layer.kustomization.settings["helmCharts"]));
                if charts.any(|chart| chart.to_string().contains("blanketops.dev/")) {
                    let cause =
                        "`helmCharts` makes kustomize run a program and write to the checkout".to_owned();
                    return Some(Obstacle::Unsupported { cause, help: RENDER_IT_YOURSELF });
                }
                reach.remote.clone().filter(|_| !leaves_out_remote)
            }
            Recipe::Helm(install) => install
                .remote_holder_of_ours(sources)
                .map(ToString::to_string)
                .or_else(|| install.remote_schema(sources)),
            Recipe::Directory(_) => None,
        };
        remote.filter(|_| !self.project.settings.is_remote()).map(Obstacle::Network)
    }

    pub fn reach(&self) -> Option<&Reach> {
        match &self.recipe {
            Recipe::Kustomize(Build { reach, .. }) | Recipe::Directory(reach) => Some(reach),
            Recipe::Helm(_) => None,
        }
    }

    /// The namespace of its resources that have none, if it decides that.
    pub fn namespace(&self) -> Option<&str> {
        match &self.recipe {
            Recipe::Helm(install) => install.namespace.as_deref(),
            _ => self.delivery.as_ref()?.namespace.as_deref(),
        }
    }

    pub fn pieces(&self) -> &[Piece] {
        if let State::Rendered(pieces) = &self.state { pieces } else { &[] }
    }

    pub fn is_component(&self) -> bool {
        self.reach().is_some_and(|reach| reach.layers[0].kustomization.is_component())
    }

    /// Whether it has a file of ours, lacks a path that may have been one, or may fetch one.
    pub fn may_hold_ours(&self, sources: &Sources) -> bool {
        let fetches = match &self.recipe {
            _ if matches!(self.state, State::LeftOut(Obstacle::Misdirected(_))) => return true,
            Recipe::Kustomize(build) if build.reach.missing_base.is_some() => return true,
            Recipe::Kustomize(build) => build.reach.remote.is_some(),
            Recipe::Helm(install) => !install.remote_dependencies.is_empty(),
            Recipe::Directory(_) => false,
        };
        (fetches && self.project.settings.is_remote()) || self.mentions_ours(sources)
    }

    pub fn mentions_ours(&self, sources: &Sources) -> bool {
        self.files.iter().any(|&file| sources[file].words.ours)
            || matches!(&self.recipe, Recipe::Helm(install) if install.has_ours_inline())
    }

    /// The file without which it would be no root of its own: its kustomization, or its `Chart.yaml`.
    pub fn head(&self) -> FileId {
        match &self.recipe {
            Recipe::Kustomize(Build { reach, .. }) | Recipe::Directory(reach) => reach.layers[0].spot.file(),
            Recipe::Helm(install) => install.chart_file,
        }
    }

    /// The files that hold its documents as YAML, which a template does not.
    pub fn manifests(&self) -> Vec<FileId> {
        match &self.recipe {
            Recipe::Helm(install) => install.value_files().collect(),
            _ => self.files.iter().copied().collect(),
        }
    }

    /// There is none if it needs no renderer.
    pub fn job(&self, base: &Path, sources: &Sources) -> Option<Job> {
        let settings = &self.project.settings;
        let (files, program) = match &self.recipe {
            Recipe::Kustomize(build) => build.staged(base, sources),
            Recipe::Helm(install) => install.staged(settings, sources),
            Recipe::Directory(_) => return None,
        };
        Some(Job { files, program, limit: settings.render_limit(), may_use_network: settings.is_remote() })
    }
}

/// The folder's own kustomization, or else the `path` that names the folder.
fn spot_of(reach: &Reach, sources: &Sources) -> Spot {
    let first = &reach.layers[0];
    let own = reach.layers.iter().rfind(|layer| layer.folder == first.folder).unwrap_or(first);
    if paths::is_kustomization(&sources[own.spot.file()].path) {
        Spot::Top(own.spot.file())
    } else {
        own.spot.key("/path")
    }
}
