//! The one runner of other programs, and all that must be undone if the command is interrupted.

mod cancellation;
mod confine;
mod interrupt;
mod parallel;
mod run;
mod scratch;

use std::process::Command;

pub use cancellation::Cancellation;
pub use confine::{Confinement, find_program};
pub use interrupt::{abandon_everything, without_interruption};
pub use parallel::{Progress, Workers};
pub use run::{Finished, run, run_confined, run_with_input};
pub use scratch::{Leftover, private_folder};

/// A git hook sets these for the user's own repository.
const INHERITED_REPOSITORY: [&str; 12] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_GRAFT_FILE",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_CONFIG",
];

/// Makes the command for a program that gets nothing from the repository to act on, such as git. It never prompts.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    for name in INHERITED_REPOSITORY {
        command.env_remove(name);
    }
    command.env("GIT_TERMINAL_PROMPT", "0");
    command
}
