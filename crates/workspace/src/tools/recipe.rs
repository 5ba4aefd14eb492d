//! How a root is rendered, and what can keep it from that.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use blanketops_contract_settings::Settings;

use super::{Generated, helm::Install, kustomize::Build, secrets::Secrets};
use crate::{
    data::aliases,
    files::{File, Location},
    render::{Document, Job, Output},
};

pub const RENDER_IT_YOURSELF: &str = "render it yourself, and pipe the result to `blanketops check -`";

#[derive(Clone)]
pub enum Recipe {
    Kustomize(Build),
    Helm(Install),
    Generated(Generated),
    /// The owner names a path that is not there, or one in another repository.
    Nothing,
}

#[derive(Clone)]
pub enum Obstacle {
    /// The root does not build, so the cluster would get nothing from it.
    Broken(String),
    /// A path or a base is not there, so nobody can tell what it should have held.
    Missing(String),
    /// The root needs files that this clone lacks. Its own are checked as they are written.
    Incomplete { cause: String, help: String },
    /// The root may well build, but not here.
    Skipped { cause: String, help: &'static str },
    /// One of its files is over the size limit.
    FileTooLarge(File),
    /// It names this path, which is out of bounds. The place is that of the reference.
    Outside(String, Location),
    /// The aliases of one of its files multiply past the limit.
    TooManyAliases(File),
    /// Its variables take the output over that limit.
    OutputTooLarge,
}

impl Obstacle {
    pub fn needs_network(url: impl std::fmt::Display) -> Self {
        Self::Skipped { cause: format!("`{url}` needs the network"), help: Self::FETCH_IT }
    }

    /// A root that fails without a part that we lack may well build with it, so it is not called broken.
    pub fn fails_without(part: &str, complaint: &str, help: &'static str) -> Self {
        Self::Skipped { cause: format!("it does not build without {part}: {complaint}"), help }
    }

    /// Where its finding belongs, unless that is at the root as a whole.
    pub fn location(&self) -> Option<Location> {
        match self {
            Self::FileTooLarge(file) | Self::TooManyAliases(file) => Some(Location::start(file)),
            Self::Outside(_, location) => Some(location.clone()),
            _ => None,
        }
    }

    pub const FETCH_IT: &str = "pass `--remote`, or keep a copy in the repository";
}

impl Recipe {
    pub fn build(&self) -> Option<&Build> {
        if let Self::Kustomize(build) = self { Some(build) } else { None }
    }

    pub fn install(&self) -> Option<&Install> {
        if let Self::Helm(install) = self { Some(install) } else { None }
    }

    pub fn generated(&self) -> Option<&Generated> {
        if let Self::Generated(generated) = self { Some(generated) } else { None }
    }

    /// The files that a build lists as resources.
    pub fn resource_files(&self) -> impl Iterator<Item = &File> {
        self.build().into_iter().flat_map(Build::resource_files)
    }

    /// The files that decide what is rendered.
    pub fn files(&self) -> BTreeSet<File> {
        let of_build = self.build().into_iter().flat_map(|build| build.files.values());
        of_build.chain(self.install().into_iter().flat_map(Install::own_files)).cloned().collect()
    }

    /// The paths that it reads, and that could lie outside its source.
    pub(super) fn paths(&self) -> Vec<&PathBuf> {
        let of_build = self.build().into_iter().flat_map(|build| build.files.keys());
        of_build.chain(self.install().into_iter().flat_map(|install| &install.local_dependencies)).collect()
    }

    /// The folder's `Chart.yaml` or kustomization, or else the first of its manifests.
    pub(super) fn first_file(&self) -> Option<&File> {
        let Some(build) = self.build() else { return Some(&self.install()?.chart_file) };
        build.own_layer().map(|layer| &layer.location.file).or(build.files.values().next())
    }

    /// Where a finding about the root as a whole belongs, if its owner has no better place.
    pub fn location(&self) -> Option<Location> {
        match self {
            Self::Kustomize(build) => Some(build.location()),
            Self::Helm(install) => Some(Location::start(&install.chart_file)),
            Self::Generated(generated) => Some(generated.location.clone()),
            Self::Nothing => None,
        }
    }

    /// Whether aliases multiply past the limit in the patches or the values that an owner gives it.
    pub fn has_too_many_aliases_inline(&self) -> bool {
        let release = self.install().map(|install| &install.release);
        let of_owner = self.build().filter(|build| build.has_additions).map(|build| &build.layers[0]);
        let layers = of_owner.into_iter().chain(release.iter().flat_map(|release| &release.post_renderers));
        let patches = self.generated().into_iter().flat_map(|generated| &generated.patches);
        let mut values =
            release.iter().flat_map(|release| &release.values).filter(|values| values.file().is_none());
        layers.map(|layer| &layer.kustomization.data).chain(patches).any(aliases::explode_in_a_value_of)
            || values.any(|values| aliases::explode_in(values.text()))
    }

    /// What keeps it from being rendered, as far as that shows without trying.
    pub fn obstacle(&self, settings: &Settings) -> Option<Obstacle> {
        match self {
            Self::Kustomize(build) => build.obstacle(settings),
            Self::Helm(install) => install.obstacle(settings),
            Self::Generated(_) | Self::Nothing => None,
        }
    }

    /// Returns `None` if no program is needed. Messages name files from the folder `base`.
    pub fn job(&self, base: &Path, settings: &Settings) -> Option<Job> {
        let (files, program) = match self {
            Self::Kustomize(build) if !build.is_plain => build.staged(base),
            Self::Helm(install) => install.staged(settings),
            Self::Generated(generated) if !generated.patches.is_empty() => generated.staged(),
            _ => return None,
        };
        let doubt = match self {
            Self::Kustomize(build) => build.doubt(),
            Self::Helm(install) => install.doubt(settings),
            _ => None,
        };
        Some(Job {
            files,
            program,
            limit: settings.render_limit(),
            may_use_network: settings.is_remote(),
            doubt,
        })
    }

    /// The documents of the root, given the output of its job if it has one.
    pub fn documents(&self, output: Option<Output>, settings: &Settings) -> Result<Vec<Document>, Obstacle> {
        let masked = |complaint: String| Secrets::of(self).masked(&complaint);
        match (self, output) {
            (Self::Kustomize(build), Some(output)) => build.documents(output.map_err(masked)),
            (Self::Kustomize(build), None) => build.documents_as_written(),
            (Self::Helm(install), Some(output)) => install.documents(output.map_err(masked), settings),
            (Self::Generated(_), Some(output)) => {
                output.map(|text| Document::all_in(&text)).map_err(Obstacle::Broken)
            }
            (Self::Generated(generated), None) => Ok(generated.unpatched()),
            _ => Ok(Vec::new()),
        }
    }
}
