//! The reports that are drawn for people.

mod excerpt;
pub mod github;
pub mod json;
pub mod mermaid;
pub mod sarif;
pub mod text;

use blanketops_contract::{
    check::{Entry, Place, Summary},
    text::printable,
};

use crate::output::counted;

pub fn summary_line(summary: &Summary) -> String {
    let Summary { files, valid, invalid, skipped, errors, warnings, .. } = *summary;
    let (files, errors, warnings) =
        (counted(files, "file"), counted(errors, "error"), counted(warnings, "warning"));
    format!("{files}: {valid} valid, {invalid} invalid, {skipped} skipped; {errors}, {warnings}")
}

pub fn position(place: &Place<'_>) -> String {
    format!("{}:{}:{}", printable(place.input.name()), place.location.line, place.location.column)
}

fn origin(entry: &Entry<'_>) -> Option<String> {
    Some(printable(entry.subject.as_ref()?.origin.as_ref()?).into_owned())
}

/// All that an entry says, a line each, for the formats that have one text for it.
fn full_message(entry: &Entry<'_>) -> String {
    let violation = &entry.violation;
    let path = if violation.path.is_empty() { String::new() } else { format!("{}: ", violation.path) };
    let lines = [
        Some(format!("{path}{}", violation.message)),
        violation.help.as_ref().map(|help| format!("help: {help}")),
        entry.related.as_ref().map(|related| format!("see also {}", position(related))),
        origin(entry).map(|origin| format!("kustomize made this from {origin}")),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
