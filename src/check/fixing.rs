//! Applies fixes, round after round, as one mistake can hide another.

use std::collections::{HashMap, HashSet};

use super::{Checker, Entry, Input};
use crate::{
    diagnostic::{Fix, TextEdit},
    manifest::{Source, edited_piece},
};

/// Far more than any document needs. It only ends fixes that would undo each other.
const MAX_ROUNDS: usize = 25;
/// If a piece's fixes fail together, this many are tried alone.
const MAX_RETRIES: usize = 10;

/// An input that [`Checker::fix`] has changed.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fixed {
    /// Its position among the inputs.
    pub position: usize,
    /// Its text before the first fix.
    pub original: String,
    /// How many fixes it got.
    pub count: usize,
}

impl Input<'_> {
    /// Returns the text with some of its findings' fixes, and how many that were.
    ///
    /// A fix that meets an earlier one is left out. So is one whose result, read again, differs otherwise than it intends.
    pub fn fixed<'f>(&self, fixes: impl IntoIterator<Item = &'f Fix>) -> (String, usize) {
        let mut fixes: Vec<_> =
            fixes.into_iter().filter(|fix| self.text().get(fix.piece.range()).is_some()).collect();
        fixes.sort_by_key(|fix| (fix.piece, reach(fix).0));
        let (mut pieces, mut count) = (Vec::new(), 0);
        for of_piece in fixes.chunk_by(|a, b| a.piece == b.piece) {
            let together = independent(of_piece);
            let mut attempts = std::iter::once(&together[..]).chain(of_piece.chunks(1).take(MAX_RETRIES));
            if let Some((piece, applied)) =
                attempts.find_map(|fixes| Some((edited_piece(&self.source, fixes)?, fixes.len())))
            {
                pieces.push(piece);
                count += applied;
            }
        }
        TextEdit::apply(&pieces, self.text(), 0..self.text().len())
            .map_or_else(|| (self.text().to_owned(), 0), |text| (text, count))
    }
}

/// The first and the last offset of the text that a fix edits, or whose data it moves.
fn reach(fix: &Fix) -> (usize, usize) {
    let moved = fix
        .intent
        .iter()
        .filter(|difference| difference.gained_key.is_none())
        .map(|difference| difference.at.range());
    let ranges = fix.edits.iter().map(|edit| edit.bytes.clone()).chain(moved);
    ranges.fold((usize::MAX, 0), |(first, last), range| (first.min(range.start), last.max(range.end)))
}

/// Of fixes in the order of their reach, those that neither touch each other nor add the same key.
fn independent<'f>(fixes: &[&'f Fix]) -> Vec<&'f Fix> {
    let (mut chosen, mut taken_up_to, mut gained) = (Vec::new(), None, HashSet::new());
    for &fix in fixes {
        let (first, last) = reach(fix);
        let mut gains = fix
            .intent
            .iter()
            .filter_map(|difference| Some((difference.at.range(), difference.gained_key.as_ref()?)));
        if Some(first) > taken_up_to && gains.all(|gain| gained.insert(gain)) {
            chosen.push(fix);
            taken_up_to = Some(last);
        }
    }
    chosen
}

impl Checker {
    /// Applies the wanted fixes to inputs that this checker has read, until none is left. It writes no file.
    ///
    /// ```
    /// use blanketops_contract::{check::{Checker, Role}, manifest::Source};
    ///
    /// let text = "apiVersion: networks.blanketops.dev/v1\nkind: Route\nspec: {contract: {tls_enabled: 'true'}}  # why\n";
    /// let checker = Checker::new();
    /// let mut inputs = [checker.read("route.yaml", Source::new(text), Role::Named)];
    ///
    /// assert_eq!(checker.fix(&mut inputs, |_, fix| fix.is_safe)[0].count, 2);
    /// assert!(inputs[0].text().ends_with("{tlsEnabled: true}}  # why\n"));
    /// ```
    pub fn fix(&self, inputs: &mut [Input<'_>], is_wanted: impl Fn(&Entry<'_>, &Fix) -> bool) -> Vec<Fixed> {
        let mut changed = HashMap::new();
        for _ in 0..MAX_ROUNDS {
            let texts = self.fixed_texts(inputs, &is_wanted);
            if texts.is_empty() {
                break;
            }
            for (position, text, count) in texts {
                let input = &mut inputs[position];
                changed
                    .entry(position)
                    .or_insert_with(|| Fixed { position, original: input.text().to_owned(), count: 0 })
                    .count += count;
                self.read_anew(input, Source::owning(text));
            }
        }
        let mut changed: Vec<_> = changed.into_values().collect();
        changed.sort_by_key(|fixed| fixed.position);
        changed
    }

    /// The position, the new text and the number of fixes of each input that one round changes.
    fn fixed_texts(
        &self,
        inputs: &[Input<'_>],
        is_wanted: &impl Fn(&Entry<'_>, &Fix) -> bool,
    ) -> Vec<(usize, String, usize)> {
        let (report, mut texts) = (self.report(inputs), Vec::new());
        for entries in report.entries.chunk_by(|a, b| std::ptr::eq(a.place.input, b.place.input)) {
            let input = entries[0].place.input;
            let fixes: Vec<_> = entries
                .iter()
                .filter_map(|entry| entry.fix.as_deref().filter(|fix| is_wanted(entry, fix)))
                .collect();
            if !fixes.is_empty()
                && let (text, count @ 1..) = input.fixed(fixes)
            {
                texts.extend(inputs.element_offset(input).map(|position| (position, text, count)));
            }
        }
        texts
    }
}
