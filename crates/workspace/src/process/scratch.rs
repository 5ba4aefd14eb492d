//! What is on the disk only for a while.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Once,
};

use super::interrupt::{leftovers, without_interruption};

const PREFIX: &str = "blanketops-";
/// The locked file in each scratch folder. A folder without one is not ours to remove.
const LOCK: &str = ".in-use";

/// A file or a folder that is removed when this is dropped, and when the command is interrupted.
pub struct Leftover {
    path: PathBuf,
    /// Held for as long as a scratch folder is in use. The system releases it even if we are killed.
    _lock: Option<File>,
}

impl Leftover {
    /// Call it in the same uninterrupted step that has made the path.
    pub fn at(path: PathBuf) -> Self {
        leftovers().paths.insert(path.clone());
        Self { path, _lock: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn keep(self) {
        leftovers().paths.remove(&self.path);
    }
}

impl Drop for Leftover {
    fn drop(&mut self) {
        if leftovers().paths.contains(&self.path) {
            _ = remove(&self.path);
            leftovers().paths.remove(&self.path);
        }
    }
}

pub(super) fn remove(path: &Path) -> io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

/// Makes a temporary folder that only this user can read. Its path has no links.
pub fn private_folder() -> io::Result<Leftover> {
    static SWEEP: Once = Once::new();
    SWEEP.call_once(|| remove_abandoned(&tempfile::env::temp_dir()));
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    without_interruption(|| {
        let mut folder = Leftover::at(builder.tempdir()?.keep().canonicalize()?);
        // The file gets its name only once it is locked, so that no other run takes the folder for an abandoned one.
        let unnamed = folder.path.join(".new");
        let lock = File::create(&unnamed)?;
        if lock.try_lock().is_ok() {
            fs::rename(unnamed, folder.path.join(LOCK))?;
        }
        folder._lock = Some(lock);
        Ok(folder)
    })
}

/// Removes the scratch folders of runs that were killed.
fn remove_abandoned(temporary: &Path) {
    for entry in temporary.read_dir().into_iter().flatten().flatten() {
        let lock = entry.path().join(LOCK);
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && lock.symlink_metadata().is_ok_and(|found| found.is_file())
            && File::open(lock).is_ok_and(|file| file.try_lock().is_ok())
        {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}

#[test]
fn only_a_scratch_folder_that_no_run_uses_is_removed() {
    let temporary = testkit::Scratch::with(&[
        ("blanketops-killed/.in-use", ""),
        ("blanketops-busy/.in-use", ""),
        ("blanketops-0.3.0/a", ""),
    ]);
    let busy = File::open(temporary.path("blanketops-busy/.in-use")).unwrap();
    busy.lock().unwrap();
    remove_abandoned(&temporary.path(""));
    let are_left =
        ["killed", "busy", "0.3.0"].map(|name| temporary.path(&format!("{PREFIX}{name}")).exists());
    assert_eq!(are_left, [false, true, true]);
}
