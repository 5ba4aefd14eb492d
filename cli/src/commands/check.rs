use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use anyhow::{Result, bail};
use blanketops_contract::{Rule, check::Report, delivery::Completeness};

use crate::{
    inputs::Paths,
    options::{Platform, Runtimes},
    output::{self, Exit},
    remote, report,
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    platform: Platform,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The inputs are all that their namespaces hold: a missing reference is an error, and orphans are reported
    #[arg(long)]
    complete: bool,
    #[command(flatten)]
    runtimes: Runtimes,
    /// Do not report this rule; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<Rule>,
    /// Exit with 1 for warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Exit with 0 when there is nothing to check
    #[arg(long)]
    allow_empty: bool,
    /// Fetch each manifestsRepo and stateRepository with git, and check its path
    #[arg(long)]
    remote: bool,
    /// How long one fetch may take
    #[arg(long, value_name = "SECONDS", default_value = "30", requires = "remote")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    remote_timeout: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
    Sarif,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let checker = self
            .platform
            .checker()
            .validator(self.runtimes.validator())
            .completeness(if self.complete { Completeness::Complete } else { Completeness::Partial })
            .default_namespace(&self.paths.namespace)
            .ignore(self.ignore);
        let inputs = self.paths.read(&checker)?;
        let limit = Duration::from_secs(self.remote_timeout);
        let report = match self.remote {
            true => checker
                .report_with_remote(inputs.read, |targets| remote::judge(targets, self.paths.jobs, limit))?,
            false => checker.report(inputs.read),
        };
        // As with the inputs, freeing it would only cost time.
        let report = std::mem::ManuallyDrop::new(report);

        let summary = report.summary;
        let is_empty = summary.valid + summary.invalid == 0 && !has_silenced_resource(&report);
        let failed = inputs.report_failures();
        if is_empty && failed == Exit::Unable {
            return Ok(failed);
        }
        output::print(|out| match self.format {
            Format::Text => report::text::write(&report, out),
            Format::Json => report.write_json(out),
            Format::Github => report.write_github(out),
            Format::Sarif => report.write_sarif(out),
        })?;
        if self.platform.release.is_none() && !is_empty && io::stdout().is_terminal() {
            output::note(
                "note",
                "this judged the documented contract only: `--platform RELEASE` adds what your controller does",
            );
        }
        if is_empty && !self.allow_empty {
            bail!(
                "nothing was checked: no input holds a BlanketOps resource or a strata manifest; `--allow-empty` accepts that"
            );
        }
        Ok(failed.max(Exit::errors_if(summary.errors > 0 || (self.deny_warnings && summary.warnings > 0))))
    }
}

/// A resource that `--ignore` left unread counts as skipped, but the check has not been in vain.
fn has_silenced_resource(report: &Report<'_>) -> bool {
    report.resources.id(0).is_some()
}
