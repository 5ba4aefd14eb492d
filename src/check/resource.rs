//! A checked resource, read again for rules that need more than its input: a repository, or an earlier state.

use std::cell::LazyCell;

use serde_json::Value;

use super::{
    Checker, Entry, Input,
    input::{Checked, Context},
};
use crate::{
    delivery::{ResourceId, Sound},
    diagnostic::{FieldPath, Violation},
    manifest::Document,
    model::resource::Kind,
    syntax::{Locator, Node},
    validation::update::{IMMUTABLE, changes_between},
};

/// One resource of an [`Input`], valid or not. [`Checker::resources`] makes these.
#[derive(Debug)]
pub struct Resource<'a> {
    checker: &'a Checker,
    input: &'a Input<'a>,
    checked: &'a Checked,
    /// Its position among the input's checked documents.
    position: usize,
    id: &'a ResourceId,
    document: Document<'a>,
    written: Option<Node<'a>>,
}

pub(super) fn read_again<'a>(
    checker: &'a Checker,
    input: &'a Input<'a>,
    is_wanted: impl Fn(&ResourceId) -> bool,
) -> impl Iterator<Item = Resource<'a>> {
    let mut revisit = input.source.revisit();
    input.checked.iter().enumerate().filter_map(move |(position, checked)| {
        let id = &checked.judged.summary.as_ref()?.id;
        if !is_wanted(id) {
            return None;
        }
        let untyped = revisit(checked.id);
        let written = untyped.tree.as_ref().ok().cloned();
        let document = checker.validator.read_untyped(untyped);
        Some(Resource { checker, input, checked, position, id, document, written })
    })
}

impl<'a> Resource<'a> {
    /// Returns its identity, with the checker's default namespace if it has none.
    pub fn id(&self) -> &'a ResourceId {
        self.id
    }

    /// Returns the path at which the manifest has a field of the contract, as a release may spell that otherwise.
    pub fn as_written(&self, mut path: FieldPath) -> FieldPath {
        self.document.renames.apply_to_path(&mut path);
        path
    }

    /// Returns the manifest as it is written.
    pub fn data(&self) -> Value {
        self.document.to_value().unwrap_or_default()
    }

    /// Returns its document.
    pub fn document(&self) -> &Document<'a> {
        &self.document
    }

    /// Returns a field of `spec.contract`, by its dotted path in the contract's spelling, with its default applied.
    ///
    /// An unset field is empty. There is nothing if the value is invalid or could not be read.
    pub fn text(&self, path: &'static str) -> Option<&str> {
        let contract = Sound::of(self.document.parts()?);
        let is_sound = !contract.is_unread(path) && contract.text(path) == contract.view.at(path).text();
        is_sound.then(|| contract.text(path))
    }

    /// Whether an update can change a resource of this kind in a way that `immutable` forbids.
    pub fn has_immutable_fields(kind: Kind) -> bool {
        IMMUTABLE.iter().any(|rule| rule.kind == kind)
    }

    /// Returns an entry for each change since an earlier state of it that `immutable` forbids.
    pub fn forbidden_changes_since(&self, earlier: &Resource<'_>) -> Vec<Entry<'a>> {
        self.entries(changes_between(&earlier.document, &self.document))
    }

    /// Places violations whose paths are in the contract's spelling, less those whose rules are silenced.
    ///
    /// [`Report::amend`](super::Report::amend) adds the entries to a report, and counts the resource as invalid for an error.
    pub fn entries(&self, violations: impl IntoIterator<Item = Violation>) -> Vec<Entry<'a>> {
        let context =
            LazyCell::new(|| Context::of(self.id.namespace(), &self.document, self.written.as_ref()));
        let mut locator = Locator::new(&self.document.tree);
        let mut entries = Vec::new();
        for mut violation in violations {
            if self.checker.reports_for(&self.checked.judged, &violation) {
                self.document.renames.apply(&mut violation);
                let place = self.input.place(locator.span(&violation.path, false), &context.quotable);
                let document = Some(self.input.document(self.position));
                entries.push(Entry {
                    subject: context.subject.clone(),
                    document,
                    ..Entry::new(violation, place)
                });
            }
        }
        entries
    }
}
