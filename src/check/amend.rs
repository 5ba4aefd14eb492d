//! Lets a caller join reports, and add, drop and move their entries, while the counts stay true.

use super::{Entry, Place, Report, input::DocumentRef};
use crate::diagnostic::{Rule, Scope, Violation};

impl<'a> Report<'a> {
    /// Edits the entries, and counts again. A document that loses its last error is valid only if it could be read.
    pub fn amend(&mut self, edit: impl FnOnce(&mut Vec<Entry<'a>>)) {
        let before = invalid_documents(&self.entries);
        edit(&mut self.entries);
        let after = invalid_documents(&self.entries);

        let summary = &mut self.summary;
        for mended in before.iter().filter(|document| after.binary_search(document).is_err()) {
            summary.invalid = summary.invalid.saturating_sub(1);
            let count = if mended.was_read { &mut summary.valid } else { &mut summary.skipped };
            *count += 1;
        }
        for spoiled in after.iter().filter(|document| before.binary_search(document).is_err()) {
            let count = if spoiled.was_read { &mut summary.valid } else { &mut summary.skipped };
            *count = count.saturating_sub(1);
            summary.invalid += 1;
        }
        summary.errors = self.entries.iter().filter(|entry| entry.violation.is_error()).count();
        summary.warnings = self.entries.len() - summary.errors;
    }

    /// Adds the entries and the counts of the report on another set. Its `resources` stay this report's.
    pub fn append(&mut self, other: Self) {
        if self.entries.is_empty() {
            self.entries = other.entries;
        } else {
            self.entries.extend(other.entries);
        }
        self.summary.files += other.summary.files;
        self.summary.valid += other.summary.valid;
        self.summary.invalid += other.summary.invalid;
        self.summary.skipped += other.summary.skipped;
        self.summary.errors += other.summary.errors;
        self.summary.warnings += other.summary.warnings;
        self.summary.baselined += other.summary.baselined;
    }
}

/// They are sorted, and each comes once.
fn invalid_documents(entries: &[Entry<'_>]) -> Vec<DocumentRef> {
    let errors = entries.iter().filter(|entry| entry.violation.is_error());
    let mut documents: Vec<_> = errors.filter_map(|entry| entry.document).collect();
    documents.sort_unstable();
    documents.dedup();
    documents
}

impl<'a> Entry<'a> {
    /// Makes an entry that is about no one resource.
    pub fn new(violation: Violation, place: Place<'a>) -> Self {
        Self { violation, place, related: None, subject: None, roots: Vec::new(), fix: None, document: None }
    }

    /// Whether other mistakes may lie behind this one, unseen until it is mended.
    pub fn hides_others(&self) -> bool {
        let rule = self.violation.rule;
        let stops_reading =
            rule.scope() == Scope::Reading && !matches!(rule, Rule::UnknownField | Rule::DuplicateKey);
        let is_misread = self.document.is_some_and(|document| document.is_misread);
        self.subject.is_none() || stops_reading || is_misread || self.violation.hides_others
    }

    /// Whether it stands for other findings, such as a misspelled key does for the field that is then missing.
    pub fn explains_others(&self) -> bool {
        self.violation.explains_others
    }
}
