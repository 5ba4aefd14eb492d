//! Joins the inputs, applies the rules between resources, and gives every violation its place.

use std::sync::Arc;

use super::{Checker, Input, Subject, silence::Silence};
use crate::{
    delivery::{ResourceSet, remote::Target},
    diagnostic::{FieldPath, Rule, Violation},
    manifest::{Location, Locator},
    syntax::Span,
};

/// The outcome of a check.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The counts.
    pub summary: Summary,
    /// Every violation, by input and then by position.
    pub entries: Vec<Entry<'a>>,
    /// The resources, valid or not.
    pub resources: ResourceSet,
}

/// How many of each thing a check met. `valid`, `invalid` and `skipped` count documents and List items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The inputs.
    pub files: usize,
    /// The documents without an error.
    pub valid: usize,
    /// The documents with an error.
    pub invalid: usize,
    /// The documents that were not checked.
    pub skipped: usize,
    /// The entries that are errors.
    pub errors: usize,
    /// The entries that are warnings.
    pub warnings: usize,
}

/// A violation with its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// What is wrong.
    pub violation: Violation,
    /// Where.
    pub place: Place<'a>,
    /// The other side of a clash.
    pub related: Option<Place<'a>>,
    /// In which resource, if the document names its kind.
    pub subject: Option<Arc<Subject>>,
}

/// A stretch of an input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place<'a> {
    /// The input.
    pub input: &'a Input<'a>,
    /// The stretch.
    pub location: Location,
}

/// An input's index, and that of one of its checked documents.
type Address = (usize, usize);

/// A violation that was found after its document had been put away.
struct Late {
    address: Address,
    violation: Violation,
    related: Option<(Address, FieldPath)>,
}

/// What reading a document again tells about one of its paths.
#[derive(Clone, Default)]
struct Revisited {
    span: Span,
    subject: Option<Arc<Subject>>,
    is_silenced: bool,
}

