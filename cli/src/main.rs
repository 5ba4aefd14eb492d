//! The `blanketops` command. All of the project's I/O is here.

mod baseline;
mod commands;
mod earlier;
mod inputs;
mod options;
mod output;
mod process;
mod remote;
mod render;
mod report;
mod rewrite;
mod server;
mod settings;

use std::process::ExitCode;

use clap::Parser;
use output::Exit;

/// Checks, converts and explains the manifests of BlanketOps Environments.
#[derive(Parser)]
#[command(name = "blanketops", version, max_term_width = 100)]
#[command(after_help = "Exit status: 0 no errors, 1 errors found, 2 the job could not be done.")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let exit = Cli::parse().command.run().unwrap_or_else(|error| {
        output::note("error", format_args!("{error:#}"));
        Exit::Unable
    });
    ExitCode::from(exit as u8)
}
