//! The releases that a resource is judged for.

use std::fmt;

use super::{Conventions, Release, known::DOCUMENTED, spellings, table::Spelling};
use crate::{diagnostic::text::ParseEnumError, model::resource::Kind};

/// The releases of the platform that a resource is judged for: none, some, or whichever one it is.
///
/// ```
/// use blanketops_contract::{Release, Releases, Validator, environments::v1alpha1::Deployment};
///
/// let mut deployment = Deployment::new("shop", Default::default());
/// deployment.contract_mut().service_units.push("api".into());
/// deployment.contract_mut().runtime = "kubernetes".into();
///
/// // Every known release wants a label and a `strategy`, which the contract does not.
/// let unknown = Validator::new().releases(Releases::UNKNOWN);
/// assert!(unknown.validate(&deployment).is_ok());
/// assert_eq!(unknown.violations(&deployment).len(), 2);
///
/// let upgrade = Releases::from_iter(Release::ALL[1..].iter().copied());
/// assert!(Validator::new().releases(upgrade).validate(&deployment).is_err());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Releases {
    /// A bit for each of [`Release::ALL`].
    bits: u32,
    is_unknown: bool,
}

impl Releases {
    /// The documented contract alone.
    pub const NONE: Self = Self { bits: 0, is_unknown: false };
    /// Whichever known release it is. Every spelling that one of them reads is taken, and what they all refuse or
    /// ignore is a warning.
    pub const UNKNOWN: Self = Self { bits: (1 << Release::ALL.len()) - 1, is_unknown: true };

    /// Reads what `--platform` takes: the names of releases, or `none`. It returns nothing if there are no names.
    ///
    /// # Errors
    ///
    /// Fails for a name that is no known release, and for `none` beside a release.
    pub fn from_names<'n>(names: impl IntoIterator<Item = &'n str>) -> Result<Option<Self>, ParseEnumError> {
        const NONE: &str = "none";
        let names: Vec<_> = names.into_iter().collect();
        let releases = names.iter().filter(|name| **name != NONE).map(|name| name.parse::<Release>());
        let named: Self = releases.collect::<Result<_, _>>().map_err(|error| {
            ParseEnumError(format!("{error}, or `{NONE}` for the documented contract alone"))
        })?;
        if names.contains(&NONE) && !named.is_none() {
            return Err(ParseEnumError(format!("`{NONE}` cannot stand beside a release")));
        }
        Ok((!names.is_empty()).then_some(named))
    }

    /// Returns those that were named, oldest first.
    pub fn named(self) -> impl DoubleEndedIterator<Item = Release> + Clone {
        self.possible().filter(move |_| !self.is_unknown)
    }

    /// Returns those that were named, or all if the release is unknown.
    pub fn possible(self) -> impl DoubleEndedIterator<Item = Release> + Clone {
        let all = Release::ALL.iter().enumerate();
        all.filter(move |(index, _)| self.bits & (1 << index) != 0).map(|(_, &release)| release)
    }

    /// Returns the release, if exactly one was named.
    pub fn only(self) -> Option<Release> {
        self.named().next().filter(|_| self.bits.is_power_of_two())
    }

    /// Whether this is the documented contract alone.
    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    /// The spellings that a new manifest needs: those of the oldest that was named, or else those that all have.
    pub(crate) fn spellings_to_write(self, kind: Kind) -> impl Iterator<Item = &'static Spelling> {
        spellings::of(kind).filter(move |spelling| match self.named().next() {
            Some(oldest) => oldest.reads_other(spelling),
            None => !self.is_none() && self.possible().all(|release| release.reads_other(spelling)),
        })
    }

    /// Those of the oldest that was named, which is the one that runs until an upgrade.
    pub(crate) fn conventions(self) -> &'static Conventions {
        self.named().next().map_or(&DOCUMENTED, |release| release.0.conventions)
    }

    pub(crate) fn all_read_other(self, spelling: &Spelling) -> bool {
        !self.is_none() && self.possible().all(|release| release.reads_other(spelling))
    }

    /// Whether some read the one spelling, and some the other.
    pub(crate) fn need_both(self, spelling: &Spelling) -> bool {
        !self.all_read_other(spelling) && self.possible().any(|release| release.reads_other(spelling))
    }

    /// The key that counts, and the other. Where the releases differ, the contract's counts.
    pub(crate) fn keys(self, spelling: &Spelling) -> [&'static str; 2] {
        if self.all_read_other(spelling) {
            [spelling.other, spelling.contract]
        } else {
            [spelling.contract, spelling.other]
        }
    }
}

impl From<Release> for Releases {
    fn from(release: Release) -> Self {
        Self::from_iter([release])
    }
}

impl FromIterator<Release> for Releases {
    fn from_iter<I: IntoIterator<Item = Release>>(releases: I) -> Self {
        let indexes = releases
            .into_iter()
            .filter_map(|release| Release::ALL.iter().position(|&known| known == release));
        Self { bits: indexes.fold(0, |bits, index| bits | 1 << index), is_unknown: false }
    }
}

/// Writes `release 0.8`, `releases 0.7 and 0.8`, `every known release` or `the contract`.
impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.named().map(Release::name).collect();
        match &names[..] {
            [] if self.is_unknown => f.write_str("every known release"),
            [] => f.write_str("the contract"),
            [only] => write!(f, "release {only}"),
            [earlier @ .., last] => write!(f, "releases {} and {last}", earlier.join(", ")),
        }
    }
}
