//! Reads the text of `blanketops.toml`. Every mistake in it is an error with its line.
//!
//! The `blanketops` command and its webhook share this crate. Its Rust API is theirs alone, and may change in any release.

pub mod file;
mod flags;
mod namespace;
mod path_ignores;
mod rules;

use std::{fmt::Display, ops::Range, path::Path, str::FromStr, time::Duration};

use anyhow::{Result, anyhow};
use blanketops_contract::{
    Release, Releases, Rule, Scope, Validator,
    check::{Checker, CustomRule},
    delivery::{Completeness, ResourceId},
    text::closest,
};
pub use flags::Flags;
pub use namespace::namespace;
use path_ignores::PathIgnores;
pub use path_ignores::glob;
use toml::Spanned;

/// The name of the settings file.
pub const FILE_NAME: &str = "blanketops.toml";

const RENDER_SECONDS: u64 = 60;
const FETCH_SECONDS: u64 = 30;

/// A text in the file, with its place.
pub type Text = Spanned<String>;

/// A settings file with the flags laid over it. Without a file, these are the defaults.
#[derive(Clone, Default)]
pub struct Settings {
    /// The keys, as they were written.
    pub file: file::File,
    /// The releases that the file names, whatever the flags do.
    own_platform: Option<Releases>,
    flags: Flags,
    rules: Vec<CustomRule>,
    path_ignores: PathIgnores,
    name: String,
    text: String,
}

impl Settings {
    /// Reads a text, which errors call by this name. The paths in it are not looked up.
    pub fn read(name: String, text: String) -> Result<Self> {
        let mut settings = Self { name, text, ..Self::default() };
        settings.file = toml::from_str(&settings.text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let cause =
                slipped_key(&settings.text, span.start).unwrap_or_else(|| with_likely_name(error.message()));
            settings.mistake(span, cause)
        })?;
        if let Some(names) = &settings.file.platform {
            let named = Releases::from_names(names.get_ref().texts().iter().map(String::as_str));
            settings.own_platform = named.map_err(|error| settings.mistake(names.span(), error))?;
        }
        settings.rules = rules::compile(&settings)?;
        settings.check_the_rest()?;
        settings.path_ignores = PathIgnores::compile(&settings)?;
        Ok(settings)
    }

    /// Lays flags over the file.
    #[must_use]
    pub fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    fn check_the_rest(&self) -> Result<()> {
        let file = &self.file;
        for name in file.ignore.iter().chain(file.per_path_ignores.values().flatten()) {
            self.check_rule_name(name.get_ref()).map_err(|error| self.mistake(name.span(), error))?;
        }
        for entry in &file.allow_deletion {
            let (resource, _) = split_allowance(entry.get_ref());
            resource.parse::<ResourceId>().map_err(|error| self.mistake(entry.span(), error))?;
        }
        for pattern in &file.exclude {
            glob(pattern.get_ref()).map_err(|error| self.mistake(pattern.span(), error))?;
        }
        if let Some(source) = file.source.iter().find(|source| source.name.is_none() && source.url.is_none())
        {
            return Err(self.mistake(source.path.span(), "a `[[source]]` needs a `name` or a `url`"));
        }
        let of_charts = file.chart.iter().flat_map(|chart| [&chart.namespace, &chart.release]);
        for label in of_charts.chain([&file.namespace]).flatten() {
            namespace(label.get_ref()).map_err(|error| self.mistake(label.span(), error))?;
        }
        Ok(())
    }

    /// Returns the releases to judge by.
    pub fn releases(&self) -> Releases {
        self.flags.platform.or(self.own_platform).unwrap_or(Releases::UNKNOWN)
    }

    /// Whether a flag leaves out a release that the file names.
    pub fn has_overridden_platform(&self) -> bool {
        let is_judged = |release| self.releases().named().any(|judged| judged == release);
        self.own_platform.is_some_and(|own| !own.named().all(is_judged))
    }

    /// Whether `allow-deletion` has an entry for a resource that names this cluster, or with `None` one that names none.
    pub fn allows_deleting(&self, resource: &ResourceId, cluster: Option<&str>) -> bool {
        let mut entries = self.file.allow_deletion.iter().map(|entry| split_allowance(entry.get_ref()));
        entries.any(|(own, own_cluster)| own_cluster == cluster && own.parse().as_ref() == Ok(resource))
    }

    /// Returns the namespace of resources that have none.
    pub fn namespace(&self) -> &str {
        let of_file = self.file.namespace.as_ref().map(Spanned::get_ref);
        self.flags.namespace.as_ref().or(of_file).map_or("default", String::as_str)
    }

    /// Whether kustomizations and charts are rendered.
    pub fn renders(&self) -> bool {
        self.flags.render.or(self.file.render).unwrap_or(true)
    }

    /// Returns how long rendering one root may take.
    pub fn render_limit(&self) -> Duration {
        Duration::from_secs(
            self.flags.render_timeout.or(self.file.render_timeout).map_or(RENDER_SECONDS, u64::from),
        )
    }

    /// Whether the network may be used.
    pub fn is_remote(&self) -> bool {
        self.flags.remote.unwrap_or(self.file.remote)
    }

    /// Returns how long one fetch may take.
    pub fn fetch_limit(&self) -> Duration {
        Duration::from_secs(
            self.flags.remote_timeout.or(self.file.remote_timeout).map_or(FETCH_SECONDS, u64::from),
        )
    }

    /// Whether a warning fails the check.
    pub fn denies_warnings(&self) -> bool {
        self.flags.deny_warnings.unwrap_or(self.file.deny_warnings)
    }

    /// Of what a release does, this reports only a named one's refusals. A fleet may have warnings in every resource.
    fn reader(&self) -> Checker {
        let unnamed = self.releases().named().next().is_none().then_some(Rule::PlatformRefuses);
        let opinions = [Rule::EnvironmentLabel, Rule::PlatformIgnores, Rule::PlatformPitfall];
        self.plain_checker().ignore(opinions).ignore(unnamed)
    }

    fn plain_checker(&self) -> Checker {
        Checker::new().default_namespace(self.namespace()).releases(self.releases())
    }

    /// Makes the checker for these settings.
    pub fn checker(&self) -> Checker {
        if self.flags.only_reads {
            return self.reader();
        }
        let runtimes = if self.flags.runtimes.is_empty() { &self.file.runtime } else { &self.flags.runtimes };
        let mut checker = self.plain_checker().ignore(&self.file.ignore).ignore(&self.flags.ignore);
        if !runtimes.is_empty() {
            checker = checker.validator(Validator::new().runtimes(runtimes));
        }
        if self.flags.complete.unwrap_or(self.file.complete) {
            checker = checker.completeness(Completeness::Complete);
        }
        if self.flags.wants_only_errors {
            let of_releases = Rule::ALL.iter().filter(|rule| rule.scope() == Scope::Platform);
            checker =
                checker.without_fixes().ignore(of_releases.filter(|_| self.releases() == Releases::UNKNOWN));
        }
        for rule in &self.rules {
            checker = checker.rule(rule.clone());
        }
        checker
    }

    /// Whether `ignore` or `--ignore` silences a rule.
    pub fn ignores(&self, rule: &str) -> bool {
        let mut ignored = self.file.ignore.iter().map(Spanned::get_ref).chain(&self.flags.ignore);
        !self.flags.only_reads && ignored.any(|name| name == rule)
    }

    /// Whether `[per-path-ignores]` silences a rule in a file, given by its path from the settings' folder.
    pub fn ignores_in(&self, file: &Path, rule: &str) -> bool {
        !self.flags.only_reads && self.path_ignores.silences(file, rule)
    }

    /// Fails unless a built-in rule, a pitfall or one of the team's has this name.
    pub fn check_rule_name(&self, name: &str) -> Result<()> {
        let own_names =
            || self.rules.iter().map(CustomRule::name).chain(Release::pitfalls().map(|name| name as &str));
        let Err(error) = name.parse::<Rule>() else { return Ok(()) };
        match closest(name, own_names()) {
            _ if own_names().any(|own| own == name) => Ok(()),
            Some(likely) => Err(anyhow!("`{name}` is not a rule: did you mean `{likely}`?")),
            None => Err(error.into()),
        }
    }

    fn parse<T: FromStr<Err: Display>>(&self, text: &Text) -> Result<T> {
        text.get_ref().parse().map_err(|error| self.mistake(text.span(), error))
    }

    /// Makes the error for some bytes of the file.
    pub fn mistake(&self, span: Range<usize>, cause: impl Display) -> anyhow::Error {
        let before = self.text.get(..span.start).unwrap_or_default();
        let line = before.split('\n').count();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        anyhow!("{}:{line}:{column}: {cause}", self.name)
    }
}

