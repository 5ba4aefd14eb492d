//! What is wrong with a resource, and where.

use std::{fmt, ops::Deref, sync::Arc};

use super::{FieldPath, Remedy, Rule, Span};

/// How much a violation matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Probably a mistake, but the resource is valid.
    Warning,
    /// The resource is not valid.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One rule broken in one place. Its texts hold no credentials and no control characters.
///
/// Match on `rule` and `path`: the wording may change.
///
/// ```
/// use blanketops_contract::{Validate, networks::v1::Route};
///
/// let violations = Route::new("shop", Default::default()).violations();
/// assert!(violations[0].is_error());
/// assert_eq!(violations[0].rule_name(), "required");
/// ```
#[derive(Clone, Debug, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The rule.
    pub rule: Rule,
    /// The rule's severity, unless the circumstances change it.
    pub severity: Severity,
    /// The field at fault. It is empty when the whole document is.
    pub path: FieldPath,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    pub(crate) custom: Option<Arc<CustomIdentity>>,
    pub(crate) pitfall: Option<&'static str>,
    pub(crate) mark: Mark,
    pub(crate) remedy: Option<Box<Remedy>>,
    /// How many more of its rule the document has, which were counted and not listed.
    pub(crate) more_like_it: u32,
    /// Whether a rule has not looked at what lies behind it.
    pub(crate) hides_others: bool,
    /// Whether it stands for other violations, which follow from it and were left out.
    pub(crate) explains_others: bool,
}

/// What a report says of the user's rule that a violation breaks.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct CustomIdentity {
    pub name: String,
    pub summary: String,
    pub severity: Severity,
}

/// What a report points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// The value at the violation's path.
    Value,
    /// The key at the violation's path.
    Key,
    /// This text, and perhaps an earlier one that it clashes with.
    Text { span: Span, earlier: Option<Span> },
}

/// The same mistake is equal wherever a text has it.
impl PartialEq for Violation {
    fn eq(&self, other: &Self) -> bool {
        (self.rule_name(), self.severity, &self.path) == (other.rule_name(), other.severity, &other.path)
            && (&self.message, &self.help) == (&other.message, &other.help)
    }
}

impl Violation {
    /// Makes a violation with its rule's severity. Pass any text from a manifest through
    /// [`printable`](crate::text::printable) first.
    pub fn new(rule: Rule, path: FieldPath, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity(),
            path,
            message: message.into(),
            help: None,
            custom: None,
            pitfall: None,
            mark: Mark::Value,
            remedy: None,
            more_like_it: 0,
            hides_others: false,
            explains_others: false,
        }
    }

    /// Adds how to mend it.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn with_remedy(self, remedy: Option<Remedy>) -> Self {
        Self { remedy: remedy.map(Box::new), ..self }
    }

    pub(crate) fn on_key(self) -> Self {
        Self { mark: Mark::Key, ..self }
    }

    pub(crate) fn at(self, span: Span) -> Self {
        Self { mark: Mark::Text { span, earlier: None }, ..self }
    }

    /// A violation of the text at an offset, which belongs to no field.
    pub(crate) fn in_text(rule: Rule, offset: usize, message: impl Into<String>) -> Self {
        Self::new(rule, FieldPath::default(), message).at(Span::new(offset, offset))
    }

    /// The text that it points at, once that has been looked up.
    pub(crate) fn span(&self) -> Span {
        if let Mark::Text { span, .. } = self.mark { span } else { Span::default() }
    }

    /// A check keeps every violation of a fleet, and a text that was formatted has room for as much again.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.message.shrink_to_fit();
        self.help.iter_mut().for_each(String::shrink_to_fit);
        self.path.0.shrink_to_fit();
    }

    pub(crate) fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// Returns the name that reports give its rule. For [`Rule::Custom`], that is the name which its author chose.
    pub fn rule_name(&self) -> &str {
        self.custom.as_ref().map_or(self.rule.name(), |custom| &custom.name)
    }

    /// Returns the name of its pitfall, if its rule is [`Rule::PlatformPitfall`].
    pub fn pitfall(&self) -> Option<&'static str> {
        self.pitfall
    }

    /// Returns each name by which it can be silenced: that of its rule, and that of its pitfall.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.rule_name()).chain(self.pitfall)
    }

    /// Whether it makes the resource invalid.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        write!(f, "{} [{}]", self.message, self.rule_name())?;
        self.help.as_ref().map_or(Ok(()), |help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Violation {}

/// The errors that make a resource invalid. There is at least one, and `Display` gives each a line.
#[derive(Clone, PartialEq, Eq)]
pub struct Violations(Vec<Violation>);

impl Violations {
    /// Fails if there is an error among the violations, with all the errors.
    pub(crate) fn refuse_errors(mut violations: Vec<Violation>) -> Result<(), Self> {
        violations.retain(Violation::is_error);
        if violations.is_empty() { Ok(()) } else { Err(Self(violations)) }
    }

    pub(crate) fn of(errors: Vec<Violation>) -> Self {
        debug_assert!(!errors.is_empty());
        Self(errors)
    }
}

impl Deref for Violations {
    type Target = [Violation];

    fn deref(&self) -> &[Violation] {
        &self.0
    }
}

impl IntoIterator for Violations {
    type Item = Violation;
    type IntoIter = std::vec::IntoIter<Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Violations {
    type Item = &'a Violation;
    type IntoIter = std::slice::Iter<'a, Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::diagnostic::text::write_lines(f, &self.0)
    }
}

/// The same lines as `Display`, since this is what `unwrap` and an error from `main` print.
impl fmt::Debug for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Violations {}
