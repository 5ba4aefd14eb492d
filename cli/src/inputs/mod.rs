//! From paths on the command line to inputs that have been read.

pub mod environments;
mod exclude;
pub mod git;
mod ignores;
mod load;
mod patches;
mod paths;
mod walk;

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::Result;
use blanketops_contract::check::{Checker, Input, Role};
pub use load::{load, load_bytes, name};
use rayon::prelude::*;

use crate::output::{self, Exit};

#[derive(clap::Args)]
pub struct Paths {
    /// Files, folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The namespace of resources that have none
    #[arg(long, short, default_value = "default", value_name = "NS", value_parser = namespace)]
    pub namespace: String,
    /// Leave out the files and folders that match, by name or by path; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// How many files to read at once [default: one for each processor]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

pub struct Inputs {
    /// In the order of their paths. They live as long as the process: freeing a fleet's would only cost time.
    pub read: &'static [Input<'static>],
    failures: Vec<anyhow::Error>,
}

impl Paths {
    pub fn read(&self, checker: &Checker) -> Result<Inputs> {
        self.read_found(checker, self.find()?)
    }

    /// For the subcommands that want only whole resources.
    pub fn read_without_patches(&self, checker: &Checker) -> Result<Inputs> {
        let mut found = self.find()?;
        found.files.retain(|file| file.role != Role::Fragment);
        self.read_found(checker, found)
    }

    fn find(&self) -> Result<walk::Found> {
        let excluded = exclude::Excluded::new(&self.exclude)?;
        let mut found = walk::find(&self.paths, &excluded);
        patches::mark(&mut found.files, &excluded);
        Ok(found)
    }

    fn read_found(&self, checker: &Checker, found: walk::Found) -> Result<Inputs> {
        let walk::Found { files, mut failures } = found;
        let root = git::Root::around_current_folder();
        let read = |file: &walk::File| {
            let (name, source) = (load::name(&file.path), load(&file.path)?);
            let input = match file.target {
                Some(kind) => checker.read_patch(name, source, kind),
                None => checker.read(name, source, file.role),
            };
            Ok(match root.path_of(&file.path) {
                Some(path) => input.in_repository(path),
                None => input,
            })
        };
        let jobs =
            self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from).min(files.len());
        let results: Vec<Result<_>> = match jobs {
            0 | 1 => files.iter().map(read).collect(),
            _ => rayon::ThreadPoolBuilder::new()
                .num_threads(jobs)
                .build()?
                .install(|| files.par_iter().map(read).collect()),
        };
        let read: Vec<_> = results
            .into_iter()
            .filter_map(|result| result.map_err(|error| failures.push(error)).ok())
            .collect();
        Ok(Inputs { read: read.leak(), failures })
    }
}

impl Inputs {
    /// Names the paths that could not be read.
    pub fn report_failures(&self) -> Exit {
        self.failures.iter().for_each(|failure| output::note("error", format_args!("{failure:#}")));
        if self.failures.is_empty() { Exit::Clean } else { Exit::Unable }
    }
}

/// Asks the library, so that the flag takes what a manifest's namespace does.
fn namespace(text: &str) -> Result<String, String> {
    use blanketops_contract::{Validate, networks::v1::Route};

    let mut probe = Route::default();
    probe.metadata_mut().namespace = text.to_owned();
    match probe.violations().into_iter().find(|violation| violation.path == "metadata.namespace") {
        Some(violation) => Err(violation.message),
        None if text.is_empty() => Err("a namespace cannot be empty".to_owned()),
        None => Ok(text.to_owned()),
    }
}
