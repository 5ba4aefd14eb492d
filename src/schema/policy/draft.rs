//! The variables and tests of one policy, as they are collected.
//!
//! Each test is an expression that gives the message for a mistake, or `''`. A mapping's tests are gathered in one
//! group, so that the server skips them all if the mapping is absent or is as it was stored.
//!
//! Each test is written once, for the new object. Its twin for the stored one excuses a mistake that was there before.

use serde_json::{Value, json};

use super::{
    operand::{Operand, literal},
    variables::{Variables, before, code_of, with_code_for},
};
use crate::{
    check::Checker,
    diagnostic::{
        FieldPath, Rule, Violation,
        forcing::{FORCING_WORDS, without_forcing_words},
    },
    model::resource::Kind,
};

/// The server drops a message of more than 5 KiB.
const MAX_MESSAGE: usize = 4000;

/// A longer group gets a variable, as the server limits the length of an expression.
const MAX_INLINE_BYTES: usize = 16 << 10;

pub struct Draft<'a> {
    pub kind: Kind,
    pub checker: &'a Checker,
    pub variables: Variables,
    group: Group,
}

/// The tests that are skipped together.
#[derive(Default)]
struct Group {
    /// The variable of the mapping that they are about. The tests know it as `m`, the stored one as `was`, and its path as `at`.
    mapping: Option<String>,
    path: String,
    tests: Vec<String>,
    /// For each group inside it, the expression for the list of its results.
    inner: Vec<String>,
}

/// One way in which a value can be wrong. Of a value's cases, the first that holds decides.
pub struct Case {
    pub holds: String,
    /// Without one, the value is right.
    pub violation: Option<Violation>,
}

impl Case {
    pub fn new(holds: String, rule: Rule, message: impl Into<String>) -> Self {
        Self { holds, violation: Some(Violation::new(rule, FieldPath::default(), message)) }
    }
}

impl<'a> Draft<'a> {
    pub fn new(kind: Kind, checker: &'a Checker) -> Self {
        Self { kind, checker, variables: Variables::of_both_objects(), group: Group::default() }
    }

    /// The first expression that is given a name keeps it.
    pub fn declare(&mut self, name: &str, expression: &str, path: String) -> Operand {
        let code = self.variables.declare_with_twin(name, expression);
        Operand { code, variable: Some(name.to_owned()), loops: Vec::new(), path }
    }

    pub fn object(&mut self) -> Operand {
        self.declare("new", "", String::new())
    }

    pub fn child(&mut self, parent: &Operand, key: &str) -> Operand {
        let code = value_under(&parent.code, key);
        let path = parent.path_to(key);
        let escaped =
            |c: char| if c.is_ascii_alphanumeric() { c.to_string() } else { format!("_{:x}_", u32::from(c)) };
        match &parent.variable {
            Some(name) => {
                self.declare(&format!("{name}_{}", key.chars().map(escaped).collect::<String>()), &code, path)
            }
            None => Operand { code: format!("dyn({code})"), path, ..parent.clone() },
        }
    }

    pub fn at(&mut self, parent: &Operand, dotted: &str) -> Operand {
        dotted.split('.').fold(parent.clone(), |parent, key| self.child(&parent, key))
    }

    /// The value of the object that a violation is about.
    pub fn at_path(&mut self, path: &FieldPath) -> Operand {
        let object = self.object();
        path.0.iter().map_while(|step| step.key()).fold(object, |parent, key| self.child(&parent, key))
    }

    /// Skips the tests that `write` adds, which read nothing but the value, unless it has this type and has changed.
    pub fn inside(&mut self, value: &Operand, of_type: &str, write: impl FnOnce(&mut Self)) {
        if !value.loops.is_empty() {
            return write(self);
        }
        let mapping = value.variable.clone().filter(|_| of_type == "map");
        let is_skipped = format!("type({value}) != {of_type} || {}", value.is_unchanged());
        self.add_group(Group { mapping, path: value.path_to(""), ..Group::default() }, &is_skipped, write);
    }

