//! The generated types, the tables that describe them, and what all kinds share.

pub mod common;
pub mod convert;
pub mod generated;
mod open_enum;
#[cfg(feature = "proto-json")]
pub mod proto_json;
#[cfg(feature = "strata")]
pub mod record;
pub mod reflect;
pub mod relative_path;
pub mod resource;
pub mod time;
pub mod wire;

pub use open_enum::OpenEnum;
