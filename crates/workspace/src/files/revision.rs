//! The files of a git revision.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};

use super::{Disk, Earlier, Files, git};
use crate::process;

/// The mode of a submodule's entry in an index.
const SUBMODULE: &str = "160000 ";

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

impl Files {
    /// Checks a commit out into a private folder. It has an index of its own, so the repository does not change.
    pub(crate) fn of_commit(top: &Path, commit: &str) -> Result<Self> {
        let checkout = process::private_folder()?;
        let folder = checkout.path().join("files");
        let modules = git::output(git::command(top).args(["rev-parse", "--absolute-git-dir"]))?;
        let mut waiting =
            vec![Module { git_folder: modules.into(), commit: commit.to_owned(), path: PathBuf::new() }];
        while let Some(module) = waiting.pop() {
            let inner = module.check_out(top, &folder, &checkout.path().join("index"));
            waiting.extend(match module.path.to_string_lossy() {
                path if path.is_empty() => inner?,
                path => inner.with_context(|| {
                    format!("the earlier state of the submodule {path} is not in this clone")
                })?,
            });
        }
        let earlier = Earlier { stands_for: top.to_owned(), folder, checkout: Some(checkout) };
        Ok(Self { disk: Disk::Earlier(Arc::new(earlier)), ..Self::default() })
    }
}

/// The repository, or a submodule at any depth.
struct Module {
    git_folder: PathBuf,
    commit: String,
    /// From the top of the repository.
    path: PathBuf,
}

impl Module {
    /// Returns its submodules that are to be checked out too.
    fn check_out(&self, top: &Path, into: &Path, index: &Path) -> Result<Vec<Self>> {
        let folder = into.join(&self.path);
        std::fs::create_dir_all(&folder)?;
        let git = |arguments: &[&str]| {
            let mut git = git::command(&folder);
            git.env("GIT_INDEX_FILE", index).env("GIT_DIR", &self.git_folder).env("GIT_WORK_TREE", &folder);
            git::output(git.args(["-c", "core.sparseCheckout=false"]).args(arguments))
        };
        git(&["read-tree", &self.commit])?;
        git(&["checkout-index", "--all"])?;
        if !folder.join(".gitmodules").is_file() {
            return Ok(Vec::new());
        }
        let listed =
            git(&["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"]);
        let entries = listed.iter().flat_map(|listed| listed.split('\0'));
        let keys = entries.filter_map(|entry| entry.split_once(".path\n"));
        let names: HashMap<_, _> = keys.map(|(key, path)| (path, key)).collect();
        let mut submodules = Vec::new();
        for entry in
            git(&["ls-files", "-z", "--stage"])?.split('\0').filter_map(|entry| entry.strip_prefix(SUBMODULE))
        {
            let Some((commit, path)) = entry.split_once(" 0\t") else { continue };
            let today = top.join(&self.path).join(path);
            let git_folder = if git::is_top(&today) {
                git::output(git::command(&today).args(["rev-parse", "--absolute-git-dir"]))?.into()
            } else if let Some(now) = recorded_commit(&today) {
                // It is checked out on neither side.
                let help = "run `git submodule update --init`";
                ensure!(now == commit, "the submodule {path} has changed, and is not checked out: {help}");
                continue;
            } else {
                let name = names.get(path).and_then(|key| key.strip_prefix("submodule.")).unwrap_or(path);
                self.git_folder.join("modules").join(name)
            };
            submodules.push(Self { git_folder, commit: commit.to_owned(), path: self.path.join(path) });
        }
        Ok(submodules)
    }
}

/// The commit that today's index has for a submodule.
fn recorded_commit(submodule: &Path) -> Option<String> {
    let mut git = git::command(git::top_of(submodule)?);
    let entry =
        git::output(git.args(["--literal-pathspecs", "ls-files", "--stage", "--"]).arg(submodule)).ok()?;
    Some(entry.strip_prefix(SUBMODULE)?.split(' ').next()?.to_owned())
}
