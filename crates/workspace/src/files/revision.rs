//! The commits that the names of revisions stand for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::git;

/// The commit that a name stands for, if it stands for one.
pub fn commit_of(top: &Path, revision: &str) -> Option<String> {
    let commit = format!("{revision}^{{commit}}");
    git::output(git::command(top).args(["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]))
        .ok()
}

/// The last commit that today's files have in common with one. What came later there is no change of ours.
pub fn merge_base(top: &Path, commit: &str) -> Result<String> {
    let mut git = git::command(top);
    git.args(["merge-base", commit, "HEAD"]).args(commit_of(top, "MERGE_HEAD"));
    git::output(&mut git).ok().context(
        "this clone has no commit that it shares with HEAD: fetch the whole history, as `git fetch --unshallow` does",
    )
}

/// The last commit up to one that changed a line of a file that matches a pattern. A merge counts, as that is when a cluster sees it.
pub fn last_to_change(top: &Path, commit: &str, file: &Path, pattern: &str) -> Option<String> {
    let mut git = git::command(top);
    git.args(["--literal-pathspecs", "log", "--max-count=1", "--format=%H", "--no-patch", "--no-textconv"]);
    git.args(["--no-show-signature", "--first-parent", "-m", "-G", pattern, commit, "--"]).arg(file);
    git::output(&mut git).ok().filter(|found| !found.is_empty())
}

/// Whether two commits differ under some paths, in a line that matches a pattern. If git cannot tell, they may.
pub fn differ(top: &Path, commits: [&str; 2], paths: &[PathBuf], pattern: &str) -> bool {
    let mut git = git::command(top);
    git.args([
        "--literal-pathspecs",
        "diff-tree",
        "-r",
        "--name-only",
        "--text",
        "--no-textconv",
        "-G",
        pattern,
    ]);
    git.args(commits).arg("--").args(paths);
    git::output(&mut git).map_or(true, |changed| !changed.is_empty())
}
