//! Lets a caller add, drop and move a report's entries, while its counts stay true.

use std::{collections::HashMap, sync::Arc};

use super::{Checker, Entry, Input, Place, Report, Subject, input::Checked};
use crate::diagnostic::{Rule, Scope, Violation};

impl<'a> Report<'a> {
    /// Edits the entries, and counts again. A document that loses its last error is valid only if it could be read.
    pub fn amend(&mut self, edit: impl FnOnce(&mut Vec<Entry<'a>>)) {
        let before = invalid_documents(&self.entries);
        edit(&mut self.entries);
        let after = invalid_documents(&self.entries);

        let summary = &mut self.summary;
        for (_, &was_read) in before.iter().filter(|(document, _)| !after.contains_key(document)) {
            summary.invalid = summary.invalid.saturating_sub(1);
            *(if was_read { &mut summary.valid } else { &mut summary.skipped }) += 1;
        }
        for (_, &was_read) in after.iter().filter(|(document, _)| !before.contains_key(document)) {
            let count = if was_read { &mut summary.valid } else { &mut summary.skipped };
            *count = count.saturating_sub(1);
            summary.invalid += 1;
        }
        summary.errors = self.entries.iter().filter(|entry| entry.violation.is_error()).count();
        summary.warnings = self.entries.len() - summary.errors;
    }
}

/// Each document that has an error, and whether it was read.
fn invalid_documents(entries: &[Entry<'_>]) -> HashMap<*const Checked, bool> {
    let documents =
        entries.iter().filter(|entry| entry.violation.is_error()).filter_map(|entry| entry.document);
    documents.map(|document| (std::ptr::from_ref(document), document.judged.was_read)).collect()
}

impl<'a> Entry<'a> {
    /// Makes an entry that is about no one resource.
    pub fn new(violation: Violation, place: Place<'a>) -> Self {
        Self { violation, place, related: None, subject: None, roots: Vec::new(), fix: None, document: None }
    }

    /// Whether it is about a resource that could be read, so that the resource's other mistakes are known too.
    #[doc(hidden)]
    pub fn is_about_a_read_resource(&self) -> bool {
        let rule = self.violation.rule;
        let stops_reading =
            rule.scope() == Scope::Reading && !matches!(rule, Rule::UnknownField | Rule::DuplicateKey);
        // A patch is never read whole, and has no summary.
        let is_misread = |document: &Checked| !document.judged.was_read && document.judged.summary.is_some();
        self.subject.is_some() && !stops_reading && !self.document.is_some_and(is_misread)
    }
}

impl Checker {
    /// Makes an entry for a violation that the caller found in the first resource of an input.
    #[doc(hidden)]
    pub fn entry<'a>(&self, input: &'a Input<'a>, violation: Violation) -> Entry<'a> {
        let Some(checked) = input.checked.first() else {
            return Entry::new(violation, input.place_of_text(0..0));
        };
        let document = self.validator.read_untyped(input.source.revisit()(checked.id));
        let place = input.place_of_value(&document, &violation.path);
        let subject = Subject::of(&document, &self.default_namespace).map(Arc::new);
        Entry { subject, document: Some(checked), ..Entry::new(violation, place) }
    }
}
