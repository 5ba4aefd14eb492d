use std::{fmt, str::FromStr};

use compact_str::CompactString;

use crate::{
    diagnostic::text::{ParseEnumError, bounded, printable},
    model::resource::{AsResource, Kind},
};

/// What identifies a resource in a cluster, whatever its version. `Display` writes `Build dev/shop`.
///
/// ```
/// use blanketops_contract::{Kind, delivery::ResourceId};
///
/// assert_eq!("Build dev/shop".parse::<ResourceId>()?, ResourceId::new(Kind::Build, "dev", "shop"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId {
    pub(super) kind: Kind,
    pub(super) namespace: CompactString,
    pub(super) name: CompactString,
}

impl ResourceId {
    /// Makes an identity. With an empty namespace, a set looks for it in its default one.
    pub fn new(kind: Kind, namespace: &str, name: &str) -> Self {
        Self { kind, namespace: bounded(namespace).into(), name: bounded(name).into() }
    }

    /// Returns a resource's identity, as it is written.
    pub fn of(resource: &impl AsResource) -> Self {
        let parts = resource.parts();
        Self::new(parts.of_type.kind, &parts.metadata().namespace, &parts.metadata().name)
    }

    /// Returns the kind.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Returns the namespace.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Returns the name, which is empty for a resource that has only a `generateName`.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind, printable(&self.namespace), printable(&self.name))
    }
}

/// Parses what `Display` writes.
impl FromStr for ResourceId {
    type Err = ParseEnumError;

    fn from_str(text: &str) -> Result<Self, ParseEnumError> {
        let malformed = || {
            ParseEnumError::with_help(
                "resource",
                text,
                "write `KIND NAMESPACE/NAME`, as in `Environment prod/shop`",
            )
        };
        let (kind, rest) = text.split_once(' ').ok_or_else(malformed)?;
        let (namespace, name) = rest.split_once('/').ok_or_else(malformed)?;
        Ok(Self::new(kind.parse()?, namespace, name))
    }
}
