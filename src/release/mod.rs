//! What a release of the platform does with a resource, beyond what the contract documents.
//!
//! `known.rs` and the files that it draws on hold every such fact. The other files only interpret them.

mod convert;
mod facts;
mod forms;
pub mod generated;
mod judge;
mod known;
mod meaning;
mod mend;
#[cfg(feature = "cel")]
mod mirror;
mod notes;
mod reading;
mod releases;
pub(crate) mod sensor;
pub mod spellings;
pub mod table;
#[cfg(test)]
mod tests;

use std::{fmt, hash::Hash, str::FromStr};

pub use convert::Respelled;
pub use facts::{ENVIRONMENT_LABEL, TYPE_LABEL};
pub use forms::REF_KEYS;
pub use judge::name_the_releases;
pub use mend::Mended;
#[cfg(feature = "cel")]
pub use mirror::with_every_spelling;
pub use notes::ReleaseNote;
pub use releases::Releases;
use table::Table;
pub use table::{Between, Conventions, SecretKey};

use crate::diagnostic::text::ParseEnumError;

/// A release of the platform, named after the library of resolvers that its controller embeds.
///
/// The contract is what the platform's pages document. A release refuses some of that, ignores some, and spells
/// some differently. Give one to a [`Validator`](crate::Validator), a [`Checker`](crate::check::Checker) or a
/// [`ResourceSet`](crate::delivery::ResourceSet) to learn what it will do.
///
/// ```
/// use blanketops_contract::{Release, Rule, Validator, environments::v1alpha1::Deployment};
///
/// let mut deployment = Deployment::new("shop", Default::default());
/// deployment.metadata_mut().labels.insert("environments.blanketops.dev/name".into(), "shop".into());
/// deployment.contract_mut().service_units.push("api".into());
/// deployment.contract_mut().runtime = "kubernetes".into();
///
/// let release: Release = "0.8".parse()?;
/// let errors = Validator::new().platform(release).validate(&deployment).unwrap_err();
/// assert_eq!((errors[0].rule, errors[0].path.to_string()), (Rule::PlatformRefuses, "spec.contract.strategy".into()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Release(&'static Table);

impl Release {
    /// Returns the name that `--platform` takes, such as `0.8`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Returns which library versions and controller images it stands for, and what that knowledge rests on.
    pub fn description(self) -> &'static str {
        self.0.description
    }
}

impl PartialEq for Release {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Release {}

impl Hash for Release {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Debug for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Release").field(&self.name()).finish()
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Release {
    type Err = ParseEnumError;

    fn from_str(text: &str) -> Result<Self, ParseEnumError> {
        // Nothing is suggested, since a release with a similar name may behave quite differently.
        let known = || {
            format!("use {}", crate::diagnostic::text::one_of(Self::ALL.iter().map(|release| release.name())))
        };
        let found = Self::ALL.iter().copied().find(|release| release.name() == text);
        found.ok_or_else(|| ParseEnumError::with_help("known release of the platform", text, &known()))
    }
}
