//! Spreads work over threads.

use std::{
    num::NonZeroUsize,
    sync::atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;

/// How far some slow work has come.
#[derive(Clone, Copy)]
pub struct Progress {
    /// The work, such as "rendering roots".
    pub work: &'static str,
    /// How many of its parts are done.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

#[derive(Clone, Copy)]
pub struct Workers {
    pub threads: NonZeroUsize,
    pub progress: Option<fn(Progress)>,
}

impl Workers {
    /// Does some work for each item, and keeps the items' order.
    pub fn map<T: Send, R: Send>(self, items: Vec<T>, task: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
        let threads = self.threads.get().min(items.len());
        if threads > 1
            && let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(threads).build()
        {
            let share = items.len().div_ceil(64);
            return pool.install(|| items.into_par_iter().with_max_len(share).map(task).collect());
        }
        items.into_iter().map(task).collect()
    }

    /// Does the same work for two items, such as two states of a repository.
    pub fn both<T: Send, R: Send>(self, [one, other]: [T; 2], task: impl Fn(T) -> R + Sync) -> (R, R) {
        if self.threads.get() == 1 {
            return (task(one), task(other));
        }
        // Not a pool: its threads take up other work while they wait, which deadlocks if a task holds a lock.
        std::thread::scope(|scope| {
            let first = scope.spawn(|| task(one));
            let second = task(other);
            (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
        })
    }

    /// Like [`map`](Self::map), and reports the progress under the name `work`.
    pub fn map_slowly<T: Send, R: Send>(
        self,
        work: &'static str,
        items: Vec<T>,
        task: impl Fn(T) -> R + Send + Sync,
    ) -> Vec<R> {
        let total = items.len();
        let finished = AtomicUsize::new(0);
        self.map(items, |item| {
            let result = task(item);
            let done = finished.fetch_add(1, Ordering::Relaxed) + 1;
            self.progress.inspect(|tell| tell(Progress { work, done, total }));
            result
        })
    }
}
