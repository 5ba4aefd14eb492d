//! Cuts an input into documents, so that a fault in one hides nothing in the others.

use std::ops::Range;

use super::{Fault, FaultKind, Node, causes, json, yaml};

/// A stretch of the input that can be read alone, and what it held.
pub struct Piece<'a> {
    pub range: Range<usize>,
    pub documents: Result<Vec<Node<'a>>, Fault>,
}

pub struct Stream<'a> {
    text: &'a str,
    at: usize,
    /// The end of the run of JSON values that `at` is in.
    json_end: usize,
    /// Offsets where the bytes were not text, in order.
    undecodable: &'a [u32],
    yaml: yaml::Reader<'a>,
}

impl<'a> Stream<'a> {
    pub fn new(text: &'a str, range: Range<usize>, undecodable: &'a [u32]) -> Self {
        Self {
            text: &text[..range.end],
            at: range.start,
            json_end: 0,
            undecodable,
            yaml: yaml::Reader::default(),
        }
    }

    /// Takes the text up to the next `---` or `...` line, which ends a document whatever comes before it.
    fn next_chunk(&mut self) -> Range<usize> {
        let text = self.text;
        let mut start =
            self.at + usize::from(text[self.at..].starts_with('\u{feff}')) * '\u{feff}'.len_utf8();
        let line_starts = memchr::memchr2_iter(b'\n', b'\r', &text.as_bytes()[start..]).map(|at| at + 1);
        let base = start;
        let (mut has_directive, mut has_content) = (false, false);
        for line_start in std::iter::once(0).chain(line_starts).map(|at| base + at) {
            let line = &text[line_start..];
            if is_marker(line, "...") {
                self.at = line_start + 3;
                return start..line_start;
            }
            if !is_marker(line, "---") {
                if !has_content {
                    let first = line.trim_start_matches([' ', '\t']).chars().next();
                    has_directive |= line.starts_with('%');
                    has_content = !matches!(first, None | Some('#' | '%' | '\n' | '\r'));
                }
            } else if has_content {
                self.at = line_start;
                return start..line_start;
            } else {
                has_content = true;
                // Without its marker, a chunk can also be JSON or begin with a byte order mark.
                let rest = line[3..].trim_start_matches([' ', '\t']);
                if !has_directive && self.first_undecodable(start..line_start).is_none() {
                    let body = rest
                        .strip_prefix("\r\n")
                        .or(rest.strip_prefix('\n'))
                        .or(rest.starts_with(['{', '[']).then_some(rest));
                    start = body.map_or(start, |body| text.len() - body.trim_start_matches('\u{feff}').len());
                }
            }
        }
        self.at = text.len();
        start..text.len()
    }

    fn read_chunk(&mut self, range: Range<usize>) -> Piece<'a> {
        let text = &self.text[..range.end];
        let first = json::skip_space(text, range.start);
        let opens_json = |at: usize| text[at..].starts_with(['{', '[']);
        let as_json = opens_json(first).then(|| json::parse_at(text, first));
        let is_json = match &as_json {
            Some(Ok(node)) => Some(json::skip_space(text, node.span.end()))
                .is_some_and(|at| at == text.len() || opens_json(at)),
            _ => false,
        };
        if !is_json {
            let documents = self.yaml.documents(self.text, range.clone());
            let looks_like_json =
                text[first..].trim_start_matches(['{', '[', ' ', '\t', '\r', '\n']).starts_with('"');
            if documents.is_ok() || as_json.is_none() || !looks_like_json {
                return Piece {
                    documents: documents.and_then(|nodes| causes::refuse_prose(text, nodes)),
                    range,
                };
            }
        }
        self.json_end = range.end;
        self.json_piece(first, as_json.unwrap_or_else(|| json::parse_at(text, first)))
    }

    fn json_piece(&mut self, start: usize, value: Result<Node<'a>, Fault>) -> Piece<'a> {
        let text = &self.text[..self.json_end];
        let end = match &value {
            Ok(node) => node.span.end(),
            // JSON Lines and concatenated objects go on at the next line that opens an object.
            Err(_) if !text[start..].starts_with('[') => {
                text[start..].find("\n{").map_or(text.len(), |at| start + at)
            }
            Err(_) => text.len(),
        };
        self.at = json::skip_space(text, end);
        let within = |fault: Fault| Fault { offset: fault.offset.min(end), ..fault };
        Piece { range: start..end, documents: value.map(|node| vec![node]).map_err(within) }
    }

    fn first_undecodable(&self, range: Range<usize>) -> Option<usize> {
        let first = self.undecodable.partition_point(|&offset| (offset as usize) < range.start);
        self.undecodable.get(first).map(|&offset| offset as usize).filter(|offset| range.contains(offset))
    }
}

impl<'a> Iterator for Stream<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        let mut piece = if self.at < self.json_end {
            self.json_piece(self.at, json::parse_at(&self.text[..self.json_end], self.at))
        } else if self.at < self.text.len() {
            let chunk = self.next_chunk();
            self.read_chunk(chunk)
        } else {
            return None;
        };
        if let Some(offset) = self.first_undecodable(piece.range.clone()) {
            piece.documents = Err(causes::encoding(self.text, offset));
        } else if let Err(fault) = &mut piece.documents
            && fault.kind == FaultKind::Syntax
        {
            causes::explain(self.text, piece.range.clone(), fault);
        }
        Some(piece)
    }
}

fn is_marker(line: &str, marker: &str) -> bool {
    line.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '\r', '\n']))
}
