//! Violations with their place in a text.

use std::{
    fmt,
    ops::{Deref, Range},
};

use crate::{
    diagnostic::{FieldPath, Rule, Violation},
    syntax::{Fault, FaultKind, Span},
};

/// A stretch of one line. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The line.
    pub line: usize,
    /// The first column.
    pub column: usize,
    /// The column after the last.
    pub end_column: usize,
    /// The same stretch in [`Source::text`](super::Source::text).
    pub bytes: Range<usize>,
}

/// A violation and its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What is wrong.
    pub violation: Violation,
    /// Where, if the manifest came as text.
    pub location: Option<Location>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Location { line, column, .. }) = self.location {
            write!(f, "line {line}, column {column}: ")?;
        }
        self.violation.fmt(f)
    }
}

/// Every problem that kept a manifest from being read. There is at least one, and `Display` gives each a line.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(pub(crate) Vec<Diagnostic>);

impl Deref for Error {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::diagnostic::text::write_lines(f, &self.0)
    }
}

/// The same lines as `Display`, since this is what `unwrap` and an error from `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// A diagnostic before its offsets have become lines and columns.
#[derive(Clone, Debug)]
pub struct Problem {
    pub violation: Violation,
    pub span: Span,
    /// What it clashes with.
    pub earlier: Option<Span>,
}

impl Problem {
    pub fn new(violation: Violation, span: Span) -> Self {
        Self { violation, span, earlier: None }
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        let rule = match fault.kind {
            FaultKind::Syntax => Rule::Syntax,
            FaultKind::Encoding => Rule::Encoding,
            FaultKind::Limit => Rule::Limit,
        };
        let violation =
            Violation { help: fault.help, ..Violation::new(rule, FieldPath::default(), fault.message) };
        Self::new(violation, Span::new(fault.offset, fault.offset))
    }
}
