use std::{fmt, str::FromStr};

use crate::diagnostic::text::ParseEnumError;

/// An API version. Each has all the fields of those after it.
///
/// ```
/// use blanketops_contract::Version;
///
/// assert_eq!("v1alpha1".parse::<Version>()?, Version::V1alpha1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Version {
    /// Every field, the experimental ones too. The platform serves this version.
    V1alpha1,
    /// The fields of `v1`, and those that are deprecated.
    V1beta1,
    /// The stable fields.
    V1,
}

impl Version {
    /// Every version.
    pub const ALL: &[Self] = &[Self::V1alpha1, Self::V1beta1, Self::V1];

    /// Returns the name that `apiVersion` gives it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::V1alpha1 => "v1alpha1",
            Self::V1beta1 => "v1beta1",
            Self::V1 => "v1",
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Version {
    type Err = ParseEnumError;

    fn from_str(text: &str) -> Result<Self, ParseEnumError> {
        let found = Self::ALL.iter().copied().find(|version| version.name() == text);
        found.ok_or_else(|| {
            ParseEnumError::new("version", text, Self::ALL.iter().map(|version| version.name()))
        })
    }
}
