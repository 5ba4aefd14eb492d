//! The engine behind `blanketops convert`: whole texts in another version, spelling or encoding.
//!
//! ```
//! use blanketops_contract::{
//!     Releases, Version,
//!     manifest::Source,
//!     transcode::{Conversion, Converted, Encoding},
//! };
//!
//! let source = Source::new("{apiVersion: networks.blanketops.dev/v1alpha1, kind: Route}");
//! let conversion = Conversion { version: Some(Version::V1), releases: Releases::NONE };
//! let mut costs = Converted::default();
//! let yaml = conversion.of_manifests(&source, Encoding::Yaml, &mut costs)?;
//!
//! assert!(costs.obstacles.is_empty() && costs.dropped.is_empty());
//! assert_eq!(yaml, b"apiVersion: networks.blanketops.dev/v1\nkind: Route\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod encodings;

pub use encodings::Encoding;

use crate::{
    diagnostic::FieldPath,
    manifest::{Content, Document, Source},
    model::resource::Version,
    release::Releases,
};

/// What resources are converted to.
///
/// ```
/// use blanketops_contract::{Releases, Version, manifest::Source, transcode::{Conversion, Converted, Encoding}};
///
/// let text = "{apiVersion: networks.blanketops.dev/v1, kind: Route, metadata: {name: shop}}";
/// let conversion = Conversion { version: Some(Version::V1alpha1), releases: Releases::NONE };
/// let mut cost = Converted::default();
/// let json = conversion.of_manifests(&Source::new(text), Encoding::Json, &mut cost)?;
/// assert!(cost.obstacles.is_empty() && String::from_utf8(json)?.contains("v1alpha1"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    /// The API version. Without one, each keeps its own.
    pub version: Option<Version>,
    /// The releases whose spellings are written.
    pub releases: Releases,
}

/// What converting one input would cost. Use the result only if it has no obstacles.
#[derive(Clone, Debug, Default)]
pub struct Converted {
    /// What messages call the input.
    pub name: String,
    /// Why it cannot be converted.
    pub obstacles: Vec<String>,
    /// The fields that would be lost.
    pub dropped: Vec<String>,
}

/// A conversion that cannot be what was meant, whatever the resources hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RequestError(String);

impl Conversion {
    /// Checks that the version and the releases go together.
    ///
    /// # Errors
    ///
    /// Fails if the releases do not serve the version.
    pub fn ensure_it_is_served(self) -> Result<(), RequestError> {
        if self.releases.is_none() || self.version.is_none_or(|version| version == Version::V1alpha1) {
            return Ok(());
        }
        Err(RequestError(
            "the platform serves only v1alpha1, so `--platform` takes no other `--to`".to_owned(),
        ))
    }

    /// Converts one document in place, and notes what that costs.
    pub fn apply(self, document: &mut Document<'_>, is_patch: bool, converted: &mut Converted) {
        if !self.releases.is_none() {
            let respelled = if is_patch {
                document.respell_patch(self.releases)
            } else {
                document.respell_for(self.releases)
            };
            converted.obstacles.extend(respelled.questions);
            converted.note_dropped(document, &respelled.dropped);
        }
        if let Some(version) = self.version {
            let dropped = if is_patch {
                document.convert_patch_lossy(version)
            } else {
                document.convert_lossy(version)
            };
            converted.note_dropped(document, &dropped);
        }
    }

    /// Converts every document of a text.
    ///
    /// # Errors
    ///
    /// Fails for a text without a document, and for a proto format unless the text is one resource. What is wrong
    /// inside a document goes to `converted`.
    pub fn of_manifests(
        self,
        source: &Source<'_>,
        to: Encoding,
        converted: &mut Converted,
    ) -> Result<Vec<u8>, RequestError> {
        let mut documents = source.documents().peekable();
        if documents.peek().is_none() {
            return Err(RequestError(format!("{} holds no document", converted.name)));
        }
        let mut written = Vec::new();
        let mut is_alone = true;
        while let Some(document) = documents.next() {
            is_alone &= documents.peek().is_none();
            if document.is_readable() {
                written.extend(self.of_document(document, is_alone, to, converted)?);
            } else {
                converted.obstacles.extend(document.problems().iter().map(ToString::to_string));
            }
        }
        Ok(written)
    }

    /// Converts one message of the named type, such as `blanketops.environments.v1.Deployment`.
    ///
    /// # Errors
    ///
    /// Fails if `from` is no proto format, or the name is no such type. What is wrong with the bytes goes to
    /// `converted`.
    pub fn of_message(
        self,
        bytes: &[u8],
        type_name: &str,
        from: Encoding,
        to: Encoding,
        converted: &mut Converted,
    ) -> Result<Vec<u8>, RequestError> {
        if !from.is_proto() {
            return Err(RequestError("a message is in one of the proto formats".to_owned()));
        }
        // No bytes are a valid message of every type, so decoding them can only fail for the name.
        Encoding::Proto.read(type_name, &[]).map_err(|error| RequestError(error.to_string()))?;
        match from.read(type_name, bytes) {
            Ok((document, unknown_fields)) => {
                converted.dropped.extend(unknown_fields);
                self.of_document(document, true, to, converted)
            }
            Err(error) => {
                converted.obstacles.push(error.to_string());
                Ok(Vec::new())
            }
        }
    }

    fn of_document(
        self,
        mut document: Document<'_>,
        is_alone: bool,
        to: Encoding,
        converted: &mut Converted,
    ) -> Result<Vec<u8>, RequestError> {
        let refusal = |why| RequestError(format!("the proto formats take exactly one resource, and {why}"));
        Self { version: None, ..self }.apply(&mut document, false, converted);
        let dropped = match document.content {
            _ if !to.is_proto() => document.overwritten(),
            _ if !is_alone => return Err(refusal("the input holds several documents")),
            Content::Other => return Err(refusal("the document is another tool's")),
            _ => document.drop_unheld(),
        };
        converted.note_dropped(&document, &dropped);
        Self { releases: Releases::NONE, ..self }.apply(&mut document, false, converted);
        Ok(to.write(&document, is_alone).unwrap_or_else(|error| {
            converted.obstacles.push(error.to_string());
            Vec::new()
        }))
    }
}

impl Converted {
    /// Makes the record for an input.
    pub fn of(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    fn note_dropped(&mut self, document: &Document<'_>, dropped: &[FieldPath]) {
        let owner = match document.resource() {
            Some(resource) => format!(" of {} {}", resource.kind(), resource.metadata().name),
            None => String::new(),
        };
        self.dropped.extend(dropped.iter().map(|path| format!("{path}{owner}")));
    }
}
