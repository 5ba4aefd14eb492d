//! Leaves no process, no temporary folder and no half-made change behind when the command is interrupted.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError, RwLock},
};

/// Shared by the steps that must not be cut short. An interruption takes it for itself.
static GATE: RwLock<()> = RwLock::new(());
static LEFTOVERS: Mutex<Leftovers> =
    Mutex::new(Leftovers { process_groups: BTreeSet::new(), paths: BTreeSet::new() });

pub(super) struct Leftovers {
    pub process_groups: BTreeSet<u32>,
    pub paths: BTreeSet<PathBuf>,
}

pub(super) fn leftovers() -> MutexGuard<'static, Leftovers> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs a short step, either whole or not at all. Such steps must not be nested.
pub fn without_interruption<T>(step: impl FnOnce() -> T) -> T {
    let _open = GATE.read().unwrap_or_else(PoisonError::into_inner);
    step()
}

/// Waits for the steps that must not be cut short, ends the running programs, removes the temporary folders, and calls `exit`.
pub fn abandon_everything(exit: impl FnOnce()) {
    let _closed = GATE.write().unwrap_or_else(PoisonError::into_inner);
    // While this is held, no thread goes on to report that its program was killed.
    let leftovers = leftovers();
    for &group in &leftovers.process_groups {
        kill_group(group);
    }
    for path in &leftovers.paths {
        // A program that was killed a moment ago may still add a file.
        _ = (0..3).any(|_| super::scratch::remove(path).is_ok());
    }
    exit();
}

#[cfg(unix)]
pub(super) fn kill_group(group: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(leader) = i32::try_from(group).ok().and_then(Pid::from_raw) {
        _ = kill_process_group(leader, Signal::KILL);
    }
}

/// Elsewhere the console's Ctrl-C reaches the programs by itself.
#[cfg(not(unix))]
pub(super) fn kill_group(_: u32) {}
