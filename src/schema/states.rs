//! Forbidden states in JSON Schema.

use serde_json::{Value, json};

use crate::{
    model::reflect::{MessageTable, Type},
    validation::invariants::{Forbidden, Test},
};

/// Returns nothing if this version of the message cannot be in that state.
pub fn forbid(table: &'static MessageTable, state: &Forbidden) -> Option<Value> {
    let vacant = json!([null, "", []]);
    let tests = state.tests_in(table)?.into_iter().map(|(test, field)| match test {
        Test::Set(path) => at(path, json!({"not": {"enum": vacant}})),
        Test::Unset(path) => json!({"not": at(path, json!({"not": {"enum": vacant}}))}),
        Test::Is(path, spellings) if matches!(field.element, Type::Bool) => {
            at(path, json!({"enum": spellings.iter().map(|spelling| *spelling == "true").collect::<Value>()}))
        }
        Test::Is(path, spellings) => at(path, json!({"enum": spellings})),
        Test::IsNot(path, spelling) => at(path, json!({"not": {"enum": [null, "", spelling]}})),
        Test::UnsetOrZero(path) => json!({"not": at(path, json!({"not": {"enum": [null, 0]}}))}),
    });
    Some(json!({"not": {"type": "object", "allOf": tests.collect::<Value>()}, "errorMessage": state.message}))
}

/// The schema of an object that has something at the path which fits.
pub fn at(path: &str, fits: Value) -> Value {
    path.rsplit('.')
        .fold(fits, |inner, key| json!({"type": "object", "required": [key], "properties": {key: inner}}))
}
