//! The one place where a document meets the rules, whichever way it came: as text, typed, or from an API server.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    Checker,
    limits::{MAX_FINDINGS_BETWEEN, Omitted},
    silence::Silence,
};
use crate::{
    delivery::{Finding, ResourceSet, Summary},
    diagnostic::{Listing, Rule, Violation},
    manifest::{Document, Standing},
};

/// What is left of a document once it has been judged alone.
#[derive(Debug)]
pub(crate) struct Judged {
    pub violations: Vec<Violation>,
    pub omitted: Omitted,
    /// What the rules between resources need of it.
    pub summary: Option<Arc<Summary>>,
    /// The rules that its annotation silences.
    pub silenced: Box<[Rule]>,
    /// Whether it counts as valid if it has no errors.
    pub was_read: bool,
}

/// What the rules between resources make of some judged documents.
pub(crate) struct Together {
    pub resources: ResourceSet,
    /// Their positions count all the documents, also those that are no resource.
    pub findings: Vec<Finding>,
    /// By position, what was only counted.
    pub omitted: BTreeMap<usize, Omitted>,
}

impl Checker {
    /// Applies the rules for one document, less those that the settings or its annotation silence.
    pub(crate) fn judge(&self, document: &mut Document<'_>) -> Judged {
        let Silence { rules: silenced, mistakes } = Silence::of(document);
        let is_misread = |problem: &Violation| problem.rule == Rule::WrongType;
        let is_whole = document.standing != Standing::Fragment;
        let was_read = document.is_readable() && is_whole && !document.problems.iter().any(is_misread);
        let mut violations = self.violations_of(document);
        violations.retain(|violation| !silenced.contains(&violation.rule));
        violations.extend(mistakes.into_iter().filter(|mistake| self.reports(mistake)));
        let summary = is_whole
            .then(|| Summary::of_document(document, &self.default_namespace, self.validator.release))
            .flatten();
        Judged {
            violations,
            omitted: Omitted::default(),
            summary: summary.map(Arc::new),
            silenced: silenced.into(),
            was_read,
        }
    }

    #[cfg(feature = "grpc")]
    pub(crate) fn judge_typed(&self, resource: crate::model::resource::AnyResource) -> Judged {
        use crate::model::resource::AsResource;

        match self.validator.release {
            Some(release) => self.judge(&mut release.read_typed(resource.parts())),
            None => self.judge(&mut Document::typed(resource)),
        }
    }

    /// Takes a document's reading problems, and adds the violations of what was read. No annotation counts here.
    pub(super) fn violations_of(&self, document: &mut Document<'_>) -> Vec<Violation> {
        let mut violations = self.validator.judge(document, Listing::limited());
        violations.retain(|violation| self.reports(violation));
        violations
    }

    /// Applies the rules between resources. Of two that clash, the later is at fault.
    pub(crate) fn judge_together(&self, documents: &[&Judged]) -> Together {
        let mut resources = match self.validator.release {
            Some(release) => ResourceSet::for_platform(release, &self.default_namespace),
            None => ResourceSet::with_default_namespace(&self.default_namespace),
        };
        let mut document_at = Vec::new();
        for (index, document) in documents.iter().enumerate() {
            if let Some(summary) = &document.summary {
                resources.add(Arc::clone(summary));
                document_at.push(index);
            }
        }
        let (mut omitted, mut room) = (BTreeMap::<_, Omitted>::new(), MAX_FINDINGS_BETWEEN);
        let mut findings = resources.check_keeping(self.completeness, &mut |position, violation| {
            let index = document_at[position];
            if !self.reports_for(documents[index], violation.rule) {
                return false;
            }
            if room == 0 {
                omitted.entry(index).or_default().count(violation);
                return false;
            }
            room -= 1;
            true
        });
        for finding in &mut findings {
            finding.position = document_at[finding.position];
            if let Some(related) = &mut finding.related {
                related.position = document_at[related.position];
            }
        }
        Together { resources, findings, omitted }
    }

    pub(super) fn reports(&self, violation: &Violation) -> bool {
        !self.ignored.contains(&violation.rule)
    }

    pub(super) fn reports_for(&self, document: &Judged, rule: Rule) -> bool {
        !self.ignored.contains(&rule) && !document.silenced.contains(&rule)
    }
}
