//! What is on the disk only for a while.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::interrupt::{leftovers, without_interruption};

/// A file or a folder that is removed when this is dropped, and when the command is interrupted.
pub struct Leftover(PathBuf);

impl Leftover {
    /// Call it in the same uninterrupted step that has made the path.
    pub fn at(path: PathBuf) -> Self {
        leftovers().paths.insert(path.clone());
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn keep(self) {
        leftovers().paths.remove(&self.0);
    }
}

impl Drop for Leftover {
    fn drop(&mut self) {
        if leftovers().paths.contains(&self.0) {
            _ = remove(&self.0);
            leftovers().paths.remove(&self.0);
        }
    }
}

pub(super) fn remove(path: &Path) -> io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

/// Makes a temporary folder that only this user can read. Its path has no links.
pub fn private_folder() -> io::Result<Leftover> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("blanketops-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    without_interruption(|| Ok(Leftover::at(builder.tempdir()?.keep().canonicalize()?)))
}
