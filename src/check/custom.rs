//! The user's own rules.

use std::{
    fmt,
    panic::AssertUnwindSafe,
    sync::{Arc, LazyLock},
};

use serde_json::Value;

use crate::{
    delivery::Catalog,
    diagnostic::{
        CustomIdentity, FieldPath, Listing, Rule, Severity, Violation,
        text::{printable, quoted},
    },
    manifest::FromManifest,
    model::resource::{AnyResource, Kind},
};

/// A rule of your own, which a [`Checker`](super::Checker) reports, places and silences as it does the built-in ones.
///
/// A rule names the type that it looks at: one kind, or [`AnyResource`]. It gets each such resource that could be
/// read, converted from whichever version it was written in, and without the fields that its own version lacks.
///
/// ```
/// use blanketops_contract::{check::{Checker, CustomRule, Role}, environments::v1::ServiceUnit, manifest::Source};
///
/// let rule = CustomRule::for_each("two-replicas", "A unit has one replica.", |unit: &ServiceUnit, findings| {
///     if unit.contract().size() < 2 {
///         findings.report("spec.contract.size", "one replica is down during every rollout");
///     }
/// })?;
/// let checker = Checker::new().rule(rule);
///
/// let text = "apiVersion: environments.blanketops.dev/v1alpha1\nkind: ServiceUnit\nmetadata: {name: api}
/// spec: {contract: {type: static, image: nginx, containerPort: 80, size: 1}}";
/// let inputs = [checker.read("unit.yaml", Source::new(text), Role::Named)];
/// let entry = &checker.report(&inputs).entries[0];
/// assert_eq!((entry.violation.rule_name(), entry.place.to_string().as_str()), ("two-replicas", "unit.yaml:4:72"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct CustomRule {
    pub(super) identity: Arc<CustomIdentity>,
    pub(crate) kinds: Vec<Kind>,
    pub(super) needs_set: bool,
    pub(super) test: Arc<AssertUnwindSafe<Box<Test>>>,
    /// The text of its expressions and its path, if it is written in CEL.
    pub(super) text: Option<Arc<str>>,
    /// The rule as it was written, if an API server could apply it too.
    pub(crate) portable: Option<Arc<PortableRule>>,
}

/// A rule in CEL that looks at nothing but `object`.
pub struct PortableRule {
    /// True for a resource that keeps the rule.
    pub expression: String,
    /// The fields that it reads, each by its keys.
    pub inputs: Vec<Vec<String>>,
    pub violation: Violation,
}

type Test = dyn Fn(&Scene<'_>, &mut Findings) + Send + Sync;

/// The resource that a rule looks at, and what is around it. Each part is there only if some rule needs it.
#[cfg_attr(not(feature = "cel"), expect(dead_code))]
pub(super) struct Scene<'s> {
    pub resource: Option<&'s AnyResource>,
    pub catalog: &'s Catalog,
    /// The variables of a rule in CEL.
    pub object: &'s Value,
    pub environment: &'s Value,
    /// Whether one of those two lacks a field because that could not be read.
    pub has_gaps: bool,
}

impl Scene<'_> {
    pub fn empty() -> Self {
        static NOTHING: LazyLock<Catalog> = LazyLock::new(Catalog::new);
        Self {
            resource: None,
            catalog: &NOTHING,
            object: &Value::Null,
            environment: &Value::Null,
            has_gaps: false,
        }
    }
}

/// A name that a [`CustomRule`] cannot have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} cannot name a rule: {why}", quoted(.name))]
pub struct RuleNameError {
    name: String,
    why: &'static str,
}

impl CustomRule {
    /// Makes a rule that looks at one resource at a time. Its violations are errors.
    ///
    /// # Errors
    ///
    /// Fails for a name that is not in kebab-case, or that a built-in rule has.
    pub fn for_each<T: FromManifest>(
        name: &str,
        summary: &str,
        test: impl Fn(&T, &mut Findings) + Send + Sync + 'static,
    ) -> Result<Self, RuleNameError> {
        let rule = Self::across(name, summary, move |resource, _, findings| test(resource, findings))?;
        Ok(Self { needs_set: false, ..rule })
    }

