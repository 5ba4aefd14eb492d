//! Converts and writes a document from its data, so that what the types cannot hold survives.

use super::{Content, Document, WriteError, write};
use crate::{
    diagnostic::{FieldPath, Listing, MAX_LISTED, Rule},
    model::{
        convert::copy,
        resource::{AnyResource, AsResource, Version},
    },
    syntax::{Node, Tags},
};

impl Document<'_> {
    /// Makes the document that [`to_yaml`](super::to_yaml) would write for a resource.
    ///
    /// # Errors
    ///
    /// Fails for a value that a manifest cannot spell, such as an enum number that this release does not know.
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
            self.tree.take(&path.0);
        }
        // A field that is unset in the typed value may hold something that could not be read.
        changes.vacant.retain(|path| self.tree.take(&path.0).is_some_and(|unread| !unread.is_vacant()));
        for (from, to) in &changes.moved {
            if let Some(value) = self.tree.take(&from.0) {
                let overwritten = self.tree.take(&to.0).filter(|unread| !unread.is_vacant());
                changes.dropped.extend(overwritten.map(|_| to.clone()));
                if !self.tree.put(&to.0, value) {
                    changes.dropped.push(from.clone());
                }
            }
        }
        self.tree.put(&FieldPath::dotted("apiVersion").0, Node::text(of_type.api_version));
        if !self.problems.is_empty() {
            self.read_again(Listing::limited());
        }
        [changes.dropped, changes.vacant].concat()
    }

    /// Moves a value of a document of any kind, and returns whether it has. It has not if another is in its place.
    ///
    /// A mapping that only held that value goes too.
    pub fn move_value(&mut self, from: &FieldPath, to: &FieldPath) -> bool {
        let mut tree = self.tree.clone();
        let Some(value) = tree.edit_at(&from.0, |value| value.clone()) else { return false };
        if tree.edit_at(&to.0, |_| ()).is_some() || !tree.rename(&from.0, &to.0, value) {
            return false;
        }
        tree.take(&from.0);
        let parent = &from.0[..from.0.len().saturating_sub(1)];
        if tree.edit_at(parent, |parent| parent.is_map() && parent.entries().is_empty()) == Some(true) {
            tree.take(parent);
        }
        self.tree = tree;
        self.read_again(Listing::limited());
        true
    }

    /// Gives a value of a document of any kind this text, and returns whether there is such a value.
    pub fn set_text(&mut self, path: &FieldPath, text: &str) -> bool {
        let is_there =
            self.tree.edit_at(&path.0, |value| value.data = Node::text(text.to_owned()).data).is_some();
        self.read_again(Listing::limited());
        is_there
    }

    /// Brings the problems up to date with the data, which no longer shows the keys that were written twice.
    pub(crate) fn read_again(&mut self, listing: Listing) {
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
        self.tree.prune(&unheld.iter().map(|path| &path.0[..]).collect::<Vec<_>>());
        self.problems.clear();
        self.read_again(Listing::limited());
        [overwritten, unheld].concat()
    }

    /// Writes the data as YAML, without a leading `---`. Comments and anchors are not data.
    ///
    /// Another tool's document stays as it was written, as that tool may read more into it than kubectl would.
    ///
    /// # Errors
    ///
    /// Fails for a document that did not parse.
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
    ///
    /// # Errors
    ///
    /// Fails for a document that did not parse.
    pub fn to_json(&self) -> Result<String, WriteError> {
        Ok(self.data()?.to_json_pretty())
    }

    /// Writes the data as JSON on one line.
    ///
    /// # Errors
    ///
    /// Fails for a document that did not parse.
    pub fn to_json_line(&self) -> Result<String, WriteError> {
        Ok(self.data()?.to_json())
    }

    /// Returns the data.
    ///
    /// # Errors
    ///
    /// Fails for a document that did not parse, and for data that a `Value` cannot hold.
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
