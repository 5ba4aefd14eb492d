//! Shows text that came from a manifest without leaking credentials or steering a terminal.

pub(crate) mod parse_error;
mod redact;
mod suggest;

use std::{borrow::Cow, fmt};

pub(crate) use parse_error::ParseEnumError;
pub use redact::{redact, redact_credentials};
pub use suggest::closest;
pub(crate) use suggest::is_respelling;

/// Returns the text on one line, with credentials masked and control and invisible characters escaped.
///
/// ```
/// use blanketops_contract::text::printable;
///
/// assert_eq!(printable("https://bot:pw@example.com\n"), "https://******@example.com\\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    let text = redact(text);
    if !text.contains(is_unseen) && !text.contains("##[") {
        return text;
    }
    let mut shown = String::new();
    for c in text.chars() {
        if is_unseen(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    // CI runners take `##[` anywhere in a line for the start of a command.
    shown.replace("##[", "##\\[").into()
}

/// Whether a character acts on a terminal, reorders text, or passes for a space or for nothing.
///
/// ```
/// use blanketops_contract::text::is_unseen;
///
/// assert!(is_unseen('\u{a0}') && !is_unseen(' '));
/// ```
pub fn is_unseen(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// The start of a name or key. No valid one is longer, and every violation below it gets a copy.
pub(crate) fn bounded(text: &str) -> Cow<'_, str> {
    const MAX_BYTES: usize = 512;
    if text.len() <= MAX_BYTES {
        return text.into();
    }
    // A URL that is cut before its `@` could no longer be masked.
    let start = &text[..text.floor_char_boundary(MAX_BYTES)];
    format!("{}…", start.split(':').next().unwrap_or(start)).into()
}

/// Returns a value as a message shows it: printable, short and in backticks.
///
/// ```
/// use blanketops_contract::text::quoted;
///
/// assert_eq!(quoted("a\tb"), "`a\\tb`");
/// ```
pub fn quoted(text: &str) -> String {
    let text = printable(text);
    match text.char_indices().nth(80) {
        Some((cut, _)) => format!("`{}…`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

/// "`a`, `b` or `c`".
pub(crate) fn one_of<'a>(choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<_> = choices.into_iter().map(quoted).collect();
    match choices.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => choices.concat(),
    }
}

/// Help for a value that is none of the choices.
pub(crate) fn choose_from<'a>(written: &str, choices: impl Iterator<Item = &'a str> + Clone) -> String {
    match (hidden_cause(written), closest(written, choices.clone())) {
        (Some(cause), _) => format!("{cause}; use {}", one_of(choices)),
        (_, Some(likely)) => format!("did you mean `{likely}`? Use {}", one_of(choices)),
        _ => format!("use {}", one_of(choices)),
    }
}

/// What to do about a text in which another tool has yet to fill something in.
pub(crate) fn placeholder_in(text: &str) -> Option<&'static str> {
    Some(if text.starts_with("ENC[") {
        SOPS_HELP
    } else if text.contains("{{") || text.contains("${") {
        "this looks like an unrendered template: render it first"
    } else if text.contains("<path:") {
        "this looks like a placeholder of argocd-vault-plugin: render it first"
    } else {
        return None;
    })
}

pub(crate) const SOPS_HELP: &str =
    "SOPS has encrypted this file: decrypt it first, as in `sops decrypt FILE | blanketops check -`";

/// Why a text is not what it looks like, if its writer probably cannot see that.
pub(crate) fn hidden_cause(text: &str) -> Option<&'static str> {
    Some(if let Some(placeholder) = placeholder_in(text) {
        placeholder
    } else if text.contains(['\u{a0}', '\u{202f}']) {
        "it holds a no-break space: type a plain one"
    } else if text.contains(['‘', '’', '“', '”']) {
        "it holds curly quotes: type straight ones"
    } else if text.trim() != text {
        "it begins or ends with white space: remove that"
    } else if text.contains(is_unseen) {
        "it holds an invisible character: type it again"
    } else {
        return None;
    })
}

/// Writes each item on a line, with no final line break.
pub(crate) fn write_lines(f: &mut fmt::Formatter<'_>, items: &[impl fmt::Display]) -> fmt::Result {
    items
        .iter()
        .enumerate()
        .try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { "\n" }))
}

/// Returns "1 file" or "2 files".
///
/// ```
/// use blanketops_contract::text::counted;
///
/// assert_eq!([counted(1, "file"), counted(2, "file")], ["1 file", "2 files"]);
/// ```
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Escapes the characters in a JSON text's strings that [act on a terminal or reorder text](is_unseen). It means the same.
///
/// ```
/// use blanketops_contract::text::escape_unseen;
///
/// assert_eq!(escape_unseen("\"a\u{202e}\""), r#""a\u202e""#);
/// ```
pub fn escape_unseen(json: &str) -> Cow<'_, str> {
    let needs_escape = |c: char| c != '\n' && is_unseen(c);
    if !json.contains(needs_escape) {
        return json.into();
    }
    let escaped = |c| if needs_escape(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    json.chars().map(escaped).collect()
}
