/// Returns the choice that the writer most likely meant, if one is near.
///
/// ```
/// use blanketops_contract::text::closest;
///
/// assert_eq!(closest("stagign", ["staging", "testing"]), Some("staging"));
/// ```
pub fn closest<'a>(written: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut choices: Vec<_> =
        choices.into_iter().filter(|choice| written.len() <= 2 * choice.len() + 8).collect();
    choices.sort_unstable();
    choices.dedup();
    let written = if choices.is_empty() { return None } else { fold(written) };
    let scored = choices.into_iter().filter_map(|choice| Some((distance(&written, &fold(choice))?, choice)));
    scored.min().map(|(_, choice)| choice)
}

/// Whether two words differ only in letter case and punctuation.
pub(crate) fn is_respelling(written: &str, choice: &str) -> bool {
    folded(written).eq(folded(choice))
}

fn folded(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

fn fold(word: &str) -> String {
    if word.is_ascii() {
        let mut folded = word.to_ascii_lowercase();
        folded.retain(|c| c.is_ascii_alphanumeric());
        return folded;
    }
    folded(word).collect()
}

/// How far apart two folded words are, if they are near. A shortened word is near its whole.
fn distance(a: &str, b: &str) -> Option<usize> {
    let allowed = (a.len().max(b.len()) / 3).min(3);
    let lengths_differ_by = a.len().abs_diff(b.len());
    if a.len().min(b.len()) >= 3 && (a.starts_with(b) || b.starts_with(a)) {
        return Some(lengths_differ_by);
    }
    // What the words share at their ends changes nothing, and is most of two long names.
    let shared = |a: &mut dyn Iterator<Item = char>, b: &mut dyn Iterator<Item = char>| -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
    };
    let start = shared(&mut a.chars(), &mut b.chars());
    let a = &a[start..];
    let b = &b[start..];
    let end = shared(&mut a.chars().rev(), &mut b.chars().rev());
    let distance = (lengths_differ_by <= allowed)
        .then(|| strsim::osa_distance(&a[..a.len() - end], &b[..b.len() - end]));
    distance.filter(|&distance| distance <= allowed)
}
