//! What the nine kinds have in common.

mod any;
pub(crate) mod encoding;
mod kind;
#[cfg(all(feature = "engine", feature = "proto-json"))]
pub(crate) mod lenient_json;
pub(crate) mod macros;
mod status;
mod traits;
mod version;

pub use encoding::{DecodeError, EncodeError};
pub(crate) use kind::ResourceType;
pub use status::KindStatus;
pub use traits::{AsResource, AsResourceMut, ContractKind};
pub(crate) use traits::{Parts, Sealed};
pub use version::Version;

pub use crate::model::generated::kinds::{AnyResource, Kind};
