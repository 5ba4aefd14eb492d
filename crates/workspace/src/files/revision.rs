//! The commits that the names of revisions stand for.

use std::path::Path;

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