    /// Skips the tests that `write` adds if a condition holds.
    pub fn unless(&mut self, condition: &str, write: impl FnOnce(&mut Self)) {
        self.add_group(Group::default(), condition, write);
    }

    fn add_group(&mut self, group: Group, is_skipped: &str, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.group, group);
        write(self);
        let Some(mut messages) = std::mem::replace(&mut self.group, outer).messages() else { return };
        if messages.len() > MAX_INLINE_BYTES {
            messages = self.variables.share("faults", &messages);
        }
        self.group.inner.push(format!("({is_skipped} ? [] : {messages})"));
    }

    /// Refuses a key of the mapping that this is [`inside`](Self::inside), unless it is known or was stored so.
    pub fn refuse_other_keys(&mut self, mapping: &Operand, known: &str, violation: &Violation) {
        if self.checker.reports(violation) {
            let unknown = format!("m.filter(key, !(key in {known} || key in was && was[key] == m[key]))");
            let message =
                format!("{} + string(keys[0]) + {}", literal(&mapping.path_to("")), self.words(violation));
            self.group.tests.push(format!("[{unknown}].map(keys, keys == [] ? '' : {message})[0]"));
        }
    }

    /// Refuses a value by the first case that holds, unless the stored object has the same value.
    ///
    /// Outside a list, `null` means that the value is unset, and passes. In one, that takes a case.
    pub fn judge(&mut self, value: &Operand, cases: Vec<Case>) {
        let is_in_list = !value.loops.is_empty();
        let path = if is_in_list { String::new() } else { format!("{} + ", literal(&value.path)) };
        let mut message = String::new();
        for Case { holds, violation } in cases {
            match violation {
                Some(violation) if self.checker.reports(&violation) => {
                    message += &format!("{holds} ? {path}{} : ", self.words(&violation));
                }
                // The later cases rely on the type, also where a wrong one is not to be reported.
                Some(violation) if violation.rule != Rule::WrongType => {}
                _ => message += &format!("{holds} ? '' : "),
            }
        }
        if is_in_list {
            let was_there = value.was(&value.code, &format!("kept == {value}"));
            let message = format!("[{value}].map(v, {}'')[0]", message.replace(&value.code, "v"));
            self.add_test(value, &format!("{message} == '' || {was_there}"), &message);
        } else {
            let test =
                self.bound(value, format!("{value} == null || {} ? '' : {message}''", value.is_unchanged()));
            self.group.tests.push(test);
        }
    }

    /// Reads a field of the group's mapping from `m` and `was`, as one of the `variables` costs the server more than most tests.
    fn bound(&self, value: &Operand, test: String) -> String {
        let Some((name, mapping)) = value.variable.as_ref().zip(self.group.mapping.as_ref()) else {
            return test;
        };
        let key = value.path.rsplit('.').next().unwrap_or_default();
        if !self.variables.has(name, &value_under(&code_of(mapping), key)) {
            return test;
        }
        // Without a stored object `was` is empty, so it equals no value but `null`.
        let test = test.replace(
            &format!("== null || {}", value.is_unchanged()),
            &format!("== null || v == {}", value.before()),
        );
        let test = with_code_for(&test, name, ["v", &format!("was.?{key}.orValue(null)")]);
        if test.starts_with("v == null ||") {
            format!("has(m.{key}) ? [m.{key}].map(v, {test})[0] : ''")
        } else {
            format!("[m.?{key}.orValue(null)].map(v, {test})[0]")
        }
    }

    /// The expression for what follows the path in a message. Many tests have the same, so it is a variable.
    fn words(&mut self, violation: &Violation) -> String {
        self.variables.share("says", &literal(&format!(": {violation}").replace('\n', " ")))
    }

    /// `rest` is the expression for what follows the value's path if the test fails.
    fn add_test(&mut self, value: &Operand, test: &str, rest: &str) {
        let test = if value.loops.is_empty() {
            self.bound(value, format!("{test} ? '' : {} + {rest}", literal(&value.path)))
        } else {
            // The server limits the cost of each expression, and a long list needs all of that.
            format!("string({})", self.variables.share("fault", &value.failing_path(test, rest)))
        };
        self.group.tests.push(test);
    }

    /// Refuses the value unless the test holds, or the stored object failed it with the same value.
    pub fn require(&mut self, value: &Operand, test: &str, rule: Rule, message: impl Into<String>) {
        self.require_as(value, test, Violation::new(rule, FieldPath::default(), message));
    }

    /// The violation has no path, as the value gives that.
    pub fn require_as(&mut self, value: &Operand, test: &str, violation: Violation) {
        self.require_always(value, &value.unless_old(test), None, violation);
    }

    /// The test is taken as it is. `last_step` is the expression for what follows the value's path.
    pub fn require_always(
        &mut self,
        value: &Operand,
        test: &str,
        last_step: Option<&str>,
        violation: Violation,
    ) {
        if self.checker.reports(&violation) {
            let words = self.words(&violation);
            self.add_test(value, test, &last_step.map_or(words.clone(), |step| format!("{step} + {words}")));
        }
    }

    /// Refuses the object if the test holds, unless it did of the stored one and the value at fault is the same.
    pub fn forbid(&mut self, test: &str, violation: &Violation) {
        if self.checker.reports(violation) {
            let test = self.at_path(&violation.path).unless_old(&format!("!({test})"));
            self.group.tests.push(format!("{test} ? '' : {}", literal(&violation.to_string())));
        }
    }

    /// The `variables` and `validations` of a policy that names every mistake in one message, if there is any test.
    pub fn finish(mut self) -> Option<Value> {
        let messages = self.group.messages()?;
        let all = self.variables.share("faults", &format!("({messages}).filter(m, m != '').join('; ')"));
        let mut message =
            format!("(size({all}) > {MAX_MESSAGE} ? {all}.substring(0, {MAX_MESSAGE}) : {all})");
        // A key of the user's is part of the message.
        for (forcing, harmless) in FORCING_WORDS {
            message += &format!(".replace('{forcing}', '{harmless}')");
        }
        let mut validation = validation(&format!("{all} == ''"), "the resource breaks the contract");
        validation["messageExpression"] = message.into();
        let variables = self.variables.used_by(&all);
        Some(variables.shorten(json!({"variables": variables.to_value(), "validations": [validation]})))
    }
}

