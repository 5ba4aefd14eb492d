//! What the package's three functions ask of the library.

use std::{error::Error, path::Path};

use blanketops_contract::{
    AnyResource, Releases, Scope, Violation,
    check::{Checker, Role},
    manifest::{self, Source},
    transcode::{Conversion, Converted, Encoding},
};
use blanketops_contract_settings::{FILE_NAME, Flags, Settings, file::File};
use serde::Deserialize;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    Validate { json: String, options: CheckOptions },
    Check { files: Vec<(String, String)>, options: CheckOptions },
    Convert { input: Input, options: ConvertOptions },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Input {
    Text(String),
    Bytes(Vec<u8>),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CheckOptions {
    platform: Vec<String>,
    runtimes: Option<Vec<String>>,
    complete: Option<bool>,
    namespace: Option<String>,
    settings: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConvertOptions {
    platform: Vec<String>,
    to: Option<String>,
    format: Option<String>,
    from: Option<String>,
    r#type: Option<String>,
    lossy: bool,
}

/// Returns the result in JSON.
pub fn answer(request: &[u8]) -> Outcome<String> {
    match serde_json::from_slice(request)? {
        Request::Validate { json, options } => {
            validate(&json, &options.settings(Some(Releases::NONE))?.checker())
        }
        Request::Check { files, options } => check(&files, &options.settings(None)?),
        Request::Convert { input, options } => Ok(serde_json::to_string(&convert(&input, &options)?)?),
    }
}

impl CheckOptions {
    /// `unless_named` is for a call without settings. With them, it is theirs to name the releases.
    fn settings(self, unless_named: Option<Releases>) -> Outcome<Settings> {
        let platform = releases(&self.platform)?.or(unless_named.filter(|_| self.settings.is_none()));
        let settings = self
            .settings
            .map(|text| Settings::read(FILE_NAME.to_owned(), text))
            .transpose()?
            .unwrap_or_default();
        refuse_what_needs_a_repository(&settings.file)?;
        if self.runtimes.as_ref().is_some_and(Vec::is_empty) {
            return Err("`runtimes` is empty: name at least one, or leave it out".into());
        }
        let runtimes = self.runtimes.unwrap_or_default();
        Ok(settings.with_flags(Flags {
            platform,
            runtimes,
            complete: self.complete,
            namespace: self.namespace,
            ..Flags::default()
        }))
    }
}

/// The other keys that are not read here change no finding for files that are named and not rendered.
fn refuse_what_needs_a_repository(file: &File) -> Outcome<()> {
    let keys = [
        ("baseline", file.baseline.is_some()),
        ("against", file.against.is_some()),
        ("remote", file.remote),
        ("render", file.render == Some(true)),
        ("variables", !file.variables.is_empty()),
        ("source", !file.source.is_empty()),
        ("chart", !file.chart.is_empty()),
        ("group", !file.group.is_empty()),
    ];
    match keys.iter().find(|(_, is_set)| *is_set) {
        Some((key, _)) => {
            Err(format!("`{key}` in {FILE_NAME} needs a repository: leave it out, or run the command").into())
        }
        None => Ok(()),
    }
}

fn releases(names: &[String]) -> Outcome<Option<Releases>> {
    Ok(Releases::from_names(names.iter().map(String::as_str))?)
}

fn validate(json: &str, checker: &Checker) -> Outcome<String> {
    let input = checker.read("", Source::new(json), Role::Named);
    let report = checker.report([&input]);
    let all = report.entries.into_iter().map(|entry| entry.violation);
    let mut violations: Vec<Violation> = all.filter(|found| found.rule.scope() != Scope::Set).collect();
    // A check passes over what is another tool's, and the reader says why that is no resource.
    if input.identities().count() != 1
        && !violations.iter().any(Violation::is_error)
        && let Err(problems) = manifest::from_str::<AnyResource>(json)
    {
        violations = problems.iter().map(|problem| problem.violation.clone()).collect();
    }
    Ok(serde_json::to_string(&violations)?)
}

fn check(files: &[(String, String)], settings: &Settings) -> Outcome<String> {
    if let Some((name, _)) = files.iter().find(|(name, _)| Path::new(name).ends_with(FILE_NAME)) {
        return Err(format!("{name} is no manifest: pass its text as the option `settings`").into());
    }
    let checker = settings.checker();
    let inputs: Vec<_> =
        files.iter().map(|(name, text)| checker.read(name, Source::new(text), Role::Named)).collect();
    let mut json = Vec::new();
    let mut report = checker.report(&inputs);
    report.amend(|entries| {
        entries.retain(|entry| {
            let file = Path::new(entry.place.input.name().trim_start_matches("./"));
            entry.explains_others() || !entry.violation.names().any(|name| settings.ignores_in(file, name))
        });
    });
    report.write_json(&mut json)?;
    Ok(String::from_utf8(json)?)
}

fn convert(input: &Input, options: &ConvertOptions) -> Outcome<serde_json::Value> {
    let version = options.to.as_deref().map(str::parse).transpose()?;
    let conversion = Conversion { version, releases: releases(&options.platform)?.unwrap_or_default() };
    conversion.ensure_it_is_served()?;
    let to = encoding(options.format.as_deref().unwrap_or("yaml"))?;
    let bytes = match input {
        Input::Text(text) => text.as_bytes(),
        Input::Bytes(bytes) => bytes,
    };
    let mut costs = Converted::of("the input".to_owned());
    let written = match (&options.from, &options.r#type) {
        (Some(from), Some(name)) => conversion.of_message(bytes, name, encoding(from)?, to, &mut costs)?,
        (None, None) => conversion.of_manifests(&Source::from_bytes(bytes.to_vec()), to, &mut costs)?,
        _ => return Err("`from` and `type` need each other".into()),
    };
    if !costs.obstacles.is_empty() {
        return Err(costs.obstacles.join("\n").into());
    }
    if !options.lossy && !costs.dropped.is_empty() {
        return Err(format!("converting would drop {}: `lossy` allows that", costs.dropped.join(", ")).into());
    }
    Ok(if to == Encoding::Proto { written.into() } else { String::from_utf8(written)?.into() })
}

fn encoding(name: &str) -> Outcome<Encoding> {
    match name {
        "yaml" => Ok(Encoding::Yaml),
        "json" => Ok(Encoding::Json),
        "proto-json" => Ok(Encoding::ProtoJson),
        "proto" => Ok(Encoding::Proto),
        _ => Err(format!("{name:?} is no format: use `yaml`, `json`, `proto-json` or `proto`").into()),
    }
}
