//! How a violation can be mended, as data.

use std::{ops::Range, sync::Arc};

use super::{
    Span,
    text::{closest, is_respelling},
};

/// The edits that mend one finding. [`Checker::fix`](crate::check::Checker::fix) applies them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, such as "write `720h`".
    pub title: String,
    /// Whether it keeps what the writer meant. If not, it is a guess, which somebody should look at.
    pub is_safe: bool,
    /// The edits, in the order of the text. They do not overlap.
    pub edits: Vec<TextEdit>,
    /// The stretch of the text that is read again to test the edits, and how its data must then differ.
    pub(crate) piece: Span,
    pub(crate) intent: Box<[Difference]>,
}

/// Replaces some bytes of a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TextEdit {
    /// The bytes in [`Source::text`](crate::manifest::Source::text). An insertion has none.
    pub bytes: Range<usize>,
    /// What takes their place.
    pub replacement: String,
}

impl TextEdit {
    /// Makes an edit.
    pub fn new(bytes: Range<usize>, replacement: impl Into<String>) -> Self {
        Self { bytes, replacement: replacement.into() }
    }

    /// Returns a text with the edits in it, unless two of them overlap.
    pub fn applied<'e>(edits: impl IntoIterator<Item = &'e Self>, text: &str) -> Option<String> {
        Self::apply(edits, text, 0..text.len())
    }

    /// Returns a stretch of a text with the edits in it, unless two of them overlap.
    pub(crate) fn apply<'e>(
        edits: impl IntoIterator<Item = &'e Self>,
        text: &str,
        stretch: Range<usize>,
    ) -> Option<String> {
        let mut edits: Vec<_> = edits.into_iter().collect();
        edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
        edits.dedup();
        let mut edited = String::new();
        let mut done = stretch.start;
        for edit in edits {
            edited += text.get(done..edit.bytes.start)?;
            edited += &edit.replacement;
            done = edit.bytes.end;
        }
        Some(edited + text.get(done..stretch.end)?)
    }
}

/// One way in which the data of an edited text differs from that of the original.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Difference {
    /// The original value that is replaced or lost, or the mapping that gains a key.
    pub at: Span,
    pub gained_key: Option<Box<str>>,
    /// The new value, as JSON.
    pub value: Option<Box<str>>,
}

/// A rule says what it wants at the place of its violation. The engine then works out the edits, if there can be any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    Wanted { change: Change, is_safe: bool },
    Ready(Arc<Fix>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Text(String),
    Integer(i64),
    Bool(bool),
    Key(&'static str),
    WrapInList,
}

impl Remedy {
    pub fn safe(change: Change) -> Self {
        Self::Wanted { change, is_safe: true }
    }

    pub fn guess(change: Change) -> Self {
        Self::Wanted { change, is_safe: false }
    }

    pub fn into_fix(self) -> Option<Arc<Fix>> {
        if let Self::Ready(fix) = self { Some(fix) } else { None }
    }

    /// Takes the choice that is nearest to what was written. That is safe if only letter case and separators differ.
    pub fn choosing<'c>(
        written: &str,
        choices: impl Iterator<Item = &'c str> + Clone,
        change: impl FnOnce(&'c str) -> Change,
    ) -> Option<Self> {
        Self::taking(written, closest(written, choices.clone())?, choices, change)
    }

    /// Like [`choosing`](Self::choosing), once the nearest choice is known.
    pub fn taking<'c>(
        written: &str,
        likely: &'c str,
        choices: impl Iterator<Item = &'c str>,
        change: impl FnOnce(&'c str) -> Change,
    ) -> Option<Self> {
        if written.contains(['$', '{', '<', '%']) {
            return None;
        }
        let is_safe = written.chars().all(|c| c.is_ascii_alphanumeric() || "-_. ".contains(c))
            && choices.filter(|choice| is_respelling(written, choice)).eq([likely]);
        Some(Self::Wanted { change: change(likely), is_safe })
    }
}
