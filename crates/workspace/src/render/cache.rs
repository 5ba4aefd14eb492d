//! Keeps what renderers have printed in the user's cache folder, so that a second run renders only what has changed.
//!
//! An entry is one file, named by a digest of its job and of the programs that ran it. It is written under another
//! name and then renamed, so parallel runs see a whole entry or none. No failure here fails a check: it is a miss.

use std::{
    env,
    fs::{self, File},
    io::{self, Read, Write},
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use sha2::{Digest, Sha256};

use super::{Job, keepable, versions};

/// Names another folder. If it is empty, nothing is cached.
const FOLDER_VARIABLE: &str = "BLANKETOPS_CACHE_DIR";
const MAX_BYTES: u64 = 128 << 20;
const MAX_ENTRY_BYTES: usize = 8 << 20;
/// What the smallest file takes on a disk.
const BLOCK_BYTES: u64 = 4096;
const DIGEST_DIGITS: usize = 64;
const UNFINISHED: &str = ".unfinished-";
/// A hit makes an entry young again, which is not worth a write on every run.
const STILL_YOUNG: Duration = Duration::from_secs(3600);

pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

/// The name of a job's entry.
pub struct Key(String);

impl Cache {
    pub fn of_user() -> Option<Self> {
        let named = env::var_os(FOLDER_VARIABLE).map(PathBuf::from);
        let folder = named.or_else(|| Some(dirs::cache_dir()?.join("blanketops")))?;
        (!folder.as_os_str().is_empty())
            .then(|| Self { folder: folder.join("renders"), max_bytes: MAX_BYTES })
    }

    /// Returns `None` for a job that may fetch, and if a program does not tell its version.
    pub fn key_of(job: &Job) -> Option<Key> {
        if job.may_use_network || job.doubt.is_some() {
            return None;
        }
        // How a job is run may change from one release of ours to the next.
        let mut whole = Sha256::new_with_prefix(env!("CARGO_PKG_VERSION"));
        for program in job.programs()? {
            whole.update(versions::identity(program, job.limit)?);
        }
        whole.update(job.digest());
        Some(Key(hex(whole)))
    }

    pub fn get(&self, key: &Key) -> Option<Arc<str>> {
        let path = self.folder.join(&key.0);
        let metadata = path.symlink_metadata().ok()?;
        let is_sound = metadata.is_file() && metadata.len() <= (MAX_ENTRY_BYTES + DIGEST_DIGITS) as u64;
        let mut file = (is_sound && is_private(&metadata)).then(|| File::open(&path).ok())??;
        let mut entry = String::new();
        file.read_to_string(&mut entry).ok()?;
        let (checksum, output) = entry.split_at_checked(DIGEST_DIGITS)?;
        if metadata.modified().ok()?.elapsed().is_ok_and(|age| age > STILL_YOUNG) {
            _ = file.set_modified(SystemTime::now());
        }
        (checksum == checksum_of(key, output)).then(|| output.into())
    }

    /// Returns whether it has added an entry.
    pub fn put(&self, key: &Key, job: &Job, output: &str) -> bool {
        output.len() <= MAX_ENTRY_BYTES
            && keepable::is_keepable(job, output)
            && self.write(key, output).is_ok()
    }

    fn write(&self, key: &Key, output: &str) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(&self.folder)?;
        write!(file, "{}{output}", checksum_of(key, output))?;
        file.persist(self.folder.join(&key.0))?;
        Ok(())
    }

    /// Removes the entries that were used longest ago, until the rest is within the limit.
    pub fn trim(&self) {
        let mut entries = Vec::new();
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_ours = name.starts_with(UNFINISHED)
                || (name.len() == DIGEST_DIGITS && name.bytes().all(|digit| digit.is_ascii_hexdigit()));
            if let Some(metadata) = entry.metadata().ok().filter(|_| is_ours) {
                entries.push((
                    metadata.modified().ok(),
                    metadata.len().next_multiple_of(BLOCK_BYTES),
                    entry.path(),
                ));
            }
        }
        entries.sort_unstable();
        let mut total = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes.max(BLOCK_BYTES);
            if total > self.max_bytes {
                _ = fs::remove_file(path);
            }
        }
    }
}

/// It covers the key too, so that one entry cannot pass for another.
fn checksum_of(key: &Key, output: &str) -> String {
    hex(Sha256::new_with_prefix(&key.0).chain_update(output))
}

fn hex(digest: Sha256) -> String {
    digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Only its owner can read an entry that we wrote. git checks out no such file, so a repository cannot bring its own entries.
#[cfg(unix)]
fn is_private(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o077 == 0
}

#[cfg(not(unix))]
fn is_private(_: &fs::Metadata) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(number: u64) -> Key {
        Key(format!("{number:064x}"))
    }

    #[test]
    fn a_damaged_or_misplaced_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().to_owned(), max_bytes: MAX_BYTES };
        let path = |number| folder.path().join(key(number).0);
        cache.write(&key(1), "size: 1\n").unwrap();
        assert_eq!(cache.get(&key(1)).as_deref(), Some("size: 1\n"));

        fs::copy(path(1), path(2)).unwrap();
        assert_eq!(cache.get(&key(2)), None);
        let whole = fs::read_to_string(path(1)).unwrap();
        for damaged in ["", &whole[..whole.len() - 1], &whole.replace("size: 1", "size: 2"), &"é".repeat(40)]
        {
            fs::write(path(1), damaged).unwrap();
            assert_eq!(cache.get(&key(1)), None);
        }
    }

    #[test]
    fn the_entries_that_were_used_longest_ago_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().to_owned(), max_bytes: 2 * BLOCK_BYTES };
        fs::write(folder.path().join("not-ours"), "").unwrap();
        for number in 1..=4 {
            cache.write(&key(number), "").unwrap();
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(number);
            File::open(folder.path().join(key(number).0)).unwrap().set_modified(written).unwrap();
        }
        cache.get(&key(1)).unwrap();
        cache.trim();
        assert_eq!([1, 2, 3, 4].map(|number| cache.get(&key(number)).is_some()), [true, false, false, true]);
        assert!(folder.path().join("not-ours").exists());
    }
}
