//! The `no-effect` warning for a chart that a comparison has found changed under its old version.

use blanketops_contract::{Rule, Violation};

use super::{
    Workspace,
    notices::{Notice, violation},
};
use crate::{
    files::Location,
    repository::{Repository, RootId},
    tools::warning,
};

pub struct StaleChart {
    pub root: RootId,
    /// Whether nothing else about its release has changed, so that the cluster keeps all that it has.
    pub is_held_back: bool,
}

impl StaleChart {
    pub fn finding(&self, repository: &Repository) -> Option<(Location, Violation)> {
        let root = &repository.roots[self.root];
        let owner = root.owner.as_ref()?.object.key();
        let message =
            format!("the chart has changed and its `version` has not, so {owner} does not get the change");
        let help =
            "give it a new version, or set `reconcileStrategy: Revision` beside the HelmRelease's `chart`";
        let location = Location::document(&root.recipe.install()?.chart_file, 0).key("/version");
        Some((location, warning(violation(Rule::NoEffect, message).with_help(help))))
    }
}

impl Workspace {
    /// Whether the cluster keeps what it has of a root, whatever that renders as today.
    pub(crate) fn is_held_back(&self, root: RootId) -> bool {
        self.stale_charts.get(&root).is_some_and(|chart| chart.is_held_back)
    }

    pub(super) fn notices_of_stale_charts(&self) -> impl Iterator<Item = Notice<'_>> {
        self.stale_charts.values().filter(|chart| self.is_asked_about(chart.root)).filter_map(|chart| {
            let (location, violation) = chart.finding(&self.repository)?;
            Some(self.notice_of_root(chart.root, location, violation))
        })
    }
}
