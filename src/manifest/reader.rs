//! Reads whole resources, or fails with all that stood in the way.

use super::{Content, Document, Error, Untyped};
use crate::{
    diagnostic::{Diagnostic, FieldPath, Rule, Span, Violation},
    model::{
        convert::convert_lossy,
        resource::{AnyResource, ContractKind, Kind, Sealed},
    },
    syntax::{self, Locator, Node, Source},
};

/// What a manifest can be read as: [`AnyResource`], or one kind's type.
///
/// A kind's type takes that kind in any version, as long as the conversion drops nothing.
pub trait FromManifest: Sealed + Sized {
    #[doc(hidden)]
    const ONLY: Option<Kind>;

    #[doc(hidden)]
    fn from_resource(resource: AnyResource) -> Result<(Self, Vec<FieldPath>), Box<Violation>>;
}

impl FromManifest for AnyResource {
    const ONLY: Option<Kind> = None;

    fn from_resource(resource: AnyResource) -> Result<(Self, Vec<FieldPath>), Box<Violation>> {
        Ok((resource, Vec::new()))
    }
}

impl<K: ContractKind> FromManifest for K {
    const ONLY: Option<Kind> = Some(K::KIND);

    fn from_resource(resource: AnyResource) -> Result<(Self, Vec<FieldPath>), Box<Violation>> {
        let converted =
            K::try_from(resource).map(|same| (same, Vec::new())).or_else(|other| convert_lossy(&other));
        converted.map_err(|error| {
            Violation::new(Rule::UnknownKind, FieldPath::dotted("kind"), error.to_string()).into()
        })
    }
}

/// Reads a YAML or JSON text that holds exactly one resource.
///
/// ```
/// use blanketops_contract::{manifest, networks::v1::Route};
///
/// let text = "{apiVersion: networks.blanketops.dev/v1, kind: Route, metadata: {name: shop}}";
/// assert_eq!(manifest::from_str::<Route>(text)?.metadata().name, "shop");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Fails with every value that could not be read, each with its line and column, and if the text is not exactly one
/// resource of that kind.
pub fn from_str<T: FromManifest>(text: &str) -> Result<T, Error> {
    Reader::new().read_str(text).map(|reading| reading.value)
}

/// Reads a resource from JSON data, such as the API server's.
///
/// ```
/// use blanketops_contract::{manifest, networks::v1::Route};
///
/// let json = serde_json::json!({"apiVersion": "networks.blanketops.dev/v1", "kind": "Route", "metadata": {"name": "shop"}});
/// assert_eq!(manifest::from_value::<Route>(&json)?.metadata().name, "shop");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Fails with every value that could not be read, and if the data is not a resource of that kind.
pub fn from_value<T: FromManifest>(value: &serde_json::Value) -> Result<T, Error> {
    Reader::new().read_value(value).map(|reading| reading.value)
}

/// Reads every resource of one kind in a text, or with [`AnyResource`] of all kinds, those in Lists too.
///
/// Other documents are left out, but one that does not parse or is wrongly named is an error.
///
/// ```
/// use blanketops_contract::{manifest, networks::v1::Route};
///
/// let text = "
/// kind: Namespace
/// apiVersion: v1
/// ---
/// {apiVersion: networks.blanketops.dev/v1, kind: Route, metadata: {name: shop}}
/// ";
/// assert_eq!(manifest::all_from_str::<Route>(text)?.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Fails with every value that could not be read, and for a document that does not parse or is wrongly named.
pub fn all_from_str<T: FromManifest>(text: &str) -> Result<Vec<T>, Error> {
    Reader::new().read_all(text).map(|reading| reading.value)
}

/// A value, and what its manifest held that it does not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading<T> {
    /// What was read.
    pub value: T,
    /// The unknown keys and values of a status, and the unknown fields that were tolerated.
    pub warnings: Vec<Diagnostic>,
}

/// Reads manifests with options, and returns the warnings too.
///
/// ```
/// use blanketops_contract::{manifest::Reader, networks::v1::Route};
///
/// let text = "{apiVersion: networks.blanketops.dev/v1, kind: Route, spec: {contract: {unheardOf: 3}}}";
/// assert!(Reader::new().read_str::<Route>(text).is_err());
///
/// let reading = Reader::new().tolerate_unknown_fields(true).read_str::<Route>(text)?;
/// assert_eq!(reading.warnings[0].violation.path, "spec.contract.unheardOf");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    tolerates_unknown_fields: bool,
}

