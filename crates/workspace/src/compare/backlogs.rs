//! The charts whose new version also delivers edits from before the earlier state, which no comparison with that shows.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::{Unplanned, succession::Succession};
use crate::{
    files::{paths, revision},
    findings::Workspace,
    tools::helm::{Install, Values},
};

/// Only git has a history, so there are none against a copy.
pub fn between(earlier: &Workspace, today: &Workspace) -> Vec<Unplanned> {
    let Some(base) = earlier.files.commit() else { return Vec::new() };
    let succession = Succession::between(&earlier.repository, &today.repository);
    let mut packed_anew = BTreeSet::new();
    for old in &earlier.repository.roots {
        let Some(before) = old.recipe.install() else { continue };
        let successors = succession.roots_after(old).iter().map(|&id| &today.repository.roots[id]);
        if successors.filter_map(|new| new.recipe.install()).any(|after| is_packed_anew(before, after)) {
            // A chart that has none of our resources now matters only if an edit took them out.
            let pattern = if old.leads_to_ours { "." } else { r"blanketops\.dev" };
            packed_anew.insert((&before.chart_file.path, packed_paths(before), pattern));
        }
    }
    let mut found = BTreeSet::new();
    for (chart_file, packed, pattern) in packed_anew {
        if let Some(versioned) = revision::last_to_change(&base.top, &base.id, chart_file, "^[\"']?version")
            && revision::differ(&base.top, [&versioned, &base.id], &packed, pattern)
        {
            let reason = format!(
                "the chart was edited after it got its last version, and those edits arrive only now: \
                 run with `--against {versioned:.12}` to see what they change or delete"
            );
            found.insert(Unplanned { file: today.naming.shown(chart_file), reason });
        }
    }
    Vec::from_iter(found)
}

fn is_packed_anew(before: &Install, after: &Install) -> bool {
    let [old, new] = [before, after].map(|own| own.release.packing.as_ref().map(|packing| &packing.settings));
    old.is_some() && (old != new || before.name_and_version() != after.name_and_version())
}

/// Whole folders, since a template that has been deleted is no file of the chart any more.
fn packed_paths(install: &Install) -> Vec<PathBuf> {
    let own = paths::folder_of(&install.chart_file.path);
    let charts = install.local_dependencies.iter().map(PathBuf::as_path).chain([own]);
    let parts = charts.flat_map(|chart| ["templates", "charts", "values.yaml"].map(|part| chart.join(part)));
    let count = install.release.packing.as_ref().map_or(0, |packing| packing.values_files);
    let values_files = install.release.values[..count].iter().filter_map(Values::file);
    parts.chain(values_files.map(|file| Path::to_owned(&file.path))).collect()
}
