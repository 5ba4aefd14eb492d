//! Opens the files of a strata workspace, so that a record's hashes can be verified.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use blanketops_contract::strata::{OpenError, Workspace};

/// The files that a strata record may name.
pub struct RecordedFiles {
    /// With its links resolved.
    root: PathBuf,
    /// Each path that was asked for, and whether it could be opened.
    asked: RefCell<BTreeMap<String, bool>>,
}

impl Workspace for RecordedFiles {
    fn open(&self, path: &str) -> Result<Box<dyn Read + '_>, OpenError> {
        let opened = self.open_within(path);
        self.asked.borrow_mut().insert(path.to_owned(), opened.is_ok());
        opened
    }
}

impl RecordedFiles {
    /// Takes those under a folder, and no others.
    pub fn under(folder: &Path) -> Result<Self> {
        let root = folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?;
        ensure!(root.is_dir(), "{} is not a folder", folder.display());
        Ok(Self { root, asked: RefCell::default() })
    }

    /// Returns why the files that were asked for are not all there, if they are not.
    pub fn shortfall(self) -> Option<String> {
        let asked = self.asked.into_inner();
        let unopened = asked.iter().filter(|(_, was_opened)| !**was_opened);
        let missing: Vec<_> = unopened.map(|(path, _)| format!("`{path}`")).collect();
        if asked.is_empty() {
            return Some("the record names no file".to_owned());
        }
        (!missing.is_empty()).then(|| format!("the root lacks {}", missing.join(" and ")))
    }

    fn open_within(&self, path: &str) -> Result<Box<dyn Read + '_>, OpenError> {
        let path = self.root.join(path);
        // A link that leaves the root is refused even if the file beyond it is missing.
        let nearest = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
        if !nearest.is_some_and(|nearest| nearest.starts_with(&self.root)) {
            return Err(OpenError::LeavesRoot);
        }
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file").into());
        }
        Ok(Box::new(File::open(path)?))
    }
}
