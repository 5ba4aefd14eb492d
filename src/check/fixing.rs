//! Applies fixes, round after round, as one mistake can hide another.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use super::{Checker, Entry, Input};
use crate::{
    diagnostic::{Fix, TextEdit},
    manifest::{Addition, Source, have_their_intended_effect},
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
    /// Returns those of some fixes of its findings that can be applied together, as their [`Fix::combined_edits`].
    ///
    /// A fix that meets an earlier one is left out. So is one whose result, read again, differs otherwise than it intends.
    pub fn applicable<'f>(&self, fixes: impl IntoIterator<Item = &'f Fix>) -> Vec<&'f Fix> {
        let mut fixes: Vec<_> =
            fixes.into_iter().filter(|fix| self.text().get(fix.piece.range()).is_some()).collect();
        fixes.sort_by_key(|fix| (fix.piece, reach(fix).0));
        let mut applicable = Vec::new();
        for of_piece in fixes.chunk_by(|a, b| a.piece == b.piece) {
            let together = independent(of_piece);
            let alone = of_piece.chunks(1).take(MAX_RETRIES);
            let mut attempts = std::iter::once(&together[..]).chain(alone);
            if let Some(sound) = attempts.find(|fixes| have_their_intended_effect(&self.source, fixes)) {
                applicable.extend(sound);
            }
        }
        applicable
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

/// Of fixes in the order of their reach, those that neither touch each other nor add the same key, unless they can be combined.
fn independent<'f>(fixes: &[&'f Fix]) -> Vec<&'f Fix> {
    let mut chosen = Vec::<&Fix>::new();
    let mut gained = HashSet::new();
    for &fix in fixes {
        let (first, _) = reach(fix);
        // A fix may touch a chosen one only if both add an entry to the same mapping. If both add the same key, as two
        // missing labels add `labels`, they write it once, so that key does not count as gained twice.
        let touched = chosen.iter().rev().take_while(|other| reach(other).1 >= first);
        let mut pairs = touched.map(|other| Addition::of(fix).zip(Addition::of(other)));
        let is_clear = pairs.clone().all(|pair| pair.is_some_and(|(own, other)| own.goes_with(other)));
        let shares_its_key = pairs.any(|pair| pair.is_some_and(|(own, other)| own.has_key_of(other)));
        let mut gains = fix
            .intent
            .iter()
            .filter_map(|difference| Some((difference.at.range(), difference.gained_key.as_ref()?)));
        if is_clear && (shares_its_key || gains.all(|gain| gained.insert(gain))) {
            chosen.push(fix);
        }
    }
    chosen
}

pub fn until_none_is_left(
    checker: &Checker,
    inputs: &mut [Input<'_>],
    is_wanted: &dyn Fn(&Entry<'_>, &Fix) -> bool,
) -> Vec<Fixed> {
    let mut changed = BTreeMap::new();
    for _ in 0..MAX_ROUNDS {
        let mut wanted = HashMap::<_, Vec<_>>::new();
        for entry in checker.report(&*inputs).entries {
            if let Some(fix) = entry.fix.as_ref().filter(|fix| is_wanted(&entry, fix)) {
                wanted.entry(entry.place.input.id()).or_default().push(Arc::clone(fix));
            }
        }
        let mut has_changed = false;
        for (position, input) in inputs.iter_mut().enumerate() {
            let Some(fixes) = wanted.get(&input.id()) else { continue };
            let applicable = input.applicable(fixes.iter().map(Arc::as_ref));
            let edits = Fix::combined_edits(applicable.iter().copied());
            let Some(text) = TextEdit::applied(&edits, input.text()).filter(|_| !applicable.is_empty())
            else {
                continue;
            };
            let fixed = changed.entry(position).or_insert_with(|| Fixed {
                position,
                original: input.text().to_owned(),
                count: 0,
            });
            fixed.count += applicable.len();
            input.read_anew(checker, Source::owning(text));
            has_changed = true;
        }
        if !has_changed {
            break;
        }
    }
    changed.into_values().collect()
}
