//! Builds the tree from granit-parser's events, with anchors, merges and tags as kubectl has them.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use base64::Engine;
use granit_parser::{ErrorKind, Event, Marker, Options, Parser, ScanError, Tag};

use super::{Data, Entry, MAX_DEPTH, Node, Parsed, malformed, scalar, too_deep};
use crate::diagnostic::{
    Rule, Span, Violation,
    text::{printable, quoted},
};

/// How many nodes the aliases of one input may add.
const MAX_ALIASED_NODES: usize = 1_000_000;
/// A long scalar counts as several nodes, or a few aliases of one could still fill memory.
const BYTES_PER_NODE: usize = 256;

/// Reads the documents of one input, piece by piece.
#[derive(Default)]
pub struct Reader<'a> {
    aliased_nodes: usize,
    anchors: HashMap<usize, (Node<'a>, Extent)>,
    open: Vec<Open<'a>>,
    items: Vec<Node<'a>>,
    entries: Vec<Entry<'a>>,
}

#[derive(Clone, Copy, Default)]
struct Extent {
    nodes: usize,
    depth: usize,
}

/// A list or mapping whose end has not come yet.
struct Open<'a> {
    is_map: bool,
    start: usize,
    anchor: usize,
    /// Where its members begin in the reader's `items` or `entries`.
    first: usize,
    extent: Extent,
    key: Option<Key<'a>>,
    /// The entries that came from `<<`.
    merged: Vec<Range<usize>>,
}

enum Key<'a> {
    Merge,
    Named(Cow<'a, str>, Span),
}

impl<'a> Reader<'a> {
    /// Reads the documents in a range of the text, leaving out the empty ones.
    pub fn documents(&mut self, text: &'a str, range: Range<usize>) -> Parsed<Vec<Node<'a>>> {
        self.anchors.clear();
        self.open.clear();
        self.items.clear();
        self.entries.clear();
        let offset = |marker: &Marker| range.start + marker.byte_offset().unwrap_or_default();
        let mut documents = Vec::with_capacity(1);
        // Another crate in the build may turn on the parser's `comments` feature, and its limit on them.
        let mut options = Options::default();
        options.set_emit_comments(false);
        for event in Parser::new_from_str_with_options(&text[range.clone()], options) {
            let (event, marks) = event.map_err(|error| fault(&error, offset(error.marker())))?;
            let span = Span::new(offset(&marks.start), offset(&marks.end));
            let (node, extent, anchor) = match event {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    if value == "<<" && style.is_plain() && self.take_merge_key() {
                        continue;
                    }
                    let extent = Extent { nodes: 1 + value.len() / BYTES_PER_NODE, depth: 0 };
                    let data = resolve(value, style.is_plain(), tag.as_deref());
                    (
                        Node { data: data.map_err(|why| malformed(span.start(), why))?, span },
                        extent,
                        anchor_id,
                    )
                }
                Event::MappingStart { anchor_id, .. } | Event::SequenceStart { anchor_id, .. } => {
                    self.begin(matches!(event, Event::MappingStart { .. }), span.start(), anchor_id)?;
                    continue;
                }
                Event::MappingEnd { .. } | Event::SequenceEnd { .. } if let Some(open) = self.open.pop() => {
                    self.end(open, span)
                }
                Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
                _ => continue,
            };
            if anchor != 0 {
                self.anchors.insert(anchor, (node.clone(), extent));
            }
            if !self.open.is_empty() {
                self.add(node, extent)?;
            } else if !node.is_null() {
                documents.push(node);
            }
        }
        Ok(documents)
    }

    fn take_merge_key(&mut self) -> bool {
        let waiting = self.open.last_mut().filter(|open| open.is_map && open.key.is_none());
        waiting.map(|open| open.key = Some(Key::Merge)).is_some()
    }

    fn begin(&mut self, is_map: bool, start: usize, anchor: usize) -> Parsed<()> {
        if self.open.len() == MAX_DEPTH {
            return Err(too_deep(start));
        }
        let first = if is_map { self.entries.len() } else { self.items.len() };
        self.open.push(Open {
            is_map,
            start,
            anchor,
            first,
            extent: Extent::default(),
            key: None,
            merged: Vec::new(),
        });
        Ok(())
    }

