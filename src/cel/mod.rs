//! The part of CEL that means the same here as on an API server. All else is declined when it is read.
//!
//! The `cel` crate only parses. Its evaluator differs from the server's in numbers, texts and patterns, and it has no
//! type checker, without which a policy could be printed that the server refuses.

mod compile;
mod evaluate;
mod fields;
mod format;
mod functions;
mod kubernetes;
mod loops;
mod operators;
mod pattern;
mod signatures;
mod term;
mod types;
mod value;

use std::str::FromStr;

use regex::Regex;
use serde_json::Value;
use term::Term;

use crate::{diagnostic::text::printable, model::resource::Kind};

/// Far more than any rule needs.
const MAX_BYTES: usize = 8 << 10;
const MAX_DEPTH: u16 = 40;

/// A CEL expression that gives `true` or `false`. Make one with `parse`.
///
/// It sees `object`, the resource as a manifest, and `environment`, the Environment that composes it or else `null`.
///
/// ```
/// use blanketops_contract::{Kind, check::Expression};
///
/// assert!(Expression::for_kinds("object.spec.contract.size > 1", &[Kind::ServiceUnit]).is_ok());
/// assert!(Expression::for_kinds("object.spec.contract.size > 1", &[Kind::Route]).is_err());
/// ```
#[derive(Clone, Debug)]
pub struct Expression {
    text: String,
    term: Term,
    /// The fields of `object` that it reads, each by its keys.
    pub(crate) inputs: Vec<Vec<String>>,
    pub(crate) needs_environment: bool,
}

/// Why an expression or a rule is declined.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CelError(pub(crate) String);

impl FromStr for Expression {
    type Err = CelError;

    fn from_str(text: &str) -> Result<Self, CelError> {
        Self::for_kinds(text, Kind::ALL)
    }
}

impl Expression {
    /// Like `parse`, but declines a field or an enum's value that none of these kinds has.
    ///
    /// # Errors
    ///
    /// Fails as `parse` does, and for a field or a value that none of the kinds has.
    pub fn for_kinds(text: &str, kinds: &[Kind]) -> Result<Self, CelError> {
        let declined =
            |why: String| CelError(format!("the expression does not compile: {}", printable(&why)));
        if text.len() > MAX_BYTES {
            return Err(declined(format!("it is longer than {MAX_BYTES} bytes")));
        }
        let parsed = parser().parse(text).map_err(|failure| {
            let first = failure
                .errors
                .first()
                .map(|error| format!("{:.200}, at its character {}", error.msg, error.pos.1));
            declined(first.unwrap_or_default())
        })?;
        if has_exists_one_with_one_variable(text) {
            return Err(declined("with one variable, Kubernetes spells it `exists_one`".to_owned()));
        }
        let compiled = compile::condition(&parsed, kinds).map_err(declined)?;
        Ok(Self {
            text: text.trim().to_owned(),
            term: compiled.term,
            inputs: compiled.inputs,
            needs_environment: compiled.needs_environment,
        })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The text as an operand. A comment in it would swallow a parenthesis on its line.
    pub(crate) fn enclosed(&self) -> String {
        let on_one_line = format!("({})", self.text);
        if self.text.contains("//") && parser().parse(&on_one_line).is_err() {
            format!("({}\n)", self.text)
        } else {
            on_one_line
        }
    }

    pub(crate) fn holds(&self, object: &Value, environment: &Value) -> Result<bool, String> {
        evaluate::condition(&self.term, object, environment)
    }
}

/// The parser expands this macro and leaves no trace of its name.
fn has_exists_one_with_one_variable(text: &str) -> bool {
    // Under another name it stays a call. The form with two variables is left out of that.
    let two_variables = Regex::new(r"existsOne(\s*\(\s*\w+\s*,\s*\w+\s*,)").expect("a valid pattern");
    let renamed = two_variables.replace_all(text, "exists_one$1").replace("existsOne", "existsOnce");
    parser().parse(&renamed).is_ok_and(|parsed| parsed.references().has_function("existsOnce"))
}

fn parser() -> ::cel::parser::Parser {
    ::cel::parser::Parser::new().enable_optional_syntax(true).max_recursion_depth(MAX_DEPTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each was seen to be refused by an API server, or to give another result there.
    #[test]
    fn what_a_server_treats_otherwise_is_declined() {
        for (text, cause) in [
            ("size([].max()) == 0", "`size` does not take (int)"),
            (
                "(true ? object.metadata.labels[?'a'].or(optional.none()) : optional.of([])) == optional.of('')",
                "does not take (optional<list<dyn>>, optional<string>)",
            ),
            ("[1].existsOne(each, each > 0)", "spells it `exists_one`"),
            ("true ? has(object.?metadata.name) : false", "write `has(…) == true`"),
            ("optional.of([1]).optMap(each, each + [2]).hasValue()", "use `orValue`"),
        ] {
            let why = Expression::for_kinds(text, &[Kind::ServiceUnit]).unwrap_err().to_string();
            assert!(why.contains(cause), "{text}: {why}");
        }
    }
}
