//! `'%s of %d'.format([…])`, as Kubernetes has it.
//!
//! `%f` and `%e` are left out: the server writes those with a locale's separators and exponents.

use super::{
    operators::as_text,
    types::Type,
    value::{Budget, Outcome, Value},
};

enum Piece<'t> {
    Text(&'t str),
    Verb(char),
}

fn pieces(mut template: &str) -> Outcome<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while let Some((text, rest)) = template.split_once('%') {
        let verb = rest.chars().next().filter(|verb| "%sdxXob".contains(*verb));
        let verb = verb.ok_or("`format` takes `%s`, `%d`, `%x`, `%X`, `%o`, `%b` and `%%`")?;
        pieces.extend([Piece::Text(text), if verb == '%' { Piece::Text("%") } else { Piece::Verb(verb) }]);
        template = &rest[1..];
    }
    pieces.push(Piece::Text(template));
    Ok(pieces)
}

/// The server refuses a policy whose arguments do not fit the template.
pub fn check(template: &str, arguments: &[Type]) -> Outcome<()> {
    let verbs = pieces(template)?.into_iter().filter_map(|piece| match piece {
        Piece::Verb(verb) => Some(verb),
        Piece::Text(_) => None,
    });
    let verbs: Vec<_> = verbs.collect();
    if verbs.len() != arguments.len() {
        return Err(format!(
            "the template of `format` takes {} values, and not {}",
            verbs.len(),
            arguments.len()
        ));
    }
    match verbs.iter().zip(arguments).find(|(verb, argument)| !takes(**verb, argument)) {
        Some((verb, argument)) => Err(format!("`%{verb}` does not take a value of type {argument}")),
        None => Ok(()),
    }
}

fn takes(verb: char, argument: &Type) -> bool {
    match (verb, argument) {
        (_, Type::Dyn | Type::Named("int" | "uint")) => true,
        ('s', Type::List(inner) | Type::Map(_, inner)) => **inner == Type::Open || takes(verb, inner),
        ('s', Type::Named(name)) => !["semver", "quantity", "url", "cidr", "timestamp"].contains(name),
        ('x' | 'X', Type::Named("string")) | ('b', Type::Named("bool")) => true,
        _ => false,
    }
}

pub fn apply(template: &str, arguments: &[Value<'_>], budget: &mut Budget) -> Outcome<String> {
    let mut arguments = arguments.iter();
    let mut result = String::new();
    for piece in pieces(template)? {
        let text = match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Verb(verb) => clause(verb, arguments.next().ok_or("`format` lacks a value")?, budget)?,
        };
        budget.spend_on_text(text.len())?;
        result += &text;
    }
    Ok(result)
}

fn clause(verb: char, value: &Value<'_>, budget: &mut Budget) -> Outcome<String> {
    let sign = if value.whole().is_some_and(|number| number < 0) { "-" } else { "" };
    Ok(match (verb, value, value.whole().map(i128::unsigned_abs)) {
        ('s', _, _) => return plain(value, budget),
        ('d', _, Some(size)) => format!("{sign}{size}"),
        ('x', _, Some(size)) => format!("{sign}{size:x}"),
        ('X', _, Some(size)) => format!("{sign}{size:X}"),
        ('o', _, Some(size)) => format!("{sign}{size:o}"),
        ('b', _, Some(size)) => format!("{sign}{size:b}"),
        ('b', Value::Bool(flag), _) => u8::from(*flag).to_string(),
        ('x', Value::Text(text), _) => text.bytes().map(|byte| format!("{byte:02x}")).collect(),
        ('X', Value::Text(text), _) => text.bytes().map(|byte| format!("{byte:02X}")).collect(),
        _ => return Err(format!("`%{verb}` does not take a value of type {}", value.type_name())),
    })
}

fn plain(value: &Value<'_>, budget: &mut Budget) -> Outcome<String> {
    budget.spend(1)?;
    match value {
        Value::Null => Ok("null".to_owned()),
        Value::Type(name) => Ok(Value::full_type_name(name).to_owned()),
        Value::List(entries) => {
            let entries = entries.iter().map(|entry| member(entry, budget)).collect::<Outcome<Vec<_>>>()?;
            Ok(format!("[{}]", entries.join(", ")))
        }
        _ if value.map_size().is_some() => {
            let mut entries = Vec::new();
            for key in value.keys(budget)? {
                let inner = value.under(&key, budget)?.unwrap_or(Value::Null);
                entries.push((member(&key, budget)?, member(&inner, budget)?));
            }
            entries.sort();
            let entries: Vec<_> = entries.iter().map(|(key, inner)| format!("{key}:{inner}")).collect();
            Ok(format!("{{{}}}", entries.join(", ")))
        }
        _ => {
            as_text(value).ok_or_else(|| format!("`%s` does not take a value of type {}", value.type_name()))
        }
    }
}

/// A value inside a list or a map.
fn member(value: &Value<'_>, budget: &mut Budget) -> Outcome<String> {
    let text = plain(value, budget)?;
    budget.spend_on_text(text.len())?;
    Ok(match value {
        Value::Double(number) if number.is_finite() => format!("{number:.6}"),
        Value::Text(_) | Value::Double(_) => quote(&text, true),
        Value::Duration(_) => format!("duration(\"{text}\")"),
        _ => text,
    })
}

/// `strings.quote` has only the short escapes. Go's `%q` also writes what cannot be seen as a number.
pub fn quote(text: &str, escapes_the_unseen: bool) -> String {
    const SHORT_ESCAPES: [&str; 2] = ["\x07\x08\x0c\n\r\t\x0b\\\"", "abfnrtv\\\""];
    // Rust's own escaping knows what Unicode calls printable. After a letter, it leaves combining marks alone too.
    let is_seen = |c: char| c == '\'' || format!("a{c}").escape_debug().count() == 2;
    let escaped = |c: char| match (SHORT_ESCAPES[0].find(c), u32::from(c)) {
        (Some(index), _) => format!("\\{}", &SHORT_ESCAPES[1][index..=index]),
        _ if !escapes_the_unseen || is_seen(c) => c.to_string(),
        (_, code @ ..0x80) => format!("\\x{code:02x}"),
        (_, code @ ..0x1_0000) => format!("\\u{code:04x}"),
        (_, code) => format!("\\U{code:08x}"),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
