//! The part of a source line that a report shows: short, without credentials, and harmless to a terminal.

use std::ops::Range;

use super::{Entry, Place};
use crate::diagnostic::{
    Rule,
    text::{is_unseen, redact},
};

/// How many bytes to each side are searched for the URL that a credential is part of.
const SEARCHED: usize = 2048;
/// How many characters are shown to each side of the marked ones, and how many of those.
const SHOWN: usize = 60;
const MARKED: usize = 120;

/// The part of a line that a report may show.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// The text. It is empty if there is none to show.
    pub text: String,
    /// The bytes of `text` to underline.
    pub marked: Range<usize>,
}

impl Entry<'_> {
    /// Returns the line of the violation.
    pub fn excerpt(&self) -> Excerpt {
        Excerpt::of(&self.place, self.violation.rule == Rule::InlineCredentials)
    }
}

impl Place<'_> {
    /// Returns the line of this place, shortened, with its secrets masked and harmless to a terminal.
    pub fn excerpt(&self) -> Excerpt {
        Excerpt::of(self, false)
    }
}

impl Excerpt {
    /// If the place `is_secret` but shows no credential that can be recognised, all of it is masked.
    fn of(place: &Place<'_>, is_secret: bool) -> Self {
        let (source, span) = (place.input.text(), &place.location.bytes);
        let before = &source[source.ceil_char_boundary(span.start.saturating_sub(SEARCHED))..span.start];
        let after = &source[span.end..source.floor_char_boundary(span.end + SEARCHED)];
        let (before, after) = (
            before.rsplit(['\n', '\r']).next().unwrap_or(""),
            after.split(['\n', '\r']).next().unwrap_or(""),
        );

        let line = redact(&source[span.start - before.len()..span.end + after.len()]);
        let mut chars: Vec<char> = line.chars().map(harmless).collect();
        let start = before.chars().count();
        let end = start + source[span.clone()].chars().count();
        if is_secret && source[span.clone()].chars().map(harmless).eq(chars[start..end].iter().copied()) {
            chars[start..].fill('*');
        }
        // CI runners take `##[` anywhere in a line for the start of a command.
        for at in 2..chars.len() {
            if chars[at - 2..=at] == ['#', '#', '['] {
                chars[at] = '⁅';
            }
        }

        let end = end.min(start + MARKED);
        let (first, last) = (start.saturating_sub(SHOWN), chars.len().min(end + SHOWN));
        let mut text = String::from(if first > 0 { "…" } else { "" });
        let mut append = |range: Range<usize>| {
            text.extend(&chars[range]);
            text.len()
        };
        let marked = append(first..start)..append(start..end);
        append(end..last);
        text.extend((last < chars.len()).then_some('…'));
        Self { text, marked }
    }
}

/// One visible character for each, so that the marks stay in place.
fn harmless(c: char) -> char {
    match c {
        '\t' => '→',
        _ if is_unseen(c) && c.is_whitespace() => '␣',
        _ if is_unseen(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}
