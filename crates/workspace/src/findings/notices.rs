//! What is wrong with a root, apart from its resources, and with the way to it.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use blanketops_contract::{
    FieldPath, Rule, Violation,
    check::{Checker, Entry, Role},
    manifest::Source,
    text::printable,
};

use super::{Workspace, forced, no_effect};
use crate::{
    discover::Project,
    files::{ALLOW_IT, Location, paths},
    repository::{Root, RootId, Standing, State},
    tools::{Obstacle, warning},
};

/// How many characters of a renderer's complaint are shown.
const MAX_REASON: usize = 600;

/// An entry that has its place in a source file already.
pub struct Notice<'w> {
    pub entry: Entry<'w>,
    /// The real path of that file.
    pub file: &'w Path,
    pub project: Arc<Project>,
}

impl Workspace {
    /// The notices about the paths that were asked for.
    ///
    /// The `unparsed` files have a finding of their own, which says more than a renderer's complaint about them.
    pub(super) fn notices(&self, unparsed: &HashSet<&Path>) -> Vec<Notice<'_>> {
        let mut notices = Vec::new();
        let of_owners = self.notices_of_unparsed_owners(unparsed);
        let unparsed: HashSet<_> =
            unparsed.iter().copied().chain(of_owners.iter().map(|notice| notice.file)).collect();
        let mut repeats_by_file = HashMap::new();
        for id in self.sets.iter().flat_map(|set| &set.roots).copied().collect::<BTreeSet<_>>() {
            let root = &self.repository.roots[id];
            if let State::Blocked(obstacle) = &root.state
                && (self.reports_whole_clusters() || self.is_asked_about(id))
                && !(matches!(obstacle, Obstacle::Broken(_))
                    && root.files.iter().any(|file| unparsed.contains(&*file.path)))
            {
                let location = obstacle.location().unwrap_or_else(|| root.location.clone());
                notices.extend(
                    violation_of(root, obstacle)
                        .map(|violation| self.notice_of_root(id, location, violation)),
                );
            }
            if !root.mentions_ours {
                continue;
            }
            if root.is_rendered() && !self.request().flags.only_reads {
                let found =
                    no_effect::violations(&self.repository, id).into_iter().chain(forced::violation_of(root));
                let found = found.map(|(location, violation)| self.notice_of_root(id, location, violation));
                notices.extend(
                    found.chain(self.dropped_objects(id)).filter(|notice| self.is_asked_for(id, notice.file)),
                );
            }
            // A renderer silently takes the last of two equal keys, so its output no longer shows them.
            let values = root.recipe.install().map(|install| Vec::from_iter(install.value_files()));
            let as_yaml = values.unwrap_or_else(|| root.files.iter().cloned().collect());
            for file in as_yaml.iter().map(|file| self.repository.keep(file)) {
                if paths::is_manifest(&file.path) && self.is_asked_for(id, &file.path) {
                    for mut entry in
                        repeats_by_file.entry(file).or_insert_with(|| file.repeated_keys()).clone()
                    {
                        entry.roots = vec![root.name.clone()];
                        notices.push(Notice { entry, file: &file.path, project: Arc::clone(&root.project) });
                    }
                }
            }
        }
        notices.extend(self.notices_of_gaps());
        notices.extend(self.notices_of_stale_charts());
        notices.extend(of_owners);
        if !self.reports_whole_clusters() {
            notices.extend(self.undelivered());
        }
        notices
    }

    pub(super) fn notice_of_root(&self, id: RootId, location: Location, violation: Violation) -> Notice<'_> {
        let root = &self.repository.roots[id];
        let location = self.repository.through_parent(id, location);
        let mut entry = Entry::new(violation, self.repository.place(&location));
        entry.roots = vec![root.name.clone()];
        Notice { entry, file: &self.repository.keep(&location.file).path, project: Arc::clone(&root.project) }
    }

    /// One notice for all the gaps that have the same cause.
    fn notices_of_gaps(&self) -> Vec<Notice<'_>> {
        let mut gaps = self.gaps();
        gaps.retain(|gap| !gap.project.ignores_in(&gap.location.file.path, gap.rule.name()));
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        gaps.iter().for_each(|gap| by_cause.entry(gap.key()).or_default().push(gap));
        let notices = by_cause.into_values().map(|alike| {
            let first = alike[0];
            let location = first.root.map_or(first.location.clone(), |id| {
                self.repository.through_parent(id, first.location.clone())
            });
            let mut entry = Entry::new(first.violation(alike.len() - 1), self.repository.place(&location));
            entry.roots =
                alike.iter().filter_map(|gap| Some(self.repository.roots[gap.root?].name.clone())).collect();
            Notice {
                entry,
                file: &self.repository.keep(&location.file).path,
                project: Arc::clone(&first.project),
            }
        });
        notices.collect()
    }

    /// The syntax errors of the files with owners. Another tool's file is otherwise passed over if it does not parse.
    fn notices_of_unparsed_owners(&self, unparsed: &HashSet<&Path>) -> Vec<Notice<'_>> {
        let mut notices = Vec::new();
        for file in self.hidden.unparsed_owners.iter().filter(|file| !unparsed.contains(&*file.path)) {
            let project = self.options.projects.of_or_default(paths::folder_of(&file.path));
            let checker = Checker::new();
            let input = checker.read("", file.source(), Role::Named);
            for found in checker
                .report([&input])
                .entries
                .into_iter()
                .filter(|found| found.violation.rule == Rule::Syntax)
            {
                let entry = Entry::new(found.violation, file.input.place_of_text(found.place.location.bytes));
                notices.push(Notice { entry, file: &file.path, project: Arc::clone(&project) });
            }
        }
        notices
    }
}

