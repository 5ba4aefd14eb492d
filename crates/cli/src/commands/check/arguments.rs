//! The flags of `check`.

use std::{num::NonZeroU64, path::PathBuf};

use crate::{
    options::{Paths, Platform, Runtimes},
    report::Format,
};

#[derive(clap::Args)]
#[command(after_help = "A flag overrides blanketops.toml, and `--no-NAME` turns off what that turns on: \
complete, render, remote, deny-warnings, allow-empty, baseline or against.")]
pub struct Arguments {
    #[command(flatten)]
    pub paths: Paths,
    #[command(flatten)]
    pub platform: Platform,
    /// The form of the report [default: text]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Mend what has a safe fix, in the files themselves, and report what remains
    #[arg(long)]
    pub fix: bool,
    /// Print the changes that `--fix` would make, in place of the report, and write nothing
    #[arg(long, conflicts_with_all = ["format", "statistics", "write_baseline"])]
    pub diff: bool,
    /// With `--fix` or `--diff`, take the guesses too
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Count the findings of each rule, in place of listing them. Beside a report for programs, this goes to standard error
    #[arg(long)]
    pub statistics: bool,
    /// The inputs are all that their namespaces hold: a missing reference is an error, and orphans are reported
    #[arg(long)]
    pub complete: bool,
    #[arg(long, hide = true, overrides_with = "complete")]
    pub no_complete: bool,
    #[command(flatten)]
    pub runtimes: Runtimes,
    /// Do not report this rule; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Exit with 1 for warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    #[arg(long, hide = true, overrides_with = "deny_warnings")]
    pub no_deny_warnings: bool,
    /// Exit with 0 when there is nothing to check
    #[arg(long)]
    pub allow_empty: bool,
    #[arg(long, hide = true, overrides_with = "allow_empty")]
    pub no_allow_empty: bool,
    /// Use the network: check each manifestsRepo and stateRepository with git, and render remote bases and charts
    #[arg(long)]
    pub remote: bool,
    #[arg(long, hide = true, overrides_with = "remote")]
    pub no_remote: bool,
    /// How long one fetch may take [default: 30]
    #[arg(long, value_name = "SECONDS")]
    pub remote_timeout: Option<NonZeroU64>,
    /// Leave out the findings that this file records
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    #[arg(long, hide = true, overrides_with = "baseline")]
    pub no_baseline: bool,
    /// Record today's findings in this file, in place of reporting them
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    pub write_baseline: Option<PathBuf>,
    /// Also find forbidden and destructive changes since a git revision, or since a copy of the inputs
    #[arg(long, value_name = "REVISION|PATH")]
    pub against: Option<String>,
    #[arg(long, hide = true, overrides_with = "against")]
    pub no_against: bool,
}
