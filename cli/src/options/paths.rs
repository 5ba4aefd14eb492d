//! The options that say what `check`, `status` and `secrets` read.

use std::{
    num::{NonZeroU64, NonZeroUsize},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};

use super::{namespace, switch};
use crate::{
    inputs::{Naming, Selection, git, paths},
    settings::{self, Settings},
};

const RENDER_SECONDS: u64 = 60;

#[derive(Default, clap::Args)]
pub struct Paths {
    /// Files, folders, or `-` for standard input [default: the folder of the settings file]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    settings: settings::Choice,
    /// The namespace of resources that have none [default: default]
    #[arg(long, short, value_name = "NS", value_parser = namespace)]
    namespace: Option<String>,
    /// Leave out the files and folders that match, by name or by path; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// How many threads read the inputs, or roots are rendered at once [default: one for each processor]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Render kustomizations, Flux Kustomizations and charts, and take each as a set of its own
    #[arg(long)]
    render: bool,
    #[arg(long, hide = true, overrides_with = "render")]
    no_render: bool,
    /// How long rendering one root may take [default: 60]
    #[arg(long, value_name = "SECONDS")]
    render_timeout: Option<NonZeroU64>,
}

impl Paths {
    /// Lays the flags over the settings file.
    pub fn select(&self) -> Result<Selection> {
        self.select_with(self.settings.load()?)
    }

    /// Selects these paths as if no flag had been given.
    pub fn of(paths: Vec<PathBuf>) -> Self {
        Self { paths, ..Self::default() }
    }

    pub fn excluding(self, exclude: Vec<String>) -> Self {
        Self { exclude, ..self }
    }

    pub fn select_with(&self, settings: Settings) -> Result<Selection> {
        let (file, current_folder) = (&settings.file, paths::absolute(Path::new("")));
        let paths = if self.paths.is_empty() {
            let folder =
                settings.folder.as_ref().context("name a PATH, such as `.`, or add a blanketops.toml")?;
            vec![paths::relative(&current_folder, folder)]
        } else {
            self.paths.clone()
        };
        let of_flags = self.exclude.iter().map(|pattern| (current_folder.clone(), pattern.clone()));
        let of_file = settings
            .folder
            .iter()
            .flat_map(|folder| file.exclude.iter().map(|pattern| (folder.clone(), pattern.to_string())));
        let namespace = self.namespace.clone().or(file.namespace.as_ref().map(ToString::to_string));
        let top = git::root_of(&paths::real(&paths[0])).map(Path::to_owned);
        Ok(Selection {
            exclude: of_flags.chain(of_file).collect(),
            namespace: namespace.unwrap_or_else(|| "default".to_owned()),
            jobs: self.jobs.or(file.jobs),
            render: switch(self.render, self.no_render, file.render),
            hints_at_rendering: !self.no_render,
            render_limit: Duration::from_secs(
                self.render_timeout.or(file.render_timeout).map_or(RENDER_SECONDS, u64::from),
            ),
            remote: file.remote,
            asks_git: true,
            base: settings.folder.clone().or(top.clone()).unwrap_or(current_folder),
            top,
            naming: Naming::default(),
            paths,
            settings,
        })
    }
}
