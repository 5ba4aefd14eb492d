//! Which roots must be rendered to learn where resources of ours go. Most of a repository is about other things.

use std::{collections::HashSet, ffi::OsString, path::Path};

use serde_json::Value;

use super::site::{Need, may_meet_needs, need, needs_met_by};
use crate::{
    graph::{Recipe, Root},
    sources::{
        Deliverer, Sources,
        values::{items, text},
    },
};

pub struct Interest {
    /// The names of the folders of charts that can neither hold our resources nor lead to any.
    dull_charts: HashSet<OsString>,
}

impl Interest {
    pub fn of(standalone: &[Root], sources: &Sources) -> Self {
        let mut interest = Self { dull_charts: HashSet::new() };
        let charts = standalone.iter().filter(|root| root.reach().is_none());
        let (vital, dull): (Vec<_>, Vec<_>) =
            charts.partition(|root| root.may_hold_ours(sources) || interest.leads_on(root, sources));
        interest
            .dull_charts
            .extend(dull.iter().filter_map(|root| root.folder.file_name()).map(OsString::from));
        for name in vital.iter().filter_map(|root| root.folder.file_name()) {
            interest.dull_charts.remove(name);
        }
        interest
    }

    /// Whether a root's output may name another root that matters.
    pub fn leads_on(&self, root: &Root, sources: &Sources) -> bool {
        let mut files = root.files.iter().map(|&file| &sources[file]).filter(|file| file.words.delivery);
        if matches!(root.recipe, Recipe::Helm(_)) {
            return files.next().is_some();
        }
        files.any(|file| {
            file.documents().any(|document| match Deliverer::of(document) {
                Some(Deliverer::HelmRelease) => self.may_be_local(document, root, file.words.ours),
                kind => kind.is_some(),
            })
        })
    }

    /// Whether a HelmRelease, as it is written, may install a chart of this repository that matters.
    fn may_be_local(&self, release: &Value, root: &Root, mentions_ours: bool) -> bool {
        let chart = &release["spec"]["chart"]["spec"];
        let reference = if chart.is_object() { &chart["sourceRef"] } else { &release["spec"]["chartRef"] };
        let folder_name = Path::new(text(&chart["chart"])).file_name();
        match text(&reference["kind"]) {
            _ if !mentions_ours && folder_name.is_some_and(|name| self.dull_charts.contains(name)) => false,
            "GitRepository" | "ExternalArtifact" | "HelmChart" => true,
            _ => root
                .project
                .settings
                .file
                .source
                .iter()
                .any(|source| source.name.as_ref().is_none_or(|name| reference["name"] == **name)),
        }
    }
}

/// The objects that a root's output may have, by the names that they are written under.
pub fn offers_of(root: &Root, sources: &Sources) -> HashSet<Need> {
    let Some(reach) = root.reach() else { return HashSet::new() };
    let files = reach.resource_files().map(|file| &sources[file]).filter(|file| may_meet_needs(file.text()));
    let mut offers: HashSet<_> = files.flat_map(|file| file.documents().flat_map(needs_met_by)).collect();
    for layer in &reach.layers {
        let generators = items(&layer.kustomization.settings["configMapGenerator"]).iter();
        offers.extend(generators.map(|generator| need("ConfigMap", text(&generator["name"]))));
    }
    offers
}

/// Whether a root may give its objects other names than they are written under.
pub fn renames(root: &Root) -> bool {
    let mut layers = root.reach().into_iter().flat_map(|reach| &reach.layers);
    layers.any(|layer| !layer.kustomization.prefix().is_empty() || !layer.kustomization.suffix().is_empty())
}
