//! The protocol's way to name files and places: URIs, and columns in UTF-16.

use std::{
    cell::Cell,
    ops::Range,
    path::{Path, PathBuf},
};

use line_index::{LineCol, LineIndex, TextSize, WideEncoding::Utf16, WideLineCol};
use lsp_types::{Position, Uri};
use url::Url;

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
pub struct Lines<'t> {
    pub text: &'t str,
    index: LineIndex,
    /// A byte order mark that the editor has kept comes before the text, and shifts the columns of the first line.
    first_column: u32,
    /// The offset that was asked for last, and its place. The index would go through a long line anew for each.
    last: Cell<(usize, WideLineCol)>,
}

impl<'t> Lines<'t> {
    pub fn of(text: &'t str, has_byte_order_mark: bool) -> Self {
        // To the protocol, a lone carriage return ends a line too.
        let with_line_feeds = text.replace("\r\n", " \n").replace('\r', "\n");
        Self {
            text,
            index: LineIndex::new(&with_line_feeds),
            first_column: has_byte_order_mark.into(),
            last: Cell::new((0, WideLineCol { line: 0, col: 0 })),
        }
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    fn position(&self, offset: usize) -> Position {
        let Some(LineCol { line, col: bytes }) = self.index.try_line_col(TextSize::new(offset as u32)) else {
            return Position::default();
        };
        let width = |bytes: Range<usize>| Utf16.measure(&self.text[bytes]) as u32;
        let col = match self.last.get() {
            (last, place) if place.line == line && last <= offset => place.col + width(last..offset),
            (last, place) if place.line == line => place.col - width(offset..last),
            _ => width(offset - bytes as usize..offset),
        };
        self.last.set((offset, WideLineCol { line, col }));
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
