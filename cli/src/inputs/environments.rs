//! Loads the Environments that `status` and `secrets` work on.

use anyhow::{Result, ensure};
use blanketops_contract::{Rule, Scope, check::Entry, delivery::ResourceSet};

use crate::{
    inputs::Paths,
    options::Platform,
    output::{self, Exit},
    report,
};

/// Reports what could not be read, and goes on with the rest. Rule violations are `check`'s business.
pub fn load(paths: &Paths, platform: &Platform) -> Result<(ResourceSet, Exit)> {
    let checker = platform.checker().default_namespace(&paths.namespace);
    let inputs = paths.read_without_patches(&checker)?;
    let report = checker.report(inputs.read);
    let was_not_read = |entry: &&Entry<'_>| match entry.violation.rule {
        Rule::UnknownField => false,
        Rule::Required => ["apiVersion", "kind", "items"].iter().any(|key| entry.violation.path == *key),
        rule => rule.scope() == Scope::Reading,
    };
    let unread: Vec<_> = report.entries.iter().filter(was_not_read).collect();
    output::print_aside(|out| unread.iter().try_for_each(|entry| report::text::write_entry(entry, out)));
    for entry in report.entries.iter().filter(|entry| entry.violation.rule == Rule::DuplicateResource) {
        output::note(
            "warning",
            format_args!("{}: {}, and only the first counts", entry.place, entry.violation.message),
        );
    }

    let exit = inputs.report_failures().max(Exit::errors_if(!unread.is_empty()));
    ensure!(
        exit != Exit::Clean || report.resources.environments().next().is_some(),
        "no input holds an Environment"
    );
    Ok((report.resources, exit))
}
