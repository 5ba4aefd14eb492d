//! The report as GitHub Actions' workflow commands, which annotate a pull request.

use std::io::{self, Write};

use blanketops_contract::{check::Report, manifest::Location, text::printable};

use super::{full_message, summary_line};

pub fn write(report: &Report<'_>, out: &mut impl Write) -> io::Result<()> {
    for entry in &report.entries {
        let file = escape(&printable(entry.place.input.name())).replace(':', "%3A").replace(',', "%2C");
        let Location { line, column, end_column, .. } = entry.place.location;
        let (level, rule, message) =
            (entry.violation.severity, entry.violation.rule, escape(&full_message(entry)));
        writeln!(
            out,
            "::{level} file={file},line={line},col={column},endColumn={end_column},title={rule}::{message}"
        )?;
    }
    writeln!(out, "{}", summary_line(&report.summary))
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
