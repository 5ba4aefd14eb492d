//! `--fix` and `--diff`.

use std::{collections::HashMap, path::Path, ptr};

use anyhow::Result;
use blanketops_contract::{
    check::{Checker, Entry, Role},
    manifest::Source,
};

use super::Arguments;
use crate::{
    inputs::{self, Selection},
    output::{self, Exit, counted},
    render,
    rewrite::{self, Rewrite},
};

/// Fixes the files, or prints the diff. The check that follows reads them afresh, and names those that cannot be read.
pub fn run(arguments: &Arguments, selection: &Selection, checker: &Checker) -> Result<Exit> {
    rewrite::ensure_files(&selection.paths, if arguments.diff { "--diff" } else { "--fix" })?;
    let (checker, mut files) =
        (checker.clone().default_namespace(&selection.namespace), selection.find()?.files);
    if selection.render {
        render::take_sources_as_fragments(selection, &mut files)?;
    }
    let read = selection.in_parallel(&files, |file| {
        Some((
            file.path.clone(),
            file.read(&checker, inputs::name(&file.path), inputs::load(&file.path).ok()?),
        ))
    })?;
    let (paths, mut inputs): (Vec<_>, Vec<_>) = read.into_iter().flatten().unzip();

    let changed = checker.fix(&mut inputs, |entry, fix| {
        let is_ignored =
            selection.settings.ignores_in(Path::new(entry.place.input.name()), entry.violation.rule_name());
        (fix.is_safe || arguments.unsafe_fixes) && !is_ignored
    });
    let (mut exit, mut fixes, mut fixed_files) = (Exit::Clean, 0, 0);
    for fixed in changed {
        let after = inputs[fixed.position].text().to_owned();
        let rewrite = Rewrite { path: paths[fixed.position].clone(), before: fixed.original, after };
        let outcome = if arguments.diff {
            output::print(|out| rewrite.write_diff(out))
        } else {
            rewrite.stage().and_then(|staged| staged.commit())
        };
        match outcome {
            Ok(()) => (fixes, fixed_files) = (fixes + fixed.count, fixed_files + 1),
            Err(error) => {
                output::note("error", format_args!("{error:#}"));
                exit = Exit::Unable;
            }
        }
    }
    if fixes > 0 {
        let verb = if arguments.diff { "would fix" } else { "fixed" };
        output::note(
            "note",
            format_args!("{verb} {} in {}", counted(fixes, "finding"), counted(fixed_files, "file")),
        );
    }
    Ok(exit)
}

/// Gives each finding of a rendered root the fix that its source file has at the same place.
pub fn offer_those_of_the_sources(entries: &mut [Entry<'_>], checker: &Checker) {
    let mut by_file = HashMap::new();
    for entry in entries.iter_mut().filter(|entry| !entry.roots.is_empty()) {
        let place = |entry: &Entry<'_>| (entry.place.location.bytes.start, entry.violation.rule);
        let fixes: &HashMap<_, _> = by_file.entry(ptr::from_ref(entry.place.input)).or_insert_with(|| {
            let source = [checker.read("", Source::new(entry.place.input.text()), Role::Fragment)];
            checker
                .report(&source)
                .entries
                .iter()
                .filter_map(|found| Some((place(found), found.fix.clone()?)))
                .collect()
        });
        entry.fix = fixes.get(&place(entry)).cloned();
    }
}
