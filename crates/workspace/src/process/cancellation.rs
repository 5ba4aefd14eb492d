//! Lets an editor give up work whose result is out of date.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

/// Ends the programs that were started with it or with a clone of it, and keeps others from starting.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Cancels the work. That cannot be undone.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the work was cancelled, so that its result must not be used.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
