//! Forbidden states in JSON Schema.

use serde_json::{Value, json};

use crate::{
    model::reflect::{MessageTable, Type},
    validation::invariants::{Forbidden, Test},
};

/// Returns nothing if this version of the message cannot be in that state.
pub fn forbid(table: &'static MessageTable, state: &Forbidden) -> Option<Value> {
    // An editor offers the values of any `enum` that it meets, so none here says what is unset.
    let is_set = json!({"not": {"type": "null"}, "minLength": 1, "minItems": 1});
    let is_not =
        |value: Value| json!({"not": {"anyOf": [{"type": "null"}, {"const": value}]}, "minLength": 1});
    let tests = state.tests_in(table)?.into_iter().map(|(test, field)| match test {
        Test::Set(path) => at(path, is_set.clone()),
        Test::Unset(path) => json!({"not": at(path, is_set.clone())}),
        Test::Is(path, spellings) if matches!(field.element, Type::Bool) => {
            at(path, json!({"enum": spellings.iter().map(|spelling| *spelling == "true").collect::<Value>()}))
        }
        Test::Is(path, spellings) => at(path, json!({"enum": spellings})),
        Test::IsNot(path, spelling) => at(path, is_not(spelling.into())),
        Test::UnsetOrZero(path) => json!({"not": at(path, is_not(0.into()))}),
    });
    Some(json!({"not": {"type": "object", "allOf": tests.collect::<Value>()}, "errorMessage": state.message}))
}

/// The schema of an object that has something at the path which fits.
pub fn at(path: &str, fits: Value) -> Value {
    path.rsplit('.')
        .fold(fits, |inner, key| json!({"type": "object", "required": [key], "properties": {key: inner}}))
}
