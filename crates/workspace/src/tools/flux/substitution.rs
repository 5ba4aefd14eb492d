//! Fills the variables into the documents of a root, as Flux does after the build.

use std::collections::BTreeSet;

use blanketops_contract::{
    FieldPath, Rule, Violation,
    manifest::Source,
    text::{printable, quoted},
};
use serde_json::Value;

use super::{
    Mode, Variables,
    expression::{Expander, Failure},
};
use crate::{
    data::{kind_of, leaves, name_of, text},
    ours::is_ours,
    render::Document,
    tools::{Obstacle, warning},
};

pub const NO_OWNER: &str = "nothing that was followed delivers this file";
const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";

impl Variables {
    /// Fails if Flux would apply nothing of the root.
    pub fn substitute(&self, documents: &mut [Document]) -> Result<(), Obstacle> {
        let is_on = matches!(self.mode, Mode::On { .. });
        if let Some(name) = self.values.keys().find(|name| is_on && !is_identifier(name)) {
            return Err(Obstacle::Broken(format!("{} is no valid name for a variable", quoted(name))));
        }
        let value_of = |name: &str| self.values.get(name).map(String::as_str);
        // Each text is substituted twice: whole, and value by value to tell where a variable is used.
        let mut expander = Expander::new(&value_of, !is_on, 2 * Source::MAX_BYTES);
        for document in documents.iter_mut().filter(|document| document.rendered.contains('$')) {
            let metadata = &document.data()["metadata"];
            let opts_out = ["labels", "annotations"].iter().any(|key| metadata[key][OPT_OUT] == "disabled");
            if opts_out || !(is_on || is_ours(document.data())) {
                continue;
            }
            let substituted =
                expander.expand(&document.rendered).map_err(|failure| refusal(&failure, document))?;
            self.note_uses(document, &mut expander)?;
            document.replace_text(substituted);
        }
        Ok(())
    }

    fn note_uses(&self, document: &mut Document, expander: &mut Expander<'_>) -> Result<(), Obstacle> {
        let undefined_anywhere = std::mem::take(&mut expander.undefined);
        let mut defined = BTreeSet::new();
        let mut undefined = BTreeSet::new();
        for (pointer, value) in leaves(document.data()) {
            expander.defined.clear();
            expander.defaulted.clear();
            if expander.expand(text(value)) == Err(Failure::TooLarge) {
                return Err(Obstacle::OutputTooLarge);
            }
            defined.extend(expander.defined.drain(..).map(|name| (pointer.clone(), name)));
            // A Secret that is not seen may override a default.
            let defaulted = expander.defaulted.drain(..).filter(|_| self.secret.is_some());
            undefined
                .extend(expander.undefined.drain(..).chain(defaulted).map(|name| (pointer.clone(), name)));
        }
        // An undefined variable that is in no value is in a key.
        if undefined.is_empty() {
            undefined.extend(undefined_anywhere.into_iter().map(|name| (String::new(), name)));
        }
        match &self.mode {
            Mode::Unknown => {
                for (pointer, name) in undefined {
                    document.add_problem_that_explains(unknown_value(&pointer, &name, NO_OWNER));
                }
            }
            Mode::On { .. }
                if let Some(secret) = self.secret.as_ref().filter(|_| is_ours(document.data())) =>
            {
                for (pointer, name) in undefined {
                    document.add_problem_that_explains(unknown_value(
                        &pointer,
                        &name,
                        &format!("it may come from {secret}"),
                    ));
                }
            }
            Mode::Off => {
                document.problems.extend(defined.iter().map(|(pointer, name)| only_stands_in(pointer, name)))
            }
            Mode::On { unseen } if is_ours(document.data()) => {
                for (pointer, name) in undefined {
                    document.add_problem_that_explains(undefined_in_ours(&pointer, &name, unseen));
                }
            }
            Mode::On { unseen } if unseen.is_empty() => {
                for (pointer, name) in undefined {
                    document.problems.push(undefined_in_another(&pointer, &name, document.data()));
                }
            }
            Mode::On { .. } => {}
        }
        document.variables = defined;
        Ok(())
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Another tool's text is not quoted, as it may be a secret.
fn refusal(failure: &Failure, document: &Document) -> Obstacle {
    let Failure::Malformed(start) = *failure else { return Obstacle::OutputTooLarge };
    let data = document.data();
    let expression = match document.rendered[start..].split_inclusive(['}', '\n']).next() {
        Some(expression) if is_ours(data) => quoted(expression.trim_end()),
        _ => "a `${`".to_owned(),
    };
    let place = format!("{expression} in {} {}", kind_of(data), name_of(data));
    Obstacle::Broken(format!("Flux cannot parse {place}. Write `$${{` for a text that is no variable"))
}

fn violation(pointer: &str, message: &str) -> Violation {
    Violation::new(Rule::UndefinedVariable, FieldPath::from_pointer(pointer), printable(message))
}

/// The warning for a field of ours that has a variable. No rule looks at that field.
pub fn unknown_value(pointer: &str, name: &str, cause: &str) -> Violation {
    let message = format!("the value of `{name}` is not known, because {cause}");
    let violation =
        Violation::new(Rule::RenderSkipped, FieldPath::from_pointer(pointer), printable(&message));
    warning(violation.with_help("give it a stand-in under `[variables]` in blanketops.toml. `blanketops tree` shows what was followed"))
}

fn undefined_in_ours(pointer: &str, name: &str, unseen: &[String]) -> Violation {
    let help = match unseen {
        [] => "define it in Flux's `postBuild`".to_owned(),
        _ => format!(
            "define it in Flux's `postBuild`. If it comes from {}, give it a stand-in under `[variables]` in blanketops.toml",
            unseen.join(" or ")
        ),
    };
    violation(pointer, &format!("the variable `{name}` is not defined")).with_help(printable(&help))
}

fn undefined_in_another(pointer: &str, name: &str, document: &Value) -> Violation {
    let kind = kind_of(document);
    // What looks like a variable in a Secret may be a part of a password.
    let variable = if kind == "Secret" { "a variable".to_owned() } else { format!("the variable `{name}`") };
    let message = format!("{kind} {} uses {variable}, which is not defined", name_of(document));
    let help = "Flux 1.9 and later then apply nothing of this root. Define it in `postBuild`, or write `$${` to keep the text";
    warning(violation(pointer, &message).with_help(help))
}

fn only_stands_in(pointer: &str, name: &str) -> Violation {
    let message = format!(
        "`{name}` has a stand-in, but no `postBuild` substitutes it, so the cluster gets the text as it is"
    );
    let help = "define it under `postBuild` in the Flux Kustomization that delivers it";
    warning(violation(pointer, &message).with_help(help))
}
