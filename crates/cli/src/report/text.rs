//! The report for people, with source excerpts.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Level, Message, Origin, Renderer, Snippet, Title};
use blanketops_contract::{
    check::{Entry, Excerpt, Place, Report},
    manifest::Location,
    text::printable,
};

use crate::output::{self, Out};

pub fn write(report: &Report<'_>, out: &mut Out<'_>) -> io::Result<()> {
    report.entries.iter().try_for_each(|entry| write_entry(entry, out))?;
    write_summary(report, out)
}

pub fn write_summary(report: &Report<'_>, out: &mut Out<'_>) -> io::Result<()> {
    let style = match (report.summary.errors, report.summary.warnings) {
        (0, 0) => output::GOOD,
        (0, _) => output::DOUBTFUL,
        _ => output::BAD,
    };
    let count = |is_safe| {
        report
            .entries
            .iter()
            .filter(|entry| entry.fix.as_ref().is_some_and(|fix| fix.is_safe == is_safe))
            .count()
    };
    let fixable = match (count(true), count(false)) {
        (0, 0) => String::new(),
        (safe, 0) => format!("; {safe} fixable with --fix"),
        (0, guesses) => format!("; {guesses} fixable with --fix --unsafe-fixes"),
        (safe, guesses) => format!("; {safe} fixable with --fix, and {guesses} more with --unsafe-fixes"),
    };
    writeln!(out, "{}{fixable}", out.paint(style, report.summary))
}

pub fn write_entry(entry: &Entry<'_>, out: &mut Out<'_>) -> io::Result<()> {
    let violation = &entry.violation;
    // An excerpt is short already, and is not to be cut again.
    let renderer = if out.has_colour { Renderer::styled() } else { Renderer::plain() }.term_width(1000);
    let level = if violation.is_error() { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(&violation.message).id(violation.rule_name());
    let help = violation.help.iter().map(|help| Level::HELP.message(help));
    let origin = entry.subject.as_ref().and_then(|subject| subject.origin.as_deref());
    let origin =
        origin.map(|origin| Level::NOTE.message(format!("kustomize made this from {}", printable(origin))));
    let roots = (!entry.roots.is_empty())
        .then(|| Level::NOTE.message(format!("rendered in {}", printable(&entry.roots.join(", ")))));
    let excerpt = entry.place.excerpt();
    let label = Some(violation.path.to_string()).filter(|label| !label.is_empty());
    writeln!(
        out,
        "{}",
        render(&renderer, title, &entry.place, excerpt, label, help.chain(origin).chain(roots).collect())
    )?;

    if let Some(place) = &entry.related {
        let title = Level::NOTE.secondary_title("the other place");
        writeln!(out, "{}", render(&renderer, title, place, place.excerpt(), None, Vec::new()))?;
    }
    writeln!(out)
}

fn render(
    renderer: &Renderer,
    title: Title<'_>,
    place: &Place<'_>,
    excerpt: Excerpt,
    label: Option<String>,
    footers: Vec<Message<'_>>,
) -> String {
    let name = printable(place.input.name());
    let Location { line, column, .. } = &place.location;
    if excerpt.text.is_empty() {
        let origin = Origin::path(&*name).line(*line).char_column(*column);
        return renderer.render(&[title.element(origin).elements(footers)]);
    }
    let column_in_excerpt = excerpt.text[..excerpt.marked.start].chars().count() + 1;
    let mark = AnnotationKind::Primary.span(excerpt.marked).label(label);
    let snippet = Snippet::source(excerpt.text).path(&*name).line_start(*line).annotation(mark);
    let rendered = renderer.render(&[title.element(snippet).elements(footers)]);
    // The renderer counts the column in the excerpt, which may begin in the middle of the line.
    if column_in_excerpt == *column {
        return rendered;
    }
    rendered.replacen(&format!("{name}:{line}:{column_in_excerpt}"), &place.to_string(), 1)
}
