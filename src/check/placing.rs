//! Places findings in the files that a checked text was made from, such as the patches behind a rendered resource.

use std::{ops::Range, sync::Arc};

use serde_json::Value;

use super::{Entry, Input, Place, Subject, quotable::Quotable};
use crate::{
    diagnostic::{FieldPath, Listing, Mark, Span},
    manifest::{Untyped, duplicates},
    syntax::{Data, Locator, Node, Reading},
};

/// One document of an [`Input`], of any kind: its data, and where each part of that is written.
///
/// ```
/// use blanketops_contract::{check::Input, manifest::Source};
///
/// let patch = Input::unchecked("patch.yaml", Source::new("spec:\n  contract: {size: 0}\n"));
/// let outline = &patch.outlines()[0];
///
/// assert_eq!(outline.data["spec"]["contract"]["size"], 0);
/// assert_eq!(patch.place_of_value(outline, &"spec.contract.size".parse()?).to_string(), "patch.yaml:2:20");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Outline {
    /// The data. It is null if the document does not parse.
    pub data: Value,
    tree: Node<'static>,
    quotable: Arc<Quotable>,
}

impl Outline {
    fn of(untyped: Untyped<'_>) -> Self {
        let written = untyped.tree.as_ref().ok().cloned();
        let quotable = Arc::new(Quotable::of(&untyped.read(), written.as_ref()));
        let tree = written.map_or_else(|| Data::Null.into(), |tree| tree.to_static());
        Self { data: tree.to_value().unwrap_or_default(), tree, quotable }
    }

    /// Returns the bytes of the whole document.
    pub fn bytes(&self) -> Range<usize> {
        self.tree.span.range()
    }

    /// Returns the bytes of a single value, or of the key of anything else.
    pub fn bytes_of(&self, path: &FieldPath) -> Range<usize> {
        Locator::new(&self.tree).span(path, false).range()
    }

    /// Whether a mapping in it has a key twice.
    pub fn repeats_a_key(&self) -> bool {
        duplicates::has_any(&self.tree)
    }

    /// Returns the bytes that a report may show. Another tool's document has none, as it may be a Secret.
    pub fn quotable_bytes(&self) -> Range<usize> {
        self.quotable.extent.range()
    }
}

impl<'a> Input<'a> {
    /// Parses its documents. A List gives its items.
    pub fn outlines(&self) -> Vec<Outline> {
        self.source.applied(Reading::Lenient).map(Outline::of).collect()
    }

    /// Returns the place of a field in one of its outlines, or of the nearest parent that is there.
    pub fn place_of_value(&'a self, outline: &Outline, path: &FieldPath) -> Place<'a> {
        self.place(Locator::new(&outline.tree).span(path, false), &outline.quotable)
    }

    /// Like [`place_of_value`](Self::place_of_value), for the field's key.
    pub fn place_of_key(&'a self, outline: &Outline, path: &FieldPath) -> Place<'a> {
        self.place(Locator::new(&outline.tree).span(path, true), &outline.quotable)
    }

    /// Returns the place of some bytes of its text, which need not parse. A report quotes nothing of it.
    pub fn place_of_text(&'a self, bytes: Range<usize>) -> Place<'a> {
        self.place(Span::new(bytes.start, bytes.end), &Arc::default())
    }

    /// Finds the keys that are written twice in its documents, of any kind. A renderer would keep only one value.
    pub fn repeated_keys(&'a self) -> Vec<Entry<'a>> {
        let mut entries = Vec::new();
        let mut repeats = Listing::limited();
        for untyped in self.source.applied(Reading::Lenient) {
            let Ok(written) = untyped.tree.clone() else { continue };
            let first = repeats.found.len();
            duplicates::remove(&mut written.clone(), None, &mut repeats);
            if repeats.found.len() == first {
                continue;
            }
            let document = untyped.read();
            let quotable = Arc::new(Quotable::of(&document, Some(&written)));
            let subject = Subject::of(&document, "default").map(Arc::new);
            for violation in &repeats.found[first..] {
                let mut entry = Entry::new(violation.clone(), self.place(violation.span(), &quotable));
                if let Mark::Text { earlier: Some(earlier), .. } = violation.mark {
                    entry.related = Some(self.place(earlier, &quotable).into());
                }
                entry.subject.clone_from(&subject);
                entries.push(entry);
            }
        }
        entries
    }

    pub(super) fn place(&'a self, span: Span, quotable: &Arc<Quotable>) -> Place<'a> {
        Place { input: self, location: self.source.location(span), quotable: Arc::clone(quotable) }
    }
}
