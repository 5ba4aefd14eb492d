//! The options that choose the settings.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use blanketops_contract_settings::Flags;
use blanketops_contract_workspace::{Config, Project, Renderer, Request};

use crate::output;

#[derive(Default, clap::Args)]
pub struct ConfigFile {
    /// The settings file for all inputs [default: for each, the nearest blanketops.toml above it]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use no settings file
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

impl ConfigFile {
    pub fn request(&self, paths: Vec<PathBuf>, flags: Flags) -> Request {
        let request = Request::on(paths);
        let config = match &self.config {
            Some(file) => Config::File(file.clone()),
            None if self.no_config => Config::None,
            None => Config::Nearest,
        };
        Request {
            config,
            flags,
            progress: Some(output::show_progress),
            renderer: Renderer::with_cache(),
            ..request
        }
    }

    /// The settings of the current folder.
    pub fn project(&self, flags: Flags) -> Result<Arc<Project>> {
        Project::of_run(&self.request(Vec::new(), flags))
    }
}
