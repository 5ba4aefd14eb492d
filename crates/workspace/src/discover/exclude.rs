//! The patterns of `exclude` and `--exclude`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use blanketops_contract_settings::glob;
use globset::GlobSet;

use crate::files::paths;

pub struct Excluded {
    globs: GlobSet,
    /// Where the patterns begin.
    folder: PathBuf,
}

impl Excluded {
    pub fn new<'p>(folder: &Path, patterns: impl IntoIterator<Item = &'p String>) -> Result<Self> {
        let escaped_folder = PathBuf::from(globset::escape(&folder.to_string_lossy()));
        let mut globs = Vec::new();
        for pattern in patterns {
            globs.push(glob(pattern)?);
            // From the root, a pattern such as `../deploy/us` meets any spelling of that path.
            globs.push(glob(&escaped_folder.join(pattern).to_string_lossy())?);
        }
        let globs = GlobSet::new(globs).map_err(|error| anyhow!("{}", error.kind()))?;
        Ok(Self { globs, folder: folder.to_owned() })
    }

    /// Whether an absolute path matches: whole, by its name, or from the folder that is being walked.
    pub fn has(&self, path: &Path, walked: &Path) -> bool {
        if self.globs.is_empty() {
            return false;
        }
        let forms = [Some(path), path.strip_prefix(walked).ok(), path.file_name().map(Path::new)];
        forms.into_iter().flatten().any(|form| self.globs.is_match(form))
            || (path.is_symlink() && self.globs.is_match(paths::real(path)))
    }

    /// Whether a path matches, or a folder on the way to it from where the patterns begin.
    pub fn covers(&self, path: &Path) -> bool {
        let mut on_the_way = path.ancestors().take_while(|part| !self.folder.starts_with(part));
        on_the_way.any(|part| self.has(part, &self.folder))
    }
}
