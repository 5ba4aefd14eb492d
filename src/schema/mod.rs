//! The contract for other enforcers: CRDs for the API server, JSON Schemas for editors, and field descriptions.
//!
//! All are derived from the protos and the invariants, and take whatever validation takes.
//!
//! ```
//! use blanketops_contract::{Kind, Version, schema::{CrdOptions, crd}};
//!
//! let definition = crd(Kind::Route, &CrdOptions::new().version(Version::V1));
//! assert_eq!(definition["metadata"]["name"], "routes.networks.blanketops.dev");
//! ```

mod cel;
mod crd;
mod describe;
mod json_schema;
mod kustomize;
mod states;
mod walk;

pub use crd::{CrdOptions, crd, crds_yaml};
pub use describe::{Description, describe};
pub use json_schema::{SchemaFile, files, json_schema};
