//! Arithmetic, comparisons and conversions.

use super::value::{
    Budget, Outcome,
    Value::{self, Bool, Double, Duration, Int, List, Text, Timestamp, Uint},
};
use crate::model::time;

pub const SECOND: i128 = 1_000_000_000;
/// The years 1 to 9999, in seconds since 1970.
const TIMES: std::ops::RangeInclusive<i128> = -62_135_596_800..=253_402_300_799;

/// Gives nothing if it has no such operator for these values.
pub fn apply<'d>(name: &str, arguments: &[Value<'d>], budget: &mut Budget) -> Outcome<Option<Value<'d>>> {
    Ok(Some(match (name, arguments) {
        ("!_", [Bool(flag)]) => Bool(!flag),
        ("-_", [Int(number)]) => Int(fit(-i128::from(*number))?),
        ("-_", [Double(number)]) => Double(-number),
        ("_==_", [a, b]) => Bool(a.equals(b, budget)?),
        ("_!=_", [a, b]) => Bool(!a.equals(b, budget)?),
        ("_<_", [a, b]) if let Some(order) = a.order(b) => Bool(order.is_lt()),
        ("_<=_", [a, b]) if let Some(order) = a.order(b) => Bool(order.is_le()),
        ("_>_", [a, b]) if let Some(order) = a.order(b) => Bool(order.is_gt()),
        ("_>=_", [a, b]) if let Some(order) = a.order(b) => Bool(order.is_ge()),
        ("@in", [value, List(entries)]) => Bool(value.position_among(entries.iter(), budget)?.is_some()),
        ("@in", [key, map]) if map.map_size().is_some() => Bool(map.under(key, budget)?.is_some()),
        ("_+_", [Text(a), Text(b)]) => Value::text(&format!("{a}{b}"), budget)?,
        ("_+_", [List(a), List(b)]) => {
            budget.spend(a.len() + b.len())?;
            List([&**a, b].concat().into())
        }
        ("_+_" | "_-_" | "_*_" | "_/_" | "_%_", [a, b]) => return arithmetic(name, a, b),
        (_, [value]) => return convert(name, value),
        _ => return Ok(None),
    }))
}

fn fit<T: TryFrom<i128>>(number: i128) -> Outcome<T> {
    T::try_from(number).map_err(|_| "a number is out of range".to_owned())
}

fn arithmetic<'d>(name: &str, a: &Value<'d>, b: &Value<'d>) -> Outcome<Option<Value<'d>>> {
    let whole = |a: i128, b: i128| match name {
        "_+_" => Ok(a + b),
        "_-_" => Ok(a - b),
        "_*_" => Ok(a.saturating_mul(b)),
        _ if b == 0 => Err("it divides by zero".to_owned()),
        "_/_" => Ok(a / b),
        // Go refuses the remainder where the quotient is out of range.
        _ if a == i64::MIN.into() && b == -1 => fit(i128::MAX).map(|number: i64| number.into()),
        _ => Ok(a % b),
    };
    let time = |nanos: i128| {
        if TIMES.contains(&nanos.div_euclid(SECOND)) {
            Ok(Timestamp(nanos))
        } else {
            Err("a time is out of range".to_owned())
        }
    };
    Ok(Some(match (name, a, b) {
        (_, &Int(a), &Int(b)) => Int(fit(whole(a.into(), b.into())?)?),
        (_, &Uint(a), &Uint(b)) => Uint(fit(whole(a.into(), b.into())?)?),
        ("_+_", Double(a), Double(b)) => Double(a + b),
        ("_-_", Double(a), Double(b)) => Double(a - b),
        ("_*_", Double(a), Double(b)) => Double(a * b),
        ("_/_", Double(a), Double(b)) => Double(a / b),
        ("_+_" | "_-_", &Duration(a), &Duration(b)) => Duration(fit(whole(a.into(), b.into())?)?),
        ("_+_" | "_-_", &Timestamp(a), &Duration(b)) | ("_+_", &Duration(b), &Timestamp(a)) => {
            time(whole(a, b.into())?)?
        }
        ("_-_", Timestamp(a), Timestamp(b)) => Duration(fit(a - b)?),
        _ => return Ok(None),
    }))
}

fn convert<'d>(name: &str, value: &Value<'d>) -> Outcome<Option<Value<'d>>> {
    let malformed = || format!("a text is no {name}");
    let nanos = |seconds: i64, nanos: i32| i128::from(seconds) * SECOND + i128::from(nanos);
    Ok(Some(match (name, value) {
        ("type", _) => Value::Type(value.type_name()),
        _ if name == "dyn"
            || name == value.type_name() && !["url", "cidr", "semver", "quantity"].contains(&name) =>
        {
            value.clone()
        }
        ("int", &Uint(number)) => Int(fit(number.into())?),
        ("int", &Double(number)) => {
            Int(fit(if number > i64::MIN as f64 { number as i128 } else { i128::MIN })?)
        }
        ("int", Text(text)) => Int(text.parse().map_err(|_| malformed())?),
        ("int", Timestamp(time)) => Int(fit(time.div_euclid(SECOND))?),
        ("int", &Duration(nanos)) => Int(nanos),
        ("uint", &Int(number)) => Uint(fit(number.into())?),
        ("uint", &Double(number)) => Uint(fit(if number >= 0.0 { number as i128 } else { -1 })?),
        ("uint", Text(text)) => {
            Uint(text.parse().ok().filter(|_| !text.starts_with('+')).ok_or_else(malformed)?)
        }
        ("double", &Int(number)) => Double(number as f64),
        ("double", &Uint(number)) => Double(number as f64),
        ("double", Text(text)) => {
            let has_overflowed =
                |number: &f64| number.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
            Double(text.parse().ok().filter(|number| !has_overflowed(number)).ok_or_else(malformed)?)
        }
        ("string", _) if let Some(text) = as_text(value) => Text(text.into()),
        ("bool", Text(text)) if ["1", "t", "T", "true", "True", "TRUE"].contains(&&**text) => Bool(true),
        ("bool", Text(text)) if ["0", "f", "F", "false", "False", "FALSE"].contains(&&**text) => Bool(false),
        ("duration", Text(text)) => {
            let parsed: time::Duration = text.parse().map_err(|_| malformed())?;
            Duration(fit(nanos(parsed.seconds, parsed.nanos))?)
        }
        ("timestamp", Text(text)) => {
            let parsed: time::Timestamp = text.parse().map_err(|_| malformed())?;
            Timestamp(nanos(parsed.seconds, parsed.nanos))
        }
        ("timestamp", &Int(seconds)) if TIMES.contains(&seconds.into()) => Timestamp(nanos(seconds, 0)),
        _ => return Ok(None),
    }))
}

/// What `string()` makes of a value.
pub fn as_text(value: &Value<'_>) -> Option<String> {
    Some(match value {
        Text(text) => text.to_string(),
        Bool(flag) => flag.to_string(),
        Int(number) => number.to_string(),
        Uint(number) => number.to_string(),
        Double(number) => as_go_prints(*number),
        Duration(nanos) => {
            format!("{}s", (nanos / SECOND as i64) as f64 + (nanos % SECOND as i64) as f64 / 1e9)
        }
        _ => return None,
    })
}

/// Go's `%g`.
fn as_go_prints(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent @ (..-4 | 6..))) => format!("{digits}e{exponent:+03}"),
        Some(_) => number.to_string(),
        None if number.is_nan() => "NaN".to_owned(),
        None => if number > 0.0 { "+Inf" } else { "-Inf" }.to_owned(),
    }
}
