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
    let checker = Checker::new();
    let input = checker.read("", Source::from_bytes(text.into()), Role::Named);
    let mut violations = checker.report([&input]).entries.into_iter().map(|entry| entry.violation);
    violations.any(|violation| violation.rule == Rule::Limit && violation.message.contains("aliases"))
        || documents_in(text).iter().filter(|document| !document.is_string()).any(explode_in_a_value_of)
}

pub fn explode_in_a_value_of(document: &Value) -> bool {
    leaves(document).iter().filter_map(|(_, value)| value.as_str()).any(explode_in)
}

#[test]
fn aliases_are_found_in_a_file_and_in_a_text_within_one() {
    let level =
        |level: usize| format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(", "));
    let up_to = |depth| format!("a0: &a0 [x]\n{}", String::from_iter((1..depth).map(level)));
    for (text, explodes) in [(up_to(3), false), (up_to(10), true)] {
        assert_eq!(explode_in(&text), explodes);
        assert_eq!(explode_in(&serde_json::json!({"patch": text}).to_string()), explodes);
    }
}