/// In TOML, a key that is added at the end of the file belongs to the last table.
fn slipped_key(text: &str, offset: usize) -> Option<String> {
    let line_start = text.get(..offset)?.rfind('\n')? + 1;
    let key = text[line_start..].lines().next()?.split_once('=')?.0.trim();
    let table = text[..line_start]
        .lines()
        .map(str::trim)
        .rfind(|line| line.starts_with('[') && line.ends_with(']'))?;
    let line = text[line_start..].lines().next()?;
    // Such a key may also be the table's own, with a wrong value.
    let is_own = key == "namespace" && table == "[[chart]]";
    let is_top_level = match toml::from_str::<file::File>(line) {
        Ok(_) => true,
        Err(_) => {
            toml::from_str::<file::File>(&format!("{key} = []")).is_ok() && line.trim_end().ends_with('[')
        }
    };
    (is_top_level && !is_own).then(|| {
        format!("`{key}` is a top-level key, but here it belongs to `{table}`: move it above the first table")
    })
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

/// Returns the JSON Schema of the file, for editors.
pub fn json_schema() -> Result<String> {
    json_schema_of::<file::File>()
}

/// Returns the JSON Schema of any type, as a file that `blanketops schema` may replace.
pub fn json_schema_of<T: schemars::JsonSchema>() -> Result<String> {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let mut schema = serde_json::to_value(generator.into_root_schema_for::<T>())?;
    schema["$comment"] = blanketops_contract::schema::SchemaFile::MARK.into();
    Ok(format!("{schema:#}\n"))
}

/// The resource of an entry of `allow-deletion`, and its cluster.
fn split_allowance(entry: &str) -> (&str, Option<&str>) {
    entry.split_once(" in ").map_or((entry, None), |(resource, cluster)| (resource, Some(cluster)))
}
