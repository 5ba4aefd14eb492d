//! The rules, each with its reason and its example.

mod table;

use std::{fmt, str::FromStr};

pub use table::Rule;

use crate::diagnostic::{Severity, text::ParseEnumError};

/// What a rule looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Scope {
    /// The text of a manifest. No annotation silences these.
    Reading,
    /// One resource.
    Resource,
    /// A resource and the one that it replaces.
    Update,
    /// A set of resources.
    Set,
    /// The git repositories that resources name.
    Remote,
    /// A strata deployment manifest.
    Strata,
    /// What a [`Release`](crate::Release) of the platform does. These apply only when one is named.
    Platform,
    /// A repository of manifests: how it renders, and how it has changed.
    Repository,
}

struct Row {
    name: &'static str,
    severity: Severity,
    scope: Scope,
    summary: &'static str,
    reason: &'static str,
    example: &'static str,
}

impl Rule {
    /// Returns the name that reports, `--ignore` and the `blanketops.dev/ignore` annotation use.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    pub(crate) fn suggest(name: &str) -> String {
        let likely = crate::diagnostic::text::closest(name, Self::ALL.iter().map(|rule| rule.name()));
        likely.map_or("`blanketops explain` lists the rules".to_owned(), |likely| {
            format!("did you mean `{likely}`?")
        })
    }

    /// Returns the severity that its violations usually have.
    pub fn severity(self) -> Severity {
        self.row().severity
    }

    /// Returns what it looks at.
    pub fn scope(self) -> Scope {
        self.row().scope
    }

    /// Returns the problem, in one sentence.
    pub fn summary(self) -> &'static str {
        self.row().summary
    }

    /// Returns why that is a problem.
    pub fn reason(self) -> &'static str {
        self.row().reason
    }

    /// Returns manifests in the style of a diff: they break the rule with the `-` lines, and keep it with the `+` lines.
    pub fn example(self) -> &'static str {
        self.row().example
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Rule {
    type Err = ParseEnumError;

    fn from_str(text: &str) -> Result<Self, ParseEnumError> {
        Self::named(text).ok_or_else(|| ParseEnumError::with_help("rule", text, &Self::suggest(text)))
    }
}
