use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Result;
use blanketops_contract::{
    strata::{Outcome, Overview},
    text::printable,
};
use serde_json::{Value, json};

use super::{Format, Output};
use crate::output::{self, Exit, HEADING, Out};

#[derive(clap::Args)]
pub struct Arguments {
    /// The manifest, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let record = super::read(&self.file)?;
        output::print(|out| match self.output.format {
            Format::Text => write_text(&record.overview(), out),
            Format::Json => out.json(to_json(&record.overview())),
        })?;
        Ok(Exit::Clean)
    }
}

fn word(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}

fn set(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

/// The parts that are there, as one printable line.
fn joined<const N: usize>(parts: [Option<&str>; N]) -> String {
    parts.into_iter().flatten().map(printable).collect::<Vec<_>>().join("  ")
}

fn write_text(record: &Overview<'_>, out: &mut Out<'_>) -> io::Result<()> {
    let seconds = |seconds: Option<i64>| seconds.map(|seconds| format!("{seconds} s"));
    let style = match record.outcome {
        Some(Outcome::Success) => output::GOOD,
        Some(Outcome::Failure) => output::BAD,
        _ => output::DOUBTFUL,
    };
    let action = word(record.action).unwrap_or("unknown action".to_owned())
        + if record.dry_run { " (dry run)" } else { "" };
    let title = out.paint(
        HEADING,
        format_args!("{action} of {}", printable(record.deployment.unwrap_or("an unnamed deployment"))),
    );
    writeln!(out, "{title}: {}", out.paint(style, word(record.outcome).unwrap_or("no status".to_owned())))?;
    let change = record
        .change
        .map(|change| joined([&change.system, &change.id, &change.reason].map(|part| set(part))));
    let facts = [
        ("by", record.user),
        ("at", record.started_at),
        ("took", seconds(record.duration_seconds).as_deref()),
        ("workspace", record.workspace),
        ("environment", record.environment.as_deref()),
        ("change", change.as_deref()),
        ("policies", record.policy_status),
    ]
    .map(|(name, value)| Some(format!("  {name:<13}{}", printable(value?))));
    facts.into_iter().flatten().try_for_each(|line| writeln!(out, "{line}"))?;

    let stages = record.stages.iter().map(|stage| {
        (
            stage.name,
            joined([
                word(stage.outcome).as_deref(),
                seconds(stage.duration_seconds).as_deref(),
                stage.reason,
            ]),
        )
    });
    write_section("Stages", stages, out)?;
    let policies = record.policies.iter().map(|policy| {
        let verdict = policy.passed.map(|passed| if passed { "passed" } else { "violated" });
        (policy.name, joined([verdict, policy.level, set(&policy.violations.join("; "))]))
    });
    write_section("Policies", policies, out)?;
    let sbom = record.sbom.map(|sbom| {
        let count = sbom.component_count.map(|count| format!("{count} components"));
        ("sbom", joined([set(&sbom.sha256), set(&sbom.path), count.as_deref()]))
    });
    let signatures = record.is_signed.then(|| ("signatures", "present, not checked".to_owned()));
    let platform = ("platform", joined([record.platform_hash, record.platform_path]));
    write_section("Artifacts", [platform].into_iter().chain(sbom).chain(signatures), out)?;
    let repositories = record.repositories.iter().map(|(name, source)| {
        (*name, joined([&source.commit, &source.r#ref, &source.url].map(|part| set(part))))
    });
    write_section("Repositories", repositories, out)?;
    write_section(
        "Images",
        record.images.iter().map(|image| (image.name, joined([image.image, image.digest]))),
        out,
    )?;
    write_section(
        "Providers",
        record.providers.iter().map(|provider| (provider.name, joined([provider.tool]))),
        out,
    )
}

fn write_section<'a>(
    title: &str,
    rows: impl Iterator<Item = (&'a str, String)>,
    out: &mut Out<'_>,
) -> io::Result<()> {
    let rows: Vec<_> = rows.map(|(name, rest)| (printable(name), rest)).collect();
    let Some(width) = rows.iter().map(|(name, _)| name.chars().count().min(40)).max() else { return Ok(()) };
    writeln!(out, "\n{}", out.paint(HEADING, title))?;
    rows.iter().try_for_each(|(name, rest)| writeln!(out, "  - {name:<width$}  {rest}"))
}

fn to_json(record: &Overview<'_>) -> Value {
    let stages = record.stages.iter().map(|stage| {
        json!({"name": stage.name, "outcome": word(stage.outcome), "durationSeconds": stage.duration_seconds, "reason": stage.reason})
    });
    let policies = record.policies.iter().map(|policy| {
        json!({"name": policy.name, "passed": policy.passed, "level": policy.level, "violations": policy.violations})
    });
    let repositories = record.repositories.iter().map(|(name, source)| {
        json!({"name": name, "url": set(&source.url), "ref": set(&source.r#ref), "commit": set(&source.commit)})
    });
    let images = record
        .images
        .iter()
        .map(|image| json!({"name": image.name, "image": image.image, "digest": image.digest}));
    let providers =
        record.providers.iter().map(|provider| json!({"name": provider.name, "type": provider.tool}));
    json!({
        "deployment": record.deployment,
        "workspace": record.workspace,
        "environment": record.environment,
        "action": word(record.action),
        "dryRun": record.dry_run,
        "outcome": word(record.outcome),
        "user": record.user,
        "startedAt": record.started_at,
        "durationSeconds": record.duration_seconds,
        "change": record.change.map(|change| json!({"system": set(&change.system), "id": set(&change.id), "reason": set(&change.reason)})),
        "stages": stages.collect::<Value>(),
        "policyStatus": record.policy_status,
        "policies": policies.collect::<Value>(),
        "platform": {"hash": record.platform_hash, "path": record.platform_path},
        "sbom": record.sbom.map(|sbom| json!({"sha256": set(&sbom.sha256), "path": set(&sbom.path), "componentCount": sbom.component_count})),
        "repositories": repositories.collect::<Value>(),
        "images": images.collect::<Value>(),
        "providers": providers.collect::<Value>(),
        "signed": record.is_signed,
    })
}
