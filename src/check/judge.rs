//! The one place where a document meets the rules, whichever way it came: as text, typed, or from an API server.

use std::sync::Arc;

use serde_json::Value;

use super::{Checker, CustomRule, custom::Scene, limits::Omitted, silence::Silence};
use crate::{
    delivery::ResourceSummary,
    diagnostic::{FieldPath, Listing, Renames, Rule, Unread, Violation},
    manifest::{Document, Standing},
    model::resource::{AnyResource, Kind},
};

/// What is left of a document once it has been judged alone.
#[derive(Debug)]
pub(crate) struct Judged {
    pub violations: Vec<Violation>,
    pub omitted: Omitted,
    /// What the rules between resources need of it.
    pub summary: Option<Arc<ResourceSummary>>,
    /// What a rule of the user's will want of it once the whole set is known.
    pub kept: Option<Box<Kept>>,
    /// The rules that its annotation silences.
    pub silenced: Box<[String]>,
    /// Whether it counts as valid if it has no errors.
    pub was_read: bool,
}

#[derive(Debug)]
pub(crate) struct Kept {
    pub resource: Option<Arc<AnyResource>>,
    /// As a rule in CEL sees it.
    pub data: Option<Arc<Value>>,
    pub unread: Unread,
    pub renames: Renames,
}

impl Checker {
    /// Applies the rules for one document, less those that the settings or its annotation silence.
    pub(crate) fn judge(&self, document: &mut Document<'_>) -> Judged {
        let Silence { rules: silenced, mistakes } = Silence::of(document, &self.custom_rules);
        let is_whole = document.standing != Standing::Fragment;
        let was_read = was_read_whole(document);
        let mut violations = self.violations_of(document);
        violations.retain(|violation| !is_named_in(&silenced, violation));
        violations.extend(mistakes.into_iter().filter(|mistake| self.reports(mistake)));
        let summary = is_whole
            .then(|| ResourceSummary::of_document(document, &self.default_namespace, self.validator.releases))
            .flatten();
        let kept = is_whole.then(|| self.keep(document)).flatten();
        Judged {
            violations,
            omitted: Omitted::default(),
            summary: summary.map(Arc::new),
            kept,
            silenced: silenced.into(),
            was_read,
        }
    }

    #[cfg(feature = "grpc")]
    pub(crate) fn judge_typed(&self, resource: AnyResource) -> Judged {
        use crate::model::resource::AsResource;

        if self.validator.releases.is_none() {
            return self.judge(&mut Document::typed(resource));
        }
        self.judge(&mut self.validator.releases.read_typed(resource.parts()))
    }

    /// Takes a document's reading problems, and adds the violations of what was read. No annotation counts here.
    pub(super) fn violations_of(&self, document: &mut Document<'_>) -> Vec<Violation> {
        let was_read = was_read_whole(document);
        let mut violations = self.contract_violations(document);
        if !document.unread.is_empty() {
            self.mark_what_mutes_a_rule(&mut violations, document);
        }
        if let Some(resource) = document.resource().filter(|_| was_read && !self.custom_rules.is_empty()) {
            let rules = self
                .custom_rules
                .iter()
                .filter(|rule| !rule.needs_set && rule.kinds.contains(&resource.kind()));
            let object = rules
                .clone()
                .any(CustomRule::is_cel)
                .then(|| self.as_stored(document))
                .flatten()
                .unwrap_or_default();
            let scene = Scene {
                resource: Some(resource),
                object: &object,
                has_gaps: !document.unread.is_empty(),
                ..Scene::empty()
            };
            for rule in rules {
                violations.extend(as_written(
                    rule.apply(resource.kind(), &scene),
                    &document.unread,
                    &document.renames,
                ));
            }
        }
        violations.retain(|violation| self.reports(violation));
        violations
    }

