//! Changes the text of documents where it stands, and reads each result again.

use std::fmt;

use super::{Document, Origin, combining::Combined, duplicates};
use crate::{
    diagnostic::{Fix, Location, Span, TextEdit},
    syntax::{self, Data, Node, Reading, Source, Stream, Tags},
};

/// Helm's, Jinja's and ytt's.
const TEMPLATE_MARKS: [&str; 3] = ["{{", "{%", "#@"];
const INTRICATE: &str = "the change meets an anchor, a tag or an unusual layout";

/// Why a document's text cannot be changed safely.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct EditError {
    location: Location,
    cause: &'static str,
}

impl fmt::Display for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "line {}: this document cannot be changed in place, because {}",
            self.location.line, self.cause
        )
    }
}

impl Source<'_> {
    /// Lets `change` convert each document, and returns the text with only the bytes changed that this takes.
    ///
    /// ```
    /// use blanketops_contract::{Version, manifest::Source};
    ///
    /// let text = "apiVersion: networks.blanketops.dev/v1alpha1  # why\nkind: Route\n";
    /// let converted = Source::new(text).rewritten(|document| assert!(document.convert_lossy(Version::V1).is_empty()))?;
    /// assert_eq!(converted, text.replace("v1alpha1", "v1"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if a document cannot be changed without touching more, as when it has anchors or is a template.
    pub fn rewritten(&self, change: impl FnMut(&mut Document<'_>)) -> Result<String, EditError> {
        TextEdit::applied(&self.edits(change)?, self.text())
            .ok_or_else(|| self.refusal(Span::default(), INTRICATE))
    }

    /// Returns the edits that [`rewritten`](Self::rewritten) makes.
    ///
    /// # Errors
    ///
    /// Fails if a document cannot be changed without touching more, as when it has anchors or is a template.
    pub fn edits(&self, mut change: impl FnMut(&mut Document<'_>)) -> Result<Vec<TextEdit>, EditError> {
        let mut edits = Vec::new();
        let mut fixes = Vec::new();
        for untyped in self.applied(Reading::Lenient) {
            let origin = untyped.origin.clone();
            let written = untyped.tree.as_ref().ok().cloned();
            let mut document = untyped.read();
            let as_read = document.tree.clone();
            change(&mut document);
            let Some(written) = written.filter(|_| !as_read.same_data(&document.tree)) else { continue };
            if let Some(cause) = origin.obstacle(&written) {
                return Err(self.refusal(written.span, cause));
            }
            let fix =
                origin.fix(&written, &document.tree).ok_or_else(|| self.refusal(written.span, INTRICATE))?;
            // A document that is a piece by itself is at hand, and need not be parsed again for the comparison.
            if !origin.is_whole_yaml {
                fixes.push(fix);
            } else if change_as_intended(
                self,
                &Node { data: Data::List([written].into()), span: fix.piece },
                &[&fix],
            ) {
                edits.extend(fix.edits);
            } else {
                return Err(self.refusal(fix.piece, INTRICATE));
            }
        }
        for of_piece in fixes.chunk_by(|a, b| a.piece == b.piece) {
            if !have_their_intended_effect(self, &of_piece.iter().collect::<Vec<_>>()) {
                return Err(self.refusal(of_piece[0].piece, INTRICATE));
            }
        }
        edits.extend(fixes.into_iter().flat_map(|fix| fix.edits));
        edits.sort_by_key(|edit| edit.bytes.start);
        Ok(edits)
    }

    fn refusal(&self, span: Span, cause: &'static str) -> EditError {
        EditError { location: self.location(span), cause }
    }
}

impl Origin<'_> {
    /// Why no edit of a document is safe, if none is. It takes the tree as it was written, if it parsed.
    pub(crate) fn obstacle(&self, written: &Node<'_>) -> Option<&'static str> {
        let text = self.source.text();
        let extent = if self.is_whole_yaml || written.is_null() { self.id.piece } else { written.span };
        let marks = |span: Span| {
            let text = &text[span.range()];
            // Most documents have neither byte, and one search for both is much quicker than one for each mark.
            let start = memchr::memchr2(b'{', b'#', text.as_bytes()).unwrap_or(text.len());
            TEMPLATE_MARKS.iter().map(|mark| text[start..].matches(mark).count()).sum::<usize>()
        };
        // An annotation may hold another tool's template, as text.
        let annotations = written.at("metadata.annotations").map_or(&[][..], Node::entries);
        let in_annotations = annotations
            .iter()
            .filter(|entry| entry.value.as_text().is_some())
            .map(|entry| marks(entry.value.span));
        Some(if self.source.has_bad_bytes() {
            "the file is not valid UTF-8 or UTF-16"
        } else if marks(extent) > in_annotations.sum() {
            "it is a template"
        } else if written.get("sops").is_some() {
            "SOPS has encrypted it"
        } else if duplicates::has_any(written) {
            "it has a key twice"
        } else {
            return None;
        })
    }

    /// The edits that lead from a document's tree to a changed one. The caller gives the fix its title.
    pub(crate) fn fix(&self, written: &Node<'_>, changed: &Node<'_>) -> Option<Fix> {
        let mut edits = syntax::rewrite(
            self.source.text(),
            self.tags.as_deref().unwrap_or(&Tags::default()),
            written,
            changed,
        )?;
        let mut intent = Vec::new();
        written.differences(changed, &mut intent);
        // A fleet may have a fix in each resource, and most have one edit.
        edits.shrink_to_fit();
        (!edits.is_empty()).then(|| Fix {
            title: String::new(),
            is_safe: true,
            edits,
            piece: self.id.piece,
            intent: intent.into(),
        })
    }
}

/// The documents in a stretch of a text, or null if one does not parse, and whether kubectl reads them so.
pub fn data_of<'a>(source: &'a Source<'a>, stretch: Span) -> (Node<'a>, bool) {
    let mut documents = Vec::new();
    let mut is_accepted = true;
    for piece in Stream::new(source, stretch.range(), Reading::AsKubectl) {
        let Ok(trees) = piece.documents else { return (Node { data: Data::Null, span: stretch }, false) };
        documents.extend(trees);
        is_accepted &= piece.objection.is_none();
    }
    (Node { data: Data::List(documents.into()), span: stretch }, is_accepted)
}

/// Whether the data of one piece differs just as its fixes intend, once they are applied.
pub fn have_their_intended_effect(source: &Source<'_>, fixes: &[&Fix]) -> bool {
    fixes.first().is_some_and(|first| change_as_intended(source, &data_of(source, first.piece).0, fixes))
}

/// `before` is the data of the fixes' piece.
fn change_as_intended(source: &Source<'_>, before: &Node<'_>, fixes: &[&Fix]) -> bool {
    let piece = before.span;
    let Combined { edits, intent: mut intended } = Combined::of(fixes.iter().copied());
    let Some(edited) = TextEdit::apply(&edits, source.text(), piece.range()).map(Source::owning) else {
        return false;
    };
    let (after, is_accepted) = data_of(&edited, Span::new(0, edited.text().len()));

    let mut found = Vec::new();
    before.differences(&after, &mut found);
    found.sort_unstable();
    intended.sort_unstable();
    // The items of a typed List share its `apiVersion`.
    intended.dedup();
    found == intended && (is_accepted || !data_of(source, piece).1)
}
