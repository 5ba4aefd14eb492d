//! The library, through its public API.

#[cfg(feature = "kube")]
mod catalog;
mod compat;
mod conversion;
mod cost;
mod custom_rules;
mod dialect;
mod embedded;
mod encodings;
mod every_kind;
mod fixes;
mod fixes_at_random;
#[cfg(feature = "grpc")]
mod grpc;
mod in_place;
#[cfg(feature = "kube")]
mod kube;
#[cfg(feature = "kube")]
mod kube_status;
mod layers;
mod literals;
mod ownership;
mod patches;
mod phase;
mod reading;
mod references;
mod releases;
mod respelling;
mod rules;
mod secrecy;
mod secrets;
mod sets;
#[cfg(feature = "kube")]
mod stored_conversion;
mod strata;
mod strata_evidence;
mod support;
mod threads;
mod validation;
#[cfg(feature = "kube")]
mod waking;
