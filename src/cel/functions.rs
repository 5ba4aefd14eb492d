//! The functions of texts, lists and times. A text's positions count its characters.

use regex::Regex;

use super::{
    format, kubernetes,
    operators::{self, SECOND},
    value::{
        Budget, Outcome,
        Value::{self, Bool, Duration, Int, List, Optional, Text, Timestamp},
    },
};

pub fn call<'d>(name: &str, arguments: &[Value<'d>], budget: &mut Budget) -> Outcome<Value<'d>> {
    for argument in arguments {
        if let Text(text) = argument {
            budget.spend_on_text(text.len())?;
        }
    }
    for library in [operators::apply, of_texts, of_lists, of_others, kubernetes::apply] {
        if let Some(value) = library(name, arguments, budget)? {
            return Ok(value);
        }
    }
    Err(mismatch(name, arguments))
}

fn mismatch(name: &str, arguments: &[Value<'_>]) -> String {
    let types: Vec<_> = arguments.iter().map(Value::type_name).collect();
    format!("`{}` does not take ({})", name.trim_matches(['_', '@']), types.join(", "))
}

pub fn search<'d>(
    name: &str,
    arguments: &[Value<'d>],
    pattern: &Regex,
    budget: &mut Budget,
) -> Outcome<Value<'d>> {
    let (text, limit) = match arguments {
        [Text(text)] => (text, usize::MAX),
        [Text(text), Int(limit)] => (text, at_most(*limit)),
        _ => return Err(mismatch(name, arguments)),
    };
    budget.spend_on_text((text.len() + 1) * pattern.as_str().len().div_ceil(4))?;
    match name {
        "matches" => Ok(Bool(pattern.is_match(text))),
        "find" => Ok(Text(pattern.find(text).map_or("", |found| found.as_str()).into())),
        _ => texts(pattern.find_iter(text).take(limit).map(|found| found.as_str()), budget),
    }
}

/// A negative limit is none.
fn at_most(limit: i64) -> usize {
    usize::try_from(limit).unwrap_or(usize::MAX)
}

fn texts<'t, 'd>(parts: impl Iterator<Item = &'t str>, budget: &mut Budget) -> Outcome<Value<'d>> {
    Ok(List(parts.map(|part| budget.spend(1).map(|()| Text(part.into()))).collect::<Outcome<_>>()?))
}

fn of_texts<'d>(name: &str, arguments: &[Value<'d>], budget: &mut Budget) -> Outcome<Option<Value<'d>>> {
    let [Text(text), others @ ..] = arguments else { return Ok(None) };
    let position =
        |offset: Option<usize>| Int(offset.map_or(-1, |offset| text[..offset].chars().count() as i64));
    let offset = |position: i64| {
        let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
        usize::try_from(position)
            .ok()
            .and_then(|position| offsets.nth(position))
            .ok_or("a position is outside its text")
    };
    Ok(Some(match (name, others) {
        ("size", []) => position(Some(text.len())),
        ("contains", [Text(part)]) => Bool(text.contains(&**part)),
        ("startsWith", [Text(part)]) => Bool(text.starts_with(&**part)),
        ("endsWith", [Text(part)]) => Bool(text.ends_with(&**part)),
        ("indexOf", [Text(part)]) => position(text.find(&**part)),
        ("lastIndexOf", [Text(part)]) => position(text.rfind(&**part)),
        ("indexOf" | "lastIndexOf", [Text(part), Int(from)]) if part.is_empty() => Int(*from),
        ("indexOf" | "lastIndexOf", [Text(part), Int(from)]) => match offset(*from) {
            Err(outside) if *from < 0 => return Err(outside.to_owned()),
            Ok(start) if start < text.len() && name == "indexOf" => {
                position(text[start..].find(&**part).map(|found| start + found))
            }
            Ok(start) if start < text.len() => {
                position(text[..text.floor_char_boundary(start + part.len())].rfind(&**part))
            }
            _ => Int(-1),
        },
        ("strings.quote", []) => Text(format::quote(text, false).into()),
        ("format", [List(values)]) => Text(format::apply(text, values, budget)?.into()),
        ("lowerAscii", []) => Text(text.to_ascii_lowercase().into()),
        ("upperAscii", []) => Text(text.to_ascii_uppercase().into()),
        ("trim", []) => Text(text.trim().into()),
        ("charAt", &[Int(at)]) => Text(text[offset(at)?..].chars().take(1).collect::<String>().into()),
        ("substring", &[Int(start)]) => Text(text[offset(start)?..].into()),
        ("substring", &[Int(start), Int(end)]) => {
            Text(text.get(offset(start)?..offset(end)?).ok_or("a substring ends before it begins")?.into())
        }
        ("split", [Text(separator)]) => split(text, separator, usize::MAX, budget)?,
        ("split", [Text(separator), Int(limit)]) => split(text, separator, at_most(*limit), budget)?,
        ("replace", [Text(old), Text(new)]) => replace(text, old, new, usize::MAX, budget)?,
        ("replace", [Text(old), Text(new), Int(limit)]) => replace(text, old, new, at_most(*limit), budget)?,
        _ => return Ok(None),
    }))
}

