//! Which output may be kept on the disk: none with a secret in it, and none that another run would print otherwise.

use std::{io::Read, path::Path, sync::LazyLock};

use blanketops_contract::text::redact;
use regex::bytes::Regex;

use super::{Job, Program, Staged};
use crate::files::MAX_ARCHIVE_BYTES;

/// Sprig's functions that read the clock or a random number. `keys` and `values` go through a map in a random order.
const VARYING: &str = "now|ago|date|dateInZone|date_in_zone|htmlDate|htmlDateInZone|durationRound|rand[A-Z]\\w*|uuidv4|shuffle|\
                       gen[A-Z]\\w*|htpasswd|bcrypt|encryptAES|getHostByName|keys|values";

pub fn is_keepable(job: &Job, output: &str) -> bool {
    let mut files = job.files.iter().filter_map(|(path, staged)| match staged {
        Staged::File(bytes) => Some((path, &**bytes)),
        _ => None,
    });
    let has_a_password = output.lines().any(|line| line.contains("://") && redact(line) != line);
    !has_a_password
        && !has_a_secret(output.as_bytes())
        && match &job.program {
            // A replacement can copy a Secret's value into another resource, and the Secret may then be left out.
            Program::Kustomize { .. } => !files.any(|(_, text)| has_a_secret(text)),
            Program::Helm { flags, .. } => {
                !files.any(|(path, bytes)| file_may_vary(path, bytes))
                    && !flags.iter().any(|flag| may_vary(flag.as_bytes()))
            }
        }
}

/// A reference to a Secret has its kind too, but no data.
fn has_a_secret(text: &[u8]) -> bool {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^---"));
    static KIND: LazyLock<Regex> = LazyLock::new(|| pattern(r#"kind[\\"']*\s*:[\s\\"']*Secret(List)?\b"#));
    static DATA: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(\b|\\n)(data|stringData)([\\"']*\s*:|/)"#));
    memchr::memmem::find(text, b"secretGenerator").is_some()
        || MARKER.split(text).any(|document| KIND.is_match(document) && DATA.is_match(document))
}

fn file_may_vary(path: &Path, bytes: &[u8]) -> bool {
    if path.extension().is_none_or(|extension| extension != "tgz") {
        return may_vary(bytes);
    }
    let mut unpacked = Vec::new();
    let is_read =
        flate2::read::GzDecoder::new(bytes).take(MAX_ARCHIVE_BYTES).read_to_end(&mut unpacked).is_ok();
    // A chart that is packed in a packed chart is not looked into.
    !is_read || may_vary(&unpacked) || memchr::memmem::find(&unpacked, b".tgz\0").is_some()
}

/// Any file counts, since `tpl` makes a template of a value.
fn may_vary(text: &[u8]) -> bool {
    static ACTION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?s)\{\{-?\s*/\*.*?\*/|\{\{(?<code>("(\\.|[^"\\\n])*"|.)*?)\}\}"#));
    static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(^|[\s(|=])({VARYING})($|[\s)|])")));
    ACTION
        .captures_iter(text)
        .filter_map(|action| action.name("code"))
        .any(|code| CALL.is_match(code.as_bytes()))
}

fn pattern(text: &str) -> Regex {
    regex::bytes::RegexBuilder::new(text).unicode(false).build().expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_told_from_a_reference_to_one() {
        for text in [
            "data: {a: b}\nkind: Secret",
            r#"{"kind":"Secret","stringData":{}}"#,
            r#"patch: "kind: Secret\nstringData:\n  a: b""#,
            "target: {kind: Secret}\npatch: '[{op: add, path: /data/a}]'",
        ] {
            assert!(has_a_secret(text.as_bytes()), "{text}");
        }
        for text in
            ["metadata: {}\nvaluesFrom: [{kind: Secret}]\n---\ndata: {}", "kind: ExternalSecret\ndata: []"]
        {
            assert!(!has_a_secret(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn only_a_call_makes_a_chart_vary() {
        for text in [
            "{{now}}",
            "{{- randAlphaNum 5 | quote }}",
            "{{ $a := (uuidv4) }}",
            r#"{{ cat "}}" (keys .a) }}"#,
        ] {
            assert!(may_vary(text.as_bytes()), "{text}");
        }
        for text in ["now {{ .Values.date }} keys", "{{/* for now */}}", r#"{{ index $values "date" }}"#] {
            assert!(!may_vary(text.as_bytes()), "{text}");
        }
    }
}
