//! Lets several fixes add to one mapping at once.
//!
//! A resource without `labels` may lack two labels. Each fix alone writes the line `labels:`, and together they must write
//! it once. Leaving the second to a later round would have every file read again.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::diagnostic::{Difference, Fix, TextEdit};

const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// A fix that only adds one entry to a mapping in block style. Its text begins with a line end.
#[derive(Clone, Copy)]
pub struct Addition<'f> {
    edit: &'f TextEdit,
    gain: &'f Difference,
}

impl<'f> Addition<'f> {
    pub fn of(fix: &'f Fix) -> Option<Self> {
        let ([edit], [gain]) = (&fix.edits[..], &fix.intent[..]) else { return None };
        let adds_lines = edit.bytes.is_empty() && edit.replacement.starts_with(LINE_ENDS);
        (adds_lines && gain.gained_key.is_some()).then_some(Self { edit, gain })
    }

    pub fn has_key_of(self, other: Self) -> bool {
        self.gain.gained_key == other.gain.gained_key
    }

    /// Whether both add to the same mapping, and neither adds what the other does.
    pub fn goes_with(self, other: Self) -> bool {
        if self.edit.bytes != other.edit.bytes || self.gain.at != other.gain.at {
            return false;
        }
        if !self.has_key_of(other) {
            return true;
        }
        let (Some(ours), Some(theirs)) = (self.inner_entries(), other.inner_entries()) else { return false };
        ours.keys().all(|key| !theirs.contains_key(key))
    }

    fn inner_entries(self) -> Option<Map<String, Value>> {
        self.inner_lines()?;
        serde_json::from_str(self.gain.value.as_deref()?).ok()
    }

    /// The lines below that of the new key, if its value is a mapping in block style.
    fn inner_lines(self) -> Option<&'f str> {
        let lines = self.edit.replacement.trim_start_matches(LINE_ENDS);
        let (of_key, below) = lines.split_at(lines.find(LINE_ENDS)?);
        of_key.ends_with(':').then_some(below)
    }
}

/// What some fixes do together.
#[derive(Default)]
pub struct Combined {
    pub edits: Vec<TextEdit>,
    pub intent: Vec<Difference>,
}

impl Combined {
    pub fn of<'f>(fixes: impl IntoIterator<Item = &'f Fix>) -> Self {
        let mut combined = Self::default();
        // For each new mapping, the positions of the edit and of the difference that add it.
        let mut new_mappings = HashMap::new();
        for fix in fixes {
            let next = (combined.edits.len(), combined.intent.len());
            if let Some(addition @ Addition { gain, .. }) = Addition::of(fix)
                && let Some(lines) = addition.inner_lines()
                && let (edit, difference) =
                    *new_mappings.entry((gain.at.start(), &gain.gained_key)).or_insert(next)
                && (edit, difference) != next
            {
                combined.edits[edit].replacement += lines;
                let value = &mut combined.intent[difference].value;
                *value = value.as_deref().zip(gain.value.as_deref()).and_then(joined_objects);
            } else {
                combined.edits.extend_from_slice(&fix.edits);
                combined.intent.extend_from_slice(&fix.intent);
            }
        }
        combined
    }
}

/// Joins two objects in JSON, and keeps the order of their keys.
fn joined_objects((first, second): (&str, &str)) -> Option<Box<str>> {
    Some(format!("{},{}", first.strip_suffix('}')?, second.strip_prefix('{')?).into())
}

impl Fix {
    /// Returns the edits that make several [applicable](crate::check::Input::applicable) fixes at once.
    pub fn combined_edits<'f>(fixes: impl IntoIterator<Item = &'f Self>) -> Vec<TextEdit> {
        Combined::of(fixes).edits
    }
}
