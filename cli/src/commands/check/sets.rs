//! Makes one report of several sets.

use std::{collections::HashMap, num::NonZeroUsize, time::Duration};

use anyhow::Result;
use blanketops_contract::{
    Violation,
    check::{Checker, Entry, Report},
    delivery::remote::Target,
};

use crate::{inputs::Set, remote};

/// Also returns whether any set has a resource. One that `--ignore` left unread is skipped, but the check was not in vain.
pub fn report(
    sets: &[Set],
    jobs: Option<NonZeroUsize>,
    fetch_limit: Option<Duration>,
) -> Result<(Report<'static>, bool)> {
    let (mut whole, mut has_resources) = (Checker::new().report(&[]), false);
    // Overlays of one base mostly name the same repositories.
    let mut verdicts = HashMap::<Target, Option<Violation>>::new();
    for set in sets {
        let part = match fetch_limit {
            None => set.checker.report(set.inputs),
            Some(limit) => set.checker.report_with_remote(set.inputs, |targets| {
                let new: Vec<_> =
                    targets.iter().filter(|target| !verdicts.contains_key(target)).cloned().collect();
                let judged = remote::judge(&new, jobs, limit)?;
                verdicts.extend(new.into_iter().zip(judged));
                anyhow::Ok(targets.iter().map(|target| verdicts[target].clone()).collect())
            })?,
        };
        has_resources |= part.resources.id(0).is_some();
        if sets.len() == 1 {
            return Ok((part, has_resources));
        }
        whole.summary.valid += part.summary.valid;
        whole.summary.invalid += part.summary.invalid;
        whole.summary.skipped += part.summary.skipped;
        whole.entries.extend(part.entries);
    }
    Ok((whole, has_resources))
}

/// Sorts the entries by place, and lists a finding that several roots have in one place once.
pub fn merge_roots(report: &mut Report<'_>) {
    let mut entries = std::mem::take(&mut report.entries);
    let position =
        |entry: &Entry<'_>| (entry.place.input.name().to_owned(), entry.place.location.bytes.start);
    entries.sort_by_cached_key(|entry| (position(entry), entry.violation.rule, entry.roots.clone()));

    let mut alike = HashMap::<_, Vec<usize>>::new();
    for entry in entries {
        let earlier = alike.entry((position(&entry), entry.violation.to_string())).or_default();
        // Two resources of one root may owe a mistake to one patch, and each keeps its entry.
        let is_of_other_roots = |index: &usize| {
            let roots = &report.entries[*index].roots;
            !roots.is_empty() && entry.roots.first().is_some_and(|root| !roots.contains(root))
        };
        match earlier.iter().copied().find(is_of_other_roots) {
            Some(index) => report.entries[index].roots.extend(entry.roots),
            None => {
                earlier.push(report.entries.len());
                report.entries.push(entry);
            }
        }
    }
    report.summary.errors = report.entries.iter().filter(|entry| entry.violation.is_error()).count();
    report.summary.warnings = report.entries.len() - report.summary.errors;
}
