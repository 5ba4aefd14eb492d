//! Finds and reads `blanketops.toml`. Every mistake in it is an error with its line.

pub mod file;
mod rules;

use std::{
    fmt::Display,
    ops::Range,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Result, anyhow};
use blanketops_contract::{Release, check::CustomRule, text::closest};
use globset::{Glob, GlobMatcher};
use toml::Spanned;

use crate::{
    inputs::{self, git, paths},
    options::namespace,
};

const FILE_NAME: &str = "blanketops.toml";

#[derive(clap::Args)]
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
    pub file: file::File,
    pub platform: Option<Release>,
    pub rules: Vec<CustomRule>,
    per_path_ignores: Vec<(GlobMatcher, Vec<String>)>,
    name: String,
    text: String,
}

impl Choice {
    pub fn load(&self) -> Result<Settings> {
        let path = self.config.clone().or_else(|| (!self.no_config).then(nearest).flatten());
        path.map_or_else(|| Ok(Settings::default()), |path| Settings::read(&path))
    }
}

fn nearest() -> Option<PathBuf> {
    let current_folder = paths::absolute(Path::new(""));
    let top = git::root_of(&current_folder);
    let folders =
        current_folder.ancestors().take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
    let found = folders.map(|folder| folder.join(FILE_NAME)).find(|path| path.symlink_metadata().is_ok())?;
    Some(paths::relative(&current_folder, &found))
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self> {
        let mut settings = Self {
            folder: Some(paths::real(path.parent().unwrap_or(Path::new("")))),
            name: inputs::name(path),
            text: inputs::load(path)?.text().to_owned(),
            ..Self::default()
        };
        settings.file = toml::from_str(&settings.text).map_err(|error| {
            settings.mistake(error.span().unwrap_or_default(), with_likely_name(error.message()))
        })?;
        settings.platform = settings.file.platform.as_ref().map(|text| settings.parse(text)).transpose()?;
        settings.rules = rules::compile(&settings)?;
        settings.per_path_ignores = settings.compile_per_path_ignores()?;
        settings.check_the_rest()?;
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

    fn check_the_rest(&self) -> Result<()> {
        let file = &self.file;
        for name in file.ignore.iter().chain(file.per_path_ignores.values().flatten()) {
            self.check_rule_name(name.get_ref()).map_err(|error| self.mistake(name.span(), error))?;
        }
        for pattern in &file.exclude {
            self.parse::<Glob>(pattern)?;
        }
        let of_charts = file.chart.iter().flat_map(|chart| [&chart.namespace, &chart.release]);
        for label in of_charts.chain([&file.namespace]).flatten() {
            namespace(label.get_ref()).map_err(|error| self.mistake(label.span(), error))?;
        }
        for chart in &file.chart {
            let values = chart.values.iter().map(|values| (values, self.path(values)));
            let mut needed = values.chain([(&chart.path, self.path(&chart.path).join("Chart.yaml"))]);
            if let Some((written, path)) = needed.find(|(_, path)| !path.is_file()) {
                return Err(self.mistake(written.span(), format_args!("there is no file {}", path.display())));
            }
        }
        Ok(())
    }

    /// Fails unless a built-in rule or one of the team's has this name.
    pub fn check_rule_name(&self, name: &str) -> Result<()> {
        let own = || self.rules.iter().map(CustomRule::name);
        match (name.parse::<blanketops_contract::Rule>(), closest(name, own())) {
            _ if own().any(|own| own == name) => Ok(()),
            (Ok(_), _) => Ok(()),
            (Err(_), Some(likely)) => Err(anyhow!("`{name}` is not a rule: did you mean `{likely}`?")),
            (Err(error), None) => Err(error.into()),
        }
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
    pub fn path(&self, written: &Spanned<String>) -> PathBuf {
        paths::real(&self.folder.clone().unwrap_or_default().join(written.get_ref()))
    }

    fn parse<T: FromStr<Err: Display>>(&self, text: &Spanned<String>) -> Result<T> {
        text.get_ref().parse().map_err(|error| self.mistake(text.span(), error))
    }

    pub fn mistake(&self, span: Range<usize>, cause: impl Display) -> anyhow::Error {
        let before = self.text.get(..span.start).unwrap_or_default();
        let (line, column) =
            (before.split('\n').count(), before.rsplit('\n').next().unwrap_or_default().chars().count() + 1);
        anyhow!("{}:{line}:{column}: {cause}", self.name)
    }
}

/// serde names an unknown key and then all the known ones, each in backticks.
fn with_likely_name(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let unknown = names.next().filter(|_| message.starts_with("unknown"));
    match unknown.and_then(|unknown| Some((unknown, closest(unknown, names)?))) {
        Some((unknown, likely)) => format!("`{unknown}` is not known here: did you mean `{likely}`?"),
        None => message.to_owned(),
    }
}

pub fn json_schema() -> Result<String> {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    Ok(format!("{:#}\n", serde_json::to_value(generator.into_root_schema_for::<file::File>())?))
}
