//! What is asked for: the paths, the settings that hold for each, and the files that they stand for.

mod exclude;
mod found;
mod projects;

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use blanketops_contract_settings::Flags;
pub(crate) use found::{Asked, Found, Scope};
pub(crate) use projects::Projects;
pub use projects::{Config, Project, nearest_settings};

use crate::{
    files::{Bounds, paths},
    process::{Progress, Workers},
    render::Renderer,
};

/// What a workspace is opened on.
#[derive(Clone, Default)]
pub struct Request {
    /// Files and folders as the user spelled them, or `-`.
    pub paths: Vec<PathBuf>,
    /// Where those paths begin, and the names of files in a report.
    pub current_folder: PathBuf,
    /// Which settings apply.
    pub config: Config,
    /// What overrides them.
    pub flags: Flags,
    /// Globs for more files to leave out.
    pub exclude: Vec<String>,
    /// The folders outside the repository that may be read and written too.
    pub allowed_paths: Vec<PathBuf>,
    /// How many threads may work at once.
    pub jobs: Option<NonZeroUsize>,
    /// Whether an editor asks. No program is started then, so a base is judged without its overlays.
    pub in_editor: bool,
    /// The folders to search for the overlays and owners of the paths. `None` means their whole repository.
    pub confined_to: Option<Vec<PathBuf>>,
    /// Whether two states are compared, so that a resource may have moved from the paths to any other file.
    pub is_compared: bool,
    /// Is told how far slow work has come.
    pub progress: Option<fn(Progress)>,
    /// What runs kustomize and helm.
    pub renderer: Renderer,
}

/// Something to tell the user, beside the findings.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// Nothing is wrong.
    Remark(String),
    /// The result may be incomplete.
    Warning(String),
    /// A part of the job could not be done.
    Failure(String),
}

impl Request {
    /// Makes the request for these paths of the current folder, with no flag.
    pub fn on(paths: Vec<PathBuf>) -> Self {
        Self { paths, current_folder: paths::real(Path::new("")), ..Self::default() }
    }

    /// The part of the disk that the user has asked about, or allowed. No settings file can widen it.
    pub(crate) fn bounds(&self) -> Arc<Bounds> {
        let mut bounds = Bounds::default();
        let named = self.paths.iter().filter(|path| *path != paths::STANDARD_INPUT);
        named.clone().for_each(|path| bounds.add_named(&self.current_folder.join(path)));
        if named.count() == 0 {
            bounds.add_named(&self.current_folder);
        }
        self.allowed_paths.iter().for_each(|path| bounds.allow(&self.current_folder.join(path)));
        if let Config::File(path) = &self.config {
            bounds.allow_unless_it_is_a_way_out(&self.current_folder.join(path));
        }
        Arc::new(bounds)
    }

    pub(crate) fn workers(&self) -> Workers {
        let threads = self.jobs.or_else(|| std::thread::available_parallelism().ok());
        Workers { threads: threads.unwrap_or(NonZeroUsize::MIN), progress: self.progress }
    }

    /// Whether kustomize and helm may be started for a project.
    pub(crate) fn renders(&self, project: &Project) -> bool {
        !self.in_editor && project.settings.renders()
    }
}
