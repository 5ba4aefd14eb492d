//! The git repository around some files.

use std::{
    io,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};

use crate::process;

/// Far more than any local operation takes.
const LIMIT: Duration = Duration::from_secs(600);

/// The mode of a submodule in a tree or an index.
pub const SUBMODULE: &str = "160000";

/// The nearest folder at or above an absolute path that has a `.git`.
pub fn top_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_top(folder))
}

pub fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Its `.git` is a file that points into the `modules` of the repository around it.
pub fn is_submodule(folder: &Path) -> bool {
    let pointer = folder.join(".git");
    pointer.is_file() && std::fs::read_to_string(pointer).is_ok_and(|text| text.contains("/modules/"))
}

/// Makes a command for git in a folder. The repository's own settings can name no program for it to run.
pub fn command(folder: &Path) -> Command {
    let mut git = process::command("git");
    git.args(["-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null"]);
    git.current_dir(folder);
    git
}

/// Like [`command`], for a repository that may have no working tree.
pub fn in_git_folder(git_folder: &Path) -> Command {
    let mut git = command(git_folder);
    git.env("GIT_DIR", git_folder).env("GIT_WORK_TREE", git_folder);
    git
}

/// The git folder of a working tree.
pub fn folder_of(top: &Path) -> Result<PathBuf> {
    Ok(output(command(top).args(["rev-parse", "--absolute-git-dir"]))?.into())
}

/// Returns what git printed, or fails with its complaint.
pub fn output(git: &mut Command) -> Result<String> {
    let finished = process::run(git, LIMIT).context("git cannot be run")?;
    let complaint = finished.stderr.lines().next().unwrap_or("git failed");
    ensure!(
        finished.succeeded || !finished.stderr.contains("safe.directory"),
        "{complaint}. If you trust its owner, add the folder to git's `safe.directory`"
    );
    ensure!(finished.succeeded, "{complaint}");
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

/// The submodules that the index has under a folder.
pub fn submodules(folder: &Path) -> Vec<PathBuf> {
    let listed = output(command(folder).args(["ls-files", "-z", "--stage"])).unwrap_or_default();
    let entries = listed.split('\0').filter(|entry| entry.starts_with(SUBMODULE));
    entries.filter_map(|entry| Some(folder.join(entry.split_once('\t')?.1))).collect()
}

/// The commit that the index has for a submodule. It is `None` for any other path.
pub fn submodule_commit(path: &Path) -> Option<String> {
    let mut git = command(top_of(path.parent()?)?);
    let entries = output(git.args(["--literal-pathspecs", "ls-files", "--stage", "--"]).arg(path)).ok()?;
    Some(entries.strip_prefix(SUBMODULE)?.split(' ').nth(1)?.to_owned())
}

/// The content of each of some blobs, as git stores it.
pub fn blobs(git_folder: &Path, ids: &[&str]) -> io::Result<Vec<Arc<[u8]>>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let mut git = in_git_folder(git_folder);
    git.args(["cat-file", "--batch=%(objectsize)", "--buffer"]);
    let printed = process::run_with_input(&mut git, (ids.join("\n") + "\n").as_bytes(), LIMIT)?.stdout;
    // Each blob is its size on a line, its content, and a line end.
    let mut rest = &printed[..];
    let mut next = || {
        let (size, after) = rest.split_at(memchr::memchr(b'\n', rest)?);
        let (content, after) = after[1..].split_at_checked(str::from_utf8(size).ok()?.parse().ok()?)?;
        rest = after.get(1..)?;
        Some(Arc::from(content))
    };
    ids.iter()
        .map(|id| next().ok_or_else(|| io::Error::other(format!("this clone lacks the object {id}"))))
        .collect()
}
