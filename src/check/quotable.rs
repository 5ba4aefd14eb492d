//! What a report may show of the text around a finding.

use super::ours::is_only_ours;
use crate::{
    diagnostic::{Span, text::redact},
    manifest::{Content, Document},
    model::reflect::Format,
    syntax::Node,
};

/// One document's text, less its secrets. It holds for every finding in that document, whichever rule is silenced.
#[derive(Debug, Default)]
pub struct Quotable {
    /// Empty for a document that is, or may be, another tool's.
    pub extent: Span,
    /// The credentials within it, in order.
    pub secrets: Vec<Span>,
}

impl Quotable {
    /// `written` is the document's tree before a repeated key was dropped, if it parsed.
    pub fn of(document: &Document<'_>, written: Option<&Node<'_>>) -> Self {
        let Some(origin) = &document.origin else { return Self::default() };
        let text = origin.source.text();
        let Some(tree) = written else {
            let is_ours = is_only_ours(&text[origin.id.piece.range()]);
            return Self {
                extent: if is_ours { origin.id.piece } else { Span::default() },
                secrets: Vec::new(),
            };
        };
        // Without a `---` between them, another tool's resource and one of ours are one document.
        let mut kinds =
            tree.entries().iter().filter(|entry| entry.key == "kind").map(|entry| entry.value.as_text());
        let first_kind = kinds.next();
        if matches!(document.content, Content::Other | Content::Unreadable)
            || kinds.any(|kind| Some(kind) != first_kind)
        {
            let is_ours = is_only_ours(&text[tree.span.range()]);
            return if is_ours { Self::within(tree, text) } else { Self::default() };
        }
        Self::within(tree, text)
    }

    pub fn within(tree: &Node<'_>, text: &str) -> Self {
        let mut secrets = Vec::new();
        find_secrets(tree, text, &mut secrets);
        secrets.sort_unstable();
        secrets.dedup();
        let margin =
            text[..tree.span.start()].bytes().rev().take(256).take_while(|byte| b" -".contains(byte)).count();
        Self { extent: Span::new(tree.span.start() - margin, tree.span.end()), secrets }
    }
}

fn find_secrets(node: &Node<'_>, text: &str, secrets: &mut Vec<Span>) {
    node.items().iter().for_each(|item| find_secrets(item, text, secrets));
    node.entries().iter().for_each(|entry| find_secrets(&entry.value, text, secrets));
    let Some(value) = node.as_text().filter(|value| value.contains(['@', '?', ':'])) else { return };
    let masked = redact(value);
    if masked == value && !Format::GitUrl.holds_credentials(value) {
        return;
    }
    // An escape or a line break keeps the masked characters from being found in the text, so all of it is hidden.
    let start =
        text.get(node.span.range()).and_then(|written| written.find(value)).map(|at| node.span.start() + at);
    let mut differing = value.char_indices().zip(masked.chars()).filter(|((_, c), shown)| c != shown);
    secrets.push(match (start, differing.next(), differing.last()) {
        (Some(start), Some(((first, _), _)), Some(((last, c), _))) => {
            Span::new(start + first, start + last + c.len_utf8())
        }
        _ => node.span,
    });
}
