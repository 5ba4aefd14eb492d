mod diff;
mod show;
mod verify;

use std::path::Path;

use anyhow::{Result, anyhow};
use blanketops_contract::strata::Record;

use blanketops_contract_workspace::files;

use crate::output::{self, Exit};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show who did what and when, how it ended, and the artifacts
    Show(show::Arguments),
    /// Show what changed between two records. Exits with 1 if anything did
    Diff(diff::Arguments),
    /// Check a record's hashes. Exits with 1 on a mismatch, or if nothing could be verified
    Verify(verify::Arguments),
}

#[derive(clap::Args)]
struct Output {
    /// The form of the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Command {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Show(arguments) => arguments.run(),
            Self::Diff(arguments) => arguments.run(),
            Self::Verify(arguments) => arguments.run(),
        }
    }
}

/// A record that cannot be read whole is a job not done, so that 1 always means a difference or a mismatch.
fn read(path: &Path) -> Result<Record> {
    Record::read(&files::load(path)?).map_err(|error| {
        error
            .iter()
            .for_each(|problem| output::note("error", format_args!("{}: {problem}", files::name(path))));
        anyhow!("{} cannot be read as a strata deployment manifest", files::name(path))
    })
}
