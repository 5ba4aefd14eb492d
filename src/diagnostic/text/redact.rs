use std::{borrow::Cow, ops::Range};

/// An `http(s)` user name this long is taken for a token.
const TOKEN_LENGTH: usize = 20;

/// A query parameter with one of these in its name holds a secret.
const SECRET_PARAMETERS: [&str; 12] = [
    "token",
    "secret",
    "pass",
    "pwd",
    "key",
    "sig",
    "auth",
    "credential",
    "code",
    "jwt",
    "session",
    "access",
];

/// A shorter part of a path is taken for a name.
const MIN_TOKEN: usize = 16;

/// Masks the credentials of every URL in a text with one `*` for each character, so columns stay true.
///
/// It errs on the side of masking: a malformed URL leaks as much as a valid one.
///
/// ```
/// use blanketops_contract::text::redact;
///
/// assert_eq!(redact("https://bot:pw@example.com"), "https://******@example.com");
/// ```
pub fn redact(text: &str) -> Cow<'_, str> {
    let text = redact_credentials(text);
    let tokens = path_tokens(&text).collect();
    masked(text, tokens)
}

/// Like [`redact`], and leaves the paths of URLs as they are.
///
/// ```
/// use blanketops_contract::text::redact_credentials;
///
/// assert!(!redact_credentials("clone https://bot:pw@example.com/a").contains("pw"));
/// ```
pub fn redact_credentials(text: &str) -> Cow<'_, str> {
    let text = mask_users(text);
    let secrets = cut_passwords(&text).chain(query_secrets(&text)).collect();
    masked(text, secrets)
}

/// Each part of a URL's path that looks random. In the URL of a webhook, a long one with a digit is enough.
fn path_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut searched = 0;
    memchr::memmem::find_iter(text.as_bytes(), "://").flat_map(move |at| {
        let start = (at + "://".len()).max(searched);
        let url = text[start..].split(|c| "?#'`,".contains(c) || ends_word(c)).next().unwrap_or_default();
        searched = start + url.len();
        let is_hook = url.contains("hook");
        let mut end = start;
        url.split('/').enumerate().filter_map(move |(index, part)| {
            end += part.len() + usize::from(index > 0);
            let has = |run: &str, is_it: fn(&u8) -> bool| run.bytes().any(|byte| is_it(&byte));
            let is_random = |run: &str| {
                run.len() >= MIN_TOKEN
                    && [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase]
                        .into_iter()
                        .all(|is_it| has(run, is_it))
            };
            let is_token = part.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
                || (is_hook
                    && part.len() >= MIN_TOKEN
                    && has(part, u8::is_ascii_digit)
                    && !part.contains('.'));
            (index > 0 && is_token).then(|| end - part.len()..end)
        })
    })
}

fn masked(text: Cow<'_, str>, mut secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return text;
    }
    secrets.sort_unstable_by_key(|secret| secret.start);
    let mut secrets = secrets.into_iter().peekable();
    let mask = |(at, c): (usize, char)| {
        while secrets.next_if(|secret| secret.end <= at).is_some() {}
        if secrets.peek().is_some_and(|secret| secret.start <= at) { '*' } else { c }
    };
    text.char_indices().map(mask).collect()
}

/// What follows the colon of `https://bot:pw`, which is what YAML leaves of a password with ` #` in it.
fn cut_passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    memchr::memmem::find_iter(text.as_bytes(), "://").filter_map(|at| {
        let start = at + "://".len();
        let authority = text[start..].split(|c| "/'`,".contains(c) || ends_word(c)).next()?;
        let (user, rest) = authority.split_once(':').filter(|_| !authority.contains('@'))?;
        let is_host = user.contains(['.', '[']) && text[start + authority.len()..].starts_with('/');
        let is_port =
            rest.trim_end_matches(|c: char| c.is_ascii_punctuation()).bytes().all(|c| c.is_ascii_digit());
        (!is_host && !is_port && !user.starts_with('['))
            .then(|| start + user.len() + 1..start + authority.len())
    })
}

/// The value of each query parameter that is named as a secret is.
fn query_secrets(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut masked_until = 0;
    memchr::memchr2_iter(b'?', b'&', text.as_bytes()).filter_map(move |at| {
        let name = text[at + 1..].split(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c)).next()?;
        let start = at + 1 + name.len() + 1;
        let value = text[start - 1..].strip_prefix('=').filter(|_| at >= masked_until)?;
        let name = name.to_ascii_lowercase();
        SECRET_PARAMETERS.iter().find(|word| name.contains(*word))?;
        masked_until = start + value.find(|c| "&'`".contains(c) || ends_word(c)).unwrap_or(value.len());
        Some(start..masked_until)
    })
}

/// Masks what stands before the `@` of a URL, if that may be a password or a token.
fn mask_users(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let mut copied = 0;
    let mut searched = 0;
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
    if word.contains(':') && !word.contains("//") && !is_digest {
        return Some(before.len() - word.len());
    }
    // In `bot:two words@host:path`, the password has a space.
    let host = after.split(|c: char| !c.is_alphanumeric() && !"-._".contains(c)).next()?;
    let has_path =
        after[host.len()..].strip_prefix(':').is_some_and(|path| path.starts_with(|c| !ends_word(c)));
    let value = before.rsplit(['"', '\'', '`', '/', '\n', ',', '{']).next()?.rsplit(": ").next()?;
    (has_path && !is_digest && value.contains(':')).then(|| before.len() - value.len())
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
            ("url: bot:two words@h:x", "url: *************@h:x"),
            ("`https://bot:pw`", "`https://bot:**`"),
            ("https://h/a?ref=v1&private_token=ab&x=1", "https://h/a?ref=v1&private_token=**&x=1"),
            ("https://b:c@h/a?X-Amz-Signature=é", "https://***@h/a?X-Amz-Signature=*"),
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
            "https://git.example.com:org/a.git, (http://[::1]:80) or http://localhost:8080.",
            "nginx:1.27@sha256:ab",
            r#"{"url":"https://host:8443/x","email":"a@b"}"#,
        ] {
            assert_eq!(redact(text), text);
        }
    }
}

#[test]
fn a_token_in_a_path_is_masked_and_a_name_or_a_commit_is_not() {
    for (url, hidden) in [
        ("https://chat.example.com/services/T01/B02/aB3dE6gH9jK2mN5pQ8sT1vW4", 24),
        ("see https://example.com/webhooks/3f2b8c1e-0d4a-4c6f-9e7b-5a1d2c3e4f60/github now", 36),
        ("https://git.example.com/example-org/shop/archive/0123456789abcdef0123456789abcdef01234567", 0),
        ("https://git.example.com/Example-Org/Payment-Service2-Backend.git", 0),
    ] {
        assert_eq!(redact(url).matches('*').count(), hidden, "{url}");
        assert_eq!(redact_credentials(url), url);
    }
}
