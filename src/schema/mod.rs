//! The contract for other enforcers: CRDs and admission policies for the API server, JSON Schemas for editors, and field descriptions.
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
mod editor;
#[cfg(feature = "schemars")]
mod embedded;
mod json_schema;
mod kustomize;
mod policy;
mod preflight;
mod respelled;
mod states;
mod tables;
mod walk;

pub use crd::{ConversionWebhook, CrdOptions, crd, crds_yaml};
pub use describe::{Description, describe, describe_for};
pub use json_schema::{SchemaFile, files, json_schema};
pub use policy::{AdmissionPolicies, PolicyAction, PolicyOptions, admission_policies};
pub use preflight::{Hazard, HazardKind, preflight};
pub use tables::tables;

use crate::{manifest::WriteError, syntax::Node};

fn yaml_stream(objects: &[serde_json::Value]) -> Result<String, WriteError> {
    objects.iter().map(|object| Ok(format!("---\n{}", Node::yaml_of(object).map_err(WriteError)?))).collect()
}
