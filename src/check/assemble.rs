//! Joins the inputs into a report: applies the rules between resources, and gives every violation its place.

use std::sync::Arc;

use super::{
    Checker, Entry, Input, Place, Report, Summary,
    input::{Checked, Context},
    judge::Together,
    limits::Omitted,
};
use crate::{
    delivery::{ENVIRONMENT_LABEL, ResourceId, ResourceSet, remote::Target},
    diagnostic::{FieldPath, Mark, Rule, Span, Step, Violation},
    manifest::Document,
    syntax::{Locator, Node},
};

/// One checked document of a report, and all that is wrong with it.
struct Row<'a> {
    input: &'a Input<'a>,
    checked: &'a Checked,
    /// Most rows have nothing, and then pay only for a pointer.
    unplaced: Option<Box<Unplaced>>,
    entries: Vec<Entry<'a>>,
    omitted: Omitted,
}

/// What was found after a document had been put away, so has no place yet.
#[derive(Default)]
struct Unplaced {
    violations: Vec<(Violation, Option<ClashId>)>,
    /// The fields of this document that other documents clash with.
    clashing: Vec<(FieldPath, ClashId)>,
    /// The entry for its missing label, and the Environment that this should name.
    label: Option<(usize, ResourceId)>,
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
            row.checked.judged.summary.is_some()
                && RULES.iter().any(|&rule| !self.is_silenced(&row.checked.judged, rule))
        };
        self.revisit(&mut rows, is_wanted, |row, document, _| {
            if let Some(target) =
                document.parts().and_then(|parts| Target::of_parts(parts, self.validator.release))
            {
                owners.push((row, document.renames.clone()));
                targets.push(target);
            }
        });
        for ((row, renames), mut verdict) in owners.into_iter().zip(judge(&targets)?) {
            verdict.iter_mut().for_each(|violation| renames.apply(violation));
            let verdict = verdict.filter(|violation| self.reports_for(&row.checked.judged, violation));
            if let Some(violation) = verdict {
                row.unplaced.get_or_insert_default().violations.push((violation, None));
            }
        }
        Ok(self.assemble(inputs, rows))
    }

    fn assemble<'a>(&self, inputs: &'a [Input<'a>], mut rows: Vec<Row<'a>>) -> Report<'a> {
        let judged: Vec<_> = rows.iter().map(|row| &row.checked.judged).collect();
        let Together { resources, findings, omitted } = self.judge_together(&judged);
        omitted.into_iter().for_each(|(position, omitted)| rows[position].omitted.add(omitted));
        let mut clashes = 0..;
        for finding in findings {
            let clash = finding.related.zip(clashes.next()).map(|(related, clash)| {
                rows[related.position].unplaced.get_or_insert_default().clashing.push((related.path, clash));
                clash
            });
            rows[finding.position]
                .unplaced
                .get_or_insert_default()
                .violations
                .push((finding.violation, clash));
        }
        rows.iter_mut().for_each(|row| row.find_its_label(&resources));
        self.place(&mut rows, clashes.start);

        rows.chunk_by_mut(|a, b| std::ptr::eq(a.input, b.input)).for_each(note_omissions);

        let summary = count(inputs, &rows);
        let mut entries = Vec::with_capacity(summary.errors + summary.warnings);
        for of_input in rows.chunk_by_mut(|a, b| std::ptr::eq(a.input, b.input)) {
            let first = entries.len();
            entries.extend(of_input.iter_mut().flat_map(|row| std::mem::take(&mut row.entries)));
            entries[first..].sort_by_cached_key(|entry| {
                // The notice of what was left out stays after the last that is listed.
                (entry.place.location.bytes.start, entry.violation.rule == Rule::Limit, entry.violation.rule)
            });
        }
        Report { summary, entries, resources }
    }

    /// Turns each row's violations into entries. A document is read again at most once.
    fn place<'a>(&self, rows: &mut [Row<'a>], clashes: usize) {
        let mut other_sides: Vec<Option<Place<'a>>> = vec![None; clashes];
        let mut placed = Vec::new();
        let is_wanted = |row: &Row<'_>| row.unplaced.is_some();
        self.revisit(rows, is_wanted, |row, document, written| {
            let context = self.context(document, written);
            let mut locator = Locator::new(&document.tree);
            let mut unplaced = row.unplaced.take().unwrap_or_default();
            unplaced.violations = unplaced
                .violations
                .into_iter()
                .map(|(violation, clash)| (locator.place(violation), clash))
                .collect();
            self.with_fixer(document, written, |fixer| {
                let wanting =
                    unplaced.violations.iter_mut().filter(|(violation, _)| violation.remedy.is_some());
                wanting.for_each(|(violation, _)| fixer.prepare(violation));
                if let Some((entry, environment)) = &unplaced.label {
                    row.entries[*entry].fix = fixer.label_with(environment.name()).map(Arc::new);
                }
            });
            for (path, clash) in unplaced.clashing {
                other_sides[clash] = Some(row.place(locator.span(&path, false), &context));
            }
            let mut clashes = Vec::new();
            for (violation, clash) in unplaced.violations {
                clashes.extend(clash.map(|clash| (row.entries.len(), clash)));
                row.entries.push(row.entry(violation, &context));
            }
            placed.push((row, clashes));
        });
        for (row, clashes) in placed {
            for (entry, clash) in clashes {
                row.entries[entry].related = other_sides[clash].take();
            }
        }
    }

    /// Reads the document of each wanted row again.
    fn revisit<'r, 'a>(
        &self,
        rows: &'r mut [Row<'a>],
        is_wanted: impl Fn(&Row<'a>) -> bool,
        mut visit: impl FnMut(&'r mut Row<'a>, &Document<'a>, Option<&Node<'a>>),
    ) {
        for of_input in rows.chunk_by_mut(|a, b| std::ptr::eq(a.input, b.input)) {
            let mut read_again = of_input[0].input.source.revisit();
            for row in of_input.iter_mut().filter(|row| is_wanted(row)) {
                let untyped = read_again(row.checked.id);
                let written = untyped.tree.as_ref().ok().cloned();
                visit(row, &self.validator.read_untyped(untyped), written.as_ref());
            }
        }
    }
}

