mod markdown;
mod outline;

use std::io::{self, Write};

use anstyle::Style;
use anyhow::Result;
use blanketops_contract_settings::Flags;
use blanketops_contract_workspace::plan::{Comparison, Plan, Unread};
use outline::Outline;

use crate::{
    options::{Paths, Platform, switch},
    output::{self, Exit, Out},
    report,
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    platform: Platform,
    /// The earlier state: a git revision, or a copy of the files
    #[arg(long, value_name = "REV|PATH", default_value = "HEAD")]
    against: String,
    /// For a terminal, for programs, or for a pull request
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Exit with 1 if a resource changes, or may
    #[arg(long)]
    exit_code: bool,
    /// Use the network, for remote bases and the dependencies of charts
    #[arg(long)]
    remote: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let (request, _) =
            self.paths.request(Flags { remote: switch(self.remote, false), ..self.platform.flags()? })?;
        let comparison = Comparison::open(request, &self.against)?;
        let failed = output::notes(&comparison.notes());
        if failed != Exit::Clean {
            return Ok(failed);
        }
        let plan = match comparison.plan() {
            Ok(plan) => plan,
            Err(unread) => return Ok(report_unread(&unread)),
        };
        output::print(|out| match self.format {
            Format::Text => write_text(&plan, out),
            Format::Json => out.json(serde_json::to_value(&plan)?),
            Format::Markdown => markdown::write(&Outline::of(&plan), out),
        })?;
        let has_changes = !plan.unknown.is_empty()
            || !plan.undelivered.is_empty()
            || plan.clusters.iter().any(|cluster| !cluster.changes.is_empty());
        Ok(Exit::errors_if(self.exit_code && has_changes))
    }
}

fn report_unread(unread: &Unread<'_>) -> Exit {
    for (entries, state) in [(&unread.earlier, "the earlier state"), (&unread.today, "the new state")] {
        if !entries.is_empty() {
            output::print_aside(|out| {
                entries.iter().try_for_each(|entry| report::text::write_entry(entry, out))
            });
            output::note("error", format_args!("there is no plan, as {state} cannot be read whole"));
        }
    }
    Exit::errors_if(true)
}

fn write_text(plan: &Plan, out: &mut Out<'_>) -> io::Result<()> {
    let outline = Outline::of(plan);
    writeln!(out, "{}", out.paint(output::HEADING, &outline.counts))?;
    for section in &outline.sections {
        writeln!(out)?;
        writeln!(out, "{}", out.paint(output::HEADING, format_args!("{}:", section.heading)))?;
        for line in &section.lines {
            let style = match line.sign {
                '-' => output::BAD,
                '+' => output::GOOD,
                '~' | '!' => output::DOUBTFUL,
                _ => Style::new(),
            };
            writeln!(out, "  {} {}", out.paint(style, line.sign), line.text)?;
        }
    }
    write!(out, "{}", if outline.notes.is_empty() { "" } else { "\n" })?;
    outline.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))
}
