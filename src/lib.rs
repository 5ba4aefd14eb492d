//! The versioned contract of BlanketOps Environments: nine Kubernetes kinds, and the rules that hold for them.
//!
//! Each kind has the versions `v1alpha1`, `v1beta1` and `v1`. **The platform serves only `v1alpha1`**, so use that
//! module for a cluster. A manifest of one version reads into the type of another, unless a field would be lost.
//!
//! ```
//! use blanketops_contract::{Validate, environments::{Reconciliation, v1alpha1::Deployment}, manifest};
//!
//! let deployment: Deployment = manifest::from_str("
//! apiVersion: environments.blanketops.dev/v1alpha1
//! kind: Deployment
//! metadata: {name: shop}
//! spec:
//!   contract: {serviceUnits: [api], runtime: kubernetes}
//! ")?;
//! deployment.validate()?;
//! assert_eq!(deployment.contract().reconciliation()?, Reconciliation::Imperative);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Name a kind | [`environments`], [`events`], [`networks`], [`sources`], and for any of them [`AnyResource`] |
//! | Read and write YAML or JSON | [`manifest`] |
//! | Judge one resource | [`Validate`], [`validate_update`], [`Rule`] |
//! | Learn what a release of the platform will do | [`Release`] |
//! | Change the API version | [`convert()`], and for whole texts [`transcode`] |
//! | Judge many, or derive a phase or a secrets plan | [`delivery`], [`check`] |
//! | Add a rule of your own | [`check::CustomRule`] |
//! | Make CRDs or JSON Schemas | [`schema`] |
//!
//! The features `kube`, `grpc`, `strata` and `testing` each add the module of that name, `cel` adds rules in CEL
//! to [`check`], and `schemars` gives [`manifest::Embedded`] a schema. `runtime` adds `kube::LiveCatalog` and
//! `kube::update_status`, which are all that does I/O. Without the default features, only the types and protobuf remain.
//!
//! Build a message with `..Default::default()`, as later releases add fields, and read it through its accessors,
//! which apply the defaults. **A message's serde is proto JSON, which a cluster must never get**: use [`manifest`],
//! [`manifest::Embedded`] or `kube::Object` for that.

// The tables and the diagnostics have parts that only the engine reads.
#![cfg_attr(not(feature = "engine"), allow(dead_code, unused_imports))]
#![warn(clippy::missing_errors_doc)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "cel")]
mod cel;
#[cfg(feature = "engine")]
pub mod check;
#[cfg(feature = "engine")]
pub mod delivery;
mod diagnostic;
#[cfg(feature = "grpc")]
pub mod grpc;
#[cfg(feature = "kube")]
pub mod kube;
#[cfg(feature = "engine")]
pub mod manifest;
mod model;
#[cfg(feature = "engine")]
mod release;
#[cfg(feature = "engine")]
pub mod schema;
#[cfg(feature = "strata")]
pub mod strata;
#[cfg(feature = "engine")]
mod syntax;
#[cfg(feature = "testing")]
pub mod testing;
#[cfg(all(feature = "engine", feature = "proto-json"))]
pub mod transcode;
#[cfg(feature = "engine")]
mod validation;

/// `environments.blanketops.dev`: Environment, Build, Package, ServiceUnit and Deployment.
pub mod environments {
    pub use crate::model::generated::environments::{v1, v1alpha1, v1beta1};
    #[cfg(feature = "engine")]
    pub use crate::validation::{Artifact, Reconciliation};
}

pub use diagnostic::{
    FieldPath, ParsePathError, Rule, Scope, Severity, Violation, Violations,
    text::{self, parse_error::ParseEnumError},
};
pub use model::{
    OpenEnum, common,
    convert::{ConvertError, convert, convert_lossy},
    generated::{FILE_DESCRIPTOR_SET, events, networks, sources},
    resource::{
        AnyResource, AsResource, AsResourceMut, ContractKind, DecodeError, EncodeError, Kind, KindStatus,
        Version,
    },
    time::{Duration, ParseTimeError, Timestamp},
};
#[cfg(feature = "engine")]
pub use release::{Release, ReleaseNote, Releases, Respelled};
#[cfg(feature = "engine")]
pub use validation::{Validate, Validator, validate_update};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
