//! The files that a checked text was rendered from: places in them, and what a renderer hides.

use std::{ops::Range, sync::Arc};

use super::{Checker, Entry, Input, Place, quotable::Quotable};
use crate::{
    diagnostic::{FieldPath, Listing, Mark, Span},
    manifest::{Document, duplicates},
    syntax::{Locator, Reading},
};

impl<'a> Input<'a> {
    /// Reads its documents, as [`Source::documents`](crate::manifest::Source::documents) does.
    pub fn documents(&self) -> impl Iterator<Item = Document<'_>> {
        self.source.documents()
    }

    /// Returns the place of a field in one of its [`documents`](Self::documents), or of the nearest parent that is there.
    pub fn place_of_value(&'a self, document: &Document<'_>, path: &FieldPath) -> Place<'a> {
        self.place_in(document, Locator::new(&document.tree).span(path, false))
    }

    /// Like [`place_of_value`](Self::place_of_value), for the field's key.
    pub fn place_of_key(&'a self, document: &Document<'_>, path: &FieldPath) -> Place<'a> {
        self.place_in(document, Locator::new(&document.tree).span(path, true))
    }

    /// Returns the place of some bytes of its text, which need not parse. A report quotes nothing of it.
    #[doc(hidden)]
    pub fn place_of_text(&'a self, bytes: Range<usize>) -> Place<'a> {
        let location = self.source.location(Span::new(bytes.start, bytes.end));
        Place { input: self, location, quotable: Arc::default() }
    }

    fn place_in(&'a self, document: &Document<'_>, span: Span) -> Place<'a> {
        let is_own =
            document.origin.as_ref().is_some_and(|origin| std::ptr::eq(origin.source.text(), self.text()));
        if !is_own {
            return self.place_of_text(0..0);
        }
        // The tree has lost the first value of a repeated key, so what that holds is not known.
        let is_whole = document.overwritten().is_empty() && document.is_readable();
        let quotable =
            if is_whole { Quotable::of(document, Some(&document.tree)) } else { Quotable::default() };
        Place { quotable: Arc::new(quotable), ..self.place_of_text(span.range()) }
    }
}

impl Checker {
    /// Finds the keys that are written twice in an input's documents, of any kind. A renderer keeps only one value.
    #[doc(hidden)]
    pub fn repeated_keys<'a>(&self, input: &'a Input<'a>) -> Vec<Entry<'a>> {
        let (mut entries, mut repeats) = (Vec::new(), Listing::limited());
        for untyped in input.source.applied(Reading::Lenient) {
            let Ok(written) = untyped.tree.clone() else { continue };
            let first = repeats.found.len();
            duplicates::remove(&mut written.clone(), None, &mut repeats);
            if repeats.found.len() == first {
                continue;
            }
            let context = self.context(&untyped.read(), Some(&written));
            let place = |span: Span| Place {
                quotable: Arc::clone(&context.quotable),
                ..input.place_of_text(span.range())
            };
            for violation in repeats.found[first..].iter().filter(|violation| self.reports(violation)) {
                let earlier = if let Mark::Text { earlier, .. } = violation.mark { earlier } else { None };
                let entry = Entry::new(violation.clone(), place(violation.span()));
                entries.push(Entry {
                    related: earlier.map(place),
                    subject: context.subject.clone(),
                    ..entry
                });
            }
        }
        entries
    }
}
