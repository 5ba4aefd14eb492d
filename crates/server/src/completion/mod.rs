//! Completes keys and values from the contract's tables, and the names of resources from the workspace.

mod sketch;
mod snippet;
mod subject;

use std::{collections::BTreeSet, ops::Range};

use blanketops_contract::{
    Kind, Version,
    delivery::{ENVIRONMENT_LABEL, ResourceId, TYPE_LABEL},
    schema::{Description, describe_for},
};
use lsp_types::{
    CompletionItem, CompletionItemKind, Documentation, InsertTextFormat, MarkupContent, MarkupKind, TextEdit,
};
use sketch::{CURSOR, ENTRY, NodeId, Sketch};
use subject::{Spot, Subject};

use crate::{hover::field_text, references::may_share_a_namespace, session::RequestedFile};

pub fn at(view: &RequestedFile<'_>, offset: usize) -> Option<Vec<CompletionItem>> {
    let text = &*view.lines.text;
    let around = view.lines.document_at(offset);
    let typed = word_at(text, offset);
    let marked = [text.get(around.start..typed.start)?, CURSOR, text.get(typed.end..around.end)?].concat();
    let sketch = Sketch::of(&marked);
    let cursor = sketch.cursor()?;
    let is_quoted = text[..typed.start].ends_with(['"', '\'']);
    let completion = Completion { view, sketch: &sketch, cursor, is_quoted };

    let mut items = completion.items()?;
    let range = view.lines.range(typed);
    for (rank, item) in items.iter_mut().enumerate() {
        let new_text = item.insert_text.take().unwrap_or_else(|| item.label.clone());
        item.text_edit = Some(TextEdit::new(range, new_text).into());
        item.sort_text = Some(format!("{rank:05}"));
    }
    Some(items)
}

/// What may be a key, a name, an `apiVersion` or a JSON pointer, around an offset.
fn word_at(text: &str, offset: usize) -> Range<usize> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "-._/".contains(c);
    text[..offset].trim_end_matches(is_part).len()
        ..text.len() - text[offset..].trim_start_matches(is_part).len()
}

struct Completion<'c> {
    view: &'c RequestedFile<'c>,
    sketch: &'c Sketch<'c>,
    cursor: NodeId,
    is_quoted: bool,
}

