//! The files that a record's paths lead to.

use std::io::{self, Read};

/// The folder that strata ran in.
pub trait Workspace {
    /// Opens a file. The path is relative, has forward slashes, and holds no `..`.
    ///
    /// A path that leaves the folder through a link must give [`OpenError::LeavesRoot`].
    ///
    /// # Errors
    ///
    /// Fails for a file that is missing, outside the folder or unreadable.
    fn open(&self, path: &str) -> Result<Box<dyn Read + '_>, OpenError>;
}

/// Why a [`Workspace`] did not open a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The path leads out of the workspace.
    #[error("it leaves the workspace root")]
    LeavesRoot,
    /// The file is missing or cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Refuses, before any workspace sees it, a path that is absolute on any system or climbs out.
pub fn open<'w>(workspace: &'w dyn Workspace, path: &str) -> Result<Box<dyn Read + 'w>, OpenError> {
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    if path.starts_with(['/', '\\']) || has_drive {
        return Err(OpenError::LeavesRoot);
    }
    workspace.open(
        &crate::model::relative_path::resolve_dots(&path.replace('\\', "/")).ok_or(OpenError::LeavesRoot)?,
    )
}
