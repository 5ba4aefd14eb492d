//! Converts and writes a document from its data, so that what the types cannot hold survives.

use std::{collections::HashMap, sync::Arc};

use super::{Content, Document, WriteError, write};
use crate::{
    diagnostic::{FieldPath, Listing, MAX_LISTED, Rule, Step, text::bounded},
    model::{
        convert::copy,
        resource::{AnyResource, AsResource, Version},
    },
    syntax::{Data, Entry, Node, Tags},
};

impl Document<'_> {
    /// Makes the document that [`to_yaml`](super::to_yaml) would write for a resource.
    pub fn from_resource(resource: AnyResource) -> Result<Self, WriteError> {
        let tree = write::tree(&resource)?.to_static();
        Ok(Self::holding(tree, Content::Resource(resource)))
    }

    /// Moves a resource to a version, and returns the paths of the fields that it dropped on the way.
    /// Any other document stays as it is.
    #[must_use = "the dropped fields are lost unless you report them"]
    pub fn convert_lossy(&mut self, version: Version) -> Vec<FieldPath> {
        let Content::Resource(resource) = &mut self.content else { return Vec::new() };
        let of_type = resource.kind().in_version(version);
        let mut converted = (of_type.new)();
        let mut changes = copy(resource.parts().message, converted.message_mut());
        *resource = converted;

        // These paths name the fields where they were, so they go before anything moves.
        for path in &changes.dropped {
            take(&mut self.tree, &path.0);
        }
        // A field that is unset in the typed value may hold something that could not be read.
        changes.vacant.retain(|path| take(&mut self.tree, &path.0).is_some_and(|unread| !unread.is_vacant()));
        for (from, to) in &changes.moved {
            if let Some(value) = take(&mut self.tree, &from.0) {
                let overwritten = take(&mut self.tree, &to.0).filter(|unread| !unread.is_vacant());
                changes.dropped.extend(overwritten.map(|_| to.clone()));
                if !put(&mut self.tree, &to.0, value) {
                    changes.dropped.push(from.clone());
                }
            }
        }
        put(&mut self.tree, &FieldPath::dotted("apiVersion").0, Node::text(of_type.api_version));
        if !self.problems.is_empty() {
            self.read_again(Listing::limited());
        }
        [changes.dropped, changes.vacant].concat()
    }

    /// Brings the problems up to date with the data, which no longer shows the keys that were written twice.
    fn read_again(&mut self, listing: Listing) {
        let mut problems = std::mem::take(&mut self.problems);
        problems.retain(|problem| problem.rule == Rule::DuplicateKey);
        *self = Self { origin: self.origin.take(), ..Self::read(self.tree.clone(), listing) };
        self.problems.splice(0..0, problems);
    }

    /// Drops the data that the typed value cannot hold, as a proto encoding must, and returns its paths.
    #[must_use = "the dropped fields are lost unless you report them"]
    pub fn drop_unheld(&mut self) -> Vec<FieldPath> {
        if matches!(self.content, Content::Other) || !self.is_readable() {
            return Vec::new();
        }
        if self.problems.iter().any(|problem| problem.more_like_it > 0) || self.unheld.len() >= MAX_LISTED {
            self.read_again(Listing::unlimited());
        }
        let unread = self.problems.iter().filter(|problem| problem.rule != Rule::DuplicateKey);
        let mut unheld: Vec<_> = unread.map(|problem| &problem.path).chain(&self.unheld).cloned().collect();
        unheld.sort();
        let overwritten = self.overwritten();
        prune(&mut self.tree, &unheld.iter().map(|path| &path.0[..]).collect::<Vec<_>>());
        self.problems.clear();
        self.read_again(Listing::limited());
        [overwritten, unheld].concat()
    }

    /// Writes the data as YAML, without a leading `---`. Comments and anchors are not data.
    ///
    /// Another tool's document stays as it was written, as that tool may read more into it than kubectl would.
    pub fn to_yaml(&self) -> Result<String, WriteError> {
        let (Content::Other, Some(origin)) = (&self.content, &self.origin) else {
            return self.data()?.to_yaml().map_err(WriteError);
        };
        let written = &origin.source.text()[origin.id.piece.range()];
        let has_marker = written.lines().any(|line| line.starts_with("---"));
        if origin.is_whole_yaml && !has_marker && !written.replace("\r\n", "").contains(['\r', '\u{feff}']) {
            return Ok(written.lines().flat_map(|line| [line, "\n"]).collect());
        }
        self.tree.to_tagged_yaml(origin.tags.as_deref().unwrap_or(&Tags::default())).map_err(WriteError)
    }

    /// Writes the data as indented JSON, with its key order and the text of its numbers.
    pub fn to_json(&self) -> Result<String, WriteError> {
        Ok(self.data()?.to_json_pretty())
    }

    /// Writes the data as JSON on one line.
    pub fn to_json_line(&self) -> Result<String, WriteError> {
        Ok(self.data()?.to_json())
    }

    /// Returns the data.
    pub fn to_value(&self) -> Result<serde_json::Value, WriteError> {
        self.data()?.to_value().map_err(|error| WriteError(error.to_string()))
    }

    fn data(&self) -> Result<&Node<'_>, WriteError> {
        match self.content {
            Content::Unreadable => Err(WriteError("the document could not be read".to_owned())),
            _ => Ok(&self.tree),
        }
    }
}

