//! `--remote`: fetches each URL and ref that the resources name once, and judges what it holds.

mod git;
mod objects;
mod target;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    num::NonZeroUsize,
    time::Duration,
};

use anyhow::{Context, Result};
use blanketops_contract::{
    FieldPath, Kind, Rule, Violation,
    check::{Entry, Resource},
};
use target::Target;

use crate::{discover::Request, findings::Workspace, process::Workers};

/// Fetching waits on the network, not on a processor.
const DEFAULT_JOBS: NonZeroUsize = NonZeroUsize::new(8).unwrap();

/// A URL, a ref, and how long fetching them may take.
type Fetch<'t> = (&'t str, Option<&'t str>, Duration);

type Fetches<'t> = BTreeMap<Fetch<'t>, HashSet<&'t Target>>;

/// The findings of the members whose settings allow the network.
pub fn entries(workspace: &Workspace) -> Result<Vec<Entry<'_>>> {
    let wanted = targets(workspace);
    let mut fetches = Fetches::new();
    for (_, target, limit) in &wanted {
        fetches.entry((target.url(), target.git_ref(), *limit)).or_default().insert(target);
    }
    let verdicts = judge(fetches, workspace.request())?;
    let entries = wanted.iter().map(|(resource, target, _)| resource.entries(verdicts.get(target).cloned()));
    Ok(entries.flatten().collect())
}

fn targets(workspace: &Workspace) -> Vec<(Resource<'_>, Target, Duration)> {
    let probes = [Rule::UnreachableRepository, Rule::InvalidManifests]
        .map(|rule| Violation::new(rule, FieldPath::default(), ""));
    let mut targets = Vec::new();
    for member in
        workspace.members().filter(|member| member.is_reported && member.project.settings.is_remote())
    {
        let settings = &member.project.settings;
        let has_repository = |kind| matches!(kind, Kind::Deployment | Kind::Package);
        for resource in member.project.checker.resources(&member.input, |id| has_repository(id.kind())) {
            // Nothing is fetched for a resource that silences both rules.
            if let Some(target) = Target::of(&resource, settings.releases().named().next().is_some())
                && !resource.entries(probes.clone()).is_empty()
            {
                targets.push((resource, target, settings.fetch_limit()));
            }
        }
    }
    targets
}

fn judge<'t>(fetches: Fetches<'t>, request: &Request) -> Result<HashMap<&'t Target, Violation>> {
    let workers = Workers { threads: request.jobs.unwrap_or(DEFAULT_JOBS), ..request.workers() };
    let judged = workers.map_slowly("fetching repositories", Vec::from_iter(fetches), |(fetch, targets)| {
        let (url, git_ref, limit) = fetch;
        let fetched = git::Repository::fetch(url, git_ref, limit);
        let mut fetched = fetched.context("--remote needs git on the PATH, and a temporary folder")?;
        let verdicts = targets.into_iter().filter_map(|target| match &mut fetched {
            Ok(commit) => Some((target, target.judge(commit)?)),
            Err(error) => Some((target, target.unreachable(error))),
        });
        anyhow::Ok(Vec::from_iter(verdicts))
    });
    Ok(judged.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
