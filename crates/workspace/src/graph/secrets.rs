//! Takes the secrets out of a renderer's complaint, which may quote anything that it has read.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

use super::{Recipe, Root};
use crate::sources::{
    Sources,
    values::{documents_in, leaves},
};

const MASK: &str = "***";
/// A shorter value would mask line numbers and words, and is no secret.
const MIN_LENGTH: usize = 3;
/// The keys whose values say what a document is, or where to find another.
const PUBLIC_KEYS: [&str; 12] = [
    "apiVersion",
    "kind",
    "name",
    "namespace",
    "type",
    "op",
    "path",
    "resources",
    "components",
    "files",
    "envs",
    "behavior",
];
/// After each of these, kustomize or helm prints data, in a form in which a value cannot be looked for.
static DUMP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"node contents:|invalid utf8 bytes|`[^`]*\.\.\.`|\bmap\[|\{"|\[\]byte|JSON:"#)
        .expect("a valid pattern")
});

pub fn masked(complaint: &str, root: &Root, sources: &Sources) -> String {
    let mut text = match DUMP.find(complaint) {
        Some(dump) => format!("{}…", &complaint[..dump.start()]),
        None => complaint.to_owned(),
    };
    let mut secrets = Vec::from_iter(secrets_of(root, sources));
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    for secret in secrets {
        let quoted = Value::from(&*secret).to_string();
        for form in [&secret, &quoted[1..quoted.len() - 1]] {
            text = without(&text, form);
        }
    }
    text
}

/// A value that is only part of a word is there by chance.
fn without(text: &str, secret: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(secret) {
        let end = start + secret.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric)
        {
            result.extend([&text[copied..start], MASK]);
            copied = end;
        }
    }
    result + &text[copied..]
}

fn secrets_of(root: &Root, sources: &Sources) -> BTreeSet<String> {
    let mut secrets = BTreeSet::new();
    let holders: Vec<_> = match &root.recipe {
        Recipe::Helm(install) => {
            for values in install.values.iter().filter(|values| values.file().is_none()) {
                add_values(&values.data(sources), &mut secrets);
            }
            install.value_files().collect()
        }
        Recipe::Directory(_) => Vec::new(),
        Recipe::Kustomize(build) => {
            build.reach.secret_files.iter().for_each(|&file| add_lines(sources[file].text(), &mut secrets));
            root.files.iter().copied().filter(|&file| sources[file].text().contains("ecret")).collect()
        }
    };
    for file in holders.into_iter().map(|file| &sources[file]) {
        // What does not parse has no values, but has lines.
        if file.documents().len() == 0 || file.documents().any(Value::is_null) {
            add_lines(file.text(), &mut secrets);
        }
        file.documents().for_each(|document| add_values(document, &mut secrets));
    }
    secrets
}

fn add_values(document: &Value, secrets: &mut BTreeSet<String>) {
    for (pointer, value) in leaves(document) {
        let mut keys = pointer.rsplit('/').filter(|key| key.parse::<usize>().is_err());
        let key = keys.next().unwrap_or_default();
        let is_in_data = keys.any(|outer| ["data", "stringData"].contains(&outer));
        match value {
            _ if PUBLIC_KEYS.contains(&key) && !is_in_data => {}
            Value::String(patch) if key.starts_with("patch") && patch.contains(':') => {
                documents_in(patch)
                    .iter()
                    .filter(|inner| !inner.is_string())
                    .for_each(|inner| add_values(inner, secrets));
                add_lines(patch, secrets);
            }
            Value::String(text) => add_lines(text, secrets),
            Value::Number(number) => add_lines(&number.to_string(), secrets),
            _ => {}
        }
    }
}

/// Adds each line, and what it assigns.
fn add_lines(text: &str, secrets: &mut BTreeSet<String>) {
    for line in text.lines() {
        let assigned = ["=", ": "].map(|sign| line.split_once(sign).map_or("", |(_, value)| value));
        let forms = assigned.into_iter().chain([line]).map(|form| form.trim().trim_matches(['"', '\'']));
        secrets.extend(forms.filter(|form| form.len() >= MIN_LENGTH).map(str::to_owned));
    }
}
