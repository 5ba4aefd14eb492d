//! Loads the Environments that `status` and `secrets` work on.

use anyhow::{Result, ensure};
use blanketops_contract::{Rule, Scope, check::Entry};
use blanketops_contract_settings::Flags;
use blanketops_contract_workspace::{Resources, Workspace};

use crate::{
    options::{Paths, Platform},
    output::{self, Exit},
    report,
};

pub fn open(paths: &Paths, platform: &Platform) -> Result<Workspace> {
    let (request, _) = paths.request(Flags { only_reads: true, ..platform.flags()? })?;
    Workspace::open(request)
}

/// Reports what could not be read, and goes on with the rest. Rule violations are `check`'s business.
pub fn load(workspace: &Workspace) -> Result<(Vec<Resources<'_>>, Exit)> {
    let (sets, report) = workspace.resources();
    let unread: Vec<_> = report.entries.iter().filter(|entry| was_not_read(entry)).collect();
    output::print_aside(|out| unread.iter().try_for_each(|entry| report::text::write_entry(entry, out)));
    for entry in report.entries.iter().filter(|entry| entry.violation.rule == Rule::DuplicateResource) {
        output::note(
            "warning",
            format_args!("{}: {}, and only the first counts", entry.place, entry.violation.message),
        );
    }
    let is_missing_some = unread.iter().any(|entry| entry.violation.is_error());
    let exit = output::notes(workspace.notes()).max(Exit::errors_if(is_missing_some));
    ensure!(
        exit != Exit::Clean || sets.iter().any(|set| set.environments().next().is_some()),
        "no input holds an Environment"
    );
    Ok((sets, exit))
}

fn was_not_read(entry: &Entry<'_>) -> bool {
    match entry.violation.rule {
        Rule::UnknownField => false,
        Rule::Required => ["apiVersion", "kind", "items"].iter().any(|key| entry.violation.path == *key),
        rule => matches!(rule.scope(), Scope::Reading | Scope::Repository),
    }
}
