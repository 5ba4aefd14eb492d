use std::{fmt, str::FromStr};

use super::{AnyResource, Kind, Version};
use crate::{diagnostic::text::ParseEnumError, model::reflect::MessageTable};

/// One kind in one version.
pub struct ResourceType {
    pub kind: Kind,
    pub version: Version,
    pub api_version: &'static str,
    pub table: &'static MessageTable,
    /// The heading and path of each column of `kubectl get`.
    pub columns: &'static [(&'static str, &'static str)],
    pub new: fn() -> AnyResource,
}

impl ResourceType {
    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        Kind::ALL.iter().flat_map(|kind| Version::ALL.iter().map(|&version| kind.in_version(version)))
    }
}

impl Kind {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> + Clone {
        Self::ALL.iter().map(|kind| kind.name())
    }

    pub(crate) fn in_version(self, version: Version) -> &'static ResourceType {
        ResourceType::of(self, version)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = ParseEnumError;

    fn from_str(text: &str) -> Result<Self, ParseEnumError> {
        Self::named(text).ok_or_else(|| ParseEnumError::new("kind", text, Self::names()))
    }
}
