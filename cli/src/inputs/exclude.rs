//! The patterns of `--exclude`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::{Glob, GlobSet};

use super::paths::{absolute, tidied};

pub struct Excluded {
    globs: GlobSet,
    current_folder: PathBuf,
}

impl Excluded {
    /// Each pattern comes with the absolute path of the folder at which it begins.
    pub fn new(patterns: &[(PathBuf, String)]) -> Result<Self> {
        let current_folder = absolute(Path::new(""));
        let escaped = |folder: &Path| PathBuf::from(globset::escape(&folder.to_string_lossy()));
        // A pattern such as `../deploy/us` is also tried from the root, so that it meets any spelling of that path.
        let spellings = patterns
            .iter()
            .flat_map(|(folder, pattern)| [tidied(pattern.as_ref()), tidied(&escaped(folder).join(pattern))]);
        let globs = spellings.map(|pattern| Glob::new(&pattern.to_string_lossy()));
        let globs = GlobSet::new(globs.collect::<Result<Vec<_>, _>>().context("--exclude")?)?;
        Ok(Self { globs, current_folder })
    }

    /// Whether a path matches: by its name, from the folder that is being walked, or from the current folder.
    pub fn has(&self, path: &Path, walked: &Path) -> bool {
        if self.globs.is_empty() {
            return false;
        }
        let whole = absolute(path);
        let short = [path.strip_prefix(walked).ok(), whole.file_name().map(Path::new)];
        short.into_iter().flatten().any(|form| self.globs.is_match(form))
            || self.globs.is_match(&whole)
            || path.canonicalize().is_ok_and(|real| self.globs.is_match(real))
    }

    /// Whether a path matches, or a folder on the way to it from the current one.
    pub fn covers(&self, path: &Path) -> bool {
        if self.globs.is_empty() {
            return false;
        }
        let whole = absolute(path);
        let mut on_the_way = whole.ancestors().take_while(|folder| !self.current_folder.starts_with(folder));
        on_the_way.any(|folder| self.has(folder, &self.current_folder))
    }
}
