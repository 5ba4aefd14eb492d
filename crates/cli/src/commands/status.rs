use std::{
    io::{self, Write},
    time::SystemTime,
};

use anstyle::Style;
use anyhow::Result;
use blanketops_contract::{
    Timestamp,
    delivery::{Composition, Health, Member},
    environments::v1::EnvironmentStatus,
    text::printable,
};
use blanketops_contract_workspace::Resources;
use serde_json::{Value, json};

use super::environments;
use crate::{
    options::{Paths, Platform},
    output::{self, Exit, Out},
    report::mermaid,
};

/// A controller's message can be a whole build log.
const MAX_DETAIL: usize = 160;
const MAX_SEARCHED: usize = 4096;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    platform: Platform,
    /// A tree, JSON, or a Mermaid picture of the chain
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Mermaid,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let workspace = environments::open(&self.paths, &self.platform)?;
        let (sets, exit) = environments::load(&workspace)?;
        let all =
            || sets.iter().flat_map(|set| set.environments().map(move |environment| (set, environment)));
        output::print(|out| match self.format {
            Format::Text => all().enumerate().try_for_each(|(index, (set, environment))| {
                write!(out, "{}", if index == 0 { "" } else { "\n" })?;
                if let Some(cluster) = set.cluster {
                    writeln!(out, "In {}:", printable(cluster))?;
                }
                write_tree(&environment, set, out)
            }),
            Format::Json => {
                let environments = all().map(|(set, environment)| {
                    let mut described = to_json(environment, set);
                    if let Some(cluster) = set.cluster {
                        described["cluster"] = cluster.into();
                        described["roots"] = set.roots.clone().into();
                    }
                    described
                });
                out.json_list("environments", environments)
            }
            Format::Mermaid => mermaid::write(all().map(|(_, environment)| environment), out),
        })?;
        Ok(exit)
    }
}

fn derived_status(environment: &Composition<'_>) -> EnvironmentStatus {
    environment.status(None, Timestamp::from(SystemTime::now()))
}

fn style(word: &str) -> Style {
    match word {
        "Ready" => output::GOOD,
        "Failed" => output::BAD,
        _ => output::DOUBTFUL,
    }
}

fn write_tree(environment: &Composition<'_>, set: &Resources<'_>, out: &mut Out<'_>) -> io::Result<()> {
    let heading = out.paint(output::HEADING, environment.id());
    if environment.is_observed() {
        let phase = environment.phase().to_string();
        writeln!(
            out,
            "{heading}: {} ({})",
            out.paint(style(&phase), &phase),
            derived_status(environment).message
        )?;
    } else {
        writeln!(out, "{heading}: no status is known, as these are manifests and not a cluster's objects")?;
    }

    let members = environment.members();
    let width =
        members.iter().map(|member| printable(member.id().name()).chars().count()).max().unwrap_or(0).min(40);
    let causes: std::collections::HashSet<_> = environment.held_back_by().map(Member::id).collect();
    for (index, member) in members.iter().enumerate() {
        let branch = if index + 1 == members.len() { "└─" } else { "├─" };
        let health = match (environment.is_observed(), member.exists()) {
            (true, _) => member.health().to_string(),
            (false, true) => "Declared".to_owned(),
            (false, false) => "Missing".to_owned(),
        };
        let id = member.id();
        let mark = if causes.contains(id) && environment.is_observed() { "  ◀" } else { "" };
        let line = format!(
            "{branch} {:<13}  {:<width$}  {}{mark}",
            id.kind(),
            printable(id.name()),
            out.paint(style(&health), &health)
        );
        let why = why(member, set).filter(|_| environment.is_observed() || set.refusal_of(id).is_some());
        writeln!(out, "{line}{}", why.map(|why| format!("  {why}")).unwrap_or_default())?;
    }
    Ok(())
}

fn why(member: &Member<'_>, set: &Resources<'_>) -> Option<String> {
    if let Some(refusal) = set.refusal_of(member.id()) {
        return Some(refusal.to_owned());
    }
    let health = member.health().to_string();
    let detail = match member.detail() {
        _ if !member.exists() => "it is not in the input",
        _ if member.health() == Health::Ready => return None,
        Some(detail) if detail == health => return None,
        Some(detail) => detail,
        None => "it reports no status",
    };
    // Only the start is masked, as many Environments may share the member. It ends with a word, so no URL is cut.
    let start = &detail[..detail.floor_char_boundary(MAX_SEARCHED)];
    let start = if start == detail { start } else { start.trim_end_matches(|c: char| !c.is_whitespace()) };
    Some(output::shortened(&printable(if start.is_empty() { "…" } else { start }), MAX_DETAIL))
}

/// The conditions have no times, which only a controller that saw them change can know.
fn to_json(environment: Composition<'_>, set: &Resources<'_>) -> Value {
    let status = derived_status(&environment);
    let conditions = status.conditions.iter().map(|condition| {
        json!({"type": condition.r#type, "status": condition.status().to_string(), "reason": condition.reason, "message": condition.message})
    });
    let members = environment.members().iter().map(|member| {
        let id = member.id();
        let health = member.health().to_string();
        json!({"kind": id.kind().name(), "name": id.name(), "health": health, "reason": why(member, set)})
    });
    json!({
        "namespace": environment.id().namespace(),
        "name": environment.id().name(),
        "observed": environment.is_observed(),
        "phase": status.phase().to_string(),
        "message": status.message,
        "conditions": conditions.collect::<Value>(),
        "members": members.collect::<Value>(),
    })
}
