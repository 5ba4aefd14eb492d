//! What is wrong with a root, apart from its resources, and with the way to it.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use blanketops_contract::{FieldPath, Rule, Violation, check::Entry, manifest::Source, text::printable};

use super::{Workspace, no_effect};
use crate::{
    discover::Project,
    files::{Location, paths},
    repository::{Root, RootId, State},
    tools::{Obstacle, Unknown, warning},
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
    /// The notices about the paths that were asked for.
    ///
    /// The `unparsed` files have a finding of their own, which says more than a renderer's complaint about them.
    pub(super) fn notices(&self, unparsed: &HashSet<&Path>) -> Vec<Notice<'_>> {
        let mut notices = Vec::new();
        let mut repeats_by_file = HashMap::new();
        for id in self.sets.iter().flat_map(|set| &set.roots).copied().collect::<BTreeSet<_>>() {
            let root = &self.repository.roots[id];
            if let State::Blocked(obstacle) = &root.state
                && (self.reports_whole_clusters() || self.is_asked_about(id))
                && !(matches!(obstacle, Obstacle::Broken(_))
                    && root.files.iter().any(|file| unparsed.contains(&*file.path)))
            {
                let location = obstacle.file().map_or_else(|| root.location.clone(), Location::start);
                notices.push(self.notice_of_root(id, location, violation_of(root, obstacle)));
            }
            if !root.mentions_ours {
                continue;
            }
            if root.is_rendered() && !self.request().flags.only_reads {
                let found = no_effect::violations(&self.repository, id).into_iter();
                let found = found.map(|(location, violation)| self.notice_of_root(id, location, violation));
                notices.extend(found.filter(|notice| self.is_asked_for(id, notice.file)));
            }
            // A renderer silently takes the last of two equal keys, so its output no longer shows them.
            let values = root.recipe.install().map(|install| Vec::from_iter(install.value_files()));
            let as_yaml = values.unwrap_or_else(|| root.files.iter().cloned().collect());
            for file in as_yaml.iter().map(|file| self.repository.keep(file)) {
                if paths::is_manifest(&file.path) && self.is_asked_for(id, &file.path) {
                    for mut entry in
                        repeats_by_file.entry(file).or_insert_with(|| file.input.repeated_keys()).clone()
                    {
                        entry.roots = vec![root.name.clone()];
                        notices.push(Notice { entry, file: &file.path, project: &root.project });
                    }
                }
            }
        }
        notices.extend(self.repository.gaps.iter().filter_map(|(id, ours)| self.notice_of_gap(*id, ours)));
        notices.extend(self.undelivered());
        notices
    }

    pub(super) fn notice_of_root(&self, id: RootId, location: Location, violation: Violation) -> Notice<'_> {
        let root = &self.repository.roots[id];
        let location = self.repository.through_parent(id, location);
        let mut entry = Entry::new(violation, self.repository.place(&location));
        entry.roots = vec![root.name.clone()];
        Notice { entry, file: &self.repository.keep(&location.file).path, project: &root.project }
    }

    /// `ours` are the paths that the root's owner may deliver, though it was not followed.
    fn notice_of_gap(&self, id: RootId, ours: &[PathBuf]) -> Option<Notice<'_>> {
        let root = &self.repository.roots[id];
        let owner = root.owner.as_ref()?.object.key();
        let file = &root.location.file.path;
        let unknown = root.unknown()?;
        let reason = unknown.reason();
        let violation = match unknown {
            Unknown::Limit(_) => violation(Rule::Limit, format!("{owner} is not followed, as {reason}")),
            Unknown::Skipped { help, .. } if ours.iter().chain([file]).any(|path| self.scope.names(path)) => {
                warning(violation(Rule::RenderSkipped, reason.to_owned()).with_help(*help))
            }
            _ => return None,
        };
        let entry = Entry::new(violation, self.repository.place(&root.location));
        Some(Notice { entry, file, project: &root.project })
    }
}

/// A violation that is about no field.
pub(super) fn violation(rule: Rule, message: String) -> Violation {
    Violation::new(rule, FieldPath::default(), printable(&message))
}

fn violation_of(root: &Root, obstacle: &Obstacle) -> Violation {
    let name = &root.name;
    let mebibytes = Source::MAX_BYTES >> 20;
    match obstacle {
        Obstacle::Broken(reason) => {
            let mut failure =
                violation(Rule::RenderFailed, format!("`{name}` does not build: {}", shortened(reason)));
            failure.help = help_for_a_chart(root, reason).map(str::to_owned);
            failure
        }
        Obstacle::FileTooLarge(_) => {
            violation(Rule::Limit, format!("the file is larger than {mebibytes} MiB"))
        }
        Obstacle::OutputTooLarge => {
            violation(Rule::Limit, format!("the variables make `{name}` larger than {mebibytes} MiB"))
        }
        Obstacle::Skipped { cause, help } => {
            violation(Rule::RenderSkipped, format!("`{name}` was not checked, because {}", shortened(cause)))
                .with_help(*help)
        }
    }
}

fn help_for_a_chart(root: &Root, reason: &str) -> Option<&'static str> {
    let install = root.recipe.install()?;
    if reason.contains("kubeVersion") {
        return Some("give the version of your clusters as `kube-version` in blanketops.toml");
    }
    let has_only_its_own_values = root.owner.is_none() && install.release.values.is_empty();
    has_only_its_own_values
        .then_some("if it needs other values than its own, name them with a `[[chart]]` in blanketops.toml")
}

fn shortened(reason: &str) -> String {
    let cut = reason.floor_char_boundary(MAX_REASON);
    format!("{}{}", &reason[..cut], if cut < reason.len() { "…" } else { "" })
}
