//! What may have been left out: the owners that were not followed, and the paths that are missing.

use std::{collections::HashSet, path::PathBuf};

use super::{Context, Repository, Root, RootId, Scanned, State};
use crate::{
    files::paths,
    ours::is_ours,
    tools::{Extent, Obstacle, Unknown},
};

impl Repository {
    pub(super) fn settle_accounts(&mut self, scanned: &[Scanned], context: &Context<'_>) {
        for id in (0..self.roots.len()).rev() {
            let root = &mut self.roots[id];
            root.leads_to_ours |= root.mentions_ours;
            if let Some(parent) = root.parent().filter(|_| root.leads_to_ours) {
                self.roots[parent].leads_to_ours = true;
            }
        }
        self.gaps = self.find_gaps(scanned, context);
        let is_missing = |root: &Root| matches!(root.state, State::Blocked(Obstacle::Missing(_)));
        if self.roots.iter().any(is_missing) && !self.has_undelivered(scanned, context) {
            self.roots.iter_mut().for_each(|root| root.is_excused = is_missing(root) && !root.leads_to_ours);
        }
    }

    fn find_gaps(&self, scanned: &[Scanned], context: &Context<'_>) -> Vec<(RootId, Vec<PathBuf>)> {
        let mut ours = None;
        let mut gaps = Vec::new();
        for (id, root) in
            self.roots.iter().enumerate().filter(|(_, root)| context.request.renders(&root.project))
        {
            let Some(unknown) = root.unknown() else { continue };
            match (unknown, unknown.skip().map(|skip| &skip.extent)) {
                (Unknown::Foreign(_), _) | (_, Some(Extent::Nothing)) => {}
                (_, Some(Extent::Unseen)) => gaps.push((id, Vec::new())),
                _ => {
                    let ours = ours.get_or_insert_with(|| self.paths_of_ours(scanned));
                    let covered: Vec<_> =
                        ours.iter().filter(|path| unknown.may_deliver(path)).cloned().collect();
                    gaps.extend((!covered.is_empty()).then_some((id, covered)));
                }
            }
        }
        gaps
    }

    /// The files that mention our kinds, and the folders of the roots and owners that lead to those.
    fn paths_of_ours(&self, scanned: &[Scanned]) -> HashSet<PathBuf> {
        let files = scanned.iter().filter(|file| file.mentions_ours).map(|file| &file.found.path);
        let roots = self.roots.iter().filter(|root| root.leads_to_ours);
        let owners = roots.clone().filter_map(|root| Some(&root.owner.as_ref()?.object.location.file.path));
        files
            .chain(owners)
            .chain(roots.map(|root| &root.folder))
            .map(|path| paths::in_working_tree(path).into_owned())
            .collect()
    }

    /// The first owner that was not followed and may deliver a path.
    pub fn gap_over(&self, path: &std::path::Path) -> Option<&Root> {
        let mut roots = self.gaps.iter().map(|(id, _)| &self.roots[*id]);
        roots.find(|root| root.unknown().is_some_and(|unknown| unknown.may_deliver(path)))
    }

    /// Whether something of ours reaches no cluster, so that a missing path may have been meant for it.
    fn has_undelivered(&self, scanned: &[Scanned], context: &Context<'_>) -> bool {
        let in_real: HashSet<_> = self
            .clusters
            .iter()
            .filter(|cluster| cluster.is_real)
            .flat_map(|cluster| &cluster.roots)
            .collect();
        let is_loose = |(id, root): (RootId, &Root)| {
            let is_built = !root.is_component() && !matches!(root.state, State::Superseded);
            is_built
                && root.mentions_ours
                && root.owner.is_none()
                && !in_real.contains(&id)
                && self.gap_over(&root.folder).is_none()
        };
        let in_roots: HashSet<_> =
            self.roots.iter().flat_map(|root| root.files.iter()).map(|file| &file.path).collect();
        let of_ours = scanned.iter().filter(|file| file.mentions_ours).map(|file| &file.found.path);
        let plain = of_ours.filter(|path| !in_roots.contains(path) && self.gap_over(path).is_none());
        self.roots.iter().enumerate().any(is_loose)
            || plain.filter_map(|path| context.loader.load(path)).any(|file| file.documents().any(is_ours))
    }

    /// A missing path is no longer excused if an earlier state delivered something of ours through it.
    pub fn blame_what_was_ours(&mut self, earlier: &Self) {
        let key_of = |root: &Root| {
            (root.cluster.clone(), root.owner.as_ref().map_or(root.name.clone(), |owner| owner.object.key()))
        };
        if self.roots.iter().any(|root| root.is_excused) {
            let were_ours: HashSet<_> =
                earlier.roots.iter().filter(|root| root.leads_to_ours).map(key_of).collect();
            self.roots.iter_mut().for_each(|root| root.is_excused &= !were_ours.contains(&key_of(root)));
        }
    }
}
