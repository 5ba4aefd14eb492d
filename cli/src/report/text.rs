//! The report for people, with source excerpts.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use blanketops_contract::{
    Rule,
    check::{Entry, Place, Report},
    text::printable,
};

use super::{excerpt::Excerpt, origin, summary_line};
use crate::output::{self, Out};

pub fn write(report: &Report<'_>, out: &mut Out<'_>) -> io::Result<()> {
    report.entries.iter().try_for_each(|entry| write_entry(entry, out))?;
    let style = match (report.summary.errors, report.summary.warnings) {
        (0, 0) => output::GOOD,
        (0, _) => output::DOUBTFUL,
        _ => output::BAD,
    };
    writeln!(out, "{}", out.paint(style, summary_line(&report.summary)))
}

pub fn write_entry(entry: &Entry<'_>, out: &mut Out<'_>) -> io::Result<()> {
    let violation = &entry.violation;
    let level = if violation.is_error() { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&violation.message).id(violation.rule.name()));
    let is_secret = violation.rule == Rule::InlineCredentials;
    group =
        with_excerpt(group, &entry.place, Excerpt::of(&entry.place, is_secret), violation.path.to_string());
    group = group.elements(violation.help.iter().map(|help| Level::HELP.message(help)));
    group = group.elements(
        origin(entry).map(|origin| Level::NOTE.message(format!("kustomize made this from {origin}"))),
    );

    let related = entry.related.iter().map(|place| {
        let group = Group::with_title(Level::NOTE.secondary_title("the other place"));
        with_excerpt(group, place, Excerpt::of(place, false), String::new())
    });
    // An excerpt is short already, and is not to be cut again.
    let renderer = if out.has_colour { Renderer::styled() } else { Renderer::plain() }.term_width(1000);
    writeln!(out, "{}\n", renderer.render(&std::iter::once(group).chain(related).collect::<Vec<_>>()))
}

fn with_excerpt<'a>(group: Group<'a>, place: &Place<'a>, excerpt: Excerpt, label: String) -> Group<'a> {
    let (line, column) = (place.location.line, place.location.column);
    let mark =
        AnnotationKind::Primary.span(excerpt.marked).label(Some(label).filter(|label| !label.is_empty()));
    let snippet =
        (!excerpt.text.is_empty()).then(|| Snippet::source(excerpt.text).line_start(line).annotation(mark));
    group
        .element(Origin::path(printable(place.input.name())).line(line).char_column(column))
        .elements(snippet)
}
