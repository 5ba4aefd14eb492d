//! The options that say what `check`, `status` and `secrets` read.

use std::{
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    sync::Arc,
};

use anyhow::Result;
use blanketops_contract_settings::Flags;
use blanketops_contract_workspace::{Project, Renderer, Request, files::paths};

use super::{ConfigFile, namespace, switch};

#[derive(clap::Args)]
pub struct Paths {
    /// Files, folders, or `-` for standard input [default: the folder of the settings file, or else the current one]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    config: ConfigFile,
    /// The namespace of resources that have none [default: default]
    #[arg(long, short, value_name = "NS", value_parser = namespace)]
    namespace: Option<String>,
    /// Leave out the files and folders that match, by name or by path; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Let the repository refer to this folder outside it, by a path or a link; may be repeated
    #[arg(long, value_name = "DIR")]
    allow_path: Vec<PathBuf>,
    /// How many threads read the inputs, or roots are rendered at once [default: one for each processor]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[arg(long, hide = true)]
    render: bool,
    /// Read the files as they are written, and run neither kustomize nor helm
    #[arg(long, overrides_with = "render")]
    no_render: bool,
    /// Render every root anew, and keep nothing for the next run
    #[arg(long)]
    no_cache: bool,
    /// How long rendering one root may take [default: 60]
    #[arg(long, value_name = "SECONDS")]
    render_timeout: Option<NonZeroU64>,
    /// Tell standard error which settings are read, and which programs run
    #[arg(long, short)]
    verbose: bool,
}

impl Paths {
    /// Returns the request with these flags and the subcommand's, and the settings that hold for the run as a whole.
    pub fn request(&self, flags: Flags) -> Result<(Request, Arc<Project>)> {
        if self.verbose {
            crate::output::be_verbose();
        }
        let flags = Flags {
            namespace: self.namespace.clone(),
            render: switch(self.render, self.no_render),
            render_timeout: self.render_timeout,
            ..flags
        };
        let mut request = self.config.request(self.paths.clone(), flags);
        if self.no_cache {
            request.renderer = Renderer::default();
        }
        request.allowed_paths.clone_from(&self.allow_path);
        let project = Project::of_run(&request)?;
        if request.paths.is_empty() {
            let folder = project.folder.as_ref().unwrap_or(&request.current_folder);
            request.paths.push(paths::relative(&request.current_folder, folder));
        }
        request.exclude.clone_from(&self.exclude);
        request.jobs = self.jobs.or(project.settings.file.jobs);
        Ok((request, project))
    }
}