impl Completion<'_> {
    fn items(&self) -> Option<Vec<CompletionItem>> {
        let node = self.sketch.node(self.cursor);
        let is_key = node.key == CURSOR;
        if node.parent == 0 && matches!(node.key, "apiVersion" | "kind") {
            return Some(self.identities(node.key));
        }
        let holder = if is_key { node.parent } else { self.cursor };
        let patched = self.view.workspace.patched_kind(self.view.path);
        let Some(subject) = Subject::of(self.sketch, holder, patched) else {
            return (holder == 0).then(|| self.beginnings());
        };
        let whole =
            describe_for(subject.kind, subject.version, self.view.workspace.releases_for(self.view.path));
        let Spot::Field(keys) = &subject.spot else {
            let mut items = Vec::new();
            add_pointers(&whole, "", &mut items);
            return Some(items);
        };
        match keys[..] {
            ["metadata", "labels"] if is_key => {
                return Some(
                    self.unwritten([ENVIRONMENT_LABEL, TYPE_LABEL].map(|label| self.key(label, ": "))),
                );
            }
            ["metadata", "labels", ENVIRONMENT_LABEL] => {
                return Some(self.names(Kind::Environment, subject.namespace));
            }
            _ => {}
        }
        let mut fields = vec![&whole];
        for key in keys.iter().filter(|key| **key != ENTRY) {
            fields.push(fields.last()?.field(key)?);
        }
        let field = fields.pop()?;
        let lacks_its_dash = field.type_name.starts_with("[]") && keys.last() != Some(&ENTRY);
        let mut items = if field.fields.is_empty() {
            // A reference that is a mapping has the name under the key `name`.
            let naming =
                fields.pop().filter(|_| field.name == "name" && field.references.is_none()).unwrap_or(field);
            self.values(field, naming, subject.namespace)
        } else if is_key && !field.type_name.starts_with("map[") {
            self.keys(field, keys.is_empty())
        } else {
            Vec::new()
        };
        for item in items.iter_mut().filter(|_| lacks_its_dash) {
            let text = item.insert_text.as_ref().unwrap_or(&item.label);
            item.insert_text = Some(if is_key { format!("- {text}") } else { format!("[{text}]") });
        }
        Some(items)
    }

    /// What a document without a kind may begin with. One with any other key is another tool's.
    fn beginnings(&self) -> Vec<CompletionItem> {
        let others: Vec<_> =
            self.sketch.children(0).map(|(_, node)| node.key).filter(|key| *key != CURSOR).collect();
        if !others.iter().all(|key| matches!(*key, "apiVersion" | "kind")) {
            return Vec::new();
        }
        let releases = self.view.workspace.releases_for(self.view.path);
        let has_tab_stops = self.view.editor.takes_snippets;
        let snippet = |&kind: &Kind| CompletionItem {
            kind: Some(CompletionItemKind::SNIPPET),
            insert_text: Some(snippet::of(kind, releases, has_tab_stops)),
            insert_text_format: has_tab_stops.then_some(InsertTextFormat::SNIPPET),
            ..CompletionItem::new_simple(kind.name().to_owned(), "a BlanketOps resource".to_owned())
        };
        let snippets = Kind::ALL.iter().filter(|_| others.is_empty() && !self.is_quoted).map(snippet);
        snippets.chain(self.unwritten(["apiVersion", "kind"].map(|key| self.key(key, ": ")))).collect()
    }

    /// The values of `apiVersion` or of `kind` that fit the other one.
    fn identities(&self, key: &str) -> Vec<CompletionItem> {
        let api_version = self.sketch.text(0, &["apiVersion"]);
        let written = self.sketch.text(0, &["kind"]);
        let fits = |kind: &&Kind| {
            (written.is_empty() || written == kind.name())
                && (api_version.is_empty() || api_version.starts_with(kind.group()))
        };
        let kinds = Kind::ALL.iter().filter(fits);
        if key == "kind" {
            return kinds.map(|kind| value(kind.name(), "")).collect();
        }
        let groups: BTreeSet<_> = kinds.map(|kind| kind.group()).collect();
        let of_version = |version: &Version| {
            Vec::from_iter(groups.iter().map(|group| value(&format!("{group}/{version}"), "")))
        };
        Version::ALL.iter().flat_map(of_version).collect()
    }

    /// Required keys come first. The status is the platform's to write.
    fn keys(&self, parent: &Description, is_top: bool) -> Vec<CompletionItem> {
        let mut fields: Vec<_> =
            parent.fields.iter().filter(|field| !(is_top && field.name == "status")).collect();
        fields.sort_by_key(|field| !field.required);
        let items = fields.into_iter().map(|field| {
            let is_single = field.fields.is_empty() && !field.type_name.contains('[');
            let required = if field.required { ", required" } else { "" };
            CompletionItem {
                detail: Some(format!("{}{required}", field.type_name)),
                documentation: Some(markdown(field_text(field))),
                ..self.key(field.name, if is_single { ": " } else { ":" })
            }
        });
        let identity = ["apiVersion", "kind"].into_iter().filter(|_| is_top).map(|key| self.key(key, ": "));
        self.unwritten(identity.chain(items))
    }

    fn key(&self, key: &str, colon: &str) -> CompletionItem {
        let has_colon = self.sketch.node(self.cursor).value.is_some();
        CompletionItem {
            label: key.to_owned(),
            kind: Some(CompletionItemKind::FIELD),
            insert_text: (!has_colon && !self.is_quoted).then(|| format!("{key}{colon}")),
            ..CompletionItem::default()
        }
    }

    /// Leaves out the keys that stand beside the cursor already.
    fn unwritten(&self, keys: impl IntoIterator<Item = CompletionItem>) -> Vec<CompletionItem> {
        let parent = self.sketch.node(self.cursor).parent;
        let written: BTreeSet<_> = self.sketch.children(parent).map(|(_, node)| node.key).collect();
        keys.into_iter().filter(|item| !written.contains(&*item.label)).collect()
    }

    /// `naming` is the field that may refer to a resource.
    fn values(&self, field: &Description, naming: &Description, namespace: &str) -> Vec<CompletionItem> {
        match naming.references {
            Some(kind) => self.names(kind, if naming.any_namespace { "" } else { namespace }),
            None => choices(field).map(|(choice, meaning)| value(choice, meaning)).collect(),
        }
    }

    fn names(&self, kind: Kind, namespace: &str) -> Vec<CompletionItem> {
        let mut names = BTreeSet::new();
        let mut add = |id: &ResourceId| {
            if id.kind() == kind && !id.name().is_empty() && may_share_a_namespace(id.namespace(), namespace)
            {
                names.insert(id.name().to_owned());
            }
        };
        for (_, input) in self.view.workspace.plain_files() {
            input.identities().for_each(&mut add);
            // A base is not read as whole resources, so its names are looked up here.
            if input.identities().next().is_none() && input.text().contains(kind.name()) {
                input
                    .documents()
                    .filter_map(|document| document.resource().map(ResourceId::of))
                    .for_each(|id| add(&id));
            }
        }
        let item = |name| CompletionItem {
            kind: Some(CompletionItemKind::REFERENCE),
            ..CompletionItem::new_simple(name, kind.name().to_owned())
        };
        names.into_iter().map(item).collect()
    }
}

/// The values that a field can have, each with its meaning, if they are few.
fn choices(field: &Description) -> impl Iterator<Item = (&str, &str)> {
    let flags = [("true", ""), ("false", "")].into_iter().filter(|_| field.type_name == "boolean");
    let runtimes = field.runtimes.iter().map(|runtime| (runtime.as_str(), ""));
    field.values.iter().copied().chain(flags).chain(runtimes)
}

fn value(choice: &str, meaning: &str) -> CompletionItem {
    CompletionItem {
        label: choice.to_owned(),
        kind: Some(CompletionItemKind::ENUM_MEMBER),
        detail: (!meaning.is_empty()).then(|| meaning.to_owned()),
        documentation: (!meaning.is_empty()).then(|| markdown(meaning.to_owned())),
        ..CompletionItem::default()
    }
}

/// The JSON pointer of each field that is in no list.
fn add_pointers(parent: &Description, outer: &str, items: &mut Vec<CompletionItem>) {
    for field in parent.fields.iter().filter(|field| !(outer.is_empty() && field.name == "status")) {
        let pointer = format!("{outer}/{}", field.name);
        items.push(value(&pointer, field.doc));
        if !field.type_name.contains('[') {
            add_pointers(field, &pointer, items);
        }
    }
}

fn markdown(value: String) -> Documentation {
    Documentation::MarkupContent(MarkupContent { kind: MarkupKind::Markdown, value })
}
