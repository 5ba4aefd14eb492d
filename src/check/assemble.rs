//! Joins the inputs into a report: applies the rules between resources, and gives every violation its place.

use std::sync::Arc;

use super::{Checker, Entry, Input, Place, Report, Subject, Summary, input::Checked, judge::Together};
use crate::{
    delivery::remote::Target,
    diagnostic::{FieldPath, Mark, Rule, Span, Violation},
    manifest::Document,
    syntax::Locator,
};

/// One checked document of a report, and all that is wrong with it.
struct Row<'a> {
    input: &'a Input<'a>,
    checked: &'a Checked,
    /// The violations that were found after the document had been put away, so have no place yet.
    unplaced: Vec<(Violation, Option<ClashId>)>,
    /// The fields of this document that other documents clash with.
    clashing: Vec<(FieldPath, ClashId)>,
    entries: Vec<Entry<'a>>,
}

/// Ties a violation to the other side of its clash, which is in another document.
type ClashId = usize;

impl Checker {
    /// Reports on inputs that this checker has read. Of two resources that clash, the later is at fault.
    pub fn report<'a>(&self, inputs: &'a [Input<'a>]) -> Report<'a> {
        self.assemble(inputs, rows(inputs))
    }

    /// Like [`report`](Self::report), with the rules that need git. `judge` gives a verdict for each target, in order.
    pub fn report_with_remote<'a, E>(
        &self,
        inputs: &'a [Input<'a>],
        judge: impl FnOnce(&[Target]) -> Result<Vec<Option<Violation>>, E>,
    ) -> Result<Report<'a>, E> {
        const RULES: [Rule; 2] = [Rule::UnreachableRepository, Rule::InvalidManifests];
        let mut rows = rows(inputs);
        let (mut owners, mut targets) = (Vec::new(), Vec::new());
        let is_wanted = |row: &Row<'_>| {
            row.checked.judged.was_read
                && RULES.iter().any(|&rule| self.reports_for(&row.checked.judged, rule))
        };
        revisit(&mut rows, is_wanted, |row, document| {
            if let Some(target) = document.parts().and_then(Target::of_parts) {
                owners.push(row);
                targets.push(target);
            }
        });
        for (row, verdict) in owners.into_iter().zip(judge(&targets)?) {
            let verdict = verdict.filter(|violation| self.reports_for(&row.checked.judged, violation.rule));
            row.unplaced.extend(verdict.map(|violation| (violation, None)));
        }
        Ok(self.assemble(inputs, rows))
    }

    fn assemble<'a>(&self, inputs: &'a [Input<'a>], mut rows: Vec<Row<'a>>) -> Report<'a> {
        let judged: Vec<_> = rows.iter().map(|row| &row.checked.judged).collect();
        let Together { resources, findings } = self.judge_together(&judged);
        let mut clashes = 0..;
        for finding in findings {
            let clash = finding.related.zip(clashes.next()).map(|(related, clash)| {
                rows[related.position].clashing.push((related.path, clash));
                clash
            });
            rows[finding.position].unplaced.push((finding.violation, clash));
        }
        self.place(&mut rows, clashes.start);

        let summary = count(inputs, &rows);
        let mut entries = Vec::with_capacity(summary.errors + summary.warnings);
        for of_input in rows.chunk_by_mut(|a, b| std::ptr::eq(a.input, b.input)) {
            let first = entries.len();
            entries.extend(of_input.iter_mut().flat_map(|row| std::mem::take(&mut row.entries)));
            entries[first..]
                .sort_by_cached_key(|entry| (entry.place.location.bytes.start, entry.violation.rule));
        }
        Report { summary, entries, resources }
    }

    /// Turns each row's violations into entries. A document is read again at most once.
    fn place<'a>(&self, rows: &mut [Row<'a>], clashes: usize) {
        let mut other_sides: Vec<Option<Place<'a>>> = vec![None; clashes];
        let mut placed = Vec::new();
        let is_wanted = |row: &Row<'_>| !row.unplaced.is_empty() || !row.clashing.is_empty();
        revisit(rows, is_wanted, |row, document| {
            let mut locator = Locator::new(&document.tree);
            for (path, clash) in std::mem::take(&mut row.clashing) {
                other_sides[clash] = Some(row.place(locator.span(&path, false)));
            }
            let subject = Subject::of(document, &self.default_namespace).map(Arc::new);
            let mut clashes = Vec::new();
            for (violation, clash) in std::mem::take(&mut row.unplaced) {
                clashes.extend(clash.map(|clash| (row.entries.len(), clash)));
                row.entries.push(row.entry(locator.place(violation), subject.clone()));
            }
            placed.push((row, clashes));
        });
        for (row, clashes) in placed {
            for (entry, clash) in clashes {
                row.entries[entry].related = other_sides[clash].take();
            }
        }
    }
}

impl<'a> Row<'a> {
    fn place(&self, span: Span) -> Place<'a> {
        Place { input: self.input, location: self.input.source.location(span) }
    }

    fn entry(&self, violation: Violation, subject: Option<Arc<Subject>>) -> Entry<'a> {
        let earlier = if let Mark::Text { earlier, .. } = violation.mark { earlier } else { None };
        Entry {
            place: self.place(violation.span()),
            related: earlier.map(|span| self.place(span)),
            violation,
            subject,
        }
    }
}

/// A row for each checked document, with the entries that it had on its own.
fn rows<'a>(inputs: &'a [Input<'a>]) -> Vec<Row<'a>> {
    let mut rows = Vec::with_capacity(inputs.iter().map(|input| input.checked.len()).sum());
    for input in inputs {
        for checked in &input.checked {
            let mut row =
                Row { input, checked, unplaced: Vec::new(), clashing: Vec::new(), entries: Vec::new() };
            let own = checked.judged.violations.iter();
            row.entries =
                own.map(|violation| row.entry(violation.clone(), checked.subject.clone())).collect();
            rows.push(row);
        }
    }
    rows
}

/// Reads the document of each wanted row again.
fn revisit<'r, 'a>(
    rows: &'r mut [Row<'a>],
    is_wanted: impl Fn(&Row<'a>) -> bool,
    mut visit: impl FnMut(&'r mut Row<'a>, &Document<'a>),
) {
    for of_input in rows.chunk_by_mut(|a, b| std::ptr::eq(a.input, b.input)) {
        let mut read_again = of_input[0].input.source.revisit();
        for row in of_input.iter_mut().filter(|row| is_wanted(row)) {
            visit(row, &read_again(row.checked.id));
        }
    }
}

fn count(inputs: &[Input<'_>], rows: &[Row<'_>]) -> Summary {
    let skipped = inputs.iter().map(|input| input.skipped).sum();
    let mut summary = Summary { files: inputs.len(), skipped, ..Summary::default() };
    for row in rows {
        let errors = row.entries.iter().filter(|entry| entry.violation.is_error()).count();
        summary.errors += errors;
        summary.warnings += row.entries.len() - errors;
        match errors {
            0 if row.checked.judged.was_read => summary.valid += 1,
            0 => summary.skipped += 1,
            _ => summary.invalid += 1,
        }
    }
    summary
}
