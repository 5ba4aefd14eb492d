//! The report as GitHub Actions' workflow commands, which annotate a pull request.

use std::io::{self, Write};

use crate::{
    check::Report,
    diagnostic::{Location, text::printable},
};

impl Report<'_> {
    /// Writes what `check --format github` prints: a workflow command for each entry, and the summary.
    ///
    /// # Errors
    ///
    /// Fails if `out` does.
    pub fn write_github(&self, mut out: impl Write) -> io::Result<()> {
        for entry in &self.entries {
            let file = escape(&printable(entry.place.input.path_in_repository()))
                .replace(':', "%3A")
                .replace(',', "%2C");
            let Location { line, column, end_column, .. } = entry.place.location;
            let level = entry.violation.severity;
            let rule = entry.violation.rule_name();
            let message = escape(&entry.full_message());
            writeln!(
                out,
                "::{level} file={file},line={line},col={column},endColumn={end_column},title={rule}::{message}"
            )?;
        }
        writeln!(out, "{}", self.summary)
    }
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
