//! Checks the documents of one text, in their order.

use std::sync::OnceLock;

use super::{
    Checker, Role, encrypted,
    fixes::Fixer,
    input::{Checked, Context, Manner},
    limits::Allowance,
    ours::might_be_ours,
    patches,
};
use crate::{
    diagnostic::{FieldPath, Rule, Span, Violation},
    manifest::{Content, Document, Source, Untyped},
    syntax::{Locator, Node, Reading},
};

/// One text, and how it is to be checked.
pub struct Job<'j> {
    pub checker: &'j Checker,
    pub source: &'j Source<'j>,
    pub manner: &'j Manner,
    pub is_foreign: OnceLock<bool>,
}

/// What has come of some documents that follow each other.
#[derive(Default)]
pub struct Outcome {
    pub skipped: usize,
    pub checked: Vec<Checked>,
}

impl Job<'_> {
    /// kustomize has a parser of its own, and kubectl never sees a patch.
    pub fn reading(&self) -> Reading {
        if self.manner.role == Role::Fragment { Reading::Lenient } else { Reading::AsKubectl }
    }

    pub fn run(&self) -> Outcome {
        let mut outcome = Outcome::default();
        let mut allowance = Allowance::for_text(self.source.text());
        for untyped in self.source.applied(self.reading()) {
            let piece = untyped.origin.id.piece;
            let first = outcome.checked.len();
            self.add(untyped, &mut outcome);
            if let Err(refusal) = keep_within(&mut allowance, &mut outcome.checked[first..], piece) {
                outcome.checked.truncate(first);
                outcome.checked.push(self.checked(Document::unreadable(*refusal), None));
                break;
            }
        }
        outcome.checked.shrink_to_fit();
        outcome
    }

    pub fn add(&self, untyped: Untyped<'_>, outcome: &mut Outcome) {
        let before = outcome.checked.len();
        match &untyped.tree {
            Ok(tree) if self.manner.role == Role::Fragment => {
                let mut fixer = Fixer::new(self.checker, &untyped.origin, tree.clone(), None);
                let mut patch = patches::check(self.checker, tree, self.manner.target, self.source.text());
                for violation in patch.iter_mut().flat_map(|patch| &mut patch.judged.violations) {
                    fixer.prepare(violation);
                }
                outcome.checked.extend(patch);
                if let Some(overlaid) = &self.manner.overlaid {
                    outcome.checked.extend(patches::check_base(
                        self.checker,
                        tree,
                        overlaid,
                        self.source.text(),
                    ));
                }
            }
            Ok(tree) if let Some(checked) = encrypted::check(self.checker, tree, untyped.origin.id) => {
                outcome.checked.push(checked);
            }
            _ => self.check(untyped, &mut outcome.checked),
        }
        outcome.skipped += usize::from(outcome.checked.len() == before);
    }

    fn is_foreign(&self) -> bool {
        *self.is_foreign.get_or_init(|| self.manner.role != Role::Named && !might_be_ours(self.source))
    }

    /// Adds nothing for a document that is skipped.
    fn check(&self, mut untyped: Untyped<'_>, checked: &mut Vec<Checked>) {
        let written = untyped.tree.as_ref().ok().cloned();
        let objection = untyped.objection.take();
        let text = untyped.origin.source.text();
        let mut document = self.checker.validator.read_untyped(untyped);
        if let Some(objection) = objection.filter(|_| !self.is_foreign()).or_else(|| empty_time(&document)) {
            // After a syntax error, what we read need not be what the cluster gets.
            if objection.rule == Rule::Syntax {
                document.discard();
            }
            document.problems.insert(0, objection);
        }
        match document.content {
            Content::Other if document.problems.is_empty() => {
                checked.extend(patches::check_inline(self.checker, &document.tree, text))
            }
            Content::Unreadable if self.is_foreign() => {}
            _ => checked.push(self.checked(document, written.as_ref())),
        }
    }

    fn checked<'a>(&self, mut document: Document<'a>, written: Option<&Node<'a>>) -> Checked {
        let mut judged = self.checker.judge(&mut document);
        let text = document.origin.as_ref().map_or("", |origin| origin.source.text());
        let mut locator = Locator::new(&document.tree);
        judged.violations = judged
            .violations
            .into_iter()
            .map(|violation| with_ytt_help(locator.place(violation), text))
            .collect();
        if !judged.violations.is_empty()
            && let Some(mut fixer) = Fixer::for_document(self.checker, &document, written)
        {
            judged.violations.iter_mut().for_each(|violation| fixer.prepare(violation));
        }
        judged.violations.shrink_to_fit();
        judged.violations.iter_mut().for_each(Violation::shrink_to_fit);
        let context = (!judged.violations.is_empty())
            .then(|| Box::new(Context::of(&self.checker.default_namespace, &document, written)));
        Checked { id: document.origin.map(|origin| origin.id).unwrap_or_default(), judged, context }
    }
}

fn keep_within(
    allowance: &mut Allowance,
    documents: &mut [Checked],
    span: Span,
) -> Result<(), Box<Violation>> {
    for Checked { judged, context, .. } in documents {
        allowance.take_document(judged.summary.as_ref().map_or(0, |summary| summary.links()), span)?;
        if !allowance.take_findings(&judged.violations) {
            std::mem::take(&mut judged.violations)
                .iter()
                .for_each(|violation| judged.omitted.count(violation));
            *context = None;
        }
    }
    Ok(())
}

/// Elsewhere `""` means unset, but the API server parses the metadata by itself.
fn empty_time(document: &Document<'_>) -> Option<Violation> {
    let metadata = document.resource().and(document.tree.get("metadata"))?;
    let is_empty = |key: &&str| metadata.get(key).is_some_and(|time| time.as_text() == Some(""));
    let key = ["creationTimestamp", "deletionTimestamp"].into_iter().find(is_empty)?;
    let violation = Violation::new(
        Rule::InvalidFormat,
        FieldPath::dotted("metadata").join(key),
        "the API server refuses an empty time",
    );
    Some(violation.with_help("remove this line, or write `null`"))
}

/// To YAML, ytt's `size: #@ data.values.size` is a key without a value.
fn with_ytt_help(violation: Violation, text: &str) -> Violation {
    let rest = text.get(violation.span().end()..).unwrap_or_default();
    if violation.rule == Rule::Required && rest.trim_start_matches([':', ' ']).starts_with("#@") {
        return violation.with_help("this looks like a ytt template: render it first");
    }
    violation
}
