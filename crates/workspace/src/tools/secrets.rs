//! Takes the secrets out of a renderer's complaint, which may quote anything that it has read.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

use super::Recipe;
use crate::data::{documents_in, leaves};

const MASK: &str = "***";
/// A shorter value would mask line numbers and words, and is no secret.
const MIN_LENGTH: usize = 3;
/// The keys whose values say what a document is, or where to find another.
const PUBLIC_KEYS: &str =
    "apiVersion kind name namespace type op path resources components files envs behavior";
/// After each of these, kustomize or helm prints data, in a form in which a value cannot be looked for.
static DUMP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"node contents:|invalid utf8 bytes|`[^`]*\.\.\.`|\bmap\[|\{"|\[\]byte|JSON:"#)
        .expect("a valid pattern")
});

/// The texts in a root that may be secret.
#[derive(Default)]
pub struct Secrets(BTreeSet<String>);

impl Secrets {
    /// Any value of a chart may be one. For kustomize, they are in Secrets and in the files of a `secretGenerator`.
    pub fn of(recipe: &Recipe) -> Self {
        let mut secrets = Self::default();
        let mut holders = Vec::new();
        if let Some(install) = recipe.install() {
            install.release.values.iter().for_each(|values| secrets.add_values(&values.data()));
            holders.extend(install.value_files());
        }
        if let Some(build) = recipe.build() {
            build.secret_files.iter().for_each(|file| secrets.add_lines(file.text()));
            holders.extend(build.files.values().filter(|file| file.text().contains("ecret")).cloned());
        }
        for file in holders {
            // A file that does not parse has no values, so each of its lines counts.
            if file.documents().len() == 0 || file.documents().any(Value::is_null) {
                secrets.add_lines(file.text());
                // A complaint about an alias or a tag quotes its name without the sign.
                let words =
                    file.text().split(|letter: char| letter.is_whitespace() || ",[]{}".contains(letter));
                for name in words.filter_map(|word| word.strip_prefix(['*', '&', '!'])) {
                    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
                    [name, name.split(|letter| !is_in_name(letter)).next().unwrap_or(name)]
                        .into_iter()
                        .for_each(|own| secrets.add_lines(own));
                }
            }
            file.documents().for_each(|document| secrets.add_values(document));
        }
        secrets
    }

    pub fn masked(self, complaint: &str) -> String {
        let mut text = match DUMP.find(complaint) {
            Some(dump) => format!("{}…", &complaint[..dump.start()]),
            None => complaint.to_owned(),
        };
        let mut secrets = Vec::from_iter(self.0);
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        for secret in secrets {
            let quoted = Value::from(&*secret).to_string();
            text = without(&without(&text, &secret), &quoted[1..quoted.len() - 1]);
        }
        text
    }

    fn add_values(&mut self, document: &Value) {
        for (pointer, value) in leaves(document) {
            let mut keys = pointer.rsplit('/').filter(|key| key.parse::<usize>().is_err());
            let key = keys.next().unwrap_or_default();
            let is_in_data = keys.any(|outer| ["data", "stringData"].contains(&outer));
            match value {
                _ if PUBLIC_KEYS.split(' ').any(|public| public == key) && !is_in_data => {}
                Value::String(patch) if key.starts_with("patch") && patch.contains(':') => {
                    for inner in documents_in(patch).iter().filter(|inner| !inner.is_string()) {
                        self.add_values(inner);
                    }
                    self.add_lines(patch);
                }
                Value::String(text) => self.add_lines(text),
                Value::Number(number) => self.add_lines(&number.to_string()),
                _ => {}
            }
        }
    }

    /// Adds each line, and the value that it assigns with `=` or `: `.
    fn add_lines(&mut self, text: &str) {
        for line in text.lines() {
            let assigned = ["=", ": "].map(|sign| line.split_once(sign).map_or("", |(_, value)| value));
            let forms = assigned.into_iter().chain([line]).map(|form| form.trim().trim_matches(['"', '\'']));
            self.0.extend(forms.filter(|form| form.len() >= MIN_LENGTH).map(str::to_owned));
        }
    }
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
