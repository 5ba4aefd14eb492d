/// The choice that the writer most likely meant.
pub(crate) fn closest<'a>(written: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = choices.into_iter().filter_map(|choice| Some((similarity(written, choice)?, choice)));
    scored.min().map(|(_, choice)| choice)
}

/// How far apart two words are, if they are near: letter case and punctuation do not count,
/// and a shortened word is near its whole.
pub(crate) fn similarity(written: &str, choice: &str) -> Option<usize> {
    if written.len() > 2 * choice.len() + 8 {
        return None;
    }
    let fold = |word: &str| {
        word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>()
    };
    let (written, choice) = (fold(written), fold(choice));
    let distance = strsim::osa_distance(&written, &choice);
    let shortened = written.len().min(choice.len()) >= 3
        && (choice.starts_with(&written) || written.starts_with(&choice));
    (distance <= (written.len().max(choice.len()) / 3).min(3) || shortened).then_some(distance)
}