impl Group {
    /// The expression for the list of its tests' results.
    fn messages(self) -> Option<String> {
        let mut own = (!self.tests.is_empty()).then(|| format!("[{}]", self.tests.join(", ")));
        if let Some((tests, name)) = own.as_ref().zip(self.mapping.as_ref()) {
            let stored = before(&code_of(name));
            let tests = with_code_for(tests, name, ["m", &stored]);
            let was = format!("oldObject != null && type({stored}) == map ? {stored} : {{}}");
            let at = literal(&self.path);
            let tests =
                if self.path.is_empty() { tests } else { tests.replace(at.trim_end_matches('\''), "at + '") };
            own = Some(format!(
                "[{}].map(m, [{was}].map(was, [{at}].map(at, {tests})[0])[0])[0]",
                code_of(name)
            ));
        }
        Some(own.into_iter().chain(self.inner).collect::<Vec<_>>().join(" + ")).filter(|all| !all.is_empty())
    }
}

fn value_under(parent: &str, key: &str) -> String {
    format!("type({parent}) == map ? {parent}[?{}].orValue(null) : null", literal(key))
}

/// `kubectl apply --force` and Flux answer the default reason, `Invalid`, by deleting the object.
pub fn validation(test: &str, message: &str) -> Value {
    json!({"expression": test, "message": without_forcing_words(&message.replace('\n', " ")), "reason": "Forbidden"})
}