/// As in Go, an empty separator splits between characters, and the last part has all that is left.
fn split<'d>(text: &str, separator: &str, limit: usize, budget: &mut Budget) -> Outcome<Value<'d>> {
    if !separator.is_empty() {
        return texts(text.splitn(limit, separator), budget);
    }
    let starts: Vec<_> =
        text.char_indices().map(|(start, _)| start).take(limit).chain([text.len()]).collect();
    texts(starts.windows(2).map(|pair| &text[pair[0]..pair[1]]), budget)
}

fn replace<'d>(text: &str, old: &str, new: &str, limit: usize, budget: &mut Budget) -> Outcome<Value<'d>> {
    budget.spend_on_text(text.matches(old).take(limit).count().saturating_mul(new.len()))?;
    Ok(Text(text.replacen(old, new, limit).into()))
}

fn of_lists<'d>(name: &str, arguments: &[Value<'d>], budget: &mut Budget) -> Outcome<Option<Value<'d>>> {
    let [List(entries), others @ ..] = arguments else { return Ok(None) };
    let mut count_among = |some: &[Value<'d>], all: &[Value<'d>]| {
        some.iter().try_fold(0, |count, value| {
            Outcome::Ok(count + usize::from(value.position_among(all.iter(), budget)?.is_some()))
        })
    };
    Ok(Some(match (name, others) {
        ("size", []) => Int(entries.len() as i64),
        ("first", []) => Value::optional(entries.first().cloned()),
        ("last", []) => Value::optional(entries.last().cloned()),
        ("sets.contains", [List(part)]) => Bool(count_among(part, entries)? == part.len()),
        ("sets.intersects", [List(other)]) => Bool(count_among(other, entries)? > 0),
        ("sets.equivalent", [List(other)]) => {
            Bool(count_among(other, entries)? + count_among(entries, other)? == other.len() + entries.len())
        }
        ("indexOf", [value]) => {
            Int(value.position_among(entries.iter(), budget)?.map_or(-1, |position| position as i64))
        }
        ("lastIndexOf", [value]) => Int(value
            .position_among(entries.iter().rev(), budget)?
            .map_or(-1, |back| (entries.len() - 1 - back) as i64)),
        ("isSorted" | "min" | "max", []) => {
            budget.spend(entries.len())?;
            if entries.iter().any(|entry| entry.order(entry).is_none()) {
                return Ok(None);
            }
            // Two values that cannot be compared count as being in order.
            let is_above = |a: &Value<'d>, b: &Value<'d>| a.order(b).is_some_and(|order| order.is_gt());
            let best = entries.iter().reduce(|best, next| match name {
                "min" if is_above(best, next) => next,
                "max" if is_above(next, best) => next,
                _ => best,
            });
            match name {
                "isSorted" => Bool(entries.is_sorted_by(|a, b| !is_above(a, b))),
                _ => best.ok_or("the list is empty")?.clone(),
            }
        }
        ("sum", [zero]) => {
            // Of a list of unknown type, the first entry says what is added up.
            let start = match entries.first() {
                Some(Int(_) | Value::Uint(_) | Value::Double(_) | Duration(_)) | None => {
                    entries.first().unwrap_or(zero)
                }
                Some(_) => return Ok(None),
            };
            let add = |sum, entry: &Value<'d>| call("_+_", &[sum, entry.clone()], budget);
            entries.iter().skip(1).try_fold(start.clone(), add)?
        }
        ("optional.unwrap" | "unwrapOpt", []) => {
            budget.spend(entries.len())?;
            let inner = |entry: &Value<'d>| match entry {
                Optional(value) => value.as_deref().cloned().map(Ok),
                other => Some(Err(format!("a value of type {} is not optional", other.type_name()))),
            };
            List(entries.iter().filter_map(inner).collect::<Outcome<_>>()?)
        }
        ("join", [] | [Text(_)]) => {
            let separator = if let [Text(separator)] = others { separator } else { "" };
            let mut parts = Vec::new();
            for entry in entries.iter() {
                let Text(part) = entry else { return Err("`join` takes only strings".to_owned()) };
                budget.spend(1)?;
                budget.spend_on_text(part.len() + separator.len())?;
                parts.push(&**part);
            }
            Text(parts.join(separator).into())
        }
        _ => return Ok(None),
    }))
}

fn of_others<'d>(name: &str, arguments: &[Value<'d>], _: &mut Budget) -> Outcome<Option<Value<'d>>> {
    // The seconds in the unit, and how many of those a clock shows.
    let unit = [("getHours", (3600, 24)), ("getMinutes", (60, 60)), ("getSeconds", (1, 60))]
        .into_iter()
        .find(|(own, _)| *own == name);
    Ok(Some(match (name, arguments, unit) {
        ("size", [map], _) if let Some(size) = map.map_size() => Int(size as i64),
        ("optional.of", [value], _) => Value::optional(Some(value.clone())),
        ("optional.ofNonZeroValue", [value], _) => Value::optional((!value.is_zero()).then(|| value.clone())),
        ("optional.none", [], _) => Optional(None),
        ("hasValue", [Optional(value)], _) => Bool(value.is_some()),
        ("value", [Optional(value)], _) => value.as_deref().cloned().ok_or("an optional has no value")?,
        (_, &[Duration(nanos)], Some((_, (seconds, _)))) => {
            Int((i128::from(nanos) / SECOND / seconds) as i64)
        }
        (_, &[Timestamp(nanos)], Some((_, (seconds, turn)))) => {
            Int(nanos.div_euclid(SECOND * seconds).rem_euclid(turn) as i64)
        }
        _ => return Ok(None),
    }))
}
