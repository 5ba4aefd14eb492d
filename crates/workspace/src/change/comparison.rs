//! Reads two states of a repository for a plan, as far as they differ.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, Result};
use blanketops_contract::{Rule, Scope, check::Entry};
use serde_json::Value;

use super::{Earlier, Plan};
use crate::{
    files::Files,
    graph::{Cluster, ClusterId, Root, State},
    scope::{Note, Purpose, Request},
    state::{Setting, Survey, Workspace},
};

/// An earlier state beside today's.
pub struct Comparison {
    earlier: Workspace,
    today: Workspace,
}

/// Why there is no plan: the findings about what could not be read or rendered.
pub struct Unread<'c> {
    /// Those of the earlier state.
    pub earlier: Vec<Entry<'c>>,
    /// Those of today's.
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
    pub fn of_files(request: Request, earlier: Files, today: Files) -> Result<Self> {
        let setting =
            Setting::new(Request { purpose: Purpose::Resources, is_compared: true, ..request }, &today)?;
        let projects = Arc::new(setting.projects.as_of(&earlier)?);
        let mut old = Survey::new(Setting { projects, ..setting.clone() }, earlier)?;
        let mut new = Survey::new(setting, today)?;

        let wanted: BTreeSet<_> =
            old.wanted_clusters().chain(new.wanted_clusters()).map(|cluster| &cluster.id).collect();
        let [old_clusters, new_clusters] = [&old, &new].map(by_id);
        let differs = |id: &&ClusterId| match (old_clusters.get(id), new_clusters.get(id)) {
            (Some(before), Some(after)) => !are_alike((before, &old), (after, &new)),
            _ => true,
        };
        let differing: BTreeSet<_> = wanted.into_iter().filter(differs).cloned().collect();
        for survey in [&mut old, &mut new] {
            let clusters = survey.graph.clusters.iter().enumerate();
            survey.wanted = clusters
                .filter(|(_, cluster)| differing.contains(&cluster.id))
                .map(|(position, _)| position)
                .collect();
        }
        Ok(Self { earlier: old.read()?, today: new.read()? })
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
            entries.retain(hides_an_identity);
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
    let is_about_identity =
        ["", "apiVersion", "kind", "items", "metadata", "metadata.name", "metadata.namespace"]
            .iter()
            .any(|path| violation.path == *path);
    let is_unread = violation.rule.scope() == Scope::Reading
        || (violation.rule == Rule::Required && violation.path != "metadata.namespace");
    Workspace::hides_a_resource(entry)
        || (violation.is_error() && is_unread && (is_about_identity || entry.subject.is_none()))
}

fn by_id(survey: &Survey) -> BTreeMap<&ClusterId, &Cluster> {
    survey.graph.clusters.iter().map(|cluster| (&cluster.id, cluster)).collect()
}

fn are_alike((before, old): (&Cluster, &Survey), (after, new): (&Cluster, &Survey)) -> bool {
    before.roots.len() == after.roots.len()
        && before.roots.iter().zip(&after.roots).all(|(&one, &other)| {
            let one = &old.graph.roots[one];
            let other = &new.graph.roots[other];
            is_readable(one, old)
                && is_readable(other, new)
                && one.substitution == other.substitution
                && deliverer_of(one) == deliverer_of(other)
                && contents_of(one, old) == contents_of(other, new)
                && one.job(&one.folder, &old.sources) == other.job(&other.folder, &new.sources)
        })
}

/// A root that needs no renderer has no job to compare.
fn contents_of<'s>(root: &Root, survey: &'s Survey) -> BTreeMap<&'s Path, Option<&'s [u8]>> {
    let files = root.files.iter().map(|&file| &survey.sources[file]);
    files.map(|file| (&*file.path, file.bytes.as_deref())).collect()
}

fn deliverer_of(root: &Root) -> Option<&Value> {
    root.delivery.as_ref().map(|delivery| &*delivery.object.data)
}

/// Whether nothing is wrong with a root that shows without rendering it.
fn is_readable(root: &Root, survey: &Survey) -> bool {
    let mut resources =
        root.reach().into_iter().flat_map(|reach| reach.resource_files()).map(|file| &survey.sources[file]);
    !matches!(root.state, State::LeftOut(_))
        && !resources.any(|file| file.words.ours && file.documents().any(Value::is_null))
}
