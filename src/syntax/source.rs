//! An input's bytes as text, and offsets in it as lines and columns.

use std::{
    borrow::Cow,
    ops::{Deref, Range},
    sync::{Arc, OnceLock},
};

use crate::diagnostic::{Location, Span};

/// Positions are counted from a mark this near, so that one very long line costs no more than short ones.
const MARK_SPACING: usize = 256;

/// The text of one file or stream, which may hold many documents.
#[derive(Debug, Default)]
pub struct Source<'a> {
    text: Text<'a>,
    /// Whether some bytes were not text. A replacement character stands for each run of them.
    has_bad_bytes: bool,
    is_oversized: bool,
    marks: OnceLock<Vec<(u32, u32)>>,
}

#[derive(Debug)]
enum Text<'a> {
    Own(Cow<'a, str>),
    Shared(Arc<str>),
}

impl Default for Text<'_> {
    fn default() -> Self {
        Self::Own(Cow::default())
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Own(text) => text,
            Self::Shared(text) => text,
        }
    }
}

impl<'a> Source<'a> {
    /// The most bytes in an input.
    pub const MAX_BYTES: usize = 512 << 20;

    /// Takes a text. A byte order mark is left out.
    pub fn new(text: &'a str) -> Self {
        if text.len() > Self::MAX_BYTES {
            return Self::oversized();
        }
        Self { text: Text::Own(text.strip_prefix('\u{feff}').unwrap_or(text).into()), ..Self::default() }
    }

    /// Like [`new`](Self::new), for a text that its other owners keep too.
    pub fn shared(text: Arc<str>) -> Self {
        if text.len() > Self::MAX_BYTES {
            return Self::oversized();
        }
        let text = text.strip_prefix('\u{feff}').map(Arc::from).unwrap_or(text);
        Self { text: Text::Shared(text), ..Self::default() }
    }

    /// Takes UTF-8, or UTF-16 with a byte order mark. A document with other bytes reads as an `encoding` error.
    pub fn from_bytes(mut bytes: Vec<u8>) -> Self {
        if bytes.len() > Self::MAX_BYTES {
            return Self::oversized();
        }
        let (text, _, has_bad_bytes) = encoding_rs::UTF_8.decode(&bytes);
        let text = match text {
            Cow::Owned(text) => text,
            // The text is the end of the bytes, so their memory can be kept, and a large input needs no copy.
            Cow::Borrowed(text) => {
                bytes.drain(..bytes.len() - text.len());
                String::from_utf8(bytes).expect("the decoder borrows only UTF-8")
            }
        };
        Self { text: Text::Own(text.into()), has_bad_bytes, ..Self::default() }
    }

    /// Stands for an input over [`MAX_BYTES`](Self::MAX_BYTES), which need not be loaded to get its `limit` error.
    pub fn oversized() -> Self {
        Self { is_oversized: true, ..Self::default() }
    }

    /// Takes a text as it is.
    pub(crate) fn owning(text: String) -> Self {
        Self { text: Text::Own(text.into()), ..Self::default() }
    }

    pub(crate) fn has_bad_bytes(&self) -> bool {
        self.has_bad_bytes
    }

    /// Whether it stands for an input over [`MAX_BYTES`](Self::MAX_BYTES).
    pub fn is_oversized(&self) -> bool {
        self.is_oversized
    }

    /// The first place in a range where the input had a NUL, or bytes that are not text.
    pub(super) fn first_non_text(&self, range: Range<usize>) -> Option<usize> {
        let text = &self.text[range.clone()];
        let found =
            if self.has_bad_bytes { text.find(['\0', char::REPLACEMENT_CHARACTER]) } else { text.find('\0') };
        found.map(|offset| range.start + offset)
    }

    /// Returns the text, into which a [`Location`]'s `bytes` point.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Cuts the text between documents, into stretches of at least a size that read the same alone as they do in turn.
    pub fn sections(&self, size: usize) -> Vec<Range<usize>> {
        super::sections(&self.text, size)
    }

    pub(crate) fn location(&self, span: Span) -> Location {
        // A block mapping or scalar runs on to the next token. Its first line shows it well enough.
        let start = self.text.floor_char_boundary(span.start());
        let spanned = &self.text[start..self.text.floor_char_boundary(span.end().min(start + 4096))];
        let line_end = memchr::memchr2(b'\n', b'\r', spanned.as_bytes()).unwrap_or(spanned.len());
        let first_line = spanned[..line_end].trim_end_matches([' ', '\t']);
        let (line, column) = self.position(start);
        Location {
            line,
            column,
            end_column: column + first_line.chars().count(),
            bytes: start..start + first_line.len(),
        }
    }

    pub(crate) fn position(&self, offset: usize) -> (usize, usize) {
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
