//! The report as SARIF 2.1.0, for code scanning.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::Path,
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::write_array;
use crate::{
    check::{Entry, Fix, Place, Report, TextEdit},
    diagnostic::{CustomIdentity, Rule},
};

/// GitHub refuses a run with more.
const MAX_RESULTS: usize = 25_000;

const NOT_IN_A_URI_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

impl Report<'_> {
    /// Writes what `check --format sarif` prints. Of more than 25,000 entries it keeps the errors first.
    ///
    /// # Errors
    ///
    /// Fails if `out` does.
    pub fn write_sarif(&self, mut out: impl Write) -> io::Result<()> {
        let custom: BTreeMap<_, _> = self
            .entries
            .iter()
            .filter_map(|entry| entry.violation.custom.as_deref())
            .map(|rule| (&rule.name, rule))
            .collect();
        let rules =
            Rule::ALL.iter().map(|&rule| descriptor(rule)).chain(custom.into_values().map(custom_descriptor));
        let rules: Vec<Value> = rules.collect();
        let tool =
            json!({"driver": {"name": "blanketops", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
        write!(out, r#"{{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","#)?;
        write!(out, r#""runs":[{{"tool":{tool},"columnKind":"unicodeCodePoints","results":"#)?;
        let errors_first = [true, false].into_iter().flat_map(|is_error| {
            self.entries.iter().filter(move |entry| entry.violation.is_error() == is_error)
        });
        let left_out = self.entries.len().saturating_sub(MAX_RESULTS);
        let listed: Vec<_> = if left_out == 0 {
            self.entries.iter().collect()
        } else {
            errors_first.take(MAX_RESULTS).collect()
        };
        write_array(listed.into_iter().map(|entry| result(entry, &rules).to_string()), &mut out)?;
        if left_out > 0 {
            let text = format!("{left_out} more results are left out, as GitHub takes {MAX_RESULTS}");
            let notices = json!([{"level": "warning", "message": {"text": text}}]);
            write!(
                out,
                r#","invocations":[{{"executionSuccessful":true,"toolExecutionNotifications":{notices}}}]"#
            )?;
        }
        writeln!(out, "}}]}}")
    }
}

/// In a message, `{0}` stands for an argument.
fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn descriptor(rule: Rule) -> Value {
    let [summary, reason, example] =
        [rule.summary(), rule.reason(), rule.example()].map(without_placeholders);
    json!({
        "id": rule.name(),
        "shortDescription": {"text": summary},
        "fullDescription": {"text": format!("{summary} {reason}")},
        "help": {"text": reason, "markdown": format!("{reason}\n\n```diff\n{example}```")},
        "defaultConfiguration": {"level": rule.severity().to_string()},
    })
}

fn custom_descriptor(rule: &CustomIdentity) -> Value {
    let summary = json!({"text": without_placeholders(&rule.summary)});
    json!({
        "id": rule.name,
        "shortDescription": summary,
        "fullDescription": summary,
        "help": summary,
        "defaultConfiguration": {"level": rule.severity},
    })
}

fn result(entry: &Entry<'_>, rules: &[Value]) -> Value {
    // In a message, `[text](target)` is a link.
    let text = without_placeholders(&entry.full_message().replace("](", "] ("));
    let mut result = json!({
        "ruleId": entry.violation.rule_name(),
        "ruleIndex": rules.iter().position(|rule| rule["id"] == entry.violation.rule_name()),
        "level": entry.violation.severity.to_string(),
        "message": {"text": text},
        "locations": [location(&entry.place)],
    });
    if let Some(related) = &entry.related {
        result["relatedLocations"] = json!([location(related)]);
    }
    if let Some(shown) = entry.shown_fix() {
        result["fixes"] = json!([fix(shown, &entry.place)]);
    }
    result
}

fn fix(fix: &Fix, place: &Place<'_>) -> Value {
    let replacement = |edit: &TextEdit| {
        let [start, end] =
            [edit.bytes.start, edit.bytes.end].map(|offset| place.input.source.position(offset));
        json!({
            "deletedRegion": {"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1},
            "insertedContent": {"text": edit.replacement},
        })
    };
    let file = &location(place)["physicalLocation"]["artifactLocation"];
    json!({
        "description": {"text": without_placeholders(&fix.title)},
        "artifactChanges": [{"artifactLocation": file, "replacements": fix.edits.iter().map(replacement).collect::<Value>()}],
        "properties": {"safe": fix.is_safe},
    })
}

fn location(place: &Place<'_>) -> Value {
    let name = place.input.path_in_repository().replace(std::path::MAIN_SEPARATOR, "/");
    let at = &place.location;
    let scheme = if Path::new(&name).has_root() { "file://" } else { "" };
    json!({"physicalLocation": {
        "artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(&name, NOT_IN_A_URI_PATH))},
        "region": {"startLine": at.line, "startColumn": at.column, "endColumn": at.end_column},
    }})
}
