//! CEL for values of untyped JSON. No expression here fails, whatever the JSON holds.

use std::fmt;

use serde_json::Value;

use super::variables::{BLANK, before};
use crate::model::reflect::{Field, Json, Shape, Type};

/// A value of the object, or `null` where there is none.
#[derive(Clone)]
pub struct Operand {
    pub code: String,
    /// Its variable. A value inside a list has none.
    pub variable: Option<String>,
    /// The lists that it is in, from the outermost.
    pub loops: Vec<Loop>,
    /// Its path from the entry of the innermost list, or else from the object.
    pub path: String,
}

#[derive(Clone)]
pub struct Loop {
    entries: String,
    entry: String,
    path: String,
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.code)
    }
}

/// A string literal. CEL reads JSON's escapes.
pub fn literal(text: &str) -> String {
    if text.contains(|c: char| matches!(c, '\'' | '\\') || c.is_control()) {
        Value::from(text).to_string()
    } else {
        format!("'{text}'")
    }
}

pub fn list_of<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    format!("[{}]", texts.into_iter().map(literal).collect::<Vec<_>>().join(", "))
}

impl Operand {
    pub fn is(&self, of_type: &str) -> String {
        format!("type({self}) == {of_type}")
    }

    pub fn has(&self, key: &str) -> String {
        format!("(type({self}) == map && {} in {self})", literal(key))
    }

    /// As in the contract, `null`, `""` and `[]` are unset.
    pub fn is_set(&self) -> String {
        format!("!({self} in {BLANK})")
    }

    pub fn or_null(&self) -> String {
        format!("({} ? {self} : null)", self.is_set())
    }

    pub fn entries(&self) -> String {
        format!("(type({self}) == list ? {self} : [])")
    }

    /// Stands for each entry of this list.
    pub fn entry(&self) -> Self {
        let entry = format!("entry{}", self.loops.len());
        let mut loops = self.loops.clone();
        loops.push(Loop { entries: self.entries(), entry: entry.clone(), path: self.path.clone() });
        Self { code: entry, variable: None, loops, path: String::new() }
    }

    pub fn path_to(&self, key: &str) -> String {
        if self.path.is_empty() && self.loops.is_empty() {
            key.to_owned()
        } else {
            format!("{}.{key}", self.path)
        }
    }

    /// Whether it has the JSON type of one of the field's values, and that type in words.
    pub fn has_type_of(&self, field: &Field) -> (String, &'static str) {
        match field.element {
            Type::Bool => (self.is("bool"), "`true` or `false`"),
            Type::Int32 | Type::Int64 => {
                let is_whole = format!("{self} > -1e18 && {self} < 1e18 && double(int({self})) == {self}");
                (format!("({} || {} && {is_whole})", self.is("int"), self.is("double")), "a whole number")
            }
            Type::Message(_) | Type::Json(Json::Object) => (self.is("map"), "a mapping"),
            Type::Json(Json::Any) => ("true".to_owned(), "any value"),
            Type::Text | Type::Enum(_) | Type::Timestamp | Type::Duration => (self.is("string"), "a string"),
        }
    }

    /// The same value of the stored object.
    pub fn before(&self) -> Self {
        Self { code: before(&self.code), variable: None, ..self.clone() }
    }

    pub fn is_unchanged(&self) -> String {
        format!("oldObject != null && {self} == {}", self.before())
    }

    /// The test, or else that the stored object failed it with the same value.
    pub fn unless_old(&self, test: &str) -> String {
        // A test that reads nothing but the value gives the same for an equal one. Saying it once keeps a policy small.
        let rest = test.replace(BLANK, "").replace(&format!("{self}_"), "variables.").replace(&self.code, "");
        let reads_more =
            rest.contains("variables.") || self.loops.iter().any(|each| rest.contains(&each.entry));
        let and_failed = if reads_more { format!(" && !({test})") } else { String::new() };
        let Some(innermost) = self.loops.last() else {
            return format!("({test}) || {}{}", self.is_unchanged(), before(&and_failed));
        };
        // A missing field is known by the entry that lacks it.
        let known_by = if self.code == innermost.entry || !reads_more {
            self.code.clone()
        } else {
            format!("({self} == null ? {} : {self})", innermost.entry)
        };
        format!("({test}) || {}", self.was(&known_by, &format!("kept == {known_by}{and_failed}")))
    }

    /// Whether the stored object has a value in this one's place, in any entry of its lists, that passes a test.
    ///
    /// The test can compare it with `kept`, which is worked out here.
    pub fn was(&self, kept: &str, test: &str) -> String {
        let anywhere = self.loops.iter().rfold(before(test), |inner, each| {
            format!("{}.exists({}, {inner})", before(&each.entries), each.entry)
        });
        // Looking for each entry costs the square of the list's length.
        let is_unchanged =
            self.loops.first().map(|each| format!("{} == {} || ", each.entries, before(&each.entries)));
        format!("oldObject != null && ({}[{kept}].all(kept, {anywhere}))", is_unchanged.unwrap_or_default())
    }

    /// The path with `[*]` for each list.
    pub fn any_path(&self) -> String {
        self.loops.iter().map(|each| format!("{}[*]", each.path)).chain([self.path.clone()]).collect()
    }

    /// The expression for the path of the first value that fails the test, and after it the text of `rest`. It
    /// gives `''` if every value passes.
    pub fn failing_path(&self, test: &str, rest: &str) -> String {
        let mut text = format!("{} + {rest}", literal(&self.path));
        for (depth, Loop { entries, entry, path }) in self.loops.iter().enumerate().rev() {
            let passes = within(&self.loops[depth + 1..], test);
            text = format!(
                "[{entries}.map({entry}, {passes}).indexOf(false)].map(index, index < 0 ? '' : \
                 {} + string(index) + ']' + [{entries}[index]].map({entry}, {text})[0])[0]",
                literal(&format!("{path}[")),
            );
        }
        text
    }
}

fn within(loops: &[Loop], test: &str) -> String {
    loops
        .iter()
        .rfold(test.to_owned(), |inner, each| format!("{}.all({}, {inner})", each.entries, each.entry))
}

pub fn is_single_message(field: &Field) -> bool {
    field.shape == Shape::Single && field.message().is_some()
}
