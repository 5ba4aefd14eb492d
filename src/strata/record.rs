use std::str::FromStr;

use super::Manifest;
use crate::{
    diagnostic::{FieldPath, Rule, Violation},
    manifest::{self, Content, Diagnostic, Document, Source, WriteError},
    syntax::{Locator, Node},
    validation::{Validate, WalkStart},
};

/// A [`Manifest`] with the data that it was read from, so that writing it loses nothing.
///
/// Parse one from JSON or YAML with [`str::parse`]. Reading does not validate.
///
/// ```
/// use blanketops_contract::{manifest::Source, strata::Record};
///
/// # let text = std::fs::read_to_string("tests/fixtures/strata/written-build.json")?;
/// let record = Record::read(&Source::new(&text))?;
/// assert!(record.diff(&record).is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Record {
    manifest: Manifest,
    pub(super) data: Node<'static>,
    warnings: Vec<Violation>,
}

impl Record {
    /// Makes the record of a manifest that was built in memory.
    ///
    /// # Errors
    ///
    /// Fails for a value that a manifest cannot spell, such as an enum number that this release does not know.
    pub fn new(manifest: impl Into<Manifest>) -> Result<Self, WriteError> {
        let manifest = manifest.into();
        Ok(Self { data: Document::from_strata(manifest.clone())?.tree, manifest, warnings: Vec::new() })
    }

    /// Reads a source that holds exactly one manifest.
    ///
    /// # Errors
    ///
    /// Fails with every value that could not be read, and if the source is not exactly one strata manifest.
    pub fn read(source: &Source<'_>) -> Result<Self, manifest::Error> {
        let mut document = source.only_document()?;
        if document.is_readable() && document.strata().is_none() {
            let message = "the document is not a strata deployment manifest";
            let violation = Violation::new(Rule::UnknownKind, FieldPath::dotted("kind"), message);
            let has_no_envelope = document.tree.is_map()
                && ["apiVersion", "kind"].iter().all(|key| document.tree.get(key).is_none());
            let help = has_no_envelope.then(|| {
                "the records of strata 2.0, which have no `apiVersion` and `kind`, are not read".to_owned()
            });
            let violation = Violation { help, ..violation };
            document.problems = vec![Locator::new(&document.tree).place(violation)];
        }
        let (errors, warnings): (Vec<Diagnostic>, _) =
            document.problems().into_iter().partition(|problem| problem.violation.is_error());
        match document.content {
            Content::Record(manifest) if errors.is_empty() => {
                let warnings = warnings.into_iter().map(|warning| warning.violation).collect();
                Ok(Self { manifest, data: document.tree.to_static(), warnings })
            }
            _ => Err(manifest::Error(errors)),
        }
    }

    /// Returns the typed manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Writes indented JSON, with the unknown keys, nulls, key order and number text of what was read.
    pub fn to_json(&self) -> String {
        self.data.to_json_pretty()
    }
}

impl FromStr for Record {
    type Err = manifest::Error;

    fn from_str(text: &str) -> Result<Self, manifest::Error> {
        Self::read(&Source::new(text))
    }
}

impl Validate for Record {
    fn subject(&self) -> WalkStart<'_> {
        WalkStart { problems: &self.warnings, ..self.manifest.subject() }
    }
}
