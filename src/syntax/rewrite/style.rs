//! Writes a value as the text around it is written.

use crate::syntax::{
    Data, Node, reads_as_text,
    yaml_writer::{double_quoted, one_line},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Block,
    Flow,
    Json,
}

impl Style {
    /// The style of what a node holds.
    pub fn within(self, node: &Node<'_>, written: &str) -> Self {
        let is_bracketed = (node.is_map() || node.is_list()) && written.starts_with(['{', '[']);
        match self {
            Self::Block if is_bracketed && node.is_map() && written[1..].trim_start().starts_with('"') => {
                Self::Json
            }
            Self::Block if is_bracketed => Self::Flow,
            _ => self,
        }
    }

    /// A string keeps the quotes of the one that it replaces.
    pub fn in_place_of(self, written: &str, new: &Node<'_>) -> String {
        match (written.chars().next(), new.as_text()) {
            (Some('"'), Some(text)) => double_quoted(text),
            (Some('\''), Some(text)) if double_quoted(text).len() == text.len() + 2 => {
                format!("'{}'", text.replace('\'', "''"))
            }
            (_, Some(text)) if self == Self::Json && reads_as_text(written) => Self::Flow.text(text),
            _ => self.inline(new),
        }
    }

    pub fn text(self, text: &str) -> String {
        match self {
            Self::Block => one_line(text),
            Self::Flow if !text.contains([',', '[', ']', '{', '}', '?', ':']) => one_line(text),
            Self::Flow | Self::Json => double_quoted(text),
        }
    }

    /// A value on one line.
    pub fn inline(self, node: &Node<'_>) -> String {
        let inner = if self == Self::Block { Self::Flow } else { self };
        match &node.data {
            Data::Text(text) => self.text(text),
            Data::List(items) => {
                format!("[{}]", items.iter().map(|item| inner.inline(item)).collect::<Vec<_>>().join(", "))
            }
            Data::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|entry| format!("{}: {}", inner.text(&entry.key), inner.inline(&entry.value)));
                format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
            _ => node.to_json(),
        }
    }
}

/// Whether its span is all of its spelling, which does not hold for a block scalar or a missing value.
pub fn is_simple_scalar(node: &Node<'_>, written: &str) -> bool {
    match node.scalar_text() {
        Some(value) => {
            value == written || written.starts_with(['"', '\'']) && !written.contains(['\n', '\r'])
        }
        None => node.is_null() && matches!(written, "null" | "Null" | "NULL" | "~"),
    }
}
