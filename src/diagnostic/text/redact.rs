use std::borrow::Cow;

/// An `http(s)` user name this long is taken for a token.
const TOKEN_LENGTH: usize = 20;

/// Masks the credentials of every URL in a text with one `*` for each character, so columns stay true.
///
/// It errs on the side of masking: a malformed URL leaks as much as a valid one.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let (mut copied, mut searched) = (0, 0);
    for (at, sign) in at_signs(text) {
        if let Some(start) = credentials_start(&text[searched..at], &text[at + sign..]) {
            masked.push_str(&text[copied..searched + start]);
            masked.extend(text[searched + start..at].chars().map(|_| '*'));
            copied = at;
        } else if copied > 0 && copied + sign >= searched && !text[searched..at].contains(ends_word) {
            // The password itself held an `@`.
            masked.extend(text[copied..at].chars().map(|_| '*'));
            copied = at;
        }
        searched = at + sign;
    }
    if copied == 0 { text.into() } else { (masked + &text[copied..]).into() }
}

/// The offset and length of each `@`, written out or as an escape.
fn at_signs(text: &str) -> impl Iterator<Item = (usize, usize)> {
    memchr::memchr2_iter(b'@', b'\\', text.as_bytes()).filter_map(|at| {
        ["@", "\\u0040", "\\x40"]
            .iter()
            .find(|sign| text[at..].starts_with(*sign))
            .map(|sign| (at, sign.len()))
    })
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || c == '"'
}

/// Where the credentials begin in the text before an `@`.
fn credentials_start(before: &str, after: &str) -> Option<usize> {
    let scheme_end =
        ["://", ":\\/\\/"].iter().filter_map(|mark| Some(before.rfind(mark)? + mark.len())).max();
    if let Some(start) = scheme_end {
        let user = &before[start..];
        let authority = user.split(|c| c == '/' || ends_word(c)).next().unwrap_or_default();
        let has_password = authority.split_once(':').is_some_and(|(_, rest)| rest.parse::<u16>().is_err());
        let is_one_word = !user.contains(ends_word);
        if (has_password && !user.contains('\n'))
            || (is_one_word && (user.contains(':') || user.chars().count() >= TOKEN_LENGTH))
        {
            return Some(start);
        }
    }
    let word = before.rsplit(ends_word).next().unwrap_or_default().trim_start_matches(['\'', '`']);
    let is_digest = ["sha256:", "sha384:", "sha512:"].iter().any(|start| after.starts_with(start));
    (word.contains(':') && !word.contains("//") && !is_digest).then(|| before.len() - word.len())
}

#[cfg(test)]
mod tests {
    use super::redact;

    #[test]
    fn masks_credentials() {
        for (text, masked) in [
            ("url: https://bot:pw@host/x", "url: https://******@host/x"),
            ("https://aaaaabbbbbcccccddddd@host", "https://********************@host"),
            ("https://bot:p@w@host/x", "https://*******@host/x"),
            ("https://bot:p/w x@host/x", "https://*********@host/x"),
            (r#"{"a":"https:\/\/b:pw@host"}"#, r#"{"a":"https:\/\/****@host"}"#),
            (r"https://b:pw\u0040host", r"https://****\u0040host"),
            ("'bot:pw@host:x.git'", "'******@host:x.git'"),
            ("u:p@sha256.example.com:a", "***@sha256.example.com:a"),
            ("ssh://a:é@h ssh://b:2@h", "ssh://***@h ssh://***@h"),
        ] {
            assert_eq!(redact(text), masked);
        }
    }

    #[test]
    fn leaves_the_rest() {
        for text in [
            "url: git@host:x.git",
            "ssh://git@host:22/x",
            "nginx:1.27@sha256:ab",
            r#"{"url":"https://host:8443/x","email":"a@b"}"#,
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
