//! The report as SARIF 2.1.0, for code scanning.

use std::{
    io::{self, Write},
    path::Path,
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::write_array;
use crate::{
    check::{Entry, Place, Report},
    diagnostic::Rule,
};

const NOT_IN_A_URI_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

impl Report<'_> {
    /// Writes what `check --format sarif` prints.
    pub fn write_sarif(&self, mut out: impl Write) -> io::Result<()> {
        let rules: Value = Rule::ALL.iter().map(|&rule| descriptor(rule)).collect();
        let tool =
            json!({"driver": {"name": "blanketops", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
        write!(out, r#"{{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","#)?;
        write!(out, r#""runs":[{{"tool":{tool},"columnKind":"unicodeCodePoints","results":"#)?;
        write_array(self.entries.iter().map(|entry| result(entry).to_string()), &mut out)?;
        writeln!(out, "}}]}}")
    }
}

fn descriptor(rule: Rule) -> Value {
    json!({
        "id": rule.name(),
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": format!("{} {}", rule.summary(), rule.reason())},
        "help": {"text": rule.reason(), "markdown": format!("{}\n\n```diff\n{}```", rule.reason(), rule.example())},
        "defaultConfiguration": {"level": rule.severity().to_string()},
    })
}

fn result(entry: &Entry<'_>) -> Value {
    // In a message, `[text](target)` is a link.
    let text = entry.full_message().replace("](", "] (");
    let mut result = json!({
        "ruleId": entry.violation.rule.name(),
        "ruleIndex": Rule::ALL.iter().position(|&rule| rule == entry.violation.rule),
        "level": entry.violation.severity.to_string(),
        "message": {"text": text},
        "locations": [location(&entry.place)],
    });
    if let Some(related) = &entry.related {
        result["relatedLocations"] = json!([location(related)]);
    }
    result
}

fn location(place: &Place<'_>) -> Value {
    let (name, at) = (place.input.name().replace(std::path::MAIN_SEPARATOR, "/"), &place.location);
    let scheme = if Path::new(&name).has_root() { "file://" } else { "" };
    json!({"physicalLocation": {
        "artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(&name, NOT_IN_A_URI_PATH))},
        "region": {"startLine": at.line, "startColumn": at.column, "endColumn": at.end_column},
    }})
}
