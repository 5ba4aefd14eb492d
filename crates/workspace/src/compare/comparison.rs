//! Reads two states of a repository for a plan, as far as they differ.

use std::collections::HashSet;

use anyhow::{Context, Result};
use blanketops_contract::{Rule, Scope, check::Entry};

use super::{Earlier, Plan, alike};
use crate::{
    discover::{Note, Request},
    files::Files,
    findings::{Options, Workspace},
};

/// An earlier state beside today's.
pub struct Comparison {
    earlier: Workspace,
    today: Workspace,
}

/// Why there is no plan: the findings about what could not be read or rendered.
pub struct Unread<'c> {
    /// The findings in the earlier state.
    pub earlier: Vec<Entry<'c>>,
    /// The findings in today's state.
    pub today: Vec<Entry<'c>>,
}

impl Comparison {
    /// `against` is a git revision, or else the path of a copy.
    pub fn open(mut request: Request, against: &str) -> Result<Self> {
        let earlier = Earlier::named(against, &request, true).context("--against")?;
        earlier.confine(&mut request);
        Self::of_files(request, earlier.files, Files::default())
    }

    /// Compares any two snapshots. A cluster whose roots are made of the same in both is not rendered.
    pub fn of_files(mut request: Request, earlier: Files, today: Files) -> Result<Self> {
        request.flags.only_reads = true;
        request.is_compared = true;
        let options = Options::new(request, &today)?;
        let old = options.find_as_of(earlier)?;
        let mut new = Options { had_ours: old.workspace.repository.has_ours, ..options }.find(today)?;
        new.workspace.repository.blame_what_was_ours(&old.workspace.repository);

        let wanted = &old.wanted_clusters() | &new.wanted_clusters();
        let differing = &wanted - &alike::clusters(&old.workspace.repository, &new.workspace.repository);
        let workers = new.workspace.request().workers();
        let (earlier, today) = workers.both([old, new], |pending| pending.read(&differing));
        let (mut earlier, mut today) = (earlier?, today?);
        alike::prepare(&mut earlier, &mut today);
        Ok(Self { earlier, today })
    }

    /// Returns what was met on the way. With a failure among it, a plan would be wrong.
    pub fn notes(&self) -> Vec<Note> {
        let of_earlier = self.earlier.notes().iter().filter(|note| matches!(note, Note::Failure(_)));
        self.today.notes().iter().chain(of_earlier).cloned().collect()
    }

    /// Fails if some resource is not known in either state, as that would look like a removal or an addition.
    pub fn plan(&self) -> Result<Plan, Unread<'_>> {
        let (earlier, today) =
            self.today.request().workers().both([&self.earlier, &self.today], |workspace| {
                let mut entries = workspace.report().entries;
                let gaps = workspace.gaps();
                let named: HashSet<_> = gaps
                    .iter()
                    .filter(|gap| gap.allows_a_plan())
                    .map(|gap| gap.violation(0).message)
                    .collect();
                entries.retain(|entry| hides_an_identity(entry) && !named.contains(&entry.violation.message));
                entries
            });
        if !earlier.is_empty() || !today.is_empty() {
            return Err(Unread { earlier, today });
        }
        Ok(Plan::between(&self.earlier, &self.today))
    }
}

fn hides_an_identity(entry: &Entry<'_>) -> bool {
    let violation = &entry.violation;
    let identity = ["", "apiVersion", "kind", "items", "metadata", "metadata.name", "metadata.namespace"];
    let is_about_identity = identity.iter().any(|path| violation.path == *path);
    let is_unread = violation.rule.scope() == Scope::Reading
        || (violation.rule == Rule::Required && violation.path != "metadata.namespace");
    Workspace::hides_a_resource(entry)
        || (violation.is_error() && is_unread && (is_about_identity || entry.subject.is_none()))
}
