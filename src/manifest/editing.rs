//! Changes the text of documents where it stands, and reads each result again.

use std::fmt;

use super::{Document, Origin};
use crate::{
    diagnostic::{Difference, Fix, Location, Span, TextEdit},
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
    pub fn rewritten(&self, mut change: impl FnMut(&mut Document<'_>)) -> Result<String, EditError> {
        let refuse = |span, cause| EditError { location: self.location(span), cause };
        let mut fixes = Vec::new();
        for untyped in self.applied(Reading::Lenient) {
            let (origin, written) = (untyped.origin.clone(), untyped.tree.as_ref().ok().cloned());
            let mut document = untyped.read();
            let as_read = document.tree.clone();
            change(&mut document);
            if let Some(written) = written.filter(|_| !as_read.same_data(&document.tree)) {
                let fix = match origin.obstacle(&written) {
                    Some(cause) => Err(cause),
                    None => origin.fix(&written, &document.tree).ok_or(INTRICATE),
                };
                fixes.push(fix.map_err(|cause| refuse(written.span, cause))?);
            }
        }
        let mut pieces = Vec::new();
        for of_piece in fixes.chunk_by(|a, b| a.piece == b.piece) {
            let edited = edited_piece(self, &of_piece.iter().collect::<Vec<_>>());
            pieces.push(edited.ok_or_else(|| refuse(of_piece[0].piece, INTRICATE))?);
        }
        TextEdit::apply(&pieces, self.text(), 0..self.text().len())
            .ok_or_else(|| refuse(Span::default(), INTRICATE))
    }
}

impl Origin<'_> {
    /// Why no edit of a document is safe, if none is. It takes the tree as it was written, if it parsed.
    pub(crate) fn obstacle(&self, written: &Node<'_>) -> Option<&'static str> {
        let text = self.source.text();
        let extent = if self.is_whole_yaml || written.is_null() { self.id.piece } else { written.span };
        let marks = |span: Span| {
            TEMPLATE_MARKS.iter().map(|mark| text[span.range()].matches(mark).count()).sum::<usize>()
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
        } else if repeats_a_key(written) {
            "it has a key twice"
        } else {
            return None;
        })
    }

    /// The edits that lead from a document's tree to a changed one. The caller gives the fix its title.
    pub(crate) fn fix(&self, written: &Node<'_>, changed: &Node<'_>) -> Option<Fix> {
        let edits = syntax::rewrite(
            self.source.text(),
            self.tags.as_deref().unwrap_or(&Tags::default()),
            written,
            changed,
        )?;
        let mut intent = Vec::new();
        written.differences(changed, &mut intent);
        (!edits.is_empty()).then(|| Fix {
            title: String::new(),
            is_safe: true,
            edits,
            piece: self.id.piece,
            intent,
        })
    }
}

fn repeats_a_key(node: &Node<'_>) -> bool {
    let mut keys: Vec<_> = node.entries().iter().map(|entry| &entry.key).collect();
    keys.sort_unstable();
    keys.windows(2).any(|pair| pair[0] == pair[1])
        || node.items().iter().chain(node.entries().iter().map(|entry| &entry.value)).any(repeats_a_key)
}

/// The documents in a stretch of a text, or null if one does not parse, and whether kubectl reads them so.
pub fn data_of<'a>(source: &'a Source<'a>, stretch: Span) -> (Node<'a>, bool) {
    let (mut documents, mut is_accepted) = (Vec::new(), true);
    for piece in Stream::new(source, stretch.range(), Reading::AsKubectl) {
        let Ok(trees) = piece.documents else { return (Node { data: Data::Null, span: stretch }, false) };
        documents.extend(trees);
        is_accepted &= piece.objection.is_none();
    }
    (Node { data: Data::List(documents.into()), span: stretch }, is_accepted)
}

/// Applies the fixes of one piece, if its data then differs just as they intend.
pub fn edited_piece(source: &Source<'_>, fixes: &[&Fix]) -> Option<TextEdit> {
    let piece = fixes.first()?.piece;
    let edited = Source::owning(TextEdit::apply(
        fixes.iter().flat_map(|fix| &fix.edits),
        source.text(),
        piece.range(),
    )?);
    let ((before, was_accepted), (after, is_accepted)) =
        (data_of(source, piece), data_of(&edited, Span::new(0, edited.text().len())));

    let (mut found, mut intended) =
        (Vec::new(), fixes.iter().flat_map(|fix| &fix.intent).collect::<Vec<&Difference>>());
    before.differences(&after, &mut found);
    found.sort_unstable();
    intended.sort_unstable();
    // The items of a typed List share its `apiVersion`.
    intended.dedup();
    (found.iter().eq(intended) && (is_accepted || !was_accepted))
        .then(|| TextEdit::new(piece.range(), edited.text()))
}
