//! The fix for a document with stray tabs. How wide a tab was meant to be must follow from the document.

use super::Checker;
use crate::{
    diagnostic::{Fix, Remedy, Span, TextEdit},
    manifest::{Origin, Source, data_of},
    syntax::{Reading, without_stray_tabs},
};

const WIDTHS: [usize; 3] = [2, 4, 8];

/// The document as one width makes it.
struct Candidate {
    fix: Fix,
    /// Whether each of its keys is where the contract has one.
    fits: bool,
}

pub fn fix(checker: &Checker, origin: &Origin<'_>) -> Option<Fix> {
    let piece = origin.id.piece;
    if !origin.source.text()[piece.range()].contains('\t') {
        return None;
    }
    let mut candidates: Vec<_> =
        WIDTHS.into_iter().filter_map(|width| candidate(checker, origin.source, piece, width)).collect();
    if candidates.iter().any(|candidate| candidate.fits) {
        candidates.retain(|candidate| candidate.fits);
    }
    let agree = candidates.windows(2).all(|pair| pair[0].fix.intent == pair[1].fix.intent);
    let Candidate { fix, fits } = candidates.into_iter().next().filter(|_| agree)?;
    Some(Fix { is_safe: fits || fix.intent.is_empty(), ..fix })
}

fn candidate(checker: &Checker, source: &Source<'_>, piece: Span, width: usize) -> Option<Candidate> {
    let edits = without_stray_tabs(source.text(), piece.range(), width)?;
    let mended = Source::owning(TextEdit::apply(&edits, source.text(), piece.range())?);
    let (after, is_accepted) = data_of(&mended, Span::new(0, mended.text().len()));
    let documents: Vec<_> =
        mended.applied(Reading::Lenient).map(|untyped| checker.validator.read_untyped(untyped)).collect();
    if !is_accepted || documents.iter().all(|document| document.resource().is_none()) {
        return None;
    }
    let mut intent = Vec::new();
    data_of(source, piece).0.differences(&after, &mut intent);
    // A mistake that has a safe fix of its own says nothing against this width.
    let mut problems = documents.iter().flat_map(|document| &document.problems);
    let fits = problems
        .all(|problem| matches!(problem.remedy.as_deref(), Some(Remedy::Wanted { is_safe: true, .. })));
    Some(Candidate {
        fix: Fix {
            title: "replace the tabs with spaces".to_owned(),
            is_safe: true,
            edits,
            piece,
            intent: intent.into(),
        },
        fits,
    })
}
