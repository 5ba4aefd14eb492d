//! The library, through its public API.

mod compat;
mod conversion;
mod cost;
mod dialect;
mod encodings;
#[cfg(feature = "grpc")]
mod grpc;
#[cfg(feature = "kube")]
mod kube;
mod layers;
mod literals;
mod ownership;
mod patches;
mod phase;
mod reading;
mod releases;
mod respelling;
mod rules;
mod secrecy;
mod secrets;
mod sets;
mod strata;
mod strata_evidence;
mod support;
mod validation;
