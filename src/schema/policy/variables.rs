//! The `variables` of a policy. The server works each out once, and only if it is needed.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

const PREFIX: &str = "variables.";
/// The list of the values that mean "unset".
pub const BLANK: &str = "variables.blank";

/// Each name and its expression. The first `new` or `old` in a name says which object it is of.
pub struct Variables(Vec<(String, String)>);

impl Variables {
    pub fn of_both_objects() -> Self {
        let first = [("new", "object"), ("old", "oldObject"), ("blank", "[dyn(null), dyn(''), dyn([])]")];
        Self(first.map(|(name, expression)| (name.into(), expression.into())).into())
    }

    /// Returns the code that reads the variable. The first expression that is given a name keeps it.
    pub fn declare(&mut self, name: &str, expression: &str) -> String {
        if self.0.iter().all(|(known, _)| known != name) {
            self.0.push((name.to_owned(), expression.to_owned()));
        }
        code_of(name)
    }

    /// Also declares the same variable for the stored object.
    pub fn declare_with_twin(&mut self, name: &str, expression: &str) -> String {
        self.declare(&twin_name(name), &before(expression));
        self.declare(name, expression)
    }

    /// Returns the code that reads a variable with this expression, which is the same for all who ask.
    pub fn share(&mut self, stem: &str, expression: &str) -> String {
        let position = self.0.iter().position(|(name, known)| name.ends_with(stem) && known == expression);
        self.declare(&format!("{}_{stem}", position.unwrap_or(self.0.len())), expression)
    }

    pub fn has(&self, name: &str, expression: &str) -> bool {
        self.0.iter().any(|variable| variable.0 == name && variable.1 == expression)
    }

    /// Leaves those that some code reads, directly or through others.
    pub fn used_by(mut self, code: &str) -> Self {
        let mut used: HashSet<_> = names_in(code).map(str::to_owned).collect();
        for (name, expression) in self.0.iter().rev() {
            if used.contains(name) {
                used.extend(names_in(expression).map(str::to_owned));
            }
        }
        self.0.retain(|(name, _)| used.contains(name));
        self
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub fn to_value(&self) -> Value {
        let entry =
            |(name, expression): &(_, _)| json!({"name": name, "expression": format!("dyn({expression})")});
        self.0.iter().map(entry).collect()
    }

    /// Cuts each name in a policy's `spec` down to its last key: `old_spec_contract_image` becomes `old_image`.
    pub fn shorten(&self, mut spec: Value) -> Value {
        let mut short_names = HashMap::new();
        let mut taken = HashSet::new();
        for name in self.names() {
            let key = name.rsplit('_').next().unwrap_or(name);
            let is_of_stored = name.split('_').find(|part| ["new", "old"].contains(part)) == Some("old");
            // A suffix also keeps a key such as `namespace` from being a word that CEL reserves.
            let stem = if is_of_stored && key != "old" { format!("old_{key}") } else { key.to_owned() };
            let mut candidates = (1..).map(|number| format!("{stem}{number}"));
            short_names
                .insert(name, candidates.find(|short| taken.insert(short.clone())).unwrap_or_default());
        }
        let short = |name: &str| short_names.get(name).cloned().unwrap_or_else(|| name.to_owned());
        for list in ["variables", "validations"] {
            let entries = spec[list].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
            for (key, value) in entries.flatten() {
                let text = value.as_str().unwrap_or_default();
                *value = if key == "name" { short(text) } else { renamed(text, short) }.into();
            }
        }
        spec
    }
}

fn split_name(code: &str) -> (&str, &str) {
    code.split_at(code.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(code.len()))
}

fn names_in(code: &str) -> impl Iterator<Item = &str> {
    code.split(PREFIX).skip(1).map(|rest| split_name(rest).0)
}

/// Puts other code in the place of each variable that is read.
fn replaced(code: &str, replacement: impl Fn(&str) -> String) -> String {
    let mut parts = code.split(PREFIX);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.map(split_name).fold(first, |done, (name, rest)| done + &replacement(name) + rest)
}

/// Puts other code in the place of one variable, and of its twin.
pub fn with_code_for(code: &str, name: &str, [new, old]: [&str; 2]) -> String {
    replaced(code, |read| match read {
        _ if read == name => new.to_owned(),
        _ if read == twin_name(name) => old.to_owned(),
        _ => code_of(read),
    })
}

pub fn code_of(name: &str) -> String {
    format!("{PREFIX}{name}")
}

fn renamed(code: &str, new_name: impl Fn(&str) -> String) -> String {
    replaced(code, |name| code_of(&new_name(name)))
}

fn twin_name(name: &str) -> String {
    name.replacen("new", "old", 1)
}

/// The same code, about the stored object.
pub fn before(code: &str) -> String {
    renamed(code, twin_name)
}