impl Reader {
    /// Makes the reader that [`from_str`] uses.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes an unknown field a warning, for manifests that a newer release may have written.
    #[must_use]
    pub fn tolerate_unknown_fields(mut self, tolerate: bool) -> Self {
        self.tolerates_unknown_fields = tolerate;
        self
    }

    /// Like [`from_str`].
    ///
    /// # Errors
    ///
    /// Fails as [`from_str`] does, but for what this reader tolerates.
    pub fn read_str<T: FromManifest>(&self, text: &str) -> Result<Reading<T>, Error> {
        self.read_one(Source::new(text).only_document()?)
    }

    /// Like [`from_value`].
    ///
    /// # Errors
    ///
    /// Fails as [`from_value`] does, but for what this reader tolerates.
    pub fn read_value<T: FromManifest>(&self, value: &serde_json::Value) -> Result<Reading<T>, Error> {
        self.read_one(Document::from_tree(Node::from_value(value)))
    }

    /// Like [`all_from_str`].
    ///
    /// # Errors
    ///
    /// Fails as [`all_from_str`] does, but for what this reader tolerates.
    pub fn read_all<T: FromManifest>(&self, text: &str) -> Result<Reading<Vec<T>>, Error> {
        let is_wanted = |resource: &AnyResource| T::ONLY.is_none_or(|kind| kind == resource.kind());
        let source = Source::new(text);
        let mut resources = Vec::new();
        let mut diagnostics = Vec::new();
        for mut document in source
            .applied(syntax::Reading::Lenient)
            .map(Untyped::read)
            .filter(|document| document.resource().is_some_and(is_wanted) || !document.is_readable())
        {
            resources.extend(self.take::<T>(&mut document, &mut diagnostics));
        }
        finish(Some(resources), diagnostics)
    }

    fn read_one<T: FromManifest>(&self, mut document: Document<'_>) -> Result<Reading<T>, Error> {
        let mut diagnostics = Vec::new();
        finish(self.take(&mut document, &mut diagnostics), diagnostics)
    }

    /// Returns nothing only after adding an error.
    fn take<T: FromManifest>(
        &self,
        document: &mut Document<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<T> {
        let outcome = match std::mem::replace(&mut document.content, Content::Other) {
            Content::Resource(resource) => Some(T::from_resource(resource).map_err(|violation| *violation)),
            Content::Unreadable | Content::Misnamed(_) => None,
            _ => Some(Err(Violation::new(
                Rule::UnknownKind,
                FieldPath::dotted("kind"),
                "the document is none of the nine kinds",
            ))),
        };
        let lacking = |path| {
            Violation::new(Rule::UnknownField, path, "the version asked for lacks this field").on_key()
        };
        let (value, violations) = match outcome {
            Some(Ok((value, dropped))) => (Some(value), dropped.into_iter().map(lacking).collect()),
            Some(Err(violation)) => (None, vec![violation]),
            None => (None, Vec::new()),
        };
        let problems = std::mem::take(&mut document.problems);
        let mut locator = Locator::new(&document.tree);
        for mut problem in
            problems.into_iter().chain(violations.into_iter().map(|violation| locator.place(violation)))
        {
            if self.tolerates_unknown_fields && problem.rule == Rule::UnknownField {
                problem = problem.into_warning();
            }
            diagnostics.push(document.diagnostic(problem));
        }
        value
    }
}

fn finish<T>(value: Option<T>, mut diagnostics: Vec<Diagnostic>) -> Result<Reading<T>, Error> {
    match value {
        Some(value) if !diagnostics.iter().any(|diagnostic| diagnostic.violation.is_error()) => {
            Ok(Reading { value, warnings: diagnostics })
        }
        _ => {
            diagnostics.retain(|diagnostic| diagnostic.violation.is_error());
            Err(Error(diagnostics))
        }
    }
}

impl Source<'_> {
    pub(crate) fn only_document(&self) -> Result<Document<'_>, Error> {
        let mut documents = self.documents();
        let problem = |rule, message, span| Violation::new(rule, FieldPath::default(), message).at(span);
        let failed = match (documents.next(), documents.next()) {
            (Some(only), None) => return Ok(only),
            (None, _) => {
                Document::unreadable(problem(Rule::Required, "the text holds no document", Span::default()))
            }
            (Some(broken), _) | (_, Some(broken)) if !broken.is_readable() => broken,
            (_, Some(second)) => Document::unreadable(problem(
                Rule::WrongType,
                "expected one document, found a second",
                second.tree.span,
            )),
        };
        let placed =
            |violation: Violation| Diagnostic { location: Some(self.location(violation.span())), violation };
        Err(Error(failed.problems.into_iter().map(placed).collect()))
    }
}
