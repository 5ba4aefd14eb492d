use crate::{delivery::Completeness, diagnostic::Rule, validation::Validator};

/// The settings of one check.
#[derive(Clone, Debug)]
pub struct Checker {
    pub(super) validator: Validator,
    pub(super) completeness: Completeness,
    pub(super) default_namespace: String,
    pub(super) ignored: Vec<Rule>,
}

impl Checker {
    /// Makes a checker for a partial set, with the platform's runtimes and every rule.
    pub fn new() -> Self {
        Self {
            validator: Validator::new(),
            completeness: Completeness::Partial,
            default_namespace: "default".to_owned(),
            ignored: Vec::new(),
        }
    }

    /// Sets the validator for single resources.
    #[must_use]
    pub fn validator(self, validator: Validator) -> Self {
        Self { validator, ..self }
    }

    /// Says whether the inputs hold everything in their namespaces.
    #[must_use]
    pub fn completeness(self, completeness: Completeness) -> Self {
        Self { completeness, ..self }
    }

    /// Sets the namespace of the resources that have none.
    #[must_use]
    pub fn default_namespace(self, namespace: impl Into<String>) -> Self {
        Self { default_namespace: namespace.into(), ..self }
    }

    /// Silences rules. A document that could not be read then counts as skipped, never as valid.
    #[must_use]
    pub fn ignore(mut self, rules: impl IntoIterator<Item = Rule>) -> Self {
        self.ignored.extend(rules);
        self
    }
}

impl Default for Checker {
    fn default() -> Self {
        Self::new()
    }
}
