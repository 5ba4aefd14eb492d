//! Runs the user's kustomize or helm on a private copy of the files that a root reads.
//!
//! The copy is what lets a proposed edit, an earlier revision and Flux's changes to a kustomization be rendered
//! alike, while the checkout stays as it is.

mod expression;
mod job;
mod pieces;
mod substitution;

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use anyhow::Result;
pub use job::{Job, Program, Staged};
pub use pieces::Piece;
pub use substitution::{Mode, Refusal, Substitution};

use crate::scope::{Progress, Request, in_parallel};

/// What a renderer printed, or why a root does not build.
pub type Output = Result<Arc<str>, String>;

/// Renders each job once, however many roots and states of a workspace have it.
#[derive(Default)]
pub struct Renderer {
    done: Mutex<HashMap<Job, Output>>,
    /// Whether it acts as if no renderer were installed.
    #[cfg(test)]
    pub is_missing: bool,
}

impl Renderer {
    /// Fails if a renderer is missing or cannot be started.
    pub fn run(&self, jobs: &[&Job], request: &Request) -> Result<Vec<Output>> {
        #[cfg(test)]
        anyhow::ensure!(!self.is_missing, "there is no renderer");
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        let mut seen = HashSet::new();
        let new: Vec<_> =
            jobs.iter().copied().filter(|job| !done.contains_key(job) && seen.insert(*job)).collect();
        let total = new.len();
        let finished = AtomicUsize::new(0);
        let outputs = in_parallel(request.threads(), new, |job| {
            let output = job.run();
            if let Some(tell) = request.progress {
                tell(Progress {
                    work: "rendering roots",
                    done: finished.fetch_add(1, Ordering::Relaxed) + 1,
                    total,
                });
            }
            (job, output)
        });
        for (job, output) in outputs {
            done.insert(job.clone(), output?);
        }
        Ok(jobs.iter().map(|job| done[*job].clone()).collect())
    }
}