/// A violation that is about no field.
pub(super) fn violation(rule: Rule, message: String) -> Violation {
    Violation::new(rule, FieldPath::default(), printable(&message))
}

/// What keeps a root from being rendered, as a clause.
pub(super) fn cause_of(obstacle: &Obstacle) -> String {
    let mebibytes = Source::MAX_BYTES >> 20;
    match obstacle {
        Obstacle::Broken(cause)
        | Obstacle::Missing(cause)
        | Obstacle::Incomplete { cause, .. }
        | Obstacle::Skipped { cause, .. } => shortened(cause),
        Obstacle::FileTooLarge(_) => format!("the file is larger than {mebibytes} MiB"),
        Obstacle::Outside(path, _) => shortened(&format!("`{path}` is outside the repository")),
        Obstacle::TooManyAliases(_) => {
            "aliases add more than a million nodes to what is rendered here".to_owned()
        }
        Obstacle::OutputTooLarge => format!("the variables make it larger than {mebibytes} MiB"),
    }
}

/// Returns `None` for an obstacle that is a gap, and is reported with its like.
fn violation_of(root: &Root, obstacle: &Obstacle) -> Option<Violation> {
    let cause = cause_of(obstacle);
    let mut failure = violation(Rule::RenderFailed, format!("`{}` does not build: {cause}", root.name));
    failure.help = help_for_a_chart(root, &cause).map(str::to_owned);
    match obstacle {
        Obstacle::Missing(_) if root.is_excused => {
            Some(warning(failure.with_help("nothing suggests that it was meant for a resource of ours")))
        }
        Obstacle::Broken(_) | Obstacle::Missing(_) => {
            (root.standing() != Standing::Partial).then_some(failure)
        }
        Obstacle::Outside(..) => Some(
            violation(Rule::RenderFailed, format!("`{}` is not rendered, as {cause}", root.name))
                .with_help(ALLOW_IT),
        ),
        Obstacle::FileTooLarge(_) | Obstacle::TooManyAliases(_) => Some(violation(Rule::Limit, cause)),
        Obstacle::OutputTooLarge => {
            Some(violation(Rule::Limit, cause.replace(" it ", &format!(" `{}` ", root.name))))
        }
        Obstacle::Incomplete { .. } | Obstacle::Skipped { .. } => None,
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

pub(super) fn shortened(reason: &str) -> String {
    let cut = reason.floor_char_boundary(MAX_REASON);
    format!("{}{}", &reason[..cut], if cut < reason.len() { "…" } else { "" })
}
