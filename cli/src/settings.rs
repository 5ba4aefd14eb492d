//! Finds `blanketops.toml`, and looks up the paths in it.

use std::{
    ops::Deref,
    path::{Path, PathBuf},
};

use anyhow::Result;
use blanketops_contract_settings::{Parsed, Text};
pub use blanketops_contract_settings::{file, json_schema};
use globset::{Glob, GlobMatcher};

use crate::inputs::{self, git, paths};

pub const FILE_NAME: &str = "blanketops.toml";

#[derive(Default, clap::Args)]
pub struct Choice {
    /// The settings file [default: the nearest blanketops.toml at or above the current folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use no settings file
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

/// Without a file, these are the defaults.
#[derive(Clone, Default)]
pub struct Settings {
    /// The absolute path of the file's folder.
    pub folder: Option<PathBuf>,
    parsed: Parsed,
    per_path_ignores: Vec<(GlobMatcher, Vec<String>)>,
}

impl Choice {
    pub fn load(&self) -> Result<Settings> {
        let here = paths::absolute(Path::new(""));
        let found = || nearest(&here).map(|path| paths::relative(&here, &path));
        let path = self.config.clone().or_else(|| (!self.no_config).then(found).flatten());
        path.map_or_else(|| Ok(Settings::default()), |path| Settings::read(&path))
    }
}

/// The settings file at or above an absolute path, within its git repository.
pub fn nearest(folder: &Path) -> Option<PathBuf> {
    let top = git::root_of(folder);
    let folders = folder.ancestors().take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
    folders.map(|folder| folder.join(FILE_NAME)).find(|path| path.symlink_metadata().is_ok())
}

impl Deref for Settings {
    type Target = Parsed;

    fn deref(&self) -> &Parsed {
        &self.parsed
    }
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self> {
        let mut settings = Self {
            folder: Some(paths::real(path.parent().unwrap_or(Path::new("")))),
            parsed: Parsed::new(inputs::name(path), inputs::load(path)?.text().to_owned())?,
            per_path_ignores: Vec::new(),
        };
        settings.per_path_ignores = settings.compile_per_path_ignores()?;
        settings.find_the_charts()?;
        Ok(settings)
    }

    fn compile_per_path_ignores(&self) -> Result<Vec<(GlobMatcher, Vec<String>)>> {
        let compiled = self.file.per_path_ignores.iter().map(|(pattern, names)| {
            let tidy = paths::tidied(pattern.get_ref().as_ref());
            let glob =
                Glob::new(&tidy.to_string_lossy()).map_err(|error| self.mistake(pattern.span(), error))?;
            Ok((glob.compile_matcher(), names.iter().map(ToString::to_string).collect()))
        });
        compiled.collect()
    }

    fn find_the_charts(&self) -> Result<()> {
        for chart in &self.file.chart {
            let values = chart.values.iter().map(|values| (values, self.path(values)));
            let mut needed = values.chain([(&chart.path, self.path(&chart.path).join("Chart.yaml"))]);
            if let Some((written, path)) = needed.find(|(_, path)| !path.is_file()) {
                return Err(self.mistake(written.span(), format_args!("there is no file {}", path.display())));
            }
        }
        Ok(())
    }

    /// Whether `[per-path-ignores]` silences a rule in a file. A glob that matches a folder covers all that is in it.
    pub fn ignores_in(&self, file: &Path, rule: &str) -> bool {
        let silencing =
            self.per_path_ignores.iter().filter(|(_, names)| names.iter().any(|name| name == rule));
        silencing.into_iter().any(|(glob, _)| {
            let from_folder =
                paths::relative(self.folder.as_deref().unwrap_or(Path::new("/")), &paths::absolute(file));
            from_folder.ancestors().any(|part| glob.is_match(part))
        })
    }

    /// The absolute path that one in the file stands for.
    pub fn path(&self, written: &Text) -> PathBuf {
        paths::real(&self.folder.clone().unwrap_or_default().join(written.get_ref()))
    }
}
