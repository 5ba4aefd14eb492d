//! A text that has been checked. It keeps little more than the text.

use std::{
    collections::HashSet,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use super::{
    Checker, Subject,
    judge::Judged,
    quotable::Quotable,
    reading::{Job, Outcome},
};
use crate::{
    delivery::ResourceId,
    diagnostic::{Scope, Violation},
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

/// How an input is read.
#[derive(Clone, Debug)]
pub(super) struct Manner {
    pub role: Role,
    /// The kind that a patch is for.
    pub target: Option<Kind>,
    /// For a base, the words that its overlays have.
    pub overlaid: Option<Arc<HashSet<String>>>,
}

impl From<Role> for Manner {
    fn from(role: Role) -> Self {
        Self { role, target: None, overlaid: None }
    }
}

/// A text that has been read, ready for [`Checker::report`].
#[derive(Debug)]
pub struct Input<'a> {
    id: InputId,
    name: String,
    path_in_repository: Option<String>,
    pub(super) manner: Manner,
    pub(super) source: Source<'a>,
    pub(super) skipped: usize,
    pub(super) checked: Vec<Checked>,
}

/// Tells an [`Input`] from every other, also from one of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InputId(usize);

/// A checked document, as an entry remembers it once it has been moved to another place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DocumentRef {
    input: InputId,
    index: u32,
    pub was_read: bool,
    /// Whether it is a whole resource with a value that could not be read.
    pub is_misread: bool,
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
#[derive(Debug, Default)]
pub(super) struct Context {
    pub subject: Option<Arc<Subject>>,
    pub quotable: Arc<Quotable>,
}

impl<'a> Input<'a> {
    /// Takes a text without checking it, so that findings can be [placed](Self::place_of_value) in it.
    pub fn unchecked(name: impl Into<String>, source: Source<'a>) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Self {
            id: InputId(COUNT.fetch_add(1, Ordering::Relaxed)),
            name: name.into(),
            path_in_repository: None,
            manner: Role::Named.into(),
            source,
            skipped: 0,
            checked: Vec::new(),
        }
    }

    pub(super) fn read(checker: &Checker, name: String, source: Source<'a>, manner: Manner) -> Self {
        let mut input = Self { manner, ..Self::unchecked(name, Source::default()) };
        input.read_anew(checker, source);
        input
    }

    pub(super) fn read_anew(&mut self, checker: &Checker, source: Source<'a>) {
        let job = Job { checker, source: &source, manner: &self.manner, is_foreign: OnceLock::new() };
        let Outcome { skipped, checked } = job.run_on_threads().unwrap_or_else(|| job.run());
        self.source = source;
        self.skipped = skipped;
        self.checked = checked;
    }

    /// Frees all but the text, as if it were [unchecked](Self::unchecked).
    pub fn forget_findings(&mut self) {
        self.skipped = 0;
        self.checked = Vec::new();
    }

    pub(super) fn document(&self, index: usize) -> DocumentRef {
        let judged = &self.checked[index].judged;
        DocumentRef {
            input: self.id,
            index: index as u32,
            was_read: judged.was_read,
            // A patch is never read whole, and has no summary.
            is_misread: !judged.was_read && judged.summary.is_some(),
        }
    }

    /// Returns what tells it from every other input. That stays the same when it is read anew.
    pub fn id(&self) -> InputId {
        self.id
    }

    /// Reads its documents, as [`Source::documents`] does.
    pub fn documents(&self) -> impl Iterator<Item = Document<'_>> {
        self.source.documents()
    }

    /// Returns the identities of its resources.
    pub fn identities(&self) -> impl Iterator<Item = &ResourceId> {
        self.checked.iter().filter_map(|checked| Some(&checked.judged.summary.as_ref()?.id))
    }

    /// Whether a document of it may be a resource, and could not be read far enough to tell which.
    pub fn has_unread_documents(&self) -> bool {
        let is_nameless = |checked: &Checked| {
            checked.judged.summary.as_ref().is_none_or(|summary| summary.id.name().is_empty())
        };
        let stops_reading =
            |violation: &Violation| violation.rule.scope() == Scope::Reading && violation.path.0.len() < 3;
        self.manner.role != Role::Fragment
            && self.checked.iter().any(|checked| {
                !checked.judged.was_read
                    && is_nameless(checked)
                    && checked.judged.violations.iter().any(stops_reading)
            })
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

impl Context {
    /// `written` is the document's tree before a repeated key was dropped, if it parsed.
    pub fn of(namespace: &str, document: &Document<'_>, written: Option<&Node<'_>>) -> Self {
        Self {
            subject: Subject::of(document, namespace).map(Arc::new),
            quotable: Arc::new(Quotable::of(document, written)),
        }
    }
}
