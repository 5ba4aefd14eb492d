//! Turns a source into documents, opening Lists and arrays on the way.

use std::ops::Range;

use super::{Document, identify};
use crate::{
    diagnostic::{Rule, Span, Violation},
    syntax::{Data, Entry, Node, Parsed, Source, Stream},
};

/// Enough to read a document again, which costs less memory than keeping it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct DocumentId {
    piece: Span,
    ordinal: u32,
}

pub struct Documents<'a> {
    source: &'a Source<'a>,
    stream: Stream<'a>,
    /// What is left of the current piece, last first.
    pending: Vec<Parsed<Node<'a>>>,
    next_id: DocumentId,
}

impl<'a> Documents<'a> {
    pub fn new(source: &'a Source<'a>, range: Range<usize>) -> Self {
        let mut pending = Vec::new();
        if source.is_oversized() {
            let message = format!("the input is larger than {} MiB", Source::MAX_BYTES >> 20);
            pending.push(Err(Violation::in_text(Rule::Limit, 0, message)
                .with_help("split it into several files")
                .into()));
        }
        let stream = Stream::new(source, range);
        Self { source, stream, pending, next_id: DocumentId::default() }
    }

    fn next_tree(&mut self) -> Option<(DocumentId, Parsed<Node<'a>>)> {
        loop {
            match self.pending.pop() {
                None => {
                    let piece = self.stream.next()?;
                    self.next_id =
                        DocumentId { piece: Span::new(piece.range.start, piece.range.end), ordinal: 0 };
                    match piece.documents {
                        Ok(trees) => self.pending.extend(trees.into_iter().rev().map(Ok)),
                        Err(fault) => self.pending.push(Err(fault)),
                    }
                }
                Some(Ok(tree)) if holds_resources(&tree) => {
                    self.pending
                        .extend(tree.items().iter().rev().filter(|item| !item.is_null()).cloned().map(Ok));
                }
                Some(Ok(ref tree)) if let Some(items) = identify::list_items(tree) => match items {
                    Ok(items) => {
                        self.pending.extend(items.iter().rev().map(|item| Ok(with_list_type(item, tree))))
                    }
                    Err(problem) => self.pending.push(Err(problem)),
                },
                Some(tree) => {
                    let id = self.next_id;
                    self.next_id.ordinal += 1;
                    return Some((id, tree));
                }
            }
        }
    }

    fn read(&self, id: DocumentId, tree: Parsed<Node<'a>>) -> Document<'a> {
        Document { id, source: Some(self.source), ..Document::from_tree(tree) }
    }
}

impl<'a> Iterator for Documents<'a> {
    type Item = Document<'a>;

    fn next(&mut self) -> Option<Document<'a>> {
        let (id, tree) = self.next_tree()?;
        Some(self.read(id, tree))
    }
}

impl Source<'_> {
    /// Reads the documents one by one. A List or an array gives its items, and empty documents give nothing.
    pub fn documents(&self) -> impl Iterator<Item = Document<'_>> {
        Documents::new(self, 0..self.text().len())
    }

    /// Returns a function that reads documents again. Asked in order, it parses each piece once.
    pub(crate) fn revisit<'a>(&'a self) -> impl FnMut(DocumentId) -> Document<'a> {
        let mut documents = Documents::new(self, 0..0);
        move |wanted| {
            if documents.next_id.piece != wanted.piece || documents.next_id.ordinal > wanted.ordinal {
                documents = Documents::new(self, wanted.piece.range());
            }
            let found =
                std::iter::from_fn(|| documents.next_tree()).find(|(id, _)| id.ordinal == wanted.ordinal);
            documents.next_id.piece = wanted.piece;
            documents.read(wanted, found.map_or(Ok(Data::Null.into()), |(_, tree)| tree))
        }
    }
}

fn holds_resources(tree: &Node<'_>) -> bool {
    tree.items()
        .iter()
        .any(|item| item.get("kind").or(item.get("apiVersion")).is_some() || holds_resources(item))
}

/// The API server leaves `apiVersion` and `kind` out of a typed list's items, and kubectl fills them in.
fn with_list_type<'a>(item: &Node<'a>, list: &Node<'a>) -> Node<'a> {
    let mut item = item.clone();
    let item_kind =
        list.text_at("kind").and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
    if let (Some(kind), Some(api_version), None, None) =
        (item_kind, list.get("apiVersion"), item.get("kind"), item.get("apiVersion"))
    {
        let kind = Node {
            span: list.get("kind").map_or(list.span, |node| node.span),
            ..Node::text(kind.to_owned())
        };
        item.edit_entries(|entries| {
            entries.splice(0..0, [Entry::new("apiVersion", api_version.clone()), Entry::new("kind", kind)]);
        });
    }
    item
}
