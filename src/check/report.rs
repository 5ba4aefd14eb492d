//! The outcome of a check, as data.

use std::{fmt, sync::Arc};

use super::{Input, Subject, input::DocumentRef, quotable::Quotable};
use crate::{
    delivery::ResourceSet,
    diagnostic::{
        Fix, Location, Violation,
        text::{counted, printable},
    },
};

/// The outcome of a check.
///
/// ```
/// use blanketops_contract::{check::{Checker, Role}, manifest::Source};
///
/// let text = "{apiVersion: networks.blanketops.dev/v1, kind: Route, metadata: {name: shop}}";
/// let checker = Checker::new();
/// let inputs = [checker.read("route.yaml", Source::new(text), Role::Named)];
/// let mut annotations = Vec::new();
/// checker.report(&inputs).write_github(&mut annotations)?;
/// assert!(annotations.starts_with(b"::error file=route.yaml"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The counts.
    pub summary: Summary,
    /// Every violation, by input and then by position.
    pub entries: Vec<Entry<'a>>,
    /// The resources, valid or not.
    pub resources: ResourceSet,
}

/// How many of each thing a check met. `valid`, `invalid` and `skipped` count documents and List items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The inputs.
    pub files: usize,
    /// The documents without an error.
    pub valid: usize,
    /// The documents with an error.
    pub invalid: usize,
    /// The documents that were not checked.
    pub skipped: usize,
    /// The entries that are errors.
    pub errors: usize,
    /// The entries that are warnings.
    pub warnings: usize,
    /// The findings that a baseline left out. Reports mention them only if there are any.
    pub baselined: usize,
}

/// A violation with its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// What is wrong.
    pub violation: Violation,
    /// Where.
    pub place: Place<'a>,
    /// The other side of a clash.
    pub related: Option<Box<Place<'a>>>,
    /// In which resource, if the document names its kind.
    pub subject: Option<Arc<Subject>>,
    /// The kustomizations and charts in whose rendered form it was found. A [`Checker`](super::Checker) leaves this empty.
    pub roots: Vec<String>,
    /// The edits of its input that mend it, if some can.
    pub fix: Option<Arc<Fix>>,
    /// The document that it makes invalid, if it is an error.
    pub(super) document: Option<DocumentRef>,
}

/// A stretch of an input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place<'a> {
    /// The input.
    pub input: &'a Input<'a>,
    /// The stretch.
    pub location: Location,
    pub(super) quotable: Arc<Quotable>,
}

/// Writes the line that ends a report: `9 documents in 2 files: 8 valid, 1 invalid, 0 skipped; 1 error, 0 warnings`.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { files, valid, invalid, skipped, errors, warnings, baselined } = *self;
        write!(f, "{} in {}: ", counted(valid + invalid + skipped, "document"), counted(files, "file"))?;
        write!(f, "{valid} valid, {invalid} invalid, {skipped} skipped; ")?;
        write!(f, "{}, {}", counted(errors, "error"), counted(warnings, "warning"))?;
        if baselined > 0 { write!(f, ", {baselined} more in the baseline") } else { Ok(()) }
    }
}

impl serde::Serialize for Summary {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { files, valid, invalid, skipped, errors, warnings, baselined } = *self;
        let counts = [("files", files), ("valid", valid), ("invalid", invalid), ("skipped", skipped)];
        let findings = [("errors", errors), ("warnings", warnings)];
        let baselined = (baselined > 0).then_some(("baselined", baselined));
        serializer.collect_map(counts.into_iter().chain(findings).chain(baselined))
    }
}

/// Writes `file:line:column`.
impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(self.input.name()), self.location.line, self.location.column)
    }
}
