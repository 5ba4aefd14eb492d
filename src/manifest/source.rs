//! An input's bytes as text, and offsets in it as lines and columns.

use std::{borrow::Cow, sync::OnceLock};

use super::{Document, Location, documents::Documents};
use crate::syntax::Span;

/// Positions are counted from a mark this near, so that one very long line costs no more than short ones.
const MARK_SPACING: usize = 256;

/// The text of one file or stream, which may hold many documents.
#[derive(Debug, Default)]
pub struct Source<'a> {
    text: Cow<'a, str>,
    /// Where the input had something that is not text.
    pub(super) undecodable: Vec<u32>,
    is_oversized: bool,
    marks: OnceLock<Vec<(u32, u32)>>,
}

impl<'a> Source<'a> {
    /// The most bytes in an input.
    pub const MAX_BYTES: usize = 512 << 20;

    /// Takes a text. A byte order mark is left out.
    pub fn new(text: &'a str) -> Self {
        if text.len() > Self::MAX_BYTES {
            return Self::oversized();
        }
        Self::checked(text.strip_prefix('\u{feff}').unwrap_or(text).into(), Vec::new())
    }

    /// Takes UTF-8, or UTF-16 with a byte order mark. A document with other bytes reads as an `encoding` error.
    pub fn from_bytes(mut bytes: Vec<u8>) -> Self {
        match bytes[..] {
            _ if bytes.len() > Self::MAX_BYTES => return Self::oversized(),
            [0xff, 0xfe, ..] => return Self::from_utf16(&bytes[2..], u16::from_le_bytes),
            [0xfe, 0xff, ..] => return Self::from_utf16(&bytes[2..], u16::from_be_bytes),
            [0xef, 0xbb, 0xbf, ..] => drop(bytes.drain(..3)),
            _ => {}
        }
        match String::from_utf8(bytes) {
            Ok(text) => Self::checked(text.into(), Vec::new()),
            Err(error) => Self::from_chars(error.as_bytes().utf8_chunks().flat_map(|chunk| {
                chunk.valid().chars().map(Some).chain((!chunk.invalid().is_empty()).then_some(None))
            })),
        }
    }

    /// Stands for an input over [`MAX_BYTES`](Self::MAX_BYTES), which need not be loaded to get its `limit` error.
    pub fn oversized() -> Self {
        Self { is_oversized: true, ..Self::default() }
    }

    pub(crate) fn is_oversized(&self) -> bool {
        self.is_oversized
    }

    fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Self {
        let (pairs, odd) = bytes.as_chunks();
        let chars = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok);
        Self::from_chars(chars.chain(odd.iter().map(|_| None)))
    }

    fn from_chars(chars: impl Iterator<Item = Option<char>>) -> Self {
        let (mut text, mut undecodable) = (String::new(), Vec::new());
        for c in chars {
            if c.is_none() {
                undecodable.push(text.len() as u32);
            }
            text.push(c.unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        Self::checked(text.into(), undecodable)
    }

    fn checked(text: Cow<'a, str>, mut undecodable: Vec<u32>) -> Self {
        let bytes = text.as_bytes();
        let run_starts = memchr::memchr_iter(0, bytes).filter(|&at| at == 0 || bytes[at - 1] != 0);
        undecodable.extend(run_starts.map(|at| at as u32));
        undecodable.sort();
        Self { text, undecodable, ..Self::default() }
    }

    /// Returns the text, into which a [`Location`]'s `bytes` point.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Reads the documents one by one. A List or an array gives its items, and empty documents give nothing.
    pub fn documents(&self) -> impl Iterator<Item = Document<'_>> {
        Documents::new(self, 0..self.text.len())
    }

    pub(crate) fn location(&self, span: Span) -> Location {
        // A block mapping or scalar runs on to the next token. Its first line shows it well enough.
        let start = self.text.floor_char_boundary(span.start());
        let spanned = &self.text[start..self.text.floor_char_boundary(span.end().min(start + 4096))];
        let first_line = spanned.split(['\n', '\r']).next().unwrap_or_default().trim_end_matches([' ', '\t']);
        let (line, column) = self.position(start);
        Location {
            line,
            column,
            end_column: column + first_line.chars().count(),
            bytes: start..start + first_line.len(),
        }
    }

    fn position(&self, offset: usize) -> (usize, usize) {
        let bytes = self.text.as_bytes();
        let advance = |(line, column): (u32, u32), at: usize| match bytes[at] {
            b'\n' => (line + 1, 1),
            b'\r' if bytes.get(at + 1) != Some(&b'\n') => (line + 1, 1),
            0x80..0xc0 => (line, column),
            _ => (line, column + 1),
        };
        let marks = self.marks.get_or_init(|| {
            let mut marks = vec![(1, 1)];
            for block in 0..bytes.len() / MARK_SPACING {
                marks.push((block * MARK_SPACING..(block + 1) * MARK_SPACING).fold(marks[block], advance));
            }
            marks
        });
        let (line, column) =
            (offset - offset % MARK_SPACING..offset).fold(marks[offset / MARK_SPACING], advance);
        (line as usize, column as usize)
    }
}