    fn keep(&self, document: &Document<'_>) -> Option<Box<Kept>> {
        let resource = document.resource()?;
        let kind = resource.kind();
        let rules = || self.custom_rules.iter().filter(|rule| rule.needs_set);
        let is_typed = rules().any(|rule| !rule.is_cel());
        let is_data =
            rules().any(|rule| rule.is_cel() && (kind == Kind::Environment || rule.kinds.contains(&kind)));
        (is_typed || is_data).then(|| {
            Box::new(Kept {
                resource: is_typed.then(|| Arc::new(resource.clone())),
                data: is_data.then(|| self.as_stored(document)).flatten().map(Arc::new),
                unread: document.unread.clone(),
                renames: document.renames.clone(),
            })
        })
    }

    #[cfg(feature = "cel")]
    pub(super) fn as_stored(&self, document: &Document<'_>) -> Option<Value> {
        super::cel::as_stored(document, &self.default_namespace)
    }

    #[cfg(not(feature = "cel"))]
    pub(super) fn as_stored(&self, _: &Document<'_>) -> Option<Value> {
        None
    }

    /// A misspelled key is one mistake, so nothing is said about the field that is missing for it.
    fn contract_violations(&self, document: &mut Document<'_>) -> Vec<Violation> {
        let is_misspelling = |problem: &Violation| problem.rule == Rule::UnknownField && problem.is_error();
        let names_them =
            document.problems.iter().any(|problem| is_misspelling(problem) && self.reports(problem));
        let problem_count = document.problems.len();
        let is_wanted = |rule: Rule| !self.ignored.iter().any(|name| name == rule.name());
        let mut violations = self.validator.judge_by(&is_wanted, document, Listing::limited());
        if !names_them || document.misspelled.is_empty() {
            return violations;
        }
        for path in document.misspelled.clone() {
            document.unread.insert(path);
        }
        if violations.len() > problem_count {
            let remaining = self.validator.judge_by(&is_wanted, document, Listing::limited());
            let explains_others = remaining.len() < violations.len() - problem_count;
            violations.truncate(problem_count);
            for violation in violations.iter_mut().filter(|violation| is_misspelling(violation)) {
                violation.explains_others = explains_others;
            }
            violations.extend(remaining);
        }
        violations
    }

    /// A rule of the user's says nothing about a field that could not be read.
    fn mark_what_mutes_a_rule(&self, violations: &mut [Violation], document: &Document<'_>) {
        let is_looked_at = |path: &FieldPath| self.custom_rules.iter().any(|rule| rule.may_look_at(path));
        let has_muting_slip = document.misspelled.iter().any(is_looked_at);
        for violation in violations {
            violation.hides_others |= match violation.rule {
                Rule::UnknownField => has_muting_slip,
                _ => document.unread.covers(&violation.path) && is_looked_at(&violation.path),
            };
        }
    }

    pub(crate) fn reports(&self, violation: &Violation) -> bool {
        !is_named_in(&self.ignored, violation)
    }

    pub(super) fn reports_for(&self, document: &Judged, violation: &Violation) -> bool {
        self.reports(violation) && !is_named_in(&document.silenced, violation)
    }
}

fn is_named_in(names: &[String], violation: &Violation) -> bool {
    names.iter().any(|name| violation.names().any(|own| own == name) || name == violation.rule.name())
}

/// It must be asked before the document's problems are taken.
pub(super) fn was_read_whole(document: &Document<'_>) -> bool {
    let is_misread = |problem: &Violation| problem.rule == Rule::WrongType && problem.is_error();
    document.is_readable()
        && document.standing != Standing::Fragment
        && !document.problems.iter().any(is_misread)
}

/// Leaves out what follows from a value that could not be read, and names the keys as the manifest does.
pub(super) fn as_written(
    violations: Vec<Violation>,
    unread: &Unread,
    renames: &Renames,
) -> impl Iterator<Item = Violation> {
    violations.into_iter().filter(|violation| !unread.covers(&violation.path)).map(|mut violation| {
        renames.apply(&mut violation);
        violation
    })
}
