//! The report for programs. Its fields are kept from release to release.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use blanketops_contract::{
    check::{Entry, Place, Report, Summary},
    text::printable,
};
use serde::Serialize;

#[derive(Serialize)]
struct Diagnostic<'a> {
    severity: String,
    rule: &'static str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(flatten)]
    position: Position<'a>,
    #[serde(skip_serializing_if = "String::is_empty")]
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<Resource<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    related: Option<Position<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<String>,
}

#[derive(Serialize)]
struct Position<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

#[derive(Serialize)]
struct Resource<'a> {
    kind: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Cow<'a, str>>,
}

/// Writes one diagnostic a line, as it goes.
pub fn write(report: &Report<'_>, out: &mut impl Write) -> io::Result<()> {
    let Summary { files, valid, invalid, skipped, errors, warnings, .. } = report.summary;
    write!(out, r#"{{"summary":{{"files":{files},"valid":{valid},"invalid":{invalid},"skipped":{skipped},"#)?;
    write!(out, r#""errors":{errors},"warnings":{warnings}}},"diagnostics":"#)?;
    write_array(report.entries.iter().map(diagnostic), out)?;
    writeln!(out, "}}")
}

pub fn write_array(items: impl Iterator<Item = impl Serialize>, out: &mut impl Write) -> io::Result<()> {
    let mut separator = "";
    write!(out, "[")?;
    for item in items {
        writeln!(out, "{}", std::mem::replace(&mut separator, ","))?;
        serde_json::to_writer(&mut *out, &item)?;
    }
    write!(out, "{}]", if separator.is_empty() { "" } else { "\n" })
}

fn diagnostic<'a>(entry: &'a Entry<'_>) -> Diagnostic<'a> {
    let position = |place: &'a Place<'_>| Position {
        file: place.input.name(),
        line: place.location.line,
        column: place.location.column,
    };
    Diagnostic {
        severity: entry.violation.severity.to_string(),
        rule: entry.violation.rule.name(),
        message: &entry.violation.message,
        help: entry.violation.help.as_deref(),
        position: position(&entry.place),
        path: entry.violation.path.to_string(),
        resource: entry.subject.as_deref().map(|subject| Resource {
            kind: printable(&subject.kind),
            namespace: subject.namespace.as_deref().map(printable),
            name: subject.name.as_deref().map(printable),
        }),
        related: entry.related.as_ref().map(position),
        origin: super::origin(entry),
    }
}
