//! The one place where a document meets the rules, whichever way it came: as text, typed, or from an API server.

use std::sync::Arc;

use super::{Checker, silence::Silence};
use crate::{
    delivery::{Finding, ResourceSet, Summary},
    diagnostic::{Rule, Violation},
    manifest::{Content, Document},
    model::{reflect::Section, resource::AsResource},
    validation::{Subject, phase_set_by_hand},
};

/// What is left of a document once it has been judged alone.
#[derive(Debug)]
pub(crate) struct Judged {
    pub violations: Vec<Violation>,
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
}

impl Checker {
    /// Applies the rules for one document, less those that the settings or its annotation silence.
    pub(crate) fn judge(&self, document: &mut Document<'_>) -> Judged {
        let Silence { rules: silenced, mistakes } = Silence::of(document);
        let mut violations = self.violations_of(document);
        violations.retain(|violation| !silenced.contains(&violation.rule));
        violations.extend(mistakes.into_iter().filter(|mistake| self.reports(mistake)));
        Judged {
            violations,
            summary: document.parts().map(|parts| Arc::new(Summary::of(parts, &self.default_namespace))),
            silenced: silenced.into(),
            was_read: document.is_readable(),
        }
    }

    /// Takes a document's reading problems, and adds the violations of what was read. No annotation counts here.
    pub(super) fn violations_of(&self, document: &mut Document<'_>) -> Vec<Violation> {
        let mut violations = std::mem::take(&mut document.problems);
        let mut validate = |message, section| {
            let subject = Subject { message, section, unread: &document.unread, problems: &[] };
            violations.extend(self.validator.judge(&subject));
        };
        match &document.content {
            Content::Resource(resource) => validate(resource.parts().message, Section::Envelope),
            #[cfg(feature = "strata")]
            Content::Record(manifest, _) => validate(manifest.message(), Section::Record),
            _ => {}
        }
        // A typed value may be a controller's own, and only a manifest is written by hand.
        if document.tree.is_map() {
            violations.extend(document.parts().and_then(phase_set_by_hand));
        }
        violations.retain(|violation| self.reports(violation));
        violations
    }

    /// Applies the rules between resources. Of two that clash, the later is at fault.
    pub(crate) fn judge_together(&self, documents: &[&Judged]) -> Together {
        let mut resources = ResourceSet::with_default_namespace(&self.default_namespace);
        let mut document_at = Vec::new();
        for (index, document) in documents.iter().enumerate() {
            if let Some(summary) = &document.summary {
                resources.add(Arc::clone(summary));
                document_at.push(index);
            }
        }
        let mut findings = resources.check(self.completeness);
        for finding in &mut findings {
            finding.position = document_at[finding.position];
            if let Some(related) = &mut finding.related {
                related.position = document_at[related.position];
            }
        }
        findings.retain(|finding| self.reports_for(documents[finding.position], finding.violation.rule));
        Together { resources, findings }
    }

    pub(super) fn reports(&self, violation: &Violation) -> bool {
        !self.ignored.contains(&violation.rule)
    }

    pub(super) fn reports_for(&self, document: &Judged, rule: Rule) -> bool {
        !self.ignored.contains(&rule) && !document.silenced.contains(&rule)
    }
}
