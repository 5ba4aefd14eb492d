//! The versioned contract of BlanketOps Environments.

pub mod check;
pub mod common;
mod convert;
mod data;
pub mod delivery;
pub mod environments;
mod generated;
#[cfg(feature = "grpc")]
pub mod grpc;
#[cfg(feature = "kube")]
pub mod kube;
pub mod manifest;
mod path;
#[cfg(feature = "strata")]
mod record;
mod reflect;
mod resource;
mod rule;
pub mod schema;
#[cfg(feature = "strata")]
pub mod strata;
pub mod text;
mod time;
mod validation;
mod violation;

pub use convert::{ConvertError, convert, convert_lossy};
pub use generated::{FILE_DESCRIPTOR_SET, events, networks, sources};
pub use path::FieldPath;
pub use reflect::ParseEnumError;
pub use resource::{
    AnyResource, AsResource, AsResourceMut, ContractKind, DecodeError, EncodeError, Kind, Version,
};
pub use rule::{Rule, Scope};
pub use time::{Duration, ParseTimeError, Timestamp};
pub use validation::{Validate, Validator, validate_update};
pub use violation::{Severity, Violation, Violations};
