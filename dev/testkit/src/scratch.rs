use std::{
    fs,
    io::{Seek, Write},
    path::{Path, PathBuf},
    process::{Command, Output},
};

use tempfile::TempDir;

use crate::{SHOP, files_under, shop};

/// A temporary folder to run programs in.
pub struct Scratch(TempDir);

/// How a program ended.
pub struct Ran {
    /// Its exit status.
    pub status: i32,
    /// Its standard output, as bytes.
    pub bytes: Vec<u8>,
    /// Its standard output.
    pub out: String,
    /// Its standard error.
    pub err: String,
}

impl Scratch {
    /// Makes a folder with these files.
    pub fn with<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let scratch = Self(TempDir::new().expect("a temporary folder"));
        files.iter().for_each(|(path, content)| scratch.write(path, content));
        scratch
    }

    /// Makes an empty folder.
    pub fn empty() -> Self {
        Self::with::<&str>(&[])
    }

    /// Makes a folder with the files of the test shop.
    pub fn shop() -> Self {
        let scratch = Self::empty();
        SHOP.iter().for_each(|kind| scratch.write(&format!("{kind}.yaml"), shop(kind, &[])));
        scratch
    }

    /// Makes a folder with a copy of all that another holds.
    pub fn copy_of(folder: &Path) -> Self {
        let scratch = Self::empty();
        for path in files_under(folder) {
            scratch.write(&path, fs::read(folder.join(&path)).expect("a readable file"));
        }
        scratch
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().expect("a file's path"))
            .and_then(|()| fs::write(path, content))
            .expect("a writable folder");
    }

    /// Returns the whole path of something in the folder.
    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    /// Makes the command for a program and a line of words, to run in the folder.
    ///
    /// It gets no cache of renders, so that no test depends on another.
    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split_whitespace()).env("BLANKETOPS_CACHE_DIR", "").current_dir(&self.0);
        command
    }
}

impl Ran {
    /// Runs a command to its end, with this standard input.
    pub fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut stdin = tempfile::tempfile().expect("a temporary file");
        stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).expect("a writable file");
        let Output { status, stdout, stderr } =
            command.stdin(stdin).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: status.code().expect("no signal"),
            out: text(&stdout),
            err: text(&stderr),
            bytes: stdout,
        }
    }

    /// Returns itself, if it ended with this status.
    #[track_caller]
    pub fn ending(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        self
    }

    /// Its standard output, as JSON.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }
}

impl std::fmt::Debug for Ran {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "status {}\n{}{}", self.status, self.out, self.err)
    }
}
