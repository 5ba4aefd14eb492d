//! Turns what a rule wants into edits of the document's text.

use std::{cell::OnceCell, sync::Arc};

use super::{Checker, tabs};
use crate::{
    diagnostic::{Change, Fix, Remedy, Rule, Span, Step, Violation, text::quoted},
    manifest::{Content, Document, Origin},
    model::resource::Kind,
    release::{ENVIRONMENT_LABEL, Mended},
    syntax::{Data, Node},
};

/// Each fix costs a pass over its document. A later round of fixing takes the rest.
const MAX_FIXES_OF_A_DOCUMENT: usize = 100;

/// Works out the fixes of one document.
pub struct Fixer<'f, 'a> {
    checker: &'f Checker,
    origin: &'f Origin<'a>,
    /// The tree as it was written. It is null if the text does not parse.
    written: Node<'a>,
    /// The kind of a whole resource, for which a release has facts.
    kind: Option<Kind>,
    is_editable: OnceCell<bool>,
    attempts_left: usize,
}

impl<'f, 'a> Fixer<'f, 'a> {
    /// Only a resource's text is fixed. A strata record is evidence, which an edit would spoil.
    pub fn for_document(
        checker: &'f Checker,
        document: &'f Document<'a>,
        written: Option<&Node<'a>>,
    ) -> Option<Self> {
        if !matches!(document.content, Content::Resource(_) | Content::Misnamed(_) | Content::Unreadable) {
            return None;
        }
        let written = written.cloned().unwrap_or_else(|| Data::Null.into());
        let kind = document.resource().map(|resource| resource.kind());
        Some(Self::new(checker, document.origin.as_ref()?, written, kind))
    }

    pub fn new(checker: &'f Checker, origin: &'f Origin<'a>, written: Node<'a>, kind: Option<Kind>) -> Self {
        Self {
            checker,
            origin,
            written,
            kind,
            is_editable: OnceCell::new(),
            attempts_left: MAX_FIXES_OF_A_DOCUMENT,
        }
    }

    /// Gives a violation that knows its place its fix, if it can have one.
    pub fn prepare(&mut self, violation: &mut Violation) {
        let wanted = violation.remedy.take().map(|remedy| *remedy);
        let fix = match (wanted, violation.rule) {
            _ if !self.checker.has_fixes => None,
            (Some(Remedy::Wanted { change, is_safe }), _) => self.attempt(|fixer| {
                Some(Mended { is_safe, ..changed(&fixer.written, violation.span(), change)? })
            }),
            (_, Rule::Syntax) if self.is_editable() => tabs::fix(self.checker, self.origin),
            (_, Rule::EnvironmentLabel) if self.kind == Some(Kind::Environment) => {
                let name = self.written.get("metadata").and_then(|metadata| metadata.text_at("name"));
                name.map(str::to_owned).and_then(|name| self.label_with(&name))
            }
            (_, Rule::EnvironmentLabel | Rule::PlatformRefuses | Rule::PlatformIgnores) => {
                self.attempt(|fixer| {
                    fixer.checker.validator.releases.mend(fixer.kind?, &fixer.written, violation)
                })
            }
            _ => None,
        };
        violation.remedy = fix.map(|fix| Box::new(Remedy::Ready(Arc::new(fix))));
    }

    pub fn label_with(&mut self, environment: &str) -> Option<Fix> {
        self.attempt(|fixer| Mended::with_label(&fixer.written, ENVIRONMENT_LABEL, environment))
    }

    fn attempt(&mut self, mend: impl FnOnce(&Self) -> Option<Mended<'a>>) -> Option<Fix> {
        self.attempts_left = self.attempts_left.checked_sub(1)?;
        let Mended { tree, mut title, is_safe } = mend(self).filter(|_| self.is_editable())?;
        title.shrink_to_fit();
        Some(Fix { title, is_safe, ..self.origin.fix(&self.written, &tree)? })
    }

    fn is_editable(&self) -> bool {
        *self.is_editable.get_or_init(|| self.origin.obstacle(&self.written).is_none())
    }
}

/// The place is a span and no path, as a patch or a release's spelling has the field under another path.
fn changed<'a>(written: &Node<'a>, place: Span, change: Change) -> Option<Mended<'a>> {
    let (mut path, is_key) = written.find(&|span| span == place)?;
    let mut tree = written.clone();
    let (value, title) = match change {
        Change::Key(key) => {
            let old = path.0.pop().filter(|_| is_key)?;
            tree.edit_at(&path.0, |parent| rename(parent, &old, key))??;
            return Some(Mended { tree, title: format!("rename it to `{key}`"), is_safe: true });
        }
        _ if is_key => return None,
        Change::Text(text) => {
            (Data::Text(text.clone().into()), format!("write the string {}", quoted(&text)))
        }
        Change::Integer(number) => (Node::number(number).data, format!("write the number `{number}`")),
        Change::Bool(flag) => (Data::boolean(flag), format!("write the boolean `{flag}`")),
        Change::WrapInList => {
            let only = tree.edit_at(&path.0, |node| node.clone())?;
            (Data::List([only].into()), "make it the only entry of a list".to_owned())
        }
    };
    tree.edit_at(&path.0, |node| node.data = value)?;
    Some(Mended { tree, title, is_safe: true })
}

/// Fails if the new key is there already.
fn rename(mapping: &mut Node<'_>, old: &Step, new: &'static str) -> Option<()> {
    let position = mapping.entries().iter().position(|entry| Some(&*entry.key) == old.key());
    let position = position.filter(|_| mapping.get(new).is_none())?;
    mapping.edit_entries(|entries| entries[position].key = new.into())
}
