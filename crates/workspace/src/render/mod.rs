//! Runs the user's kustomize or helm on a private copy of the files that a root reads.
//!
//! The copy is what lets a proposed edit, an earlier revision and Flux's changes to a kustomization be rendered
//! alike, while the checkout stays as it is.

mod document;
mod job;
mod versions;

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::Result;
pub use document::Document;
pub use job::{Job, Program, Staged};

use crate::process::Workers;

/// What kustomize or helm printed, or else why a root does not build.
pub type Output = Result<Arc<str>, String>;

/// Answers each job once, however many roots and states of a repository have it. Clones share the answers.
#[derive(Clone)]
pub struct Renderer {
    answer: fn(&Job) -> Result<Output>,
    done: Arc<Mutex<HashMap<Job, Output>>>,
}

/// The default starts a process for each job.
impl Default for Renderer {
    fn default() -> Self {
        Self::new(Job::run)
    }
}

impl Renderer {
    /// The tests pass a function that looks each job up in a recording.
    pub(crate) fn new(answer: fn(&Job) -> Result<Output>) -> Self {
        Self { answer, done: Arc::default() }
    }

    /// Fails if a program is missing or cannot be started.
    pub(crate) fn run(&self, jobs: &[&Job], workers: Workers) -> Result<Vec<Output>> {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        let mut seen = HashSet::new();
        let new = jobs.iter().copied().filter(|job| !done.contains_key(job) && seen.insert(*job)).collect();
        for (job, output) in workers.map_slowly("rendering roots", new, |job| (job, (self.answer)(job))) {
            done.insert(job.clone(), output?);
        }
        Ok(jobs.iter().map(|job| done[*job].clone()).collect())
    }
}
