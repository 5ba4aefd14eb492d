//! The charts whose changes will not arrive, because Flux packs a chart anew only when its version changes.

use std::{collections::BTreeMap, path::Path};

use super::succession::Succession;
use crate::{
    findings::StaleChart,
    repository::Root,
    tools::helm::{Install, Values},
};

pub fn stale(succession: &Succession<'_>) -> Vec<StaleChart> {
    let mut found = Vec::new();
    for old in succession.earlier.repository.roots.iter().filter(|root| root.leads_to_ours) {
        if let &[root] = succession.roots_after(old)
            && let Some(is_held_back) = is_stale(old, &succession.today.repository.roots[root])
            && old.owner_id().is_some_and(|id| succession.why_reinstalled(id).is_none())
        {
            found.push(StaleChart { root, is_held_back });
        }
    }
    found
}

/// For a chart that has changed under the same version, whether nothing else about its release has.
fn is_stale(old: &Root, new: &Root) -> Option<bool> {
    let [before, after] = [old.recipe.install()?, new.recipe.install()?];
    let [old_spec, new_spec] =
        [old.owner.as_ref()?, new.owner.as_ref()?].map(|owner| &owner.object.data["spec"]);
    let is_packed_anew = before.release.packing.as_ref()?.settings
        != after.release.packing.as_ref()?.settings
        || before.name_and_version() != after.name_and_version();
    let differs = old.is_rendered() && new.is_rendered() && output(old).ne(output(new));
    if is_packed_anew || !differs {
        return None;
    }
    let is_held_back = old_spec == new_spec && other_values(before).eq(other_values(after));
    (is_held_back || packed(before) != packed(after)).then_some(is_held_back)
}

fn output(root: &Root) -> impl Iterator<Item = &str> {
    root.documents().iter().map(|document| document.text())
}

/// The values files that are packed with the chart, and the values that the release adds.
fn split_values(install: &Install) -> (&[Values], &[Values]) {
    install
        .release
        .values
        .split_at(install.release.packing.as_ref().map_or(0, |packing| packing.values_files))
}

fn other_values(install: &Install) -> impl Iterator<Item = &str> {
    split_values(install).1.iter().map(Values::text)
}

/// The texts of those files in the packed chart that are known to shape its output.
fn packed(install: &Install) -> (BTreeMap<&Path, Option<&[u8]>>, Vec<&str>) {
    let files = install.files_of_the_chart().map(|(path, file)| (path, file.bytes.as_deref()));
    (files.collect(), split_values(install).0.iter().map(Values::text).collect())
}
