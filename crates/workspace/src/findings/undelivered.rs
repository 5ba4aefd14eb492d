//! The resources that reach no cluster, in a repository that has clusters.

use std::{collections::BTreeSet, path::Path};

use blanketops_contract::{Rule, check::Entry};

use super::{
    Provenance, Workspace,
    notices::{Notice, violation},
};

const HELP: &str = "list it in what Flux or Argo CD delivers, or remove it. If it is applied in another way, ignore this rule for its path";

impl Workspace {
    /// One notice for each root or plain file.
    pub(super) fn undelivered(&self) -> Vec<Notice<'_>> {
        let roots = &self.repository.roots;
        let rendered = roots.iter().filter(|root| self.request().renders(&root.project));
        let tops: BTreeSet<_> = rendered.filter_map(|root| root.top.as_ref()).collect();
        if tops.is_empty() || self.reports_whole_clusters() {
            return Vec::new();
        }
        let should_be_delivered = |path: &Path| {
            let mut unknown = self.repository.gaps.iter().filter_map(|(id, _)| roots[*id].unknown());
            tops.iter().any(|top| path.starts_with(top)) && !unknown.any(|unknown| unknown.may_deliver(path))
        };
        let violation =
            |what: String| violation(Rule::Undelivered, format!("no cluster gets {what}")).with_help(HELP);
        let mut notices = Vec::new();
        let mut seen_roots = BTreeSet::new();
        for member in self.sets.iter().filter(|set| !set.is_real).flat_map(|set| &set.members) {
            let Some(first) = member.input.identities().next().filter(|_| member.is_reported) else {
                continue;
            };
            match &member.provenance {
                Provenance::Rendered(id) => {
                    let root = &roots[id.root];
                    let file = &root.location.file.path;
                    if seen_roots.insert(id.root)
                        && should_be_delivered(&root.folder)
                        && self.is_asked_for(id.root, file)
                    {
                        let violation = violation(format!("`{}`", root.name));
                        notices.push(self.notice_of_root(id.root, root.location.clone(), violation));
                    }
                }
                Provenance::File(file) => {
                    let is_in_a_root = self.usage_at(file).is_some_and(|usage| !usage.readers.is_empty());
                    if !is_in_a_root && member.project.settings.renders() && should_be_delivered(file) {
                        let violation = violation(format!("this file, which has {first}"));
                        let entry = Entry::new(violation, member.input.place_of_text(0..0));
                        notices.push(Notice { entry, file, project: &member.project });
                    }
                }
            }
        }
        notices
    }
}
