//! The git repository around the inputs: where its root is, and which files it tracks.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use super::{load::STANDARD_INPUT, paths::absolute};

/// A git hook sets these for the user's own repository.
pub const INHERITED_REPOSITORY: [&str; 12] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_GRAFT_FILE",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_CONFIG",
];

/// The nearest folder at or above an absolute path that has a `.git`.
pub fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Where GitHub expects a report's paths to begin.
pub struct Root {
    repository: Option<PathBuf>,
    workspace: Option<PathBuf>,
    current_folder: PathBuf,
}

impl Root {
    pub fn around_current_folder() -> Self {
        let current_folder = absolute(Path::new(""));
        let workspace =
            env::var_os("GITHUB_WORKSPACE").and_then(|folder| Path::new(&folder).canonicalize().ok());
        Self { repository: root_of(&current_folder).map(Path::to_owned), workspace, current_folder }
    }

    /// A checkout without `.git`, as GitHub makes when a runner has no git, begins at the workspace.
    pub fn path_of(&self, file: &Path) -> Option<String> {
        let file =
            Some(super::paths::tidied(&self.current_folder.join(file))).filter(|_| file != STANDARD_INPUT)?;
        let own = self.repository.as_deref().filter(|root| file.starts_with(root));
        let root = own.or_else(|| root_of(&file)).or(self.workspace.as_deref())?;
        Some(file.strip_prefix(root).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }
}

/// The files under a folder that git tracks, each as a path from that folder.
pub fn tracked(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut git = Command::new("git");
    INHERITED_REPOSITORY.iter().for_each(|name| _ = git.env_remove(name));
    // A repository's own settings could otherwise name a program to run.
    git.args(["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--recurse-submodules"]);
    let output = git.current_dir(folder).stdin(Stdio::null()).output().context("git cannot be run")?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("git failed")
    );
    Ok(String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(PathBuf::from).collect())
}
