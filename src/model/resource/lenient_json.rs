//! Reads proto JSON more fully than pbjson does alone.

use super::DecodeError;
use crate::{
    diagnostic::text::{is_respelling, printable},
    model::reflect::{Field, MessageTable, Shape, Type},
    syntax::{self, Data, Node},
};

/// pbjson refuses `null` for most fields and `3.0` for an integer, where the specification takes both.
pub fn read_proto_json<T>(
    table: &MessageTable,
    text: &str,
    decode: impl FnOnce(&str) -> serde_json::Result<T>,
) -> Result<T, DecodeError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let tidied = syntax::json::parse(text)
        .ok()
        .and_then(|mut tree| tidy(&mut tree, Some(table), false).then(|| tree.to_json_pretty()));
    decode(tidied.as_deref().unwrap_or(text))
        .map_err(|error| DecodeError(printable(&error.to_string()).into_owned()))
}

/// Returns whether it changed anything. An integer field takes its number in a string too.
fn tidy(node: &mut Node<'_>, table: Option<&MessageTable>, is_integer: bool) -> bool {
    let number = node.scalar_text().filter(|_| is_integer || matches!(node.data, Data::Number(_)));
    if let Some(whole) = number.filter(|text| text.contains(['.', 'e', 'E'])).and_then(whole_number) {
        *node = Node::number(whole);
        return true;
    }
    let mut has_changed = false;
    node.edit_entries(|entries| {
        has_changed = entries.iter().any(|entry| entry.value.is_null());
        entries.retain(|entry| !entry.value.is_null());
        for entry in entries {
            let field = table
                .and_then(|table| table.fields.iter().find(|field| is_respelling(&entry.key, field.key)));
            let is_integer = field.is_some_and(|field| matches!(field.element, Type::Int32 | Type::Int64));
            let inner = field.filter(|field| field.shape != Shape::Map).and_then(Field::message);
            has_changed |= tidy(&mut entry.value, inner, is_integer);
        }
    });
    if let Data::List(items) = &mut node.data {
        std::sync::Arc::make_mut(items)
            .iter_mut()
            .for_each(|item| has_changed |= tidy(item, table, is_integer));
    }
    has_changed
}

/// The value of a JSON number, if it is whole. It goes by the digits, as a float would round a large one.
fn whole_number(text: &str) -> Option<i128> {
    syntax::json::number_length(text.as_bytes()).filter(|&length| length == text.len())?;
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
    let shift = exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
    let power = 10_i128.checked_pow(shift.unsigned_abs())?;
    if shift >= 0 { digits.checked_mul(power) } else { (digits % power == 0).then_some(digits / power) }
}
