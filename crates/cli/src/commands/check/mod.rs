mod arguments;

use std::{
    io::{self, IsTerminal},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
pub use arguments::Arguments;
use blanketops_contract::{Releases, check::Report, text::counted};
use blanketops_contract_settings::{Flags, Settings};
use blanketops_contract_workspace::{
    Project, Request, Workspace,
    check::{Against, Check, Known},
    edit::{self, Fixing},
    files::Files,
};

use crate::{
    options::switch,
    output::{self, Exit},
    report::{self, Format},
};

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let (request, project) = self.paths.request(self.flags()?)?;
        ensure!(self.fix || self.diff || !self.unsafe_fixes, "--unsafe-fixes needs --fix or --diff");
        let (fixing, fixed) = if self.fix || self.diff {
            self.check_usage(&[&project])?;
            self.fix(request.clone())?
        } else {
            (Exit::Clean, None)
        };

        let check = Check::after_an_edit(request, self.against(), fixed)?;
        self.check_usage(&[check.today.projects(), vec![&project]].concat())?;
        let file = &project.settings.file;
        let outcome = check.run(&self.known())?;
        let failed = output::notes(&outcome.notes).max(fixing);
        if (failed == Exit::Unable && outcome.is_empty)
            || (self.write_baseline.is_some() && !outcome.is_empty)
        {
            return Ok(failed);
        }

        self.print(&outcome.report, self.format.or(file.format.map(Format::from)).unwrap_or(Format::Text))?;
        let is_release_unknown =
            check.today.projects().iter().any(|own| own.settings.releases() == Releases::UNKNOWN);
        if is_release_unknown && !outcome.is_empty && io::stdout().is_terminal() {
            output::note(
                "note",
                "this holds for every known release: `--platform RELEASE` adds what yours does",
            );
        }
        if outcome.is_empty && !switch(self.allow_empty, self.no_allow_empty).unwrap_or(file.allow_empty) {
            bail!(
                "nothing was checked: no input holds a BlanketOps resource or a strata manifest; `--allow-empty` accepts that"
            );
        }
        // Freeing the findings of a fleet one by one would add a tenth to the run.
        std::process::exit(failed.max(Exit::errors_if(outcome.fails)) as i32)
    }

    fn flags(&self) -> Result<Flags> {
        Ok(Flags {
            runtimes: self.runtimes.runtime.clone(),
            complete: switch(self.complete, self.no_complete),
            remote: switch(self.remote, self.no_remote),
            remote_timeout: self.remote_timeout,
            deny_warnings: switch(self.deny_warnings, self.no_deny_warnings),
            ignore: self.ignore.clone(),
            ..self.platform.flags()?
        })
    }

    /// A flag must make sense under one of the settings. The last are those of the run as a whole.
    fn check_usage(&self, projects: &[&Arc<Project>]) -> Result<()> {
        let settings = || projects.iter().map(|project| &project.settings);
        ensure!(
            settings().any(Settings::is_remote) || self.remote_timeout.is_none(),
            "--remote-timeout needs --remote"
        );
        for name in &self.ignore {
            let verdicts = settings().map(|settings| settings.check_rule_name(name));
            verdicts.reduce(Result::or).transpose().context("--ignore")?;
        }
        Ok(())
    }

    fn against(&self) -> Against {
        match &self.against {
            Some(state) => Against::State(state.clone()),
            None if self.no_against => Against::Nothing,
            None => Against::BySettings,
        }
    }

    fn known(&self) -> Known {
        match (&self.write_baseline, &self.baseline) {
            (Some(path), _) => Known::RecordedIn(path.clone()),
            (None, Some(path)) => Known::In(path.clone()),
            (None, None) if self.no_baseline => Known::Reported,
            (None, None) => Known::BySettings,
        }
    }

    /// Fixes the files, or prints the diff. Returns their new state too, if they were written.
    fn fix(&self, request: Request) -> Result<(Exit, Option<Workspace>)> {
        let fixing = if self.unsafe_fixes { Fixing::WithGuesses } else { Fixing::Safe };
        let fixed = edit::fix(request, Files::default(), &self.known(), fixing)?;
        fixed.declined.iter().for_each(|why| output::note("warning", why));
        if self.diff {
            output::print(|out| {
                fixed.draft.files().try_for_each(|file| report::diff::write(file, out.verbatim()))
            })?;
        } else if let Err(error) = fixed.draft.commit() {
            output::note("error", format_args!("{error:#}"));
            return Ok((Exit::Unable, None));
        }
        if fixed.count > 0 {
            let verb = if self.diff { "would fix" } else { "fixed" };
            let files = counted(fixed.draft.files().len(), "file");
            output::note("note", format_args!("{verb} {} in {files}", counted(fixed.count, "finding")));
        }
        Ok((Exit::Clean, fixed.outcome.filter(|_| !self.diff)))
    }

    fn print(&self, report: &Report<'_>, format: Format) -> Result<()> {
        if self.diff {
            output::print_aside(|out| report::text::write_summary(report, out));
            return Ok(());
        }
        if self.statistics && !matches!(format, Format::Text | Format::Concise) {
            output::print_aside(|out| report::concise::write_statistics(report, out));
        }
        output::print(|out| match format {
            Format::Text | Format::Concise if self.statistics => {
                report::concise::write_statistics(report, out)
            }
            Format::Text => report::text::write(report, out),
            Format::Concise => report::concise::write(report, out),
            Format::Json => report.write_json(out),
            Format::Github => report.write_github(out.verbatim()),
            Format::Sarif => report.write_sarif(out),
        })
    }
}
