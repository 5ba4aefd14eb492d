//! Finds YAML whose aliases multiply. A renderer has no limit on that, and would use all memory.

use blanketops_contract::{
    Rule,
    check::{Checker, Role},
    manifest::Source,
};
use serde_json::Value;

use super::{documents_in, leaves};

/// Whether a text is past the limit, or one of the texts in it is, such as an inline patch.
pub fn explode_in(text: &str) -> bool {
    if !text.contains('&') || !text.contains('*') {
        return false;
    }
    let is_past_limit = || {
        let checker = Checker::new();
        let input = checker.read("", Source::from_bytes(text.into()), Role::Named);
        let mut violations = checker.report([&input]).entries.into_iter().map(|entry| entry.violation);
        violations.any(|violation| violation.rule == Rule::Limit && violation.message.contains("aliases"))
    };
    let documents = documents_in(text);
    (documents.iter().any(Value::is_null) && is_past_limit())
        || documents.iter().filter(|document| !document.is_string()).any(explode_in_a_value_of)
}

pub fn explode_in_a_value_of(document: &Value) -> bool {
    leaves(document).iter().filter_map(|(_, value)| value.as_str()).any(explode_in)
}
