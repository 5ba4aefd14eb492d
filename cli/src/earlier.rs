//! `--against`: reads an earlier state as today's was read, and lets the library compare the two.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use blanketops_contract::{
    Rule,
    check::{Checker, Entry, Input},
};

use crate::{
    inputs::{Inputs, Move, Naming, Selection, Set, git, paths},
    output::{self, Exit},
};

/// A change in a rendered resource of today is still to be placed in its source.
pub fn changes(
    state: &str,
    today: &Selection,
    checker: &Checker,
    inputs: &Inputs,
) -> Result<Vec<Entry<'static>>> {
    let scratch = tempfile::tempdir()?;
    let moved = if Path::new(state).exists() {
        copy_at(Path::new(state), today)?
    } else {
        ensure!(
            today.paths.iter().all(|path| path != "-"),
            "--against: standard input has no earlier revision, so name a file"
        );
        let top = today.top.as_ref().with_context(|| {
            format!("--against: `{state}` is no path, and the inputs are in no git repository")
        })?;
        Move { today: top.clone(), earlier: check_out(state, top, &paths::real(scratch.path()))? }
    };
    let earlier = select(today, moved).read(checker)?;
    ensure!(earlier.report_failures() == Exit::Clean, "--against: the earlier state could not be read");

    let mut entries = compare(&earlier, inputs, checker);
    if let Some(rendering) = &earlier.rendering {
        rendering.place(&mut entries);
        for notice in rendering.notices().iter().filter(|notice| notice.violation.rule == Rule::RenderFailed)
        {
            output::note(
                "warning",
                format_args!(
                    "{} was not compared, because in the earlier state {}",
                    notice.roots.join(", "),
                    notice.violation.message
                ),
            );
        }
    }
    Ok(entries)
}

/// A set is compared with the one of the same roots. The others are compared as one, so that renaming a root deletes nothing.
fn compare(earlier: &Inputs, today: &Inputs, checker: &Checker) -> Vec<Entry<'static>> {
    let inputs_of =
        |sets: &[&Set]| -> Vec<&'static Input<'static>> { sets.iter().flat_map(|set| set.inputs).collect() };
    let is_unrendered =
        |root: &String| today.rendering.as_ref().is_some_and(|rendering| rendering.has_left_out(root));
    let (mut entries, mut unpaired) = (Vec::new(), Vec::new());
    let mut unpaired_today: Vec<_> = today.sets.iter().collect();
    for old in earlier.sets.iter().filter(|old| !old.roots.iter().any(is_unrendered)) {
        match unpaired_today.iter().position(|new| !new.roots.is_empty() && new.roots == old.roots) {
            Some(index) => entries
                .extend(checker.changes(&inputs_of(&[old]), &inputs_of(&[unpaired_today.remove(index)]))),
            None => unpaired.push(old),
        }
    }
    entries.extend(checker.changes(&inputs_of(&unpaired), &inputs_of(&unpaired_today)));
    entries
}

/// A copy stands for the current folder if it has the same paths in it, and else for the one input.
fn copy_at(copy: &Path, today: &Selection) -> Result<Move> {
    let of_folder = Move { today: paths::absolute(Path::new("")), earlier: paths::real(copy) };
    let is_in_copy = |path: &PathBuf| {
        Some(of_folder.to_earlier(path))
            .is_some_and(|there| there.starts_with(&of_folder.earlier) && there.exists())
    };
    if copy.is_dir() && today.paths.iter().any(is_in_copy) {
        return Ok(of_folder);
    }
    ensure!(today.paths.len() == 1, "--against: {} has none of the checked paths in it", copy.display());
    Ok(Move { today: paths::real(&today.paths[0]), ..of_folder })
}

fn select(today: &Selection, moved: Move) -> Selection {
    let there = |path: &PathBuf| {
        if paths::real(path).starts_with(&moved.today) { moved.to_earlier(path) } else { path.clone() }
    };
    let mut earlier = today.clone();
    // A path that is new has no earlier state.
    earlier.paths = today.paths.iter().map(there).filter(|path| path.exists()).collect();
    earlier.exclude.iter_mut().for_each(|(folder, _)| *folder = moved.to_earlier(folder));
    earlier.top = today.top.as_ref().filter(|top| top.starts_with(&moved.today)).map(there);
    earlier.base = moved.to_earlier(&today.base);
    earlier.settings.folder = today.settings.folder.as_ref().map(|folder| moved.to_earlier(folder));
    Selection { naming: Naming { moved: Some(moved) }, hints_at_rendering: false, ..earlier }
}

/// Writes a revision's files to a folder. It has an index of its own, so the user's repository does not change.
fn check_out(revision: &str, top: &Path, scratch: &Path) -> Result<PathBuf> {
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git::INHERITED_REPOSITORY.iter().for_each(|name| _ = git.env_remove(name));
        git.args([
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.splitIndex=false",
            "-c",
            "core.hooksPath=/dev/null",
        ])
        .args(arguments);
        git.current_dir(top).env("GIT_INDEX_FILE", scratch.join("index")).stdin(Stdio::null());
        let output = git.output().context("--against needs git on the PATH")?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    let tree = git(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")])
        .with_context(|| {
            format!("--against: `{revision}` is neither a path nor a revision that this clone has")
        })?;
    let folder = scratch.join("files");
    git(&["read-tree", &tree])?;
    git(&["checkout-index", "--all", &format!("--prefix={}/", folder.display())])?;
    // Every file here is tracked, so none is to be ignored.
    for entry in
        walkdir::WalkDir::new(&folder).into_iter().flatten().filter(|entry| entry.file_name() == ".gitignore")
    {
        std::fs::remove_file(entry.path())?;
    }
    Ok(folder)
}