    fn end(&mut self, open: Open<'a>, closing: Span) -> (Node<'a>, Extent, usize) {
        let data = if !open.is_map {
            Data::List(self.items.drain(open.first..).collect())
        } else if open.merged.is_empty() {
            Data::Map(self.entries.drain(open.first..).collect())
        } else {
            Data::Map(merge(self.entries.drain(open.first..).zip(open.first..), &open.merged).into())
        };
        let extent = Extent { nodes: open.extent.nodes + 1, depth: open.extent.depth + 1 };
        (Node { data, span: Span::new(open.start, closing.end()) }, extent, open.anchor)
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Parsed<(Node<'a>, Extent, usize)> {
        let Some((node, extent)) = self.anchors.get(&anchor) else {
            return Err(malformed(span.start(), "this alias is inside the value that it stands for"));
        };
        self.aliased_nodes += extent.nodes;
        if self.aliased_nodes > MAX_ALIASED_NODES {
            let message = "aliases add more than a million nodes to this input";
            return Err(Violation::in_text(Rule::Limit, span.start(), message).into());
        }
        if self.open.len() + extent.depth > MAX_DEPTH {
            return Err(too_deep(span.start()));
        }
        Ok((Node { data: node.data.clone(), span }, *extent, 0))
    }

    fn add(&mut self, node: Node<'a>, extent: Extent) -> Parsed<()> {
        let Some(open) = self.open.last_mut() else { return Ok(()) };
        open.extent =
            Extent { nodes: open.extent.nodes + extent.nodes, depth: open.extent.depth.max(extent.depth) };
        match open.key.take() {
            None if !open.is_map => self.items.push(node),
            None => open.key = Some(key(node)?),
            Some(Key::Named(key, key_span)) => self.entries.push(Entry { key, key_span, value: node }),
            Some(Key::Merge) => {
                let sources = if node.is_list() { node.items() } else { std::slice::from_ref(&node) };
                // The first of several mappings wins, so it goes in last.
                for source in sources.iter().rev() {
                    if !source.is_map() {
                        return Err(malformed(
                            source.span.start(),
                            "`<<` takes a mapping or a list of mappings",
                        ));
                    }
                    let first = self.entries.len();
                    self.entries.extend_from_slice(source.entries());
                    open.merged.push(first..self.entries.len());
                }
            }
        }
        Ok(())
    }
}

/// Applies the entries in order. Only a key written twice in the same mapping stays twice, to be reported.
fn merge<'a>(entries: impl Iterator<Item = (Entry<'a>, usize)>, merged: &[Range<usize>]) -> Vec<Entry<'a>> {
    let mut result: Vec<Entry<'a>> = Vec::new();
    let mut places: HashMap<Cow<'a, str>, (usize, Option<usize>)> = HashMap::new();
    for (entry, index) in entries {
        let source = merged.partition_point(|range| range.end <= index);
        let source = merged.get(source).filter(|range| range.contains(&index)).map(|_| source);
        match places.get_mut(&entry.key) {
            Some((place, earlier_source)) if *earlier_source != source => {
                *earlier_source = source;
                result[*place] = entry;
            }
            _ => {
                places.insert(entry.key.clone(), (result.len(), source));
                result.push(entry);
            }
        }
    }
    result
}

fn key(node: Node<'_>) -> Parsed<Key<'_>> {
    let name = match node.data {
        Data::Text(text) => text,
        Data::Bool(flag, _) => flag.to_string().into(),
        Data::Number(number) => {
            let json = number.json();
            let float = json.parse::<f64>().ok().filter(|_| json.contains(['.', 'e', 'E']));
            float.map_or_else(|| json.to_string(), |float| float.to_string()).into()
        }
        Data::Null => return Err(malformed(node.span.start(), "a key is empty or null")),
        Data::List(_) | Data::Map(_) => {
            return Err(malformed(node.span.start(), "a key is a list or mapping"));
        }
    };
    Ok(Key::Named(name, node.span))
}

fn resolve<'a>(text: Cow<'a, str>, is_plain: bool, tag: Option<&Tag>) -> Result<Data<'a>, String> {
    let plain =
        |text| scalar::resolve(text).ok_or("JSON has no infinity or NaN: quote this value if it is text");
    let Some(tag) = tag else { return Ok(if is_plain { plain(text)? } else { Data::Text(text) }) };
    match tag.suffix_in_namespace("tag:yaml.org,2002:").as_deref() {
        Some(name @ ("int" | "float" | "bool" | "null")) => match (name, plain(text.clone())?) {
            ("int" | "float", data @ Data::Number(_))
            | ("bool", data @ Data::Bool(..))
            | ("null", data @ Data::Null) => Ok(data),
            _ => Err(format!("{} is no `!!{name}`", quoted(&text))),
        },
        Some("binary") => {
            let bytes = base64::prelude::BASE64_STANDARD.decode(text.replace(['\n', '\r'], "")).ok();
            let decoded = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
            Ok(Data::Text(decoded.ok_or("this `!!binary` value is not base64 of UTF-8 text")?.into()))
        }
        _ => Ok(Data::Text(text)),
    }
}

fn fault(error: &ScanError, offset: usize) -> Box<Violation> {
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => too_deep(offset),
        _ => malformed(offset, format!("not valid YAML: {}", printable(&error.info()))),
    }
}
