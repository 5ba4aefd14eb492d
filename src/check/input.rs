//! A text that has been checked. It keeps little more than the text.

use std::sync::{Arc, OnceLock};

use super::{
    Checker, Subject,
    judge::Judged,
    quotable::Quotable,
    reading::{Job, Outcome},
};
use crate::{
    manifest::{Document, DocumentId, Source},
    model::resource::Kind,
    syntax::Node,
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
    #[doc(hidden)]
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
        let job = Job { checker: self, source: &source, role, target, is_foreign: OnceLock::new() };
        let Outcome { skipped, checked } = job.run_on_threads().unwrap_or_else(|| job.run());
        Input { name, path_in_repository: None, role, target, source, skipped, checked }
    }

    pub(super) fn context(&self, document: &Document<'_>, written: Option<&Node<'_>>) -> Context {
        Context {
            subject: Subject::of(document, &self.default_namespace).map(Arc::new),
            quotable: Arc::new(Quotable::of(document, written)),
        }
    }
}
