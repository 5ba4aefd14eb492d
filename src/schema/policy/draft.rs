//! The variables and validations of one policy, as they are collected.

use serde_json::{Value, json};

use super::operand::{Operand, literal};
use crate::{
    check::Checker,
    diagnostic::{FieldPath, Rule, Violation},
    model::resource::Kind,
};

pub struct Draft<'a> {
    pub kind: Kind,
    pub checker: &'a Checker,
    pub variables: Vec<Value>,
    pub validations: Vec<Value>,
}

impl<'a> Draft<'a> {
    pub fn new(kind: Kind, checker: &'a Checker) -> Self {
        Self { kind, checker, variables: Vec::new(), validations: Vec::new() }
    }

    /// The first expression that is given a name keeps it.
    pub fn declare(&mut self, name: &str, expression: &str, path: String) -> Operand {
        if self.variables.iter().all(|variable| variable["name"] != name) {
            self.variables.push(json!({"name": name, "expression": format!("dyn({expression})")}));
        }
        Operand {
            code: format!("variables.{name}"),
            variable: Some(name.to_owned()),
            loops: Vec::new(),
            path,
        }
    }

    pub fn object(&mut self) -> Operand {
        self.declare("new", "object", String::new())
    }

    pub fn old_object(&mut self) -> Operand {
        self.declare("old", "oldObject", String::new())
    }

    pub fn child(&mut self, parent: &Operand, key: &str) -> Operand {
        let (code, path) =
            (format!("{} ? {parent}[{}] : null", parent.has(key), literal(key)), parent.path_to(key));
        match &parent.variable {
            Some(name) => self.declare(
                &format!("{name}_{}", key.replace(|c: char| !c.is_alphanumeric(), "_")),
                &code,
                path,
            ),
            None => Operand { code: format!("dyn({code})"), path, ..parent.clone() },
        }
    }

    pub fn at(&mut self, parent: &Operand, dotted: &str) -> Operand {
        dotted.split('.').fold(parent.clone(), |parent, key| self.child(&parent, key))
    }

    /// Refuses the value unless the test holds.
    pub fn require(&mut self, value: &Operand, test: &str, rule: Rule, message: impl Into<String>) {
        self.require_as(value, test, Violation::new(rule, FieldPath::default(), message));
    }

    /// The violation has no path, as the value gives that.
    pub fn require_as(&mut self, value: &Operand, test: &str, violation: Violation) {
        self.require_naming(value, test, None, violation);
    }

    /// `last_step` is the expression for what follows the value's path.
    pub fn require_naming(
        &mut self,
        value: &Operand,
        test: &str,
        last_step: Option<&str>,
        violation: Violation,
    ) {
        let words = format!(": {violation}");
        let rest = last_step.map(|step| format!("{step} + {}", literal(&words)));
        let rest = rest.or((!value.loops.is_empty()).then(|| literal(&words)));
        if self.checker.reports(&violation) {
            let mut validation = validation(&value.everywhere(test), &(value.any_path() + &words));
            if let Some(rest) = rest {
                validation["messageExpression"] = value.failing_path(test, &rest).into();
            }
            self.validations.push(validation);
        }
    }

    /// Refuses the object if the test holds.
    pub fn forbid(&mut self, test: &str, violation: &Violation) {
        if self.checker.reports(violation) {
            self.validations.push(validation(&format!("!({test})"), &violation.to_string()));
        }
    }
}

pub fn validation(test: &str, message: &str) -> Value {
    json!({"expression": test, "message": message.trim_start_matches(": ").replace('\n', " "), "reason": "Invalid"})
}
