use std::{fmt, ops::Deref};

use crate::diagnostic::Diagnostic;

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
