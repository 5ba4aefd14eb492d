use std::{
    collections::{BTreeSet, HashMap, HashSet},
    hash::{BuildHasher, RandomState},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use blanketops_contract::{
    delivery::{Composition, RemoteKey, ResourceId, SecretsPlan},
    manifest::Source,
    text::printable,
};
use blanketops_contract_workspace::{Resources, files};
use serde_json::{Value, json};

use super::environments;
use crate::{
    options::{Paths, Platform},
    output::{self, Exit, HEADING, Out},
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    platform: Platform,
    /// The plan as text or JSON, or the ExternalSecrets as YAML
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// A file, or `-`, with the backend's existing names, one a line. A required key that it lacks is an error
    #[arg(long, value_name = "FILE")]
    have: Option<PathBuf>,
    /// The property of each entry that holds the secret. [default: `value` on Vault, and on a release that reads that]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    property: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Yaml,
}

struct Planned {
    environment: ResourceId,
    plan: SecretsPlan,
    /// The remote names that `--have` lacks, if it was given.
    missing: Option<Vec<String>>,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let have = self.have.as_deref().map(read_names).transpose()?;
        let workspace = environments::open(&self.paths, &self.platform)?;
        let (sets, exit) = environments::load(&workspace)?;
        // A fleet's plans are larger than its resources, so each is made when it is needed and then dropped.
        let plans = || {
            sets.iter()
                .flat_map(Resources::environments)
                .map(|environment| self.plan(&environment, have.as_ref()))
        };
        output::print(|out| match self.format {
            Format::Text => plans().try_for_each(|planned| write_text(&planned, out)),
            Format::Json => out.json_list("environments", plans().map(|planned| to_json(&planned))),
            Format::Yaml => write_external_secrets(plans(), out),
        })?;

        let mut all_missing = BTreeSet::new();
        let mut cannot_work = false;
        for Planned { environment, plan, missing } in plans() {
            // Whatever the backend has, it is not what the release will ask for.
            let level = if have.is_some() { "error" } else { "warning" };
            plan.warnings
                .iter()
                .for_each(|warning| output::note(level, format_args!("{environment}: {warning}")));
            cannot_work |= !plan.gaps.is_empty() || (have.is_some() && !plan.warnings.is_empty());
            for (resource, path) in &plan.gaps {
                let gap =
                    format!("the plan of {environment} is incomplete, as {path} of {resource} is not valid");
                output::note("error", format_args!("{gap}: `blanketops check` says why"));
            }
            all_missing.extend(missing.into_iter().flatten());
        }
        all_missing.iter().for_each(|name| output::note("error", format_args!("the backend lacks {name}")));
        Ok(exit.max(Exit::errors_if(cannot_work || !all_missing.is_empty())))
    }

    fn plan(&self, environment: &Composition<'_>, have: Option<&HashSet<String>>) -> Planned {
        let plan =
            self.property.iter().fold(environment.secrets(), |plan, property| plan.with_property(property));
        let missing = have.map(|have| {
            plan.missing(|name| have.contains(name)).map(|key| key.remote_name.clone()).collect()
        });
        Planned { environment: environment.id().clone(), plan, missing }
    }
}

fn read_names(path: &Path) -> Result<HashSet<String>> {
    let source = Source::from_bytes(files::load_bytes(path)?);
    ensure!(
        !source.text().contains(['\0', char::REPLACEMENT_CHARACTER]),
        "{} is not a list of names in UTF-8",
        files::name(path)
    );
    // The AWS command separates names with tabs.
    Ok(source.text().split_whitespace().map(str::to_owned).collect())
}

fn consumers(key: &RemoteKey) -> Vec<String> {
    key.consumers.iter().map(|id| format!("{}/{}", id.kind(), id.name())).collect()
}

fn write_text(Planned { environment, plan, missing }: &Planned, out: &mut Out<'_>) -> io::Result<()> {
    writeln!(out, "{}", out.paint(HEADING, environment))?;
    let advice = if plan.provider.is_some() {
        "the cluster's owner creates it first"
    } else {
        "no provider: it holds no real credentials"
    };
    writeln!(out, "  ClusterSecretStore: {} ({advice})\n  Keys:", printable(&plan.store))?;
    let width = plan.keys.iter().map(|key| key.remote_name.len()).max().unwrap_or(0);
    for key in &plan.keys {
        let state = match missing {
            _ if !key.required => "optional".to_owned(),
            Some(missing) if missing.contains(&key.remote_name) => out.paint(output::BAD, "MISSING "),
            Some(_) => out.paint(output::GOOD, "present "),
            None => "required".to_owned(),
        };
        let readers = match (&key.consumers[..], key.required) {
            ([], true) => "by the platform, for every Environment".to_owned(),
            ([], false) => "no member reads it".to_owned(),
            _ => consumers(key).join(", "),
        };
        writeln!(out, "    {:<width$}  {state}  {}", key.remote_name, printable(&readers))?;
    }
    for (index, secret) in plan.external_secrets.iter().enumerate() {
        let heading = if index == 0 { "  ExternalSecrets:\n" } else { "" };
        writeln!(out, "{heading}    - {}/{}", printable(&secret.namespace), secret.name)?;
    }
    for (index, secret) in plan.derived_secrets.iter().enumerate() {
        let heading = if index == 0 { "  Secrets that need no key:\n" } else { "" };
        writeln!(out, "{heading}    - {}: {}", printable(&secret.name), secret.description)?;
    }
    writeln!(out)
}

fn to_json(Planned { environment, plan, missing }: &Planned) -> Value {
    let keys = plan.keys.iter().map(|key| {
        json!({"path": key.path, "remoteName": key.remote_name, "required": key.required, "consumers": consumers(key)})
    });
    let mut value = json!({
        "namespace": environment.namespace(),
        "name": environment.name(),
        "store": plan.store,
        "keys": keys.collect::<Value>(),
        "derivedSecrets": plan.derived_secrets.iter().map(|secret| &*secret.name).collect::<Value>(),
    });
    if let Some(missing) = missing {
        value["missing"] = json!(missing);
    }
    value
}

/// A cluster holds one ExternalSecret of a name, so the first is written and any that differs is named.
fn write_external_secrets(plans: impl Iterator<Item = Planned>, out: &mut Out<'_>) -> io::Result<()> {
    let mut written = HashMap::new();
    let hasher = RandomState::new();
    for Planned { environment, plan, .. } in plans {
        for secret in &plan.external_secrets {
            let name = format!("{}/{}", secret.namespace, secret.name);
            let yaml = secret.to_yaml().map_err(io::Error::other)?;
            match written.get(&name) {
                Some(&first) if first == hasher.hash_one(&yaml) => {}
                Some(_) => output::note(
                    "warning",
                    format_args!("{environment} needs a different {name} than the one written"),
                ),
                None => {
                    written.insert(name, hasher.hash_one(&yaml));
                    write!(out, "---\n{yaml}")?;
                }
            }
        }
    }
    Ok(())
}
