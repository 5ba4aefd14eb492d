//! What YAML's tags and anchors say of a node, beyond its data.

use std::collections::BTreeMap;

use crate::diagnostic::Span;

#[derive(Clone, Debug, Default)]
pub struct Tags {
    /// The tags that mean something only to another tool, by the span of their node.
    foreign: BTreeMap<Span, String>,
    /// The start and end of each stretch that no edit may touch. They do not overlap.
    frozen: BTreeMap<usize, usize>,
}

impl Tags {
    pub fn insert(&mut self, span: Span, tag: Option<String>) {
        self.foreign.extend(tag.map(|tag| (span, tag)));
    }

    pub fn get(&self, span: Span) -> Option<&str> {
        self.foreign.get(&span).map(String::as_str)
    }

    /// Notes a node whose text does not alone decide one value: an alias, its anchor's value, or a tagged scalar.
    pub fn freeze(&mut self, span: Span) {
        if !self.is_frozen(span) {
            self.frozen.extract_if(span.range(), |_, _| true).for_each(drop);
            self.frozen.insert(span.start(), span.end());
        }
    }

    pub fn is_frozen(&self, span: Span) -> bool {
        self.frozen
            .range(..=span.start())
            .next_back()
            .is_some_and(|(_, &end)| span.start() < end && span.end() <= end)
    }

    pub fn is_empty(&self) -> bool {
        self.foreign.is_empty() && self.frozen.is_empty()
    }
}
