//! Changes to the user's files: `--fix`, `convert --in-place` and a rename. An edit is a proposed snapshot, which is
//! rendered and compared with the disk's before anything is written.

mod amendments;
mod convert;
mod diff;
mod draft;
mod fix;
mod offers;
mod proof;
mod rename;
#[cfg(test)]
mod rename_tests;
mod steps;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
pub use convert::convert;
pub use diff::Hunk;
pub use draft::{Draft, Edited};
pub use fix::{Fixed, Fixing, fix};
pub(crate) use offers::Offers;
pub use rename::{Renaming, rename};

use crate::{
    discover::Request,
    files::{Files, paths::STANDARD_INPUT},
    findings::{Options, Workspace},
};

fn open(request: Request, files: Files) -> Result<Workspace> {
    Workspace::with_options(options(request, &files)?, files)
}

/// Fails for what cannot be read a second time and replaced.
fn options(request: Request, files: &Files) -> Result<Options> {
    for path in &request.paths {
        let metadata = request.current_folder.join(path).metadata();
        let is_stream =
            path == STANDARD_INPUT || metadata.is_ok_and(|found| !found.is_file() && !found.is_dir());
        ensure!(!is_stream, "an edit works on files and folders, and not on standard input or a pipe");
    }
    Ok(Options { is_for_edit: true, ..Options::new(request, files)? })
}
