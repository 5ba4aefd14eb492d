//! Reads and writes the YAML and JSON that people, kubectl and the cluster use.
//!
//! Reading reports every problem in one pass, with its line and column. It does not validate.
//!
//! ```
//! use blanketops_contract::{Validate, manifest, networks::v1::Domain};
//!
//! let domain: Domain = manifest::from_str("
//! apiVersion: networks.blanketops.dev/v1
//! kind: Domain
//! metadata: {name: shop}
//! spec:
//!   contract: {host: shop.example.com, routeRef: {name: shop}, tlsStrategy: custom, renewBefore: 90m}
//! ")?;
//! domain.validate()?;
//! assert!(manifest::to_yaml(&domain)?.contains("renewBefore: 1h30m"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
pub(crate) mod carry;
mod combining;
mod decode;
mod document;
mod documents;
pub(crate) mod duplicates;
mod editing;
mod embedded;
mod error;
mod identify;
mod lists;
mod reader;
#[cfg(feature = "strata")]
mod records;
mod remedies;
mod rewrite;
mod write;

pub(crate) use combining::Addition;
pub use document::Document;
pub(crate) use document::{Content, Respelling, Standing};
pub(crate) use documents::{DocumentId, Origin, Untyped};
pub use editing::EditError;
pub(crate) use editing::{data_of, have_their_intended_effect};
#[cfg(feature = "schemars")]
pub(crate) use embedded::section_of;
pub use embedded::{Embeddable, Embedded};
pub use error::Error;
pub use reader::{FromManifest, Reader, Reading, all_from_str, from_str, from_value};
pub(crate) use write::as_sent;
#[cfg(feature = "strata")]
pub(crate) use write::encode;
pub use write::{WriteError, to_json, to_value, to_yaml};

pub use crate::{
    diagnostic::{Diagnostic, Location},
    syntax::Source,
};
