//! The resources that reach no cluster, in a repository that has clusters.

use std::{collections::BTreeSet, path::Path};

use blanketops_contract::{FieldPath, Rule, Violation, check::Entry, text::printable};

use super::{Provenance, Workspace, notices::Notice};
use crate::scope::Purpose;

const HELP: &str = "list it in what Flux or Argo CD delivers, or remove it. If it is applied in another way, ignore this rule for its path";

impl Workspace {
    /// One for each root or plain file.
    pub(super) fn undelivered(&self) -> Vec<Notice<'_>> {
        let delivered = self.graph.roots.iter().filter(|root| root.project.settings.renders());
        let tops: BTreeSet<_> = delivered.filter_map(|root| Some(&root.delivery.as_ref()?.top)).collect();
        if tops.is_empty() || self.request().purpose != Purpose::Check {
            return Vec::new();
        }
        let should_be_delivered =
            |path: &Path| tops.iter().any(|top| path.starts_with(top)) && !self.graph.gaps.may_deliver(path);
        let violation = |what: String| {
            Violation::new(
                Rule::Undelivered,
                FieldPath::default(),
                printable(&format!("no cluster gets {what}")),
            )
            .with_help(HELP)
        };
        let mut notices = Vec::new();
        let mut seen_roots = BTreeSet::new();
        for member in self.sets.iter().filter(|set| !set.is_real).flat_map(|set| &set.members) {
            let Some(first) = member.input.identities().next().filter(|_| member.is_reported) else {
                continue;
            };
            match &member.provenance {
                Provenance::Piece(piece) => {
                    let root = &self.graph.roots[piece.root];
                    let file = &self.sources[root.spot.file()].path;
                    if seen_roots.insert(piece.root)
                        && should_be_delivered(&root.folder)
                        && self.is_asked_for(piece.root, file)
                    {
                        notices.push(self.notice_of_root(
                            piece.root,
                            root.spot.clone(),
                            violation(format!("`{}`", root.name)),
                        ));
                    }
                }
                Provenance::File(file) => {
                    let is_in_a_root =
                        self.sources.id_of(file).is_some_and(|id| !self.listing.readers(id).is_empty());
                    if !is_in_a_root && member.project.settings.renders() && should_be_delivered(file) {
                        let entry = Entry::new(
                            violation(format!("this file, which has {first}")),
                            member.input.place_of_text(0..0),
                        );
                        notices.push(Notice { entry, file, project: &member.project });
                    }
                }
            }
        }
        notices
    }
}
