//! The library, through its public API.

mod compat;
mod conversion;
mod encodings;
#[cfg(feature = "grpc")]
mod grpc;
#[cfg(feature = "kube")]
mod kube;
mod layers;
mod literals;
mod ownership;
mod phase;
mod reading;
mod rules;
mod secrets;
mod sets;
mod strata;
mod strata_evidence;
mod support;
mod validation;
