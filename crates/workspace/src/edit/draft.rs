//! The texts that an edit proposes, each with the edits that lead to it from the file.

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use blanketops_contract::check::TextEdit;

use crate::files::{self, Files, NewText, Replaces};

/// New texts for some files. Nothing is written until it is committed.
#[derive(Clone, Default)]
pub struct Draft(BTreeMap<PathBuf, Edited>);

/// One file of a [`Draft`].
#[derive(Clone)]
pub struct Edited {
    /// What messages call it.
    pub name: String,
    /// Its text on the disk.
    pub before: Arc<str>,
    after: Arc<str>,
    /// The stretches of `before` that no edit has touched, each with its offset in `after`.
    kept: Arc<[(Range<usize>, usize)]>,
}

impl Draft {
    /// Edits a file further. `text` is what it holds so far. Returns whether the edits could be applied.
    pub(super) fn apply(&mut self, path: &Path, name: &str, text: &str, edits: &[TextEdit]) -> bool {
        if edits.is_empty() {
            return true;
        }
        let Some(after) = TextEdit::applied(edits, text).map(Arc::from) else { return false };
        let edited = self.0.entry(path.to_owned()).or_insert_with(|| Edited {
            name: name.to_owned(),
            before: text.into(),
            after: Arc::default(),
            kept: [(0..text.len(), 0)].into(),
        });
        edited.kept = still_kept(&edited.kept, edits).into();
        edited.after = after;
        true
    }

    pub(super) fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.0.get(path).map(|edited| Arc::clone(&edited.after))
    }

    pub(super) fn over(&self, files: &Files) -> Files {
        files.with(self.0.iter().map(|(path, edited)| (path.clone(), Arc::clone(&edited.after))))
    }

    /// Returns the files that it changes.
    pub fn files(&self) -> impl ExactSizeIterator<Item = &Edited> {
        self.0.values()
    }

    /// Like [`files`](Self::files), each with its real path.
    pub fn by_path(&self) -> impl Iterator<Item = (&Path, &Edited)> {
        self.0.iter().map(|(path, edited)| (path.as_path(), edited))
    }

    /// Writes all the files, or none.
    pub fn commit(&self) -> Result<()> {
        let texts = self.0.iter().map(|(path, edited)| NewText {
            path,
            text: &edited.after,
            replaces: Replaces::Text(&edited.before),
        });
        files::write_all(&texts.collect::<Vec<_>>())
    }
}

/// Cuts what some more edits touch out of the kept stretches, and moves the rest to where it then is.
fn still_kept(kept: &[(Range<usize>, usize)], edits: &[TextEdit]) -> Vec<(Range<usize>, usize)> {
    let mut edits: Vec<_> = edits.iter().collect();
    edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
    edits.dedup();
    let mut edits = edits.into_iter().peekable();
    let mut result = Vec::new();
    // The end of the last edit that has been passed, in the text before these edits and after them.
    let mut old_end = 0;
    let mut new_end = 0;
    for (stretch, start) in kept {
        let end = start + stretch.len();
        loop {
            let from = old_end.max(*start);
            let next = edits.next_if(|edit| edit.bytes.start < end);
            let to = next.map_or(end, |edit| edit.bytes.start);
            if from < to {
                let rest = stretch.start + from - start..stretch.start + to - start;
                result.push((rest, new_end + from - old_end));
            }
            let Some(edit) = next else { break };
            new_end += edit.bytes.start - old_end + edit.replacement.len();
            old_end = edit.bytes.end;
        }
    }
    result
}

impl Edited {
    /// Returns all its edits as edits of `before`, in their order.
    pub fn edits(&self) -> Vec<TextEdit> {
        let mut edits = Vec::new();
        let mut end_before = 0;
        let mut end_after = 0;
        let last = (self.before.len()..self.before.len(), self.after.len());
        for (stretch, start) in self.kept.iter().chain([&last]) {
            if end_before < stretch.start || end_after < *start {
                edits.push(TextEdit::new(end_before..stretch.start, &self.after[end_after..*start]));
            }
            end_before = stretch.end;
            end_after = start + stretch.len();
        }
        edits
    }
}

#[cfg(test)]
mod tests {
    use testkit::Seeded;

    use super::*;

    #[test]
    fn the_edits_of_several_rounds_lead_from_the_first_text_to_the_last() {
        let path = Path::new("file");
        for seed in 0..500 {
            let mut dice = Seeded(seed);
            let mut draft = Draft::default();
            let first = "abcdefghijklmnopqrstuvwxyz";
            for _ in 0..4 {
                let text = draft.text(path).unwrap_or_else(|| first.into());
                let mut cuts: Vec<_> = (0..4).map(|_| dice.below(text.len() + 1)).collect();
                cuts.sort_unstable();
                let edits: Vec<_> = cuts
                    .chunks(2)
                    .map(|cut| TextEdit::new(cut[0]..cut[1], &"XYZ"[dice.below(4)..]))
                    .collect();
                assert!(draft.apply(path, "file", &text, &edits));
            }
            let edited = draft.files().next().unwrap();
            assert_eq!(TextEdit::applied(&edited.edits(), first).as_deref(), Some(&*edited.after), "{seed}");
        }
    }
}
