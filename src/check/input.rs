//! Checks the documents of one text, and keeps little more than the text.

use std::sync::Arc;

use super::{Checker, Subject, silence::Silence};
use crate::{
    delivery,
    manifest::{Content, Document, DocumentId, Locator, Problem, Source},
};

/// A text without these words holds nothing that this crate reads.
const OUR_WORDS: [&str; 2] = ["blanketops.dev", "strata.huybrechts.xyz"];

/// How a text came to be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Somebody asked for it, so it must parse.
    Named,
    /// It was found in a folder. If it does not mention this contract, what does not parse is skipped.
    Found,
    /// It is a kustomize patch. Its documents are counted as skipped.
    Fragment,
}

/// A text that has been read, ready for [`Checker::report`].
#[derive(Debug)]
pub struct Input<'a> {
    name: String,
    pub(super) source: Source<'a>,
    pub(super) skipped: usize,
    pub(super) checked: Vec<Checked>,
}

#[derive(Debug)]
pub(super) struct Checked {
    pub id: DocumentId,
    pub summary: Option<Arc<delivery::Summary>>,
    /// Whether it counts as valid if it has no errors.
    pub was_read: bool,
    pub subject: Option<Arc<Subject>>,
    pub problems: Vec<Problem>,
}

impl Input<'_> {
    /// Returns the name that it was read under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the text, into which a location's `bytes` point.
    pub fn text(&self) -> &str {
        self.source.text()
    }
}

impl Checker {
    /// Reads and validates each document of a text.
    pub fn read<'a>(&self, name: impl Into<String>, source: Source<'a>, role: Role) -> Input<'a> {
        let (mut skipped, mut checked) = (0, Vec::new());
        let is_foreign = std::cell::LazyCell::new(|| role == Role::Found && !might_be_ours(&source));
        for document in source.documents() {
            match document.content {
                _ if role == Role::Fragment => skipped += 1,
                Content::Other => skipped += 1,
                Content::Unreadable if *is_foreign => skipped += 1,
                _ => checked.push(self.check(document)),
            }
        }
        checked.shrink_to_fit();
        Input { name: name.into(), source, skipped, checked }
    }

    fn check(&self, mut document: Document<'_>) -> Checked {
        let mut problems = document.take_findings(&self.validator);
        let silence = Silence::of(&document);
        problems.retain(|problem| !silence.rules.contains(&problem.violation.rule));
        problems.extend(
            silence.mistakes.into_iter().map(|mistake| Locator::new(&document.tree).problem(mistake)),
        );
        problems.retain(|problem| !self.ignored.contains(&problem.violation.rule));
        problems.shrink_to_fit();
        Checked {
            id: document.id,
            summary: document
                .parts()
                .map(|parts| Arc::new(delivery::Summary::of(parts, &self.default_namespace))),
            was_read: document.is_readable(),
            subject: if problems.is_empty() {
                None
            } else {
                Subject::of(&document, &self.default_namespace).map(Arc::new)
            },
            problems,
        }
    }
}

/// NULs are left out, as they stand between the letters of UTF-16 that lacks its byte order mark.
fn might_be_ours(source: &Source<'_>) -> bool {
    let mentions = |text: &str| OUR_WORDS.iter().any(|word| text.contains(word));
    let text = source.text();
    source.is_oversized() || mentions(text) || (text.contains('\0') && mentions(&text.replace('\0', "")))
}
