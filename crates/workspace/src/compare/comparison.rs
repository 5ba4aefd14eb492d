//! Reads two states of a repository for a plan, as far as they differ.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use anyhow::{Context, Result};
use blanketops_contract::{Rule, Scope, check::Entry};
use serde_json::Value;

use super::{Earlier, Plan};
use crate::{
    discover::{Note, Request},
    files::Files,
    findings::{Options, Workspace},
    repository::{Cluster, Repository, Root},
    tools::ClusterId,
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
        let earlier = Earlier::named(against, &request).context("--against")?;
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

        let [before, after] = [&old, &new].map(|pending| roots_by_cluster(&pending.workspace.repository));
        let are_alike = |id| before.get(id).zip(after.get(id)).is_some_and(|(old, new)| all_alike(old, new));
        let wanted = &old.wanted_clusters() | &new.wanted_clusters();
        let differing = wanted.iter().filter(|&id| !are_alike(id)).cloned().collect();
        Ok(Self { earlier: old.read(&differing)?, today: new.read(&differing)? })
    }

    /// Returns what was met on the way. With a failure among it, a plan would be wrong.
    pub fn notes(&self) -> Vec<Note> {
        let of_earlier = self.earlier.notes().iter().filter(|note| matches!(note, Note::Failure(_)));
        self.today.notes().iter().chain(of_earlier).cloned().collect()
    }

    /// Fails if some resource is not known in either state, as that would look like a removal or an addition.
    pub fn plan(&self) -> Result<Plan, Unread<'_>> {
        let [earlier, today] = [&self.earlier, &self.today].map(|workspace| {
            let mut entries = workspace.report().entries;
            let gaps = workspace.gaps();
            let named: HashSet<_> =
                gaps.iter().filter(|gap| gap.allows_a_plan()).map(|gap| gap.violation(0).message).collect();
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

fn roots_by_cluster(repository: &Repository) -> BTreeMap<&ClusterId, Vec<&Root>> {
    let roots = |cluster: &Cluster| cluster.roots.iter().map(|&id| &repository.roots[id]).collect();
    repository.clusters.iter().map(|cluster| (&cluster.id, roots(cluster))).collect()
}

fn all_alike(old: &[&Root], new: &[&Root]) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(one, other)| render_alike(one, other))
}

fn render_alike(one: &Root, other: &Root) -> bool {
    let owner_of = |root: &Root| root.owner.as_ref().map(|owner| owner.object.data.clone());
    let job_of = |root: &Root| root.recipe.job(&root.folder, &root.project.settings);
    is_readable(one)
        && is_readable(other)
        && (&one.variables.values, &one.variables.mode) == (&other.variables.values, &other.variables.mode)
        && owner_of(one) == owner_of(other)
        && contents_of(one) == contents_of(other)
        && job_of(one) == job_of(other)
}

/// A root that needs no renderer has no job to compare.
fn contents_of(root: &Root) -> BTreeMap<&Path, Option<&[u8]>> {
    root.files.iter().map(|file| (&*file.path, file.bytes.as_deref())).collect()
}

/// Whether nothing is wrong with a root that shows without rendering it.
fn is_readable(root: &Root) -> bool {
    let mut resources = root.recipe.resource_files();
    !root.is_blocked() && !resources.any(|file| file.mentions_ours && file.documents().any(Value::is_null))
}
