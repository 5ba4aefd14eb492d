//! The characters and escapes that kubectl's parser refuses, or takes for something else.

use std::ops::Range;

use super::{Verdict, object};

/// Checks a stretch of text. `is_quoted_value` tells whether it is one, with its quotes.
pub fn check(text: &str, range: Range<usize>, is_quoted_value: bool) -> Verdict {
    for (at, c) in text[range.clone()].char_indices().map(|(at, c)| (range.start + at, c)) {
        let what = match c {
            '\t' | '\n' | '\r' => continue,
            // Between two other characters in quotes, kubectl keeps these two line breaks as they are.
            '\u{2028}' | '\u{2029}' if is_quoted_value && stands_between_words(text, at, c) => continue,
            '\u{85}' | '\u{2028}' | '\u{2029}' => "takes it for a line break",
            '\u{fffe}' | '\u{ffff}' => "refuses it",
            _ if c.is_control() => "refuses it",
            _ => continue,
        };
        let code = u32::from(c);
        return object(
            at,
            format!("there is an invisible U+{code:04X} here, and kubectl {what}"),
            format!("remove it, or write `\\u{code:04X}` inside double quotes"),
        );
    }
    Ok(())
}

fn stands_between_words(text: &str, at: usize, c: char) -> bool {
    let is_ordinary = |other: char| !other.is_whitespace() && !matches!(other, '\\' | '-' | '.');
    text[..at].ends_with(is_ordinary) && text[at + c.len_utf8()..].starts_with(is_ordinary)
}

/// Checks the escapes of a double-quoted scalar for the two that JSON has and kubectl's YAML lacks.
pub fn check_escapes(text: &str, range: Range<usize>) -> Verdict {
    let mut at = range.start;
    while let Some(found) = text.get(at..range.end).and_then(|rest| rest.find('\\')) {
        at += found;
        let escape = &text[at + 1..range.end];
        if escape.starts_with('/') {
            return object(at, "kubectl refuses the escape `\\/` in YAML", "write `/` alone");
        }
        let code = escape.strip_prefix('u').and_then(|digits| u32::from_str_radix(digits.get(..4)?, 16).ok());
        if code.is_some_and(|code| char::from_u32(code).is_none()) {
            let help = "write the character itself, or `\\U` and its eight digits";
            return object(at, "kubectl refuses a surrogate pair in YAML", help);
        }
        at += 1 + escape.chars().next().map_or(0, char::len_utf8);
    }
    Ok(())
}
