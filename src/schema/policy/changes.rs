//! The `immutable` rule, as validations.

use super::{
    draft::Draft,
    operand::{Operand, is_single_message, list_of, literal},
    values::is_in_the_calendar,
};
use crate::{
    diagnostic::{FieldPath, Rule, Violation},
    model::{
        reflect::{Field, Type},
        resource::Version,
        time::Timestamp,
    },
    validation::update::Immutable,
};

impl Draft<'_> {
    pub fn keep_unchanged(&mut self, rule: &Immutable) {
        let object = self.object();
        let mut excuses = vec!["oldObject == null".to_owned()];
        excuses.extend(
            rule.once
                .map(|(path, value)| format!("{} != {}", self.at(&object, path).before(), literal(value))),
        );
        for path in rule.within {
            excuses.extend(self.unchanged_leaves(path).into_iter().map(|(_, test)| format!("!({test})")));
        }
        self.unless(&excuses.join(" || "), |draft| {
            for (value, test) in draft.unchanged_leaves(rule.path) {
                let violation = Violation::new(Rule::Immutable, FieldPath::default(), rule.message);
                draft.require_always(&value, &test, None, violation);
            }
        });
    }

    /// Each value at or below a path, with the test that it is as it was.
    fn unchanged_leaves(&mut self, path: &str) -> Vec<(Operand, String)> {
        let Some(field) = self.kind.in_version(Version::V1alpha1).table.field_at(path) else {
            return Vec::new();
        };
        if is_single_message(field) {
            let fields = field.message().into_iter().flat_map(|table| table.fields);
            return fields
                .flat_map(|inner| self.unchanged_leaves(&format!("{path}.{}", inner.key)))
                .collect();
        }
        let object = self.object();
        let new = path.split('.').fold(object.clone(), |parent, key| {
            let child = self.child(&parent, key);
            self.as_read(&object, child)
        });
        let old = new.before();
        // A stored value that cannot be read may be mended.
        let mut test = format!(
            "{} == {} || {} && !({})",
            old.or_null(),
            new.or_null(),
            old.is_set(),
            is_readable(&old, field)
        );
        if matches!(field.element, Type::Timestamp) {
            let are_times = [&old, &new].map(|value| is_readable(value, field)).join(" && ");
            test += &format!(" || {are_times} && timestamp({old}) == timestamp({new})");
        }
        vec![(new, test)]
    }
}

fn is_readable(value: &Operand, field: &Field) -> String {
    match field.element {
        Type::Enum(table) => format!("{value} in {}", list_of(table.spellings())),
        Type::Timestamp => {
            let has_the_form = format!("{value}.matches({})", literal(Timestamp::PATTERN));
            format!("{} && {has_the_form} && {}", value.is("string"), is_in_the_calendar(value))
        }
        _ => value.has_type_of(field).0,
    }
}
