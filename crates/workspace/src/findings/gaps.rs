//! All that a check could not cover, each with its cause: the `render-skipped` findings.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use blanketops_contract::{Rule, Severity, Violation};

use super::{
    Workspace,
    notices::{shortened, violation},
};
use crate::{
    data::{kind_of, name_of},
    discover::Project,
    files::{Location, paths},
    repository::{RootId, Standing, State},
    tools::{Extent, Obstacle, RENDER_IT_YOURSELF, Skip, Unknown},
};

pub struct Gap {
    /// What is not covered, such as an owner or a root.
    pub subject: String,
    /// What follows "was", such as "not checked".
    predicate: &'static str,
    pub cause: String,
    help: String,
    pub rule: Rule,
    pub severity: Severity,
    pub location: Location,
    pub project: Arc<Project>,
    /// The root that it is about, if that has files.
    pub root: Option<RootId>,
}

impl Gap {
    /// The finding for it and for some more with the same cause.
    pub fn violation(&self, more: usize) -> Violation {
        let Self { subject, predicate, cause, help, .. } = self;
        let subject =
            if more == 0 { format!("{subject} was") } else { format!("{subject} and {more} more were") };
        let mut violation =
            violation(self.rule, format!("{subject} {predicate}, because {}", shortened(cause)));
        violation.severity = self.severity;
        match help.as_str() {
            "" => violation,
            help => violation.with_help(format!("{help}. `blanketops tree` shows what was followed")),
        }
    }

    /// Gaps with the same key get one finding. That of a file is its own.
    pub fn key(&self) -> (&str, Option<&Path>) {
        let is_about_a_file = self.predicate == AS_WRITTEN || self.cause == TEMPLATE;
        (&self.cause, is_about_a_file.then_some(&self.location.file.path))
    }

    /// Whether it hides only what one file has. A plan can then name that file and go on.
    pub fn allows_a_plan(&self) -> bool {
        self.severity == Severity::Warning || self.cause == TEMPLATE
    }
}

const AS_WRITTEN: &str = "checked only as it is written";
const TEMPLATE: &str = "it is in a template that is not rendered here";

impl Workspace {
    /// The gaps in the paths that were asked for.
    pub(crate) fn gaps(&self) -> Vec<Gap> {
        let mut gaps = self.gaps_of_owners();
        gaps.extend(self.gaps_of_roots());
        for embedded in &self.hidden.embedded {
            let subject = format!("{} {}", kind_of(&embedded.resources[0]), name_of(&embedded.resources[0]));
            let cause = "it stands inside an object or in values that are not rendered here";
            gaps.push(self.gap(
                subject.trim_end(),
                AS_WRITTEN,
                cause,
                RENDER_IT_YOURSELF,
                &embedded.location,
            ));
        }
        for location in &self.hidden.templates {
            gaps.push(Gap {
                severity: Severity::Error,
                ..self.gap("a resource", "not checked", TEMPLATE, RENDER_IT_YOURSELF, location)
            });
        }
        gaps
    }

    fn gap(
        &self,
        subject: &str,
        predicate: &'static str,
        cause: &str,
        help: &str,
        location: &Location,
    ) -> Gap {
        Gap {
            subject: subject.to_owned(),
            predicate,
            cause: cause.to_owned(),
            help: help.to_owned(),
            rule: Rule::RenderSkipped,
            severity: Severity::Warning,
            location: location.clone(),
            project: self.options.projects.of_or_default(paths::folder_of(&location.file.path)),
            root: None,
        }
    }

    fn gaps_of_owners(&self) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for (id, ours) in &self.repository.gaps {
            let root = &self.repository.roots[*id];
            let Some((owner, unknown)) = root.owner.as_ref().zip(root.unknown()) else { continue };
            let help = unknown.skip().map_or("", |skip| &skip.help);
            let gap = self.gap(&owner.object.key(), "not followed", unknown.reason(), help, &root.location);
            let is_asked_for = self.named_roots[*id]
                || ours.iter().chain([&root.location.file.path]).any(|path| self.scope.names(path));
            gaps.extend(match unknown {
                Unknown::Limit(_) => Some(Gap { rule: Rule::Limit, severity: Severity::Error, ..gap }),
                _ if !is_asked_for => None,
                Unknown::Skipped(skip) if skip.is_failure => {
                    Some(Gap { rule: Rule::RenderFailed, severity: Severity::Error, ..gap })
                }
                _ => Some(gap),
            });
        }
        gaps
    }

    fn gaps_of_roots(&self) -> Vec<Gap> {
        let in_sets: BTreeSet<_> = self.sets.iter().flat_map(|set| &set.roots).copied().collect();
        let mut gaps = Vec::new();
        for (id, root) in
            self.repository.roots.iter().enumerate().filter(|(_, root)| self.request().renders(&root.project))
        {
            let is_read = in_sets.contains(&id);
            let gap = |predicate, cause: &str, help: &str, location: &Location| Gap {
                project: Arc::clone(&root.project),
                root: Some(id),
                ..self.gap(&format!("`{}`", root.name), predicate, cause, help, location)
            };
            let found = match (&root.state, &root.lacks) {
                // The owner that it stands in for has a finding of its own.
                _ if root.standing() == Standing::Partial => None,
                (State::Blocked(Obstacle::Skipped { cause, help }), _) if is_read => {
                    Some(Gap { severity: Severity::Error, ..gap("not checked", cause, help, &root.location) })
                }
                (State::Blocked(Obstacle::Incomplete { cause, help }), _) => {
                    Some(gap("not rendered", cause, help, &root.location))
                }
                (State::Waiting | State::Rendered(_), Some(Skip { cause, help, location, extent, .. })) => {
                    let matters = root.leads_to_ours || matches!(extent, Extent::Unseen);
                    matters.then(|| gap("checked with an input missing", cause, help, location))
                }
                _ => None,
            };
            gaps.extend(
                found.filter(|_| (is_read && self.reports_whole_clusters()) || self.is_asked_about(id)),
            );
        }
        gaps
    }
}
