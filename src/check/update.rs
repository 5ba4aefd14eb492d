//! Judges a resource that is about to be stored, beside the one that it replaces.

use std::collections::HashSet;

use serde_json::Value;

use super::Checker;
use crate::{
    diagnostic::{FieldPath, Step, Violation},
    syntax::Node,
    validation::update::changes_between,
};

impl Checker {
    /// An error that the stored resource has too, in a value that stays the same, becomes a warning.
    ///
    /// No annotation silences a rule here, since whoever writes the resource also writes its annotations.
    pub(crate) fn judge_update(&self, old_data: &Value, new_data: &Value) -> Vec<Violation> {
        let [mut old, mut new] = [old_data, new_data].map(|data| self.validator.read(Node::from_value(data)));
        let stored = self.violations_of(&mut old);
        let stored: HashSet<_> = stored.iter().map(|violation| (violation.rule, &violation.path)).collect();
        let is_inherited = |violation: &Violation| {
            stored.contains(&(violation.rule, &violation.path))
                && at(old_data, &violation.path) == at(new_data, &violation.path)
        };

        let mut violations = Vec::new();
        for violation in self.violations_of(&mut new) {
            violations.push(if is_inherited(&violation) { violation.into_warning() } else { violation });
        }
        violations.extend(changes_between(&old, &new).into_iter().filter(|change| self.reports(change)));
        violations
    }
}

fn at<'v>(data: &'v Value, path: &FieldPath) -> &'v Value {
    path.0.iter().fold(data, |data, step| match step {
        Step::Field(key) => &data[&**key],
        Step::Key(key) => &data[key],
        Step::Index(index) => &data[index],
    })
}
