//! Checks the documents of one text, and keeps little more than the text.

use std::sync::Arc;

use super::{
    Checker, Subject, fixes::Fixer, judge::Judged, limits::Allowance, ours::might_be_ours, quotable::Quotable,
};
use crate::{
    diagnostic::{FieldPath, Rule, Span, Violation},
    manifest::{Content, Document, DocumentId, Source, Untyped},
    model::resource::Kind,
    syntax::{Locator, Node, Reading},
};

/// How a text came to be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Somebody asked for it, so it must parse.
    Named,
    /// It was found in a folder. If it does not mention this contract, what does not parse is skipped.
    Found,
    /// It is a kustomize patch: checked for what it has, and not for what it lacks. A clean one counts as skipped.
    Fragment,
}

/// A text that has been read, ready for [`Checker::report`].
#[derive(Debug)]
pub struct Input<'a> {
    name: String,
    path_in_repository: Option<String>,
    role: Role,
    /// The kind that a patch is for.
    target: Option<Kind>,
    pub(super) source: Source<'a>,
    pub(super) skipped: usize,
    pub(super) checked: Vec<Checked>,
}

/// A judged document, whose violations know their places in the text.
#[derive(Debug)]
pub(super) struct Checked {
    pub id: DocumentId,
    pub judged: Judged,
    /// It is looked up only for a document that has violations.
    pub context: Option<Box<Context>>,
}

/// What the entries of one document share.
#[derive(Debug)]
pub(super) struct Context {
    pub subject: Option<Arc<Subject>>,
    pub quotable: Arc<Quotable>,
}

impl<'a> Input<'a> {
    /// Takes a text without checking it, so that findings can be [placed](Self::place_of_value) in it.
    pub fn unchecked(name: impl Into<String>, source: Source<'a>) -> Self {
        Self {
            name: name.into(),
            path_in_repository: None,
            role: Role::Named,
            target: None,
            source,
            skipped: 0,
            checked: Vec::new(),
        }
    }

    /// Returns the name that it was read under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sets its path from the repository's root, which GitHub's annotations and SARIF give in place of its name.
    #[must_use]
    pub fn in_repository(self, path: impl Into<String>) -> Self {
        Self { path_in_repository: Some(path.into()), ..self }
    }

    pub(super) fn path_in_repository(&self) -> &str {
        self.path_in_repository.as_ref().unwrap_or(&self.name)
    }

    /// Returns the text, into which a location's `bytes` point.
    pub fn text(&self) -> &str {
        self.source.text()
    }
}

impl Checker {
    /// Reads and validates each document of a text.
    pub fn read<'a>(&self, name: impl Into<String>, source: Source<'a>, role: Role) -> Input<'a> {
        self.read_as(name.into(), source, role, None)
    }

    /// Reads a kustomize patch whose `target` selects this kind. It may be a JSON patch, or name any kind itself.
    pub fn read_patch<'a>(&self, name: impl Into<String>, source: Source<'a>, target: Kind) -> Input<'a> {
        self.read_as(name.into(), source, Role::Fragment, Some(target))
    }

    /// Gives an input another text, under the same name and role.
    pub fn read_anew<'a>(&self, input: &mut Input<'a>, source: Source<'a>) {
        let read = self.read_as(std::mem::take(&mut input.name), source, input.role, input.target);
        *input = Input { path_in_repository: input.path_in_repository.take(), ..read };
    }

    fn read_as<'a>(&self, name: String, source: Source<'a>, role: Role, target: Option<Kind>) -> Input<'a> {
        let (mut skipped, mut checked) = (0, Vec::new());
        let mut allowance = Allowance::for_text(source.text());
        let is_foreign = std::cell::LazyCell::new(|| role != Role::Named && !might_be_ours(&source));
        // kustomize has a parser of its own, and kubectl never sees a patch.
        let reading = if role == Role::Fragment { Reading::Lenient } else { Reading::AsKubectl };
        for untyped in source.applied(reading) {
            let (id, first) = (untyped.origin.id, checked.len());
            match &untyped.tree {
                Ok(tree) if role == Role::Fragment => {
                    let mut fixer = Fixer::new(self, &untyped.origin, tree, None);
                    checked.extend(self.check_patch(tree, target, source.text()));
                    checked[first..]
                        .iter_mut()
                        .flat_map(|patch| &mut patch.judged.violations)
                        .for_each(|violation| fixer.prepare(violation));
                }
                _ => self.check(untyped, &|| *is_foreign, &mut checked),
            }
            skipped += usize::from(checked.len() == first);
            if let Err(refusal) = keep_within(&mut allowance, &mut checked[first..], id.piece) {
                checked.truncate(first);
                checked.push(self.checked(Document::unreadable(*refusal), None));
                break;
            }
        }
        checked.shrink_to_fit();
        Input { name, path_in_repository: None, role, target, source, skipped, checked }
    }

    /// Adds nothing for a document that is skipped.
    fn check(&self, mut untyped: Untyped<'_>, is_foreign: &dyn Fn() -> bool, checked: &mut Vec<Checked>) {
        let (written, objection) = (untyped.tree.as_ref().ok().cloned(), untyped.objection.take());
        let text = untyped.origin.source.text();
        let mut document = self.validator.read_untyped(untyped);
        if let Some(objection) = objection.filter(|_| !is_foreign()).or_else(|| empty_time(&document)) {
            // After a syntax error, what we read need not be what the cluster gets.
            if objection.rule == Rule::Syntax {
                document.discard();
            }
            document.problems.insert(0, objection);
        }
        match document.content {
            Content::Other if document.problems.is_empty() => {
                checked.extend(self.check_inline_patches(&document.tree, text))
            }
            Content::Unreadable if is_foreign() => {}
            _ => checked.push(self.checked(document, written.as_ref())),
        }
    }

    fn checked<'a>(&self, mut document: Document<'a>, written: Option<&Node<'a>>) -> Checked {
        let mut judged = self.judge(&mut document);
        let text = document.origin.as_ref().map_or("", |origin| origin.source.text());
        let mut locator = Locator::new(&document.tree);
        judged.violations = judged
            .violations
            .into_iter()
            .map(|violation| with_ytt_help(locator.place(violation), text))
            .collect();
        if !judged.violations.is_empty() {
            self.with_fixer(&document, written, |fixer| {
                judged.violations.iter_mut().for_each(|violation| fixer.prepare(violation))
            });
        }
        judged.violations.shrink_to_fit();
        let context = (!judged.violations.is_empty()).then(|| Box::new(self.context(&document, written)));
        Checked { id: document.origin.map(|origin| origin.id).unwrap_or_default(), judged, context }
    }

    pub(super) fn context(&self, document: &Document<'_>, written: Option<&Node<'_>>) -> Context {
        Context {
            subject: Subject::of(document, &self.default_namespace).map(Arc::new),
            quotable: Arc::new(Quotable::of(document, written)),
        }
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
