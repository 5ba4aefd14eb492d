use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Result;
use blanketops_contract::strata::{Verdict, Verification};
use blanketops_contract_workspace::files::RecordedFiles;
use serde_json::{Value, json};

use super::{Format, Output};
use crate::output::{self, Exit, Out};

#[derive(clap::Args)]
pub struct Arguments {
    /// The manifest, or `-` for standard input
    file: PathBuf,
    /// The workspace that the manifest's paths begin at
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// Verify from the record's content alone, and pass though the files that it names are not under the root
    #[arg(long)]
    no_require_files: bool,
    #[command(flatten)]
    output: Output,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let folder = RecordedFiles::under(&self.root)?;
        let verification = super::read(&self.file)?.verify(&folder);
        let shortfall = folder.shortfall().filter(|_| !self.no_require_files);
        let holds = verification.holds() && shortfall.is_none();
        output::print(|out| match self.output.format {
            Format::Text => write_text(&verification, out),
            Format::Json => {
                let checks = verification.checks.iter();
                let checks = checks.map(|check| json!({"name": check.name, "verdict": check.verdict.to_string(), "reason": check.reason}));
                out.json(json!({"holds": holds, "checks": checks.collect::<Value>()}))
            }
        })?;
        if verification.checks.iter().all(|check| check.verdict == Verdict::NotChecked) {
            output::note("error", "nothing could be checked: is `--root` the workspace that strata ran in?");
        }
        shortfall.inspect(|why| {
            output::note(
                "error",
                format_args!("{why}: name the workspace with `--root`, or pass `--no-require-files`"),
            )
        });
        Ok(Exit::errors_if(!holds))
    }
}

fn write_text(verification: &Verification, out: &mut Out<'_>) -> io::Result<()> {
    verification.checks.iter().try_for_each(|check| {
        let style = match check.verdict {
            Verdict::Verified => output::GOOD,
            Verdict::Mismatch => output::BAD,
            _ => output::DOUBTFUL,
        };
        writeln!(
            out,
            "{}  {:<20}  {}",
            out.paint(style, format_args!("{:<11}", check.verdict)),
            check.name,
            check.reason
        )
    })
}