fn child<'t, 'a>(node: &'t mut Node<'a>, step: &Step) -> Option<&'t mut Node<'a>> {
    match (&mut node.data, step) {
        (Data::List(items), Step::Index(index)) => Arc::make_mut(items).get_mut(*index),
        (Data::Map(entries), Step::Field(key)) => {
            Arc::make_mut(entries).iter_mut().find(|entry| entry.key == *key).map(|entry| &mut entry.value)
        }
        _ => None,
    }
}

/// Removes what the paths lead to, all in one pass.
fn prune(node: &mut Node<'_>, paths: &[&[Step]]) {
    let (mut by_key, mut by_index) = (HashMap::<&str, Vec<_>>::new(), HashMap::<usize, Vec<_>>::new());
    for (step, rest) in paths.iter().filter_map(|path| path.split_first()) {
        match step {
            Step::Field(key) => by_key.entry(key).or_default().push(rest),
            Step::Key(key) => by_key.entry(key).or_default().push(rest),
            Step::Index(index) => by_index.entry(*index).or_default().push(rest),
        }
    }
    let stays = |child: &mut Node<'_>, below: Option<&Vec<&[Step]>>| {
        below
            .inspect(|below| prune(child, below))
            .is_none_or(|below| below.iter().all(|rest| !rest.is_empty()))
    };
    node.edit_entries(|entries| {
        entries.retain_mut(|entry| stays(&mut entry.value, by_key.get(&*bounded(&entry.key))))
    });
    if let Data::List(items) = &mut node.data {
        let numbered = items.iter().cloned().enumerate();
        *items = numbered
            .filter_map(|(index, mut item)| stays(&mut item, by_index.get(&index)).then_some(item))
            .collect();
    }
}

fn take<'a>(node: &mut Node<'a>, path: &[Step]) -> Option<Node<'a>> {
    match path {
        [Step::Field(key)] => node.edit_entries(|entries| {
            entries.iter().position(|entry| entry.key == *key).map(|index| entries.remove(index).value)
        })?,
        _ => take(child(node, path.first()?)?, &path[1..]),
    }
}

/// Fails if something other than a mapping is in the way.
fn put<'a>(node: &mut Node<'a>, path: &[Step], value: Node<'a>) -> bool {
    let Some((step, rest)) = path.split_first() else {
        *node = value;
        return true;
    };
    if node.is_null() {
        *node = Node::map([]);
    }
    if let Step::Field(key) = step
        && node.get(key).is_none()
    {
        node.edit_entries(|entries| entries.push(Entry::new(key.clone(), Data::Null.into())));
    }
    child(node, step).is_some_and(|child| put(child, rest, value))
}
