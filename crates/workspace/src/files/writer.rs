//! The one writer. Several files change all or none, whatever fails or interrupts, and no temporary file stays.

#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::{
    borrow::Cow,
    fs::{self, File, Metadata},
    io::{self, BufReader, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::{paths, refuse_a_way_out};
use crate::process::{Leftover, without_interruption};

/// A text that is to be written.
pub struct NewText<'n> {
    /// The file. The folders on the way to it are made.
    pub path: &'n Path,
    /// What it is to hold.
    pub text: &'n str,
    /// What may be there now.
    pub replaces: Replaces<'n>,
}

/// What a [`NewText`] may take the place of.
#[derive(Clone, Copy)]
pub enum Replaces<'n> {
    /// Nothing may be there.
    Nothing,
    /// The file must still hold this text. It keeps its encoding.
    Text(&'n str),
    /// A file may be there if its bytes pass this test, which says that we wrote it.
    Own(&'n dyn Fn(&[u8]) -> bool),
}

/// New content that is on the disk beside its file.
struct Staged<'n> {
    shown: &'n Path,
    /// The file itself, so that a link to it stays a link.
    target: PathBuf,
    /// What the file held, if it existed.
    old: Option<Vec<u8>>,
    content: Leftover,
    /// A rename would cut the file off from its other names, or give it another owner.
    must_keep_inode: bool,
}

/// Writes all the texts, or leaves every file as it was.
pub fn write_all(texts: &[NewText<'_>]) -> Result<()> {
    let mut new_folders = Vec::new();
    let mut staged = Vec::new();
    for text in texts {
        staged.push(stage(text, &mut new_folders).with_context(|| nothing_written(text.path))?);
    }
    without_interruption(|| {
        for (count, file) in staged.iter().enumerate() {
            if let Err(error) = file.commit() {
                let unrestored: Vec<_> =
                    staged[..count].iter().filter(|done| done.restore().is_err()).collect();
                if let Some(first) = unrestored.first() {
                    let message = format!("{} was changed, and could not be restored", first.shown.display());
                    return Err(error.context(message));
                }
                return Err(error.context(nothing_written(file.shown)));
            }
        }
        new_folders.drain(..).for_each(Leftover::keep);
        Ok(())
    })
}

fn nothing_written(path: &Path) -> String {
    let shown = paths::relative(&paths::real(Path::new("")), &paths::absolute(path));
    format!("no file was written, because {} cannot be", shown.display())
}

fn stage<'n>(new: &NewText<'n>, new_folders: &mut Vec<Leftover>) -> Result<Staged<'n>> {
    refuse_a_way_out(new.path)?;
    let target = paths::real(new.path);
    let metadata = target.symlink_metadata().ok();
    ensure!(metadata.as_ref().is_none_or(Metadata::is_file), "it is not a regular file");
    let old = metadata.as_ref().map(|_| fs::read(&target)).transpose()?;
    let bytes = match (new.replaces, &old) {
        (Replaces::Text(text), Some(old)) if encoded_like(old, text) == *old => encoded_like(old, new.text),
        (Replaces::Text(_), _) => bail!("it has changed since it was read"),
        (Replaces::Nothing, Some(_)) => bail!("it exists already"),
        (Replaces::Own(is_own), Some(old)) if !is_own(old) => {
            bail!("it holds something else: move it, or name another place")
        }
        _ => new.text.as_bytes().into(),
    };

    let folder = paths::folder_of(&target);
    let (mut file, content) = without_interruption(|| {
        let outermost_missing =
            folder.ancestors().take_while(|folder| !folder.exists()).last().map(Path::to_owned);
        fs::create_dir_all(folder)?;
        new_folders.extend(outermost_missing.map(Leftover::at));
        let mut builder = tempfile::Builder::new();
        // A new file gets what the user's umask leaves of this.
        #[cfg(unix)]
        builder.permissions(PermissionsExt::from_mode(if old.is_some() { 0o600 } else { 0o666 }));
        let (file, path) = builder.prefix(".blanketops-").tempfile_in(folder)?.keep()?;
        io::Result::Ok((file, Leftover::at(path)))
    })?;
    file.write_all(&bytes)?;
    let must_keep_inode = metadata.as_ref().is_some_and(|old| !can_stand_for(&file, old));
    if let Some(metadata) = metadata {
        file.set_permissions(metadata.permissions())?;
    }
    file.sync_all()?;
    Ok(Staged { shown: new.path, target, old, content, must_keep_inode })
}

