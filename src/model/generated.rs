//! Everything that `build.rs` writes from the protos.

#![allow(deprecated, clippy::all)]

macro_rules! package {
    ($(#[$doc:meta])* $module:ident, $package:expr) => {
        $(#[$doc])*
        pub mod $module {
            include!(concat!(env!("OUT_DIR"), "/", $package, ".rs"));
            #[cfg(feature = "proto-json")]
            include!(concat!(env!("OUT_DIR"), "/", $package, ".serde.rs"));
        }
    };
}

macro_rules! group {
    ($(#[$doc:meta])* $group:ident) => {
        $(#[$doc])*
        pub mod $group {
            package!(
                /// Every field, the experimental ones too. The platform serves this version.
                v1alpha1, concat!("blanketops.", stringify!($group), ".v1alpha1")
            );
            package!(
                /// The fields of `v1`, and those that are deprecated.
                v1beta1, concat!("blanketops.", stringify!($group), ".v1beta1")
            );
            package!(
                /// The stable fields.
                v1, concat!("blanketops.", stringify!($group), ".v1")
            );
        }
    };
}

group!(environments);
group!(
    /// `events.blanketops.dev`: GitHubEvent.
    events
);
group!(
    /// `networks.blanketops.dev`: Route and Domain.
    networks
);
group!(
    /// `sources.blanketops.dev`: GitRepository.
    sources
);

pub mod common {
    package!(
        /// Metadata, conditions, references and enums.
        v1, "blanketops.common.v1"
    );
}

#[cfg(feature = "strata")]
pub mod strata {
    pub mod manifest {
        package!(
            /// The messages of both shapes. A free-form field holds JSON text.
            v1, "strata.manifest.v1"
        );
    }
}

pub mod tables {
    use crate::{diagnostic::text::ParseEnumError, model::reflect::*};

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
    include!(concat!(env!("OUT_DIR"), "/accessors.rs"));
}

pub mod kinds {
    use super::tables::*;
    use crate::model::resource::macros::{kinds, resources};

    include!(concat!(env!("OUT_DIR"), "/kinds.rs"));
}

/// An encoded `google.protobuf.FileDescriptorSet` of the contract, with its comments, options and imports.
pub const FILE_DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.binpb"));
