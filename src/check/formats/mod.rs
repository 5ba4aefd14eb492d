//! A report as JSON, as SARIF and as GitHub's annotations.

mod github;
mod json;
mod sarif;

use std::io::{self, Write};

use super::Entry;
use crate::diagnostic::text::{escape_unseen, printable};

impl Entry<'_> {
    /// A fix that moves a credential is left out of a report, as is one with a character that acts on a terminal.
    fn shown_fix(&self) -> Option<&super::Fix> {
        let is_harmless = |line: &str| printable(line) == line;
        self.fix.as_deref().filter(|fix| {
            fix.edits.iter().all(|edit| edit.replacement.split(['\n', '\r', '\t']).all(is_harmless))
        })
    }

    fn origin(&self) -> Option<String> {
        Some(printable(self.subject.as_ref()?.origin.as_ref()?).into_owned())
    }

    /// All that it says, a line each, for the formats that have one text for it.
    fn full_message(&self) -> String {
        let violation = &self.violation;
        let path = if violation.path.is_empty() { String::new() } else { format!("{}: ", violation.path) };
        let lines = [
            Some(format!("{path}{}", violation.message)),
            violation.help.as_ref().map(|help| format!("help: {help}")),
            self.related.as_ref().map(|related| format!("see also {related}")),
            self.origin().map(|origin| format!("kustomize made this from {origin}")),
            (!self.roots.is_empty()).then(|| format!("rendered in {}", printable(&self.roots.join(", ")))),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }
}

/// Writes one item a line, as it goes.
fn write_array(items: impl Iterator<Item = String>, out: &mut impl Write) -> io::Result<()> {
    let mut separator = "";
    write!(out, "[")?;
    for item in items {
        write!(out, "{separator}\n{}", escape_unseen(&item))?;
        separator = ",";
    }
    write!(out, "{}]", if separator.is_empty() { "" } else { "\n" })
}