impl Staged<'_> {
    fn commit(&self) -> Result<()> {
        let is_unchanged = match File::open(&self.target) {
            Err(error) if error.kind() == ErrorKind::NotFound => self.old.is_none(),
            opened => {
                // A byte at a time, so that a large file is not held once more.
                let now = BufReader::new(opened?).bytes().map(Result::ok);
                self.old.as_ref().is_some_and(|old| now.eq(old.iter().copied().map(Some)))
            }
        };
        ensure!(is_unchanged, "it has changed since it was read");
        if !self.must_keep_inode {
            return Ok(fs::rename(self.content.path(), &self.target)?);
        }
        let written = overwrite(&self.target, &fs::read(self.content.path())?);
        Ok(written.inspect_err(|_| _ = self.restore())?)
    }

    fn restore(&self) -> io::Result<()> {
        match &self.old {
            Some(old) => overwrite(&self.target, old),
            None => fs::remove_file(&self.target),
        }
    }
}

/// The file is cut only afterwards, so that it keeps the room for what it held.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// Gives a new file the owner of an old one, and returns whether that can be replaced by it.
#[cfg(unix)]
fn can_stand_for(new: &File, old: &Metadata) -> bool {
    old.nlink() == 1 && fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(not(unix))]
fn can_stand_for(_: &File, _: &Metadata) -> bool {
    true
}

/// A text with the encoding and the byte order mark of a file.
fn encoded_like<'t>(file: &[u8], text: &'t str) -> Cow<'t, [u8]> {
    let Some((encoding, mark)) = Encoding::for_bom(file) else { return text.as_bytes().into() };
    let mut bytes = file[..mark].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.as_bytes());
    }
    bytes.into()
}

#[cfg(test)]
mod tests {
    use testkit::{Scratch, files_under};

    use super::*;

    /// Writes a new file and an old one, and then `last.txt`. Returns the error, once nothing is seen to have changed.
    fn failure_with(last: Replaces<'_>, folder: &Scratch) -> String {
        folder.write("old.txt", "old");
        let [new, old, last_path] = ["made/new.txt", "old.txt", "last.txt"].map(|name| folder.path(name));
        let texts = [(&new, Replaces::Nothing), (&old, Replaces::Text("old")), (&last_path, last)];
        let error =
            write_all(&texts.map(|(path, replaces)| NewText { path, text: "ours", replaces })).unwrap_err();
        assert_eq!(files_under(&folder.path("")), ["last.txt", "old.txt"]);
        assert!(!folder.path("made").exists());
        assert_eq!([old, last_path].map(|path| fs::read_to_string(path).unwrap()), ["old", "theirs"]);
        format!("{error:#}")
    }

    #[test]
    fn a_file_that_may_not_be_replaced_keeps_all_from_changing() {
        let folder = Scratch::with(&[("last.txt", "theirs")]);
        for (replaces, cause) in [
            (Replaces::Nothing, "it exists already"),
            (Replaces::Text("read"), "it has changed since it was read"),
            (Replaces::Own(&|_| false), "it holds something else"),
        ] {
            assert!(failure_with(replaces, &folder).contains(cause), "{cause}");
        }
    }

    #[test]
    fn a_file_that_changes_after_it_was_staged_undoes_those_before_it() {
        let folder = Scratch::with(&[("last.txt", "read")]);
        let change_it = |_: &[u8]| {
            folder.write("last.txt", "theirs");
            true
        };
        assert!(
            failure_with(Replaces::Own(&change_it), &folder).contains("it has changed since it was read")
        );
    }
}
