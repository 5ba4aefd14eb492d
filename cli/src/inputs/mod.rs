//! From paths on the command line to inputs that have been read.

pub mod environments;
mod exclude;
pub mod git;
mod ignores;
mod load;
mod naming;
mod patches;
pub mod paths;
mod walk;

use std::{num::NonZeroUsize, path::PathBuf, sync::Mutex, time::Duration};

use anyhow::Result;
use blanketops_contract::check::{Checker, Input, Role};
pub use load::{load, load_bytes, name};
pub use naming::{Move, Naming};
use rayon::prelude::*;
pub use walk::File;

use crate::{
    output::{self, Exit},
    render::{self, Rendering},
    settings::Settings,
};

const LARGE_BYTES: usize = 256 << 10;

/// What to read and how, by the flags and the settings together.
#[derive(Clone)]
pub struct Selection {
    pub paths: Vec<PathBuf>,
    pub exclude: Vec<(PathBuf, String)>,
    pub namespace: String,
    pub jobs: Option<NonZeroUsize>,
    pub render: bool,
    pub hints_at_rendering: bool,
    pub render_limit: Duration,
    pub remote: bool,
    /// Whether git is asked for the files that it tracks though `.gitignore` matches them.
    pub asks_git: bool,
    /// The root of the git repository, if there is one.
    pub top: Option<PathBuf>,
    /// The folder at which the names of roots begin, so that they do not depend on the current one.
    pub base: PathBuf,
    pub naming: Naming,
    pub settings: Settings,
}

/// The resources that go to one cluster.
pub struct Set {
    /// The roots that it was rendered from. The plain files have none.
    pub roots: Vec<String>,
    /// The one that has read the inputs.
    pub checker: Checker,
    /// They live as long as the process: freeing a fleet's would only cost time.
    pub inputs: &'static [Input<'static>],
}

pub struct Inputs {
    /// The first is that of the plain files, in the order of their paths.
    pub sets: Vec<Set>,
    pub rendering: Option<Rendering>,
    failures: Vec<anyhow::Error>,
}

impl Selection {
    pub fn read(&self, checker: &Checker) -> Result<Inputs> {
        self.read_found(checker, self.find()?)
    }

    /// For the subcommands that want only whole resources.
    pub fn read_without_patches(&self, checker: &Checker) -> Result<Inputs> {
        let mut found = self.find()?;
        found.files.retain(|file| file.role != Role::Fragment);
        self.read_found(checker, found)
    }

    pub fn find(&self) -> Result<walk::Found> {
        let excluded = exclude::Excluded::new(&self.exclude)?;
        let mut found = walk::find(&self.paths, &excluded, self.asks_git);
        patches::mark(&mut found.files, &excluded);
        Ok(found)
    }

    fn read_found(&self, checker: &Checker, found: walk::Found) -> Result<Inputs> {
        let walk::Found { mut files, mut failures } = found;
        let checker = checker.clone().default_namespace(&self.namespace);
        if self.render {
            let mut rendering = Rendering::plan(self, &mut files)?;
            let sets = rendering.run(self, &checker, self.read_files(&checker, &files, &mut failures)?)?;
            return Ok(Inputs { sets, rendering: Some(rendering), failures });
        }
        if self.hints_at_rendering && render::has_roots_of_ours(self, &files) {
            output::note(
                "note",
                "kustomizations or charts were read as they are written, and not rendered: `--render` renders them",
            );
        }
        let inputs = self.read_files(&checker, &files, &mut failures)?.leak();
        Ok(Inputs { sets: vec![Set { roots: Vec::new(), checker, inputs }], rendering: None, failures })
    }

    fn read_files(
        &self,
        checker: &Checker,
        files: &[File],
        failures: &mut Vec<anyhow::Error>,
    ) -> Result<Vec<Input<'static>>> {
        let (root, naming) = (git::Root::around_current_folder(), &self.naming);
        let threaded = Mutex::new(checker.clone().threads(self.jobs()));
        let results = self.in_parallel(files, |file| {
            let source = load(&file.path)?;
            // One large input at a time gets threads of its own, so that their number stays near that of the jobs.
            let turn = (source.text().len() >= LARGE_BYTES).then(|| threaded.try_lock().ok()).flatten();
            let checker = turn.as_deref().unwrap_or(checker);
            Ok(naming.input(&file.path, &root, |name| file.read(checker, name, source)))
        })?;
        Ok(results
            .into_iter()
            .filter_map(|result| result.map_err(|error| failures.push(error)).ok())
            .collect())
    }

    fn jobs(&self) -> NonZeroUsize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }

    /// Does some work for each item, as many at once as `--jobs` allows, and keeps their order.
    pub fn in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Send + Sync,
    ) -> Result<Vec<R>> {
        let jobs = self.jobs().get().min(items.len());
        Ok(match jobs {
            0 | 1 => items.iter().map(work).collect(),
            _ => rayon::ThreadPoolBuilder::new()
                .num_threads(jobs)
                .build()?
                .install(|| items.par_iter().with_max_len(items.len().div_ceil(64)).map(work).collect()),
        })
    }
}

impl Inputs {
    /// Names the paths that could not be read.
    pub fn report_failures(&self) -> Exit {
        self.failures.iter().for_each(|failure| output::note("error", format_args!("{failure:#}")));
        if self.failures.is_empty() { Exit::Clean } else { Exit::Unable }
    }
}
