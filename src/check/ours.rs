//! Tells from its words alone whether a text that does not parse was meant for this contract.

use crate::syntax::Source;

const OUR_WORDS: [&str; 2] = ["blanketops.dev", "strata.huybrechts.xyz"];

/// How far from the word `apiVersion` its value is looked for.
const REACH: usize = 80;

/// Whether the text names one of our groups as an `apiVersion` does. A label of ours on another tool's kind does not count.
pub fn might_be_ours(source: &Source<'_>) -> bool {
    let text = source.text();
    // NULs stand between the letters of UTF-16 that lacks its byte order mark.
    source.is_oversized()
        || names_a_group(text)
        || (text.contains('\0') && names_a_group(&text.replace('\0', "")))
}

fn names_a_group(text: &str) -> bool {
    let mut mentions = OUR_WORDS.iter().flat_map(|word| text.match_indices(word));
    mentions.any(|(at, word)| {
        let after = text[at + word.len()..].trim_start_matches(['\\', '/']).as_bytes();
        let before = text[text.ceil_char_boundary(at.saturating_sub(REACH))..at].rsplit(['\n', ',']).next();
        matches!(after, [b'v', b'0'..=b'9', ..] | [b'{' | b'$', ..])
            || before.is_some_and(|key| key.contains("apiVersion"))
    })
}

/// Whether it has an `apiVersion`, and none of another tool's.
pub fn is_only_ours(text: &str) -> bool {
    let is_ours = |(at, _): (usize, &str)| {
        let line =
            text[at..text.floor_char_boundary(at + REACH)].split(['\n', ',']).next().unwrap_or_default();
        OUR_WORDS.iter().any(|word| line.contains(word))
    };
    text.contains("apiVersion") && text.match_indices("apiVersion").all(is_ours)
}
