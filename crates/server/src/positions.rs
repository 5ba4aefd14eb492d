//! The protocol's way to name files and places: URIs, and columns in UTF-16.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use line_index::{LineCol, LineIndex, TextSize, WideEncoding::Utf16, WideLineCol};
use lsp_types::{Position, TextDocumentContentChangeEvent, Uri};
use memchr::memmem;
use url::Url;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The path of a `file:` URI, with its links as they are.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    Url::parse(uri.as_str()).ok()?.to_file_path().ok()
}

pub fn uri_of(path: &Path) -> Option<Uri> {
    // A URL's path may hold these, and a URI's may not.
    let mut text = Url::from_file_path(path).ok()?.to_string();
    for (character, escaped) in [("[", "%5B"), ("]", "%5D"), ("|", "%7C"), ("^", "%5E")] {
        text = text.replace(character, escaped);
    }
    text.parse().ok()
}

/// A text, and where its lines begin.
pub struct Lines {
    /// The text, without a byte order mark.
    pub text: Arc<str>,
    index: LineIndex,
    /// A byte order mark that the editor has kept comes before the text, and shifts the columns of the first line.
    first_column: u32,
    /// The offset that was asked for last, and its place. The index would go through a long line anew for each.
    last: Mutex<(usize, WideLineCol)>,
}

impl Lines {
    pub fn of(whole: &str) -> Self {
        let text = whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(whole);
        // To the protocol, a lone carriage return ends a line too.
        let index = match memchr::memchr(b'\r', text.as_bytes()) {
            Some(_) => LineIndex::new(&text.replace("\r\n", " \n").replace('\r', "\n")),
            None => LineIndex::new(text),
        };
        Self {
            text: text.into(),
            index,
            first_column: (text.len() < whole.len()).into(),
            last: Mutex::new((0, WideLineCol { line: 0, col: 0 })),
        }
    }

    /// The text after one of the editor's changes.
    pub fn changed(&self, change: &TextDocumentContentChangeEvent) -> Self {
        let Some(range) = change.range else { return Self::of(&change.text) };
        let start = self.offset(range.start);
        let end = self.offset(range.end).max(start);
        let keeps_mark =
            self.first_column > 0 && (range.start > Position::new(0, 0) || range.end == range.start);
        let mark = if keeps_mark { BYTE_ORDER_MARK } else { "" };
        Self::of(&[mark, &self.text[..start], &change.text, &self.text[end..]].concat())
    }

    /// The stretch between the `---` lines around an offset.
    pub fn document_at(&self, offset: usize) -> Range<usize> {
        let bytes = self.text.as_bytes();
        let start = memmem::rfind(&bytes[..offset], b"\n---").map_or(0, |marker| marker + 1);
        start..memmem::find(&bytes[offset..], b"\n---").map_or(bytes.len(), |marker| offset + marker + 1)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    fn position(&self, offset: usize) -> Position {
        let Some(LineCol { line, col: bytes }) = self.index.try_line_col(TextSize::new(offset as u32)) else {
            return Position::default();
        };
        let width = |bytes: Range<usize>| Utf16.measure(&self.text[bytes]) as u32;
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let col = match *last {
            (last, place) if place.line == line && last <= offset => place.col + width(last..offset),
            (last, place) if place.line == line => place.col - width(offset..last),
            _ => width(offset - bytes as usize..offset),
        };
        *last = (offset, WideLineCol { line, col });
        Position::new(line, if line == 0 { col + self.first_column } else { col })
    }

    /// A position beyond its line stands for the line's end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(line) = self.index.line(position.line) else { return self.text.len() };
        let start = usize::from(line.start());
        let length = self.text[start..line.end().into()].trim_end_matches(['\r', '\n']).len();
        let column = if position.line == 0 {
            position.character.saturating_sub(self.first_column)
        } else {
            position.character
        };
        let wide = WideLineCol { line: position.line, col: column.min(length as u32) };
        let column = self.index.to_utf8(Utf16, wide).map_or(length, |LineCol { col, .. }| col as usize);
        self.text.floor_char_boundary(start + column.min(length))
    }

    /// The letters, digits, dots and hyphens around an offset.
    pub fn name_at(&self, offset: usize) -> Range<usize> {
        let is_part = |c: char| c.is_ascii_alphanumeric() || "-.".contains(c);
        let start = self.text[..offset].trim_end_matches(is_part).len();
        let end = self.text.len() - self.text[offset..].trim_start_matches(is_part).len();
        start..end
    }
}
