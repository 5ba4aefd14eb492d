//! The ignore files that hold in a folder, as git reads them.

use std::{
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::git;
use crate::output;

/// The outermost first. Every path is absolute.
#[derive(Clone, Default)]
pub struct Ignores(Vec<Rc<Gitignore>>);

impl Ignores {
    /// Those of the folders above this one. Git looks only as far as its repository reaches.
    pub fn above(folder: &Path) -> Self {
        let Some(root) = git::root_of(folder) else { return Self::default() };
        let mut above: Vec<_> =
            folder.ancestors().skip(1).take_while(|parent| parent.starts_with(root)).collect();
        above.reverse();
        above.into_iter().fold(Self::default(), |ignores, parent| ignores.entering(parent))
    }

    /// Adds a folder's own. A repository starts afresh, with its `info/exclude`.
    pub fn entering(&self, folder: &Path) -> Self {
        let mut ignores = self.clone();
        if let Some(git_folder) = common_git_folder(folder) {
            ignores.0.clear();
            ignores.add(folder, &git_folder.join("info/exclude"));
        }
        ignores.add(folder, &folder.join(".gitignore"));
        ignores
    }

    fn add(&mut self, folder: &Path, file: &Path) {
        if !file.is_file() {
            if file.exists() {
                output::note(
                    "warning",
                    format_args!("{} is not a regular file, so it ignores nothing", file.display()),
                );
            }
            return;
        }
        let mut builder = GitignoreBuilder::new(folder);
        // Git passes over a pattern that it cannot read, too. That only means that more files are checked.
        _ = builder.add(file);
        self.0.extend(builder.build().map(Rc::new));
    }

    pub fn has(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|file| file.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

/// In a worktree or a submodule, `.git` is a file that names the real folder.
fn common_git_folder(folder: &Path) -> Option<PathBuf> {
    let read = |file: &Path| file.is_file().then(|| fs::read_to_string(file).ok())?;
    let dot_git = Some(folder.join(".git")).filter(|path| path.exists())?;
    let Some(pointer) = read(&dot_git) else { return Some(dot_git) };
    let own = folder.join(pointer.trim().trim_start_matches("gitdir: "));
    Some(own.join(read(&own.join("commondir")).unwrap_or_default().trim()))
}
