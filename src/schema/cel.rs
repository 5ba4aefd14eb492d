//! The rules that a structural schema cannot say, in the API server's expression language.

use serde_json::{Value, json};

use super::walk::push;
use crate::{
    model::reflect::{Field, MessageTable, Shape, Type},
    validation::invariants::{Forbidden, Test},
};

pub const IS_POSITIVE_DURATION: (&str, &str) =
    ("self == '' || duration(self) > duration('0s')", "the duration must be above zero");
pub const IS_TIMESTAMP: (&str, &str) =
    ("self == '' || timestamp(self) >= timestamp('0001-01-01T00:00:00Z')", "not a date and time that exists");

const RULES: &str = "x-kubernetes-validations";
const OLD: &str = "oldSelf.value()";

/// Keys that the server escapes, as CEL reserves them.
const RESERVED: &str = "true false null in as break const continue else for function if import let loop package namespace return var void while";

pub fn add(schema: &mut Value, rule: Value) {
    push(schema, RULES, rule);
}

pub fn refuse_pattern(pattern: &str, message: &str) -> Value {
    unless_unchanged(&format!("!self.matches(r'{pattern}')"), message)
}

/// A rule for one value that excuses the stored one itself.
///
/// The server would not excuse a value on which the rule fails. Before Kubernetes 1.33, it excuses none in a status write.
pub fn unless_unchanged(rule: &str, message: &str) -> Value {
    json!({"rule": format!("oldSelf.hasValue() && {OLD} == self || {rule}"), "optionalOldSelf": true, "message": message})
}

/// Adds nothing if this version of the message cannot be in that state.
pub fn forbid(schema: &mut Value, table: &'static MessageTable, state: &Forbidden) {
    let Some(tests) = state.tests_in(table) else { return };
    for (test, _) in tests.iter().filter(|(test, _)| matches!(test, Test::UnsetOrZero(_))) {
        // The server takes `2.0` for an integer, but a rule that reads it as one fails.
        let integer = test.path().split('.').fold(&mut *schema, |schema, key| &mut schema["properties"][key]);
        integer["type"] = "number".into();
        integer["multipleOf"] = 1.into();
    }
    let is_in_state = |root: &str| {
        let each = tests.iter().map(|&(test, field)| {
            holds(test, field, &or_zero(root, test.path(), field), &is_set(root, test.path(), field))
        });
        each.collect::<Vec<_>>().join(" && ")
    };
    let message = format!("{}: {}", state.message, state.help);
    add(schema, unless_stored(&is_in_state("self"), &is_in_state(OLD), &message, state.at));
}

/// Like the schema's `required`, but a stored object that lacks the field can still be changed.
pub fn require(schema: &mut Value, field: &Field) {
    let [lacks, lacked] = ["self", OLD].map(|root| format!("!({})", reach(root, field.key).0));
    add(schema, unless_stored(&lacks, &lacked, "Required value", field.key));
}

/// For an entry of a keyed list, which has an `oldSelf` only if a stored entry has the same key.
pub fn require_key(key: &str) -> Value {
    unless_stored(&format!("self.{key} == ''"), "true", "Required value", key)
}

/// The server excuses a broken rule only while the whole mapping that has the rule stays the same.
fn unless_stored(is_wrong: &str, was_wrong: &str, message: &str, at: &str) -> Value {
    json!({
        "rule": format!("!({is_wrong}) || oldSelf.hasValue() && {was_wrong}"),
        "optionalOldSelf": true,
        "message": message,
        "fieldPath": format!(".{at}"),
    })
}

fn is_set(root: &str, path: &str, field: &Field) -> String {
    let value = or_zero(root, path, field);
    match (field.shape, field.element) {
        (Shape::List | Shape::Map, _) => format!("size({value}) > 0"),
        (_, Type::Text | Type::Enum(_) | Type::Timestamp | Type::Duration) => format!("{value} != ''"),
        _ => reach(root, path).0,
    }
}

/// One test of a forbidden state, over the expressions for its field's value or zero, and for whether that is set.
pub fn holds(test: Test, field: &Field, value: &str, is_set: &str) -> String {
    match test {
        Test::Set(_) => is_set.to_owned(),
        Test::Unset(_) => format!("!({is_set})"),
        Test::Is(_, spellings) if matches!(field.element, Type::Bool) => {
            format!("{is_set} && {value} in [{}]", spellings.join(", "))
        }
        Test::Is(_, spellings) => format!("{value} in ['{}']", spellings.join("', '")),
        Test::IsNot(_, spelling) => format!("!({value} in ['', '{spelling}'])"),
        Test::UnsetOrZero(_) => format!("{value} == 0.0"),
    }
}

/// The tests that a path is there, and the expression for its value. CEL's optional values would be shorter,
/// but the server cannot estimate their size, and so refuses to compare two.
fn reach(root: &str, path: &str) -> (String, String) {
    let mut tests = Vec::new();
    let mut value = root.to_owned();
    for key in path.split('.') {
        let is_reserved = RESERVED.split(' ').any(|word| word == key);
        if is_reserved && root == OLD {
            // The server unwraps an optional `oldSelf` into a plain map, whose keys are not escaped.
            tests.push(format!("dyn({value})[?'{key}'].hasValue()"));
            value = format!("dyn({value})['{key}']");
        } else {
            value += &if is_reserved { format!(".__{key}__") } else { format!(".{key}") };
            tests.push(format!("has({value})"));
        }
    }
    (tests.join(" && "), value)
}

pub fn zero(field: &Field) -> &'static str {
    match (field.shape, field.element) {
        (Shape::List, _) => "[]",
        (Shape::Map, _) => "{}",
        (_, Type::Bool) => "false",
        (_, Type::Int32 | Type::Int64) => "0.0",
        _ => "''",
    }
}

fn or_zero(root: &str, path: &str, field: &Field) -> String {
    let (is_there, value) = reach(root, path);
    format!("({is_there} ? {value} : {})", zero(field))
}

/// Moves the rules of a contract's fields up to the contract, and makes each pass if a stored value has a wrong type.
///
/// The server excuses such a value, but a rule that reads it fails, and then no update can remove a finalizer. CEL
/// cannot catch a failure. It does find a mapping unequal to itself if it holds such a value, and only the contract
/// is sure to be a mapping. A new wrong type never gets this far.
pub fn gather_rules(contract: &mut Value) {
    let mut rules = Vec::new();
    take_rules(contract, "", &mut rules);
    if !rules.is_empty() {
        contract[RULES] = rules.into();
    }
}

fn take_rules(schema: &mut Value, path: &str, rules: &mut Vec<Value>) {
    let own = schema.as_object_mut().and_then(|keys| keys.remove(RULES));
    for mut rule in own.and_then(|mut own| own.as_array_mut().map(std::mem::take)).unwrap_or_default() {
        let mut test = rule["rule"].as_str().unwrap_or_default().to_owned();
        if let Some(keys) = path.strip_prefix('.') {
            let (is_there, value) = reach("self", keys);
            let (was_there, stored) = reach(OLD, keys);
            let moved = test.replace("self", &value).replace(OLD, &stored);
            let moved = moved.replace("oldSelf.hasValue()", &format!("oldSelf.hasValue() && {was_there}"));
            test = format!("!({is_there}) || {moved}");
            rule["fieldPath"] = format!("{path}{}", rule["fieldPath"].as_str().unwrap_or_default()).into();
        }
        rule["rule"] = format!("{test} || self != self").into();
        rules.push(rule);
    }
    for (key, inner) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        take_rules(inner, &format!("{path}.{key}"), rules);
    }
}