impl<'a> Row<'a> {
    /// Only the set knows the Environment of a resource that lacks its label.
    fn find_its_label(&mut self, resources: &ResourceSet) {
        let lacks_label = |entry: &Entry<'_>| {
            entry.violation.rule == Rule::EnvironmentLabel
                && entry.violation.path.0.last().and_then(Step::key) == Some(ENVIRONMENT_LABEL)
        };
        if let Some(entry) = self.entries.iter().position(lacks_label)
            && let Some(summary) = &self.checked.judged.summary
            && let [environment] = &resources.environments_of(&summary.id)[..]
        {
            self.unplaced.get_or_insert_default().label = Some((entry, environment.clone()));
        }
    }

    fn place(&self, span: Span, context: &Context) -> Place<'a> {
        Place {
            input: self.input,
            location: self.input.source.location(span),
            quotable: Arc::clone(&context.quotable),
        }
    }

    fn entry(&self, mut violation: Violation, context: &Context) -> Entry<'a> {
        let earlier = if let Mark::Text { earlier, .. } = violation.mark { earlier } else { None };
        Entry {
            place: self.place(violation.span(), context),
            related: earlier.map(|span| self.place(span, context)),
            subject: context.subject.clone(),
            roots: Vec::new(),
            fix: violation.remedy.take().and_then(|remedy| remedy.into_fix()),
            document: Some(self.checked),
            violation,
        }
    }
}

/// A row for each checked document, with the entries that it had on its own.
fn rows<'a>(inputs: &'a [Input<'a>]) -> Vec<Row<'a>> {
    let mut rows = Vec::with_capacity(inputs.iter().map(|input| input.checked.len()).sum());
    for input in inputs {
        for checked in &input.checked {
            let omitted = checked.judged.omitted;
            let mut row = Row { input, checked, unplaced: None, entries: Vec::new(), omitted };
            if let Some(context) = &checked.context {
                row.entries = checked
                    .judged
                    .violations
                    .iter()
                    .map(|violation| row.entry(violation.clone(), context))
                    .collect();
            }
            rows.push(row);
        }
    }
    rows
}

/// Says how many findings each document of one input has beyond those that are listed.
/// The documents for which there was no room at all share one notice.
fn note_omissions(rows: &mut [Row<'_>]) {
    let (mut unlisted, mut first_unlisted) = (Omitted::default(), None);
    for row in rows {
        row.omitted.cut(&mut row.entries, |entry| &entry.violation);
        if row.omitted == Omitted::default() {
            continue;
        }
        match row.entries.iter().max_by_key(|entry| entry.place.location.bytes.start).cloned() {
            Some(last) => {
                let notice = row.omitted.notice("document", last.violation.span());
                row.entries.extend(notice.map(|violation| Entry {
                    violation,
                    related: None,
                    fix: None,
                    ..last
                }));
            }
            None => {
                unlisted.add(row.omitted);
                // The notice is an error if any is, so it goes to a document that has one.
                if first_unlisted.is_none()
                    || (row.omitted.errors > 0 && unlisted.errors == row.omitted.errors)
                {
                    first_unlisted = Some(row);
                }
            }
        }
    }
    if let Some(row) = first_unlisted {
        let context = Context { subject: None, quotable: Arc::default() };
        let notice = unlisted.notice("input", row.checked.id.piece).map(|notice| row.entry(notice, &context));
        row.entries.extend(notice);
    }
}

fn count(inputs: &[Input<'_>], rows: &[Row<'_>]) -> Summary {
    let skipped = inputs.iter().map(|input| input.skipped).sum();
    let mut summary = Summary { files: inputs.len(), skipped, ..Summary::default() };
    for row in rows {
        let errors = row.entries.iter().filter(|entry| entry.violation.is_error()).count();
        summary.errors += errors;
        summary.warnings += row.entries.len() - errors;
        match errors + row.omitted.errors as usize {
            0 if row.checked.judged.was_read => summary.valid += 1,
            0 => summary.skipped += 1,
            _ => summary.invalid += 1,
        }
    }
    summary
}
