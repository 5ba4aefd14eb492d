//! Joins the inputs into a report: applies the rules between resources, and gives every violation its place.
//!
//! A document is known here by its position, which counts the checked documents of all the inputs in their order.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::{
    Checker, Entry, Input, Place, Report, Summary,
    fixes::Fixer,
    input::{Checked, Context},
    limits::Omitted,
    together::{Together, judge_together},
};
use crate::{
    delivery::{ENVIRONMENT_LABEL, Finding, Related, ResourceId, ResourceSet},
    diagnostic::{FieldPath, Mark, Rule, Step, Violation},
    manifest::Untyped,
    syntax::Locator,
};

pub fn report<'a>(
    checker: &Checker,
    inputs: &[&'a Input<'a>],
    is_reported: &dyn Fn(&Input<'_>) -> bool,
) -> Report<'a> {
    let documents: Vec<_> =
        inputs.iter().flat_map(|input| &input.checked).map(|checked| &checked.judged).collect();
    let mut is_wanted = Vec::with_capacity(documents.len());
    for input in inputs {
        is_wanted.resize(is_wanted.len() + input.checked.len(), is_reported(input));
    }
    let Together { resources, mut findings, omitted } = judge_together(checker, &documents);
    findings.retain(|finding| is_wanted[finding.position]);
    let wanted = documents.iter().zip(&is_wanted).filter(|(_, is_wanted)| **is_wanted);
    let own_violations: usize = wanted.map(|(judged, _)| judged.violations.len()).sum();
    let mut assembly = Assembly {
        checker,
        resources: &resources,
        entries: Vec::with_capacity(own_violations + findings.len()),
        other_sides: other_sides(checker, inputs, &findings),
        findings: by_position(findings),
        omitted,
        summary: Summary::default(),
    };
    let mut first_position = 0;
    for input in inputs {
        if is_reported(input) {
            assembly.add_input(input, first_position);
        }
        first_position += input.checked.len();
    }
    let Assembly { mut summary, entries, .. } = assembly;
    summary.errors = entries.iter().filter(|entry| entry.violation.is_error()).count();
    summary.warnings = entries.len() - summary.errors;
    Report { summary, entries, resources }
}

fn by_position(findings: Vec<Finding>) -> BTreeMap<usize, Vec<Finding>> {
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for finding in findings {
        grouped.entry(finding.position).or_insert_with(|| Vec::with_capacity(1)).push(finding);
    }
    grouped
}

/// The place of each field that another document clashes with.
fn other_sides<'a>(
    checker: &Checker,
    inputs: &[&'a Input<'a>],
    findings: &[Finding],
) -> HashMap<(usize, FieldPath), Place<'a>> {
    let mut wanted = BTreeMap::<_, Vec<_>>::new();
    for related in findings.iter().filter_map(|finding| finding.related.as_ref()) {
        wanted.entry(related.position).or_default().push(&related.path);
    }
    let mut places = HashMap::new();
    let mut first_position = 0;
    for input in inputs {
        let mut revisit = input.source.revisit();
        for (&position, paths) in wanted.range(first_position..first_position + input.checked.len()) {
            let untyped = revisit(input.checked[position - first_position].id);
            let written = untyped.tree.as_ref().ok().cloned();
            let document = checker.validator.read_untyped(untyped);
            let context = Context::of("", &document, written.as_ref());
            let mut locator = Locator::new(&document.tree);
            for &path in paths {
                places.insert(
                    (position, path.clone()),
                    input.place(locator.span(path, false), &context.quotable),
                );
            }
        }
        first_position += input.checked.len();
    }
    places
}

struct Assembly<'s, 'a> {
    checker: &'s Checker,
    resources: &'s ResourceSet,
    /// What the rules between resources found, and what they only counted.
    findings: BTreeMap<usize, Vec<Finding>>,
    omitted: BTreeMap<usize, Omitted>,
    other_sides: HashMap<(usize, FieldPath), Place<'a>>,
    entries: Vec<Entry<'a>>,
    summary: Summary,
}

/// The documents of an input for whose findings there was no room at all. They share one notice.
#[derive(Default)]
struct Unlisted {
    omitted: Omitted,
    /// The index of the document that gets the notice.
    bearer: Option<usize>,
}

