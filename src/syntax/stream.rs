//! Reads an input piece by piece, so that a fault in one document hides nothing in the others.

use std::ops::Range;

use super::{Node, Parsed, Source, causes, json, split, yaml};
use crate::diagnostic::{Rule, Span};

/// A stretch of the input that can be read alone, and what it held.
pub struct Piece<'a> {
    pub range: Range<usize>,
    pub documents: Parsed<Vec<Node<'a>>>,
}

pub struct Stream<'a> {
    source: &'a Source<'a>,
    /// What is left after the current chunk.
    rest: Range<usize>,
    /// What is left of the current chunk, if that is a run of JSON values.
    json_run: Range<usize>,
    yaml: yaml::Reader<'a>,
}

impl<'a> Stream<'a> {
    pub fn new(source: &'a Source<'a>, range: Range<usize>) -> Self {
        Self { source, rest: range, json_run: 0..0, yaml: yaml::Reader::default() }
    }

    /// Reads a chunk as YAML, or its first value as JSON.
    fn read_chunk(&mut self, range: Range<usize>) -> Piece<'a> {
        let text = &self.source.text()[..range.end];
        let first = json::skip_space(text, range.start);
        let Some(as_json) = opens_json(text, first).then(|| json::parse_at(text, first)) else {
            return self.read_yaml(range);
        };
        if !as_json.as_ref().is_ok_and(|value| ends_or_goes_on_as_json(text, value.span.end())) {
            // YAML's flow style begins as JSON does. If neither reads it, the quotes tell which was meant.
            let as_yaml = self.read_yaml(range.clone());
            let has_quoted_key =
                text[first..].trim_start_matches(['{', '[', ' ', '\t', '\r', '\n']).starts_with('"');
            if as_yaml.documents.is_ok() || !has_quoted_key {
                return as_yaml;
            }
        }
        self.json_run = first..range.end;
        self.take_json(as_json)
    }

    fn read_yaml(&mut self, range: Range<usize>) -> Piece<'a> {
        let text = self.source.text();
        let documents = self.yaml.documents(text, range.clone());
        Piece { range, documents: documents.and_then(|documents| causes::refuse_prose(text, documents)) }
    }

    /// Moves past the value at the start of the JSON run.
    fn take_json(&mut self, value: Parsed<Node<'a>>) -> Piece<'a> {
        let (text, start) = (&self.source.text()[..self.json_run.end], self.json_run.start);
        let end = match &value {
            Ok(node) => node.span.end(),
            Err(_) if text[start..].starts_with('[') => text.len(),
            // JSON Lines and concatenated objects go on at the next line that opens an object.
            Err(_) => text[start..].find("\n{").map_or(text.len(), |at| start + at),
        };
        self.json_run.start = json::skip_space(text, end);
        let documents = match value {
            Ok(node) => Ok(vec![node]),
            Err(fault) if fault.span().start() > end => Err(Box::new(fault.at(Span::new(end, end)))),
            Err(fault) => Err(fault),
        };
        Piece { range: start..end, documents }
    }
}

impl<'a> Iterator for Stream<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        let text = self.source.text();
        let mut piece = if !self.json_run.is_empty() {
            self.take_json(json::parse_at(&text[..self.json_run.end], self.json_run.start))
        } else if !self.rest.is_empty() {
            let chunk = split::first_chunk(self.source, self.rest.clone());
            self.rest.start = chunk.next;
            self.read_chunk(chunk.range)
        } else {
            return None;
        };
        if let Some(offset) = self.source.first_non_text(piece.range.clone()) {
            piece.documents = Err(causes::encoding(text, offset));
        } else if let Err(fault) = &mut piece.documents
            && fault.rule == Rule::Syntax
        {
            causes::explain(text, piece.range.clone(), fault);
        }
        Some(piece)
    }
}

fn opens_json(text: &str, offset: usize) -> bool {
    text[offset..].starts_with(['{', '['])
}

fn ends_or_goes_on_as_json(text: &str, offset: usize) -> bool {
    let next = json::skip_space(text, offset);
    next == text.len() || opens_json(text, next)
}
