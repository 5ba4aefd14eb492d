//! The I/O of `check --remote`: fetches each URL and ref once, in parallel, and lets the library judge.

mod git;
mod objects;

use std::{
    collections::{BTreeMap, HashMap},
    num::NonZeroUsize,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use blanketops_contract::{Violation, delivery::remote::Target};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use crate::process;

/// Fetching waits on the network, not on a processor.
const DEFAULT_JOBS: usize = 8;

pub fn judge(
    targets: &[Target],
    jobs: Option<NonZeroUsize>,
    limit: Duration,
) -> Result<Vec<Option<Violation>>> {
    let mut fetches: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, target) in targets.iter().enumerate() {
        fetches.entry((target.url(), target.git_ref())).or_default().push(index);
    }
    process::stop_on_interrupt()?;
    let style = ProgressStyle::with_template("fetching {bar:30} {pos}/{len} repositories")?;
    let progress =
        ProgressBar::new(fetches.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    progress.tick();

    let fetch = |(&(url, git_ref), indexes): (&(&str, Option<&str>), &Vec<usize>)| {
        let mut fetched = git::Repository::fetch(url, git_ref, limit)
            .context("--remote needs git on the PATH, and a temporary folder")?;
        // Many resources may name one folder.
        let mut judged = HashMap::new();
        let mut verdicts = Vec::new();
        for &index in indexes {
            let target = &targets[index];
            let verdict = judged.entry(target).or_insert_with(|| match &mut fetched {
                Ok(commit) => target.judge(commit),
                Err(error) => Some(target.unreachable(error)),
            });
            verdicts.push((index, verdict.clone()));
        }
        progress.inc(1);
        Ok(verdicts)
    };
    let threads = jobs.map_or(DEFAULT_JOBS, usize::from).min(fetches.len().max(1));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let verdicts: Result<Vec<_>> = pool.install(|| fetches.par_iter().map(fetch).collect());
    ensure!(!process::was_interrupted(), "interrupted");
    let verdicts: BTreeMap<_, _> = verdicts?.into_iter().flatten().collect();
    Ok(verdicts.into_values().collect())
}
