//! What is wrong with a root, apart from its resources, and with the way to it.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use blanketops_contract::{FieldPath, Rule, Violation, check::Entry, manifest::Source, text::printable};

use super::{Workspace, survey::is_asked_about};
use crate::{
    files::paths,
    graph::{Obstacle, Recipe, Root, RootId, State},
    scope::{Project, Purpose},
    sources::Spot,
};

/// How many characters of a renderer's complaint are shown.
const MAX_REASON: usize = 600;

/// An entry that has its place in a source file already.
pub struct Notice<'w> {
    pub entry: Entry<'w>,
    /// The real path of that file.
    pub file: &'w Path,
    pub project: &'w Arc<Project>,
}

impl Workspace {
    /// Those about the paths that were asked for.
    ///
    /// The `unparsed` files have a finding of their own, which says more than a renderer's complaint about them.
    pub(super) fn notices(&self, unparsed: &HashSet<&Path>) -> Vec<Notice<'_>> {
        let mut notices = Vec::new();
        let mut repeats_by_file = HashMap::new();
        for id in self.sets.iter().flat_map(|set| &set.roots).copied().collect::<BTreeSet<_>>() {
            let root = &self.graph.roots[id];
            if let State::LeftOut(obstacle) = &root.state
                && (self.request().purpose != Purpose::Check
                    || is_asked_about(root, &self.scope, &self.sources))
                && !(matches!(obstacle, Obstacle::Broken(_))
                    && root.files.iter().any(|&file| unparsed.contains(&*self.sources[file].path)))
            {
                let spot = if let Obstacle::TooLarge(file) = obstacle {
                    Spot::Top(*file)
                } else {
                    root.spot.clone()
                };
                notices.push(self.notice_of_root(id, spot, violation_of(root, obstacle)));
            }
            if !root.mentions_ours(&self.sources) {
                continue;
            }
            if matches!(root.state, State::Rendered(_)) && self.request().purpose != Purpose::Resources {
                let idle = self.origins().idle_settings(id).into_iter();
                let idle = idle.map(|(spot, violation)| self.notice_of_root(id, spot, violation));
                notices.extend(idle.filter(|notice| self.is_asked_for(id, notice.file)));
            }
            for file in root.manifests() {
                let source = &self.sources[file];
                if !paths::is_manifest(&source.path) || !self.is_asked_for(id, &source.path) {
                    continue;
                }
                for mut entry in
                    repeats_by_file.entry(file).or_insert_with(|| source.input.repeated_keys()).clone()
                {
                    entry.roots = vec![root.name.clone()];
                    notices.push(Notice { entry, file: &source.path, project: &root.project });
                }
            }
        }
        for remark in self.graph.gaps.remarks.iter().filter(|remark| remark.is_wanted) {
            let entry = Entry::new(remark.violation.clone(), self.sources.place(&remark.spot));
            notices.push(Notice {
                entry,
                file: &self.sources[remark.spot.file()].path,
                project: &remark.project,
            });
        }
        notices.extend(self.undelivered());
        notices
    }

    pub(super) fn notice_of_root(&self, id: RootId, spot: Spot, violation: Violation) -> Notice<'_> {
        let root = &self.graph.roots[id];
        let spot = self.origins().behind(id, spot);
        let mut entry = Entry::new(violation, self.sources.place(&spot));
        entry.roots = vec![root.name.clone()];
        Notice { entry, file: &self.sources[spot.file()].path, project: &root.project }
    }
}

fn violation_of(root: &Root, obstacle: &Obstacle) -> Violation {
    let name = &root.name;
    let violation = |rule, message: String| Violation::new(rule, FieldPath::default(), printable(&message));
    let mebibytes = Source::MAX_BYTES >> 20;
    match obstacle {
        Obstacle::Broken(reason) | Obstacle::Misdirected(reason) => {
            let mut failure =
                violation(Rule::RenderFailed, format!("`{name}` does not build: {}", shortened(reason)));
            failure.help = help_for_a_chart(root, reason).map(str::to_owned);
            failure
        }
        Obstacle::TooLarge(_) => violation(Rule::Limit, format!("the file is larger than {mebibytes} MiB")),
        Obstacle::GrowsTooLarge => {
            violation(Rule::Limit, format!("the variables make `{name}` larger than {mebibytes} MiB"))
        }
        Obstacle::Network(what) => violation(
            Rule::RenderSkipped,
            format!("`{name}` was not checked, because `{what}` needs the network"),
        )
        .with_help("pass `--remote`, or keep a copy in the repository"),
        Obstacle::Unsupported { cause, help } => {
            violation(Rule::RenderSkipped, format!("`{name}` was not checked, because {}", shortened(cause)))
                .with_help(*help)
        }
    }
}

fn help_for_a_chart(root: &Root, reason: &str) -> Option<&'static str> {
    let Recipe::Helm(install) = &root.recipe else { return None };
    if reason.contains("kubeVersion") {
        return Some("give the version of your clusters as `kube-version` in blanketops.toml");
    }
    let has_only_its_own_values = root.delivery.is_none() && install.values.is_empty();
    has_only_its_own_values
        .then_some("if it needs other values than its own, name them with a `[[chart]]` in blanketops.toml")
}

fn shortened(reason: &str) -> String {
    let cut = reason.floor_char_boundary(MAX_REASON);
    format!("{}{}", &reason[..cut], if cut < reason.len() { "…" } else { "" })
}
