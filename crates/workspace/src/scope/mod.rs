//! What is asked for: the paths, the settings that hold for each, and the files that they stand for.

mod exclude;
mod found;
mod projects;

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use blanketops_contract_settings::Flags;
pub(crate) use found::{Asked, Found, Scope};
pub(crate) use projects::Projects;
pub use projects::{Config, Project, nearest_settings};
use rayon::prelude::*;

use crate::files::paths;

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
    /// How many threads may work at once.
    pub jobs: Option<NonZeroUsize>,
    /// What the workspace is for.
    pub purpose: Purpose,
    /// The folders in which to look for what else reads the paths. Without any, that is all of their repository.
    pub confined_to: Option<Vec<PathBuf>>,
    /// Whether two states are compared, so that a resource may have moved from the paths to any other file.
    pub is_compared: bool,
    /// Is told how far slow work has come.
    pub progress: Option<fn(Progress)>,
}

/// What a workspace is for, which decides how much of it is read.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    /// A report of all that is wrong.
    #[default]
    Check,
    /// The resources themselves. No rule is added or silenced, and patches are left out.
    Resources,
    /// Changing files, which takes every root that the change could reach.
    Edit,
    /// An editor's findings, for which no program is started.
    Editor,
}

/// How far some slow work has come.
#[derive(Clone, Copy)]
pub struct Progress {
    /// The work, such as "rendering roots".
    pub work: &'static str,
    /// How many of its parts are done.
    pub done: usize,
    /// How many there are.
    pub total: usize,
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

    pub(crate) fn threads(&self) -> NonZeroUsize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }
}

/// Does some work for each item on up to so many threads, and keeps the items' order.
pub(crate) fn in_parallel<T: Send, R: Send>(
    threads: NonZeroUsize,
    items: Vec<T>,
    work: impl Fn(T) -> R + Send + Sync,
) -> Vec<R> {
    let threads = threads.get().min(items.len());
    if threads > 1
        && let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(threads).build()
    {
        let share = items.len().div_ceil(64);
        return pool.install(|| items.into_par_iter().with_max_len(share).map(work).collect());
    }
    items.into_iter().map(work).collect()
}
