//! The ways in which one value can break its field's rules.

use super::{
    draft::Case,
    operand::{Operand, list_of, literal},
};
use crate::{
    diagnostic::{Rule, text::one_of},
    model::{
        reflect::{Field, Section, Type},
        time::{self, Duration, Timestamp},
    },
    schema::cel,
    validation::format,
};

/// The cases for a value that is not `null`. The first is that of a wrong type.
pub fn cases(value: &Operand, field: &Field) -> Vec<Case> {
    let (has_type, in_words) = value.has_type_of(field);
    let mut cases = vec![Case::new(format!("!({has_type})"), Rule::WrongType, format!("write {in_words}"))];
    if matches!(field.element, Type::Text | Type::Enum(_) | Type::Timestamp | Type::Duration) {
        cases.push(Case { holds: format!("{value} == ''"), violation: None });
    }
    match field.element {
        Type::Text => cases.extend(of_text(value, field)),
        Type::Int32 | Type::Int64 => {
            let (min, max) = field.range();
            let is_outside = format!("{value} < {min} || {value} > {max}");
            cases.push(Case::new(is_outside, Rule::OutOfRange, format!("use a number from {min} to {max}")));
        }
        Type::Enum(table) if !field.open => {
            let is_unknown = format!("!({value} in {})", list_of(table.spellings()));
            cases.push(Case::new(
                is_unknown,
                Rule::UnsupportedValue,
                format!("use {}", one_of(table.spellings())),
            ));
        }
        Type::Timestamp => cases.extend([
            misshapen(value, Timestamp::PATTERN, Timestamp::DESCRIPTION),
            Case::new(format!("!({})", is_in_the_calendar(value)), Rule::InvalidFormat, cel::IS_TIMESTAMP.1),
        ]),
        Type::Duration => cases.extend([
            misshapen(value, Duration::PATTERN, Duration::DESCRIPTION),
            Case::new(
                is_out_of_range(value),
                Rule::InvalidFormat,
                "the duration must be above zero and under 292 years",
            ),
        ]),
        Type::Enum(_) | Type::Bool | Type::Json(_) | Type::Message(_) => {}
    }
    cases
}

fn of_text(value: &Operand, field: &Field) -> Vec<Case> {
    let matches = |regex| format!("{value}.matches({})", literal(regex));
    let mut cases = Vec::new();
    if let Some(credentials) = field.format.and_then(|format| format.grammar().credentials.as_ref()) {
        let rule = Rule::InlineCredentials;
        cases.push(Case::new(matches(credentials.regex), rule, rule.summary()));
    }
    if let Some(max) = field.length_limit(Section::Contract) {
        let message = format!("the text may have {max} characters");
        cases.push(Case::new(format!("size({value}) > {max}"), Rule::OutOfRange, message));
    }
    if let Some(format) = field.format {
        let grammar = format.grammar();
        let forbidden = grammar.forbidden.iter().map(|forbidden| format!(" || {}", matches(forbidden.regex)));
        let is_invalid = format!("!{}{}", matches(grammar.pattern.regex), forbidden.collect::<String>());
        let message = format!("not a valid {}. {}", grammar.name, grammar.description);
        cases.push(Case::new(is_invalid, format::rule(format), message));
    }
    cases
}

fn misshapen(value: &Operand, pattern: &str, description: &str) -> Case {
    let holds = format!("size({value}) > {} || !{value}.matches({})", time::MAX_LENGTH, literal(pattern));
    Case::new(holds, Rule::InvalidFormat, description)
}

// CEL's `timestamp()` and `duration()` fail on a bad text. The server refuses for a failure with the reason `Invalid`,
// which no policy of ours may give, so the two tests below do without them.

/// Whether a text in the form of a timestamp names a moment of the years 1 to 9999.
pub fn is_in_the_calendar(value: &Operand) -> String {
    const NO_SUCH_DAY: &str =
        "^0000|^....-(02-3|(0[469]|11)-31)|^(0001-01-01.*[+]|9999-12-31.*-)(.[^0]|[^0].|..:.[^0]|..:[^0].)";
    const LEAP_YEAR: &str = "^(..(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)";
    let matches = |regex: &str| format!("{value}.matches('{regex}')");
    format!("!{} && (!{} || {})", matches(NO_SUCH_DAY), matches("^....-02-29"), matches(LEAP_YEAR))
}

/// Whether a text in the form of a duration is under a nanosecond, or has more of them than 63 bits count.
fn is_out_of_range(value: &Operand) -> String {
    const NANOSECONDS: &str =
        "{'ns': 1.0, 'us': 1e3, 'µs': 1e3, 'μs': 1e3, 'ms': 1e6, 's': 1e9, 'm': 6e10, 'h': 36e11}";
    // `double()` would fail on hundreds of digits.
    let is_huge = format!("{value}.matches('(^|[^.0-9])0*[1-9][0-9]{{19}}')");
    let parts = format!(
        "{value}.findAll('[.0-9]+[^.0-9]+').map(part, double(part.find('[.0-9]+')) * {NANOSECONDS}[part.find('[^.0-9]+')])"
    );
    format!(
        "{is_huge} || [{parts}].exists(parts, parts.max() < 0.9999999 || parts.sum() > 9223372036854775807.0)"
    )
}
