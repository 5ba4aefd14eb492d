//! Flux's substitution ends on any text, stays within its budget, and leaves a text without `$` alone.

#![no_main]

// The module is private to its crate, and needs nothing of it.
#[path = "../../../crates/workspace/src/tools/flux/expression.rs"]
#[allow(dead_code, reason = "the workspace reads more of it")]
mod expression;

const BUDGET: usize = 1 << 16;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (value, text) = input.split_once('\n').unwrap_or(("é.b/c", input));
    let value_of = |name: &str| match name {
        "A" => Some(value),
        "E" => Some(""),
        _ => None,
    };
    for is_lenient in [false, true] {
        let expanded = expression::Expander::new(&value_of, is_lenient, BUDGET).expand(text);
        if !text.contains('$') {
            assert_eq!(expanded.as_deref(), Ok(text));
        }
        // A change of letter case can make a text three times as long.
        assert!(expanded.is_err() || expanded.is_ok_and(|result| result.len() <= 3 * (text.len() + BUDGET)));
    }
});