    /// Makes a rule that looks at each resource with all the others at hand.
    ///
    /// A check with such a rule keeps every typed value in memory. An admission review has no others, so it leaves the rule out.
    ///
    /// # Errors
    ///
    /// Fails for a name that is not in kebab-case, or that a built-in rule has.
    pub fn across<T: FromManifest>(
        name: &str,
        summary: &str,
        test: impl Fn(&T, &Catalog, &mut Findings) + Send + Sync + 'static,
    ) -> Result<Self, RuleNameError> {
        let test = move |scene: &Scene<'_>, findings: &mut Findings| {
            if let Some(Ok((typed, _))) = scene.resource.cloned().map(T::from_resource) {
                test(&typed, scene.catalog, findings);
            }
        };
        Ok(Self {
            kinds: T::ONLY.map_or(Kind::ALL.into(), |kind| vec![kind]),
            ..Self::new(name, summary, Box::new(test))?
        })
    }

    pub(super) fn new(name: &str, summary: &str, test: Box<Test>) -> Result<Self, RuleNameError> {
        let refuse = |why| Err(RuleNameError { name: name.to_owned(), why });
        if Rule::named(name).is_some() || name == Rule::Custom.name() {
            return refuse("a built-in rule has that name");
        }
        if !name.starts_with(|c: char| c.is_ascii_alphabetic())
            || !name.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_./".contains(&c))
        {
            return refuse("begin with a letter, and use only letters, digits, `-`, `_`, `.` and `/`");
        }
        Ok(Self {
            identity: Arc::new(CustomIdentity {
                name: name.to_owned(),
                summary: summary.to_owned(),
                severity: Severity::Error,
            }),
            kinds: Vec::new(),
            needs_set: true,
            test: Arc::new(AssertUnwindSafe(test)),
            text: None,
            portable: None,
        })
    }

    /// Sets the severity of its violations.
    #[must_use]
    pub fn severity(self, severity: Severity) -> Self {
        let identity =
            CustomIdentity { name: self.name().to_owned(), summary: self.identity.summary.clone(), severity };
        Self { identity: Arc::new(identity), ..self }
    }

    /// Returns the name that reports and the ignore annotation use.
    pub fn name(&self) -> &str {
        &self.identity.name
    }

    pub(super) fn is_cel(&self) -> bool {
        self.text.is_some()
    }

    /// What a rule in Rust looks at is not known.
    pub(super) fn may_look_at(&self, path: &FieldPath) -> bool {
        let key = path.0.iter().rev().find_map(|step| step.key()).unwrap_or_default();
        self.text.as_ref().is_none_or(|text| text.contains(key))
    }

    /// Makes a violation this rule's.
    pub(crate) fn claim(&self, violation: Violation) -> Violation {
        Violation { custom: Some(Arc::clone(&self.identity)), severity: self.identity.severity, ..violation }
    }

    pub(super) fn apply(&self, kind: Kind, scene: &Scene<'_>) -> Vec<Violation> {
        if !self.kinds.contains(&kind) {
            return Vec::new();
        }
        let mut findings = Findings { severity: self.identity.severity, found: Vec::new() };
        (self.test)(scene, &mut findings);
        let mut listing = Listing::limited();
        for violation in findings.found {
            // A rule may well quote a manifest.
            let message = printable(&violation.message).into();
            let help = violation.help.as_deref().map(|help| printable(help).into());
            listing.push(Violation {
                rule: Rule::Custom,
                custom: Some(Arc::clone(&self.identity)),
                message,
                help,
                ..violation
            });
        }
        listing.found
    }
}

impl fmt::Debug for CustomRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CustomRule").field("name", &self.name()).finish_non_exhaustive()
    }
}

/// Where a [`CustomRule`] says what is wrong with the resource that it was given.
#[derive(Debug)]
pub struct Findings {
    severity: Severity,
    found: Vec<Violation>,
}

impl Findings {
    /// Reports a field, such as `spec.contract.serviceUnits[1]`, and returns the violation so that it can get a `help`.
    ///
    /// A path that does not parse gives an error which says so, at the top of the resource.
    pub fn report(&mut self, path: impl ToString, message: impl Into<String>) -> &mut Violation {
        let violation = match path.to_string().parse() {
            Ok(path) => Violation { severity: self.severity, ..Violation::new(Rule::Custom, path, message) },
            Err(error) => Violation::new(
                Rule::Custom,
                FieldPath::default(),
                format!("{}, and the rule itself is faulty: {error}", message.into()),
            ),
        };
        self.found.push_mut(violation)
    }
}
