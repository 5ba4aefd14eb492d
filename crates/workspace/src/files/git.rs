//! The git repository around some files.

use std::{
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, ensure};

use crate::process;

/// Far more than any local operation takes.
const LIMIT: Duration = Duration::from_secs(600);

/// The nearest folder at or above an absolute path that has a `.git`.
pub fn top_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_top(folder))
}

pub fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Makes a command for git in a folder. The repository's own settings can name no program for it to run.
pub fn command(folder: &Path) -> Command {
    let mut git = process::command("git");
    git.args(["-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null"]);
    git.current_dir(folder);
    git
}

/// Returns what git printed, or fails with its complaint.
pub fn output(git: &mut Command) -> Result<String> {
    let finished = process::run(git, LIMIT).context("git cannot be run")?;
    ensure!(finished.succeeded, "{}", finished.stderr.lines().next().unwrap_or("git failed"));
    Ok(String::from_utf8_lossy(&finished.stdout).trim_end_matches('\n').to_owned())
}

/// The files under a folder that git tracks, each as a path from that folder.
pub fn tracked(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = output(command(folder).args(["ls-files", "-z", "--cached", "--recurse-submodules"]))?;
    Ok(listed.split_terminator('\0').map(PathBuf::from).collect())
}

/// The URLs of a repository's remotes. The list is empty if git fails.
pub fn remote_urls(top: &Path) -> Vec<String> {
    let listed =
        output(command(top).args(["config", "--get-regexp", r"^remote\..*\.url$"])).unwrap_or_default();
    listed.lines().filter_map(|line| Some(line.split_once(' ')?.1.to_owned())).collect()
}
