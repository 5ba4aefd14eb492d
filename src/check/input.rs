//! Checks the documents of one text, and keeps little more than the text.

use std::sync::Arc;

use super::{Checker, Subject, judge::Judged};
use crate::{
    manifest::{Content, Document, DocumentId, Source},
    syntax::Locator,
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

/// A judged document, whose violations know their places in the text.
#[derive(Debug)]
pub(super) struct Checked {
    pub id: DocumentId,
    pub judged: Judged,
    /// It is looked up only for a document that has violations.
    pub subject: Option<Arc<Subject>>,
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
        let mut judged = self.judge(&mut document);
        let mut locator = Locator::new(&document.tree);
        judged.violations = judged.violations.into_iter().map(|violation| locator.place(violation)).collect();
        judged.violations.shrink_to_fit();
        let subject =
            if judged.violations.is_empty() { None } else { Subject::of(&document, &self.default_namespace) };
        Checked { id: document.id, judged, subject: subject.map(Arc::new) }
    }
}

/// NULs are left out, as they stand between the letters of UTF-16 that lacks its byte order mark.
fn might_be_ours(source: &Source<'_>) -> bool {
    let mentions = |text: &str| OUR_WORDS.iter().any(|word| text.contains(word));
    let text = source.text();
    source.is_oversized() || mentions(text) || (text.contains('\0') && mentions(&text.replace('\0', "")))
}
