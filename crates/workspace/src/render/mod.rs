//! Runs the user's kustomize or helm on a private copy of the files that a root reads.
//!
//! The copy is what lets a proposed edit, an earlier revision and Flux's changes to a kustomization be rendered
//! alike, while the checkout stays as it is.

mod cache;
mod document;
mod job;
mod keepable;
mod versions;

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use anyhow::{Result, ensure};
use cache::Cache;
pub use document::Document;
pub use job::{Job, Program, Staged};

use crate::process::{Cancellation, Workers};

/// What kustomize or helm printed, or else why a root does not build.
pub type Output = Result<Arc<str>, String>;

/// What gives a job its output.
pub type Answer = fn(&Job, &Cancellation) -> Result<Output>;

/// Answers each job once, however many roots and states of a repository have it. Clones share the answers.
#[derive(Clone)]
pub struct Renderer {
    answer: Answer,
    done: Arc<Mutex<HashMap<Job, Done>>>,
    cancellation: Cancellation,
    cache: Option<Arc<Cache>>,
}

struct Done {
    output: Output,
    /// Whether it was asked for since unused answers were last forgotten.
    is_used: bool,
}

/// The default starts a process for each job.
impl Default for Renderer {
    fn default() -> Self {
        Self::new(Job::run)
    }
}

impl Renderer {
    /// The tests pass a function that looks each job up in a recording.
    pub(crate) fn new(answer: Answer) -> Self {
        Self { answer, done: Arc::default(), cancellation: Cancellation::default(), cache: None }
    }

    /// Makes one that starts a process only for the jobs that the user's cache lacks.
    pub fn with_cache() -> Self {
        Self { cache: Cache::of_user().map(Arc::new), ..Self::default() }
    }

    /// Returns a clone whose work can be cancelled. What it has finished by then is kept.
    #[must_use]
    pub fn cancelled_by(&self, cancellation: Cancellation) -> Self {
        Self { cancellation, ..self.clone() }
    }

    /// Drops the answers that nothing has asked for since the last call, so that an editor's memory stays level.
    pub fn forget_unused(&self) {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        done.retain(|_, done| std::mem::take(&mut done.is_used));
    }

    /// Fails if a program is missing or cannot be started, and if the work is cancelled.
    pub(crate) fn run(&self, jobs: &[&Job], workers: Workers) -> Result<Vec<Output>> {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        let mut seen = HashSet::new();
        let new = jobs.iter().copied().filter(|job| !done.contains_key(job) && seen.insert(*job)).collect();
        let mut failure = None;
        let has_cached = AtomicBool::new(false);
        for (job, output) in
            workers.map_slowly("rendering roots", new, |job| (job, self.answer(job, &has_cached)))
        {
            match output {
                Ok(output) => _ = done.insert(job.clone(), Done { output, is_used: true }),
                Err(error) => _ = failure.get_or_insert(error),
            }
        }
        self.cache.iter().filter(|_| has_cached.load(Relaxed)).for_each(|cache| cache.trim());
        if let Some(error) = failure {
            return Err(error);
        }
        let output_of = |job: &&Job| {
            let done = done.get_mut(*job).expect("every job has been answered");
            done.is_used = true;
            done.output.clone()
        };
        Ok(jobs.iter().map(output_of).collect())
    }

    fn answer(&self, job: &Job, has_cached: &AtomicBool) -> Result<Output> {
        ensure!(!self.cancellation.is_cancelled(), "rendering was cancelled");
        let Some((cache, key)) = self.cache.as_ref().and_then(|cache| Some((cache, Cache::key_of(job)?)))
        else {
            return (self.answer)(job, &self.cancellation);
        };
        if let Some(output) = cache.get(&key) {
            log::info!("found the output of {} in the cache", job.program);
            return Ok(Ok(output));
        }
        let output = (self.answer)(job, &self.cancellation)?;
        // A failure may pass, as a timeout does, and its words may quote a secret.
        has_cached.fetch_or(output.as_ref().is_ok_and(|text| cache.put(&key, job, text)), Relaxed);
        Ok(output)
    }
}