impl<'a> Assembly<'_, 'a> {
    fn add_input(&mut self, input: &'a Input<'a>, first_position: usize) {
        let first_entry = self.entries.len();
        let mut revisit = input.source.revisit();
        let mut unlisted = Unlisted::default();
        for (index, checked) in input.checked.iter().enumerate() {
            let position = first_position + index;
            let mut entries = own_entries(input, index);
            let findings = self.findings.remove(&position).unwrap_or_default();
            let environment = self.environment_of_unlabelled(checked);
            if !findings.is_empty() || environment.is_some() {
                self.place(input, index, revisit(checked.id), findings, environment, &mut entries);
            }

            let mut omitted = checked.judged.omitted;
            omitted.add(self.omitted.remove(&position).unwrap_or_default());
            omitted.cut(&mut entries, |entry| &entry.violation);
            self.count(checked, &entries, omitted);
            if entries.is_empty() {
                unlisted.add(index, omitted);
            } else {
                entries.extend(notice_after(&entries, omitted));
            }
            self.entries.append(&mut entries);
        }
        self.entries.extend(unlisted.notice(input));
        self.summary.files += 1;
        self.summary.skipped += input.skipped;
        // The notice of what was left out stays after the last finding that is listed.
        self.entries[first_entry..].sort_by_cached_key(|entry| {
            (entry.place.location.bytes.start, entry.violation.rule == Rule::Limit, entry.violation.rule)
        });
    }

    /// Only the set knows which Environment the missing label of a resource should name.
    fn environment_of_unlabelled(&self, checked: &Checked) -> Option<ResourceId> {
        if !self.checker.has_fixes || !checked.judged.violations.iter().any(is_missing_label) {
            return None;
        }
        let mut environments = self.resources.environments_of(&checked.judged.summary.as_ref()?.id);
        environments.pop().filter(|_| environments.is_empty())
    }

    /// Adds what only the set could tell to the entries of a document, which has been parsed again for that.
    fn place(
        &self,
        input: &'a Input<'a>,
        index: usize,
        untyped: Untyped<'a>,
        findings: Vec<Finding>,
        environment: Option<ResourceId>,
        entries: &mut Vec<Entry<'a>>,
    ) {
        let written = untyped.tree.as_ref().ok().cloned();
        let document = self.checker.validator.read_untyped(untyped);
        let summary = input.checked[index].judged.summary.as_ref();
        let context =
            Context::of(summary.map_or("", |summary| summary.id.namespace()), &document, written.as_ref());
        let mut fixer = Fixer::for_document(self.checker, &document, written.as_ref());
        if let Some(fixer) = &mut fixer
            && let Some(environment) = environment
            && let Some(entry) = entries.iter_mut().find(|entry| is_missing_label(&entry.violation))
        {
            entry.fix = fixer.label_with(environment.name()).map(Arc::new);
        }
        let mut locator = Locator::new(&document.tree);
        for Finding { violation, related, .. } in findings {
            let mut violation = locator.place(violation);
            if let Some(fixer) = &mut fixer
                && violation.remedy.is_some()
            {
                fixer.prepare(&mut violation);
            }
            let mut entry = entry(input, index, violation, &context);
            if let Some(Related { position, path, .. }) = related {
                entry.related = self.other_sides.get(&(position, path)).cloned().map(Box::new);
            }
            entries.push(entry);
        }
    }

    fn count(&mut self, checked: &Checked, entries: &[Entry<'_>], omitted: Omitted) {
        if omitted.errors > 0 || entries.iter().any(|entry| entry.violation.is_error()) {
            self.summary.invalid += 1;
        } else if checked.judged.was_read {
            self.summary.valid += 1;
        } else {
            self.summary.skipped += 1;
        }
    }
}

impl Unlisted {
    fn add(&mut self, index: usize, omitted: Omitted) {
        // The notice is an error if any finding is, so it goes to a document that has one.
        let has_first_error = omitted.errors > 0 && self.omitted.errors == 0;
        if has_first_error || (self.bearer.is_none() && omitted.warnings > 0) {
            self.bearer = Some(index);
        }
        self.omitted.add(omitted);
    }

    fn notice<'a>(self, input: &'a Input<'a>) -> Option<Entry<'a>> {
        let index = self.bearer?;
        let notice = self.omitted.notice("input", input.checked[index].id.piece)?;
        Some(entry(input, index, notice, &Context::default()))
    }
}

fn is_missing_label(violation: &Violation) -> bool {
    violation.rule == Rule::EnvironmentLabel
        && violation.path.0.last().and_then(Step::key) == Some(ENVIRONMENT_LABEL)
}

/// The entries of what was wrong with a document on its own.
fn own_entries<'a>(input: &'a Input<'a>, index: usize) -> Vec<Entry<'a>> {
    let checked = &input.checked[index];
    let Some(context) = &checked.context else { return Vec::new() };
    checked
        .judged
        .violations
        .iter()
        .map(|violation| entry(input, index, violation.clone(), context))
        .collect()
}

fn entry<'a>(input: &'a Input<'a>, index: usize, mut violation: Violation, context: &Context) -> Entry<'a> {
    let earlier = if let Mark::Text { earlier, .. } = violation.mark { earlier } else { None };
    Entry {
        place: input.place(violation.span(), &context.quotable),
        related: earlier.map(|span| input.place(span, &context.quotable).into()),
        subject: context.subject.clone(),
        roots: Vec::new(),
        fix: violation.remedy.take().and_then(|remedy| remedy.into_fix()),
        document: Some(input.document(index)),
        violation,
    }
}

/// Says how many findings a document has beyond those that are listed, at the last of these.
fn notice_after<'a>(entries: &[Entry<'a>], omitted: Omitted) -> Option<Entry<'a>> {
    let last = entries.iter().max_by_key(|entry| entry.place.location.bytes.start)?;
    let violation = omitted.notice("document", last.violation.span())?;
    Some(Entry { violation, related: None, fix: None, ..last.clone() })
}
