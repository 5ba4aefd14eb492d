//! The `blanketops` command: its arguments, what it prints, and its exit status.

mod commands;
mod options;
mod output;
mod report;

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
    let command = Cli::parse().command;
    let exit = stop_on_interrupt().and_then(|()| command.run()).unwrap_or_else(|error| {
        output::note("error", format_args!("{error:#}"));
        Exit::Unable
    });
    ExitCode::from(exit as u8)
}

/// The programs that the command starts are in process groups of their own, which Ctrl-C does not reach.
fn stop_on_interrupt() -> anyhow::Result<()> {
    /// What a shell reports for a program that Ctrl-C has ended.
    const INTERRUPTED: i32 = 130;
    // Past a limit on the size of files, a write must fail and be undone. By default the signal would end the command.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    Ok(ctrlc::set_handler(|| {
        blanketops_contract_workspace::abandon_everything(|| std::process::exit(INTERRUPTED))
    })?)
}