impl Checker {
    /// Reports on inputs that this checker has read. Of two resources that clash, the later is at fault.
    pub fn report<'a>(&self, inputs: &'a [Input<'a>]) -> Report<'a> {
        self.assemble(inputs, Vec::new())
    }

    /// Like [`report`](Self::report), with the rules that need git. `judge` gives a verdict for each target, in order.
    pub fn report_with_remote<'a, E>(
        &self,
        inputs: &'a [Input<'a>],
        judge: impl FnOnce(&[Target]) -> Result<Vec<Option<Violation>>, E>,
    ) -> Result<Report<'a>, E> {
        let (mut addresses, mut targets) = (Vec::new(), Vec::new());
        for (input_index, input) in inputs.iter().enumerate() {
            let mut revisit = input.source.revisit();
            for (index, checked) in input.checked.iter().enumerate().filter(|(_, checked)| checked.was_read) {
                let Some(document) = revisit(checked.id) else { continue };
                let silenced = [Silence::of(&document).rules, self.ignored.clone()].concat();
                let matters = [Rule::UnreachableRepository, Rule::InvalidManifests]
                    .iter()
                    .any(|rule| !silenced.contains(rule));
                if let Some(target) = document.parts().filter(|_| matters).and_then(Target::of_parts) {
                    addresses.push((input_index, index));
                    targets.push(target);
                }
            }
        }
        let verdicts = addresses.into_iter().zip(judge(&targets)?);
        let late = verdicts
            .filter_map(|(address, verdict)| Some(Late { address, violation: verdict?, related: None }));
        Ok(self.assemble(inputs, late.collect()))
    }

    fn assemble<'a>(&self, inputs: &'a [Input<'a>], mut late: Vec<Late>) -> Report<'a> {
        let mut resources = ResourceSet::with_default_namespace(&self.default_namespace);
        let (mut addresses, mut entries) = (Vec::new(), Vec::new());
        let place = |(input, _): Address, span| Place {
            input: &inputs[input],
            location: inputs[input].source.location(span),
        };
        for (address, checked) in documents(inputs) {
            if let Some(summary) = &checked.summary {
                resources.add(Arc::clone(summary));
                addresses.push(address);
            }
            for problem in &checked.problems {
                let (violation, subject) = (problem.violation.clone(), checked.subject.clone());
                let related = problem.earlier.map(|span| place(address, span));
                entries.push((
                    address,
                    Entry { violation, place: place(address, problem.span), related, subject },
                ));
            }
        }

        late.extend(resources.check(self.completeness).into_iter().map(|finding| Late {
            address: addresses[finding.position],
            violation: finding.violation,
            related: finding.related.map(|related| (addresses[related.position], related.path)),
        }));
        late.retain(|late| !self.ignored.contains(&late.violation.rule));
        let mut revisited = self.revisit(inputs, &late).into_iter();
        for Late { address, violation, related } in late {
            let Revisited { span, subject, is_silenced } = revisited.next().unwrap_or_default();
            let related =
                related.map(|(address, _)| place(address, revisited.next().unwrap_or_default().span));
            if !is_silenced {
                entries.push((address, Entry { violation, place: place(address, span), related, subject }));
            }
        }

        let summary = count(inputs, &entries);
        entries.sort_by_cached_key(|(address, entry)| {
            (address.0, entry.place.location.bytes.start, entry.violation.rule)
        });
        Report { summary, entries: entries.into_iter().map(|(_, entry)| entry).collect(), resources }
    }

    /// Looks up each violation's path, then its related path. Each document is read again at most once.
    fn revisit(&self, inputs: &[Input<'_>], late: &[Late]) -> Vec<Revisited> {
        let wanted = late.iter().flat_map(|late| {
            let related = late.related.iter().map(|(address, path)| (*address, path, None));
            std::iter::once((late.address, &late.violation.path, Some(late.violation.rule))).chain(related)
        });
        let mut wanted: Vec<_> = wanted.enumerate().collect();
        wanted.sort_by_key(|(_, (address, ..))| *address);
        let mut found = vec![Revisited::default(); wanted.len()];
        for of_input in wanted.chunk_by(|(_, a), (_, b)| a.0.0 == b.0.0) {
            let input = &inputs[of_input[0].1.0.0];
            let mut revisit = input.source.revisit();
            for of_document in of_input.chunk_by(|(_, a), (_, b)| a.0 == b.0) {
                let (_, ((_, index), ..)) = of_document[0];
                let Some(document) = revisit(input.checked[index].id) else { continue };
                let (silence, mut locator) = (Silence::of(&document), Locator::new(&document.tree));
                let subject = Subject::of(&document, &self.default_namespace).map(Arc::new);
                for &(slot, (_, path, rule)) in of_document {
                    let is_silenced = rule.is_some_and(|rule| silence.rules.contains(&rule));
                    found[slot] =
                        Revisited { span: locator.span(path, false), subject: subject.clone(), is_silenced };
                }
            }
        }
        found
    }
}

fn documents<'a>(inputs: &'a [Input<'_>]) -> impl Iterator<Item = (Address, &'a super::input::Checked)> {
    let of_input = |(input_index, input): (usize, &'a Input<'_>)| {
        input.checked.iter().enumerate().map(move |(index, checked)| ((input_index, index), checked))
    };
    inputs.iter().enumerate().flat_map(of_input)
}

fn count(inputs: &[Input<'_>], entries: &[(Address, Entry<'_>)]) -> Summary {
    let errors = entries.iter().filter(|(_, entry)| entry.violation.is_error());
    let invalid: std::collections::HashSet<Address> = errors.clone().map(|(address, _)| *address).collect();
    let errors = errors.count();
    let valid =
        documents(inputs).filter(|(address, checked)| checked.was_read && !invalid.contains(address)).count();
    let total: usize = inputs.iter().map(|input| input.skipped + input.checked.len()).sum();
    let (files, invalid) = (inputs.len(), invalid.len());
    Summary {
        files,
        valid,
        invalid,
        skipped: total - valid - invalid,
        errors,
        warnings: entries.len() - errors,
    }
}
