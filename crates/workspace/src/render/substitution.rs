//! Fills the variables into the documents of a root, as Flux does after the build.

use std::collections::{BTreeMap, BTreeSet};

use blanketops_contract::{
    FieldPath, Rule, Severity, Violation,
    manifest::Source,
    text::{printable, quoted},
};
use serde_json::Value;

use super::{
    Piece,
    expression::{Expander, Failure},
};
use crate::sources::values::{is_ours, leaves, name_of, text};

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";

#[derive(Clone, Default, PartialEq)]
pub struct Substitution {
    pub values: BTreeMap<String, String>,
    pub mode: Mode,
}

#[derive(Clone, Default, PartialEq)]
pub enum Mode {
    /// Nothing says how the root is delivered, so the stand-ins may well be right.
    #[default]
    Unknown,
    /// What delivers the root substitutes nothing, and the values are only stand-ins.
    Off,
    /// Flux substitutes. `unseen` are the Secrets and ConfigMaps that may define more.
    On { unseen: Vec<String> },
}

/// Why Flux would deliver nothing of a root.
pub enum Refusal {
    Malformed(String),
    TooLarge,
}

impl Substitution {
    pub fn apply(&self, pieces: &mut [Piece]) -> Result<(), Refusal> {
        let is_on = matches!(self.mode, Mode::On { .. });
        if let Some(name) = self.values.keys().find(|name| is_on && !is_identifier(name)) {
            return Err(Refusal::Malformed(format!("{} is no valid name for a variable", quoted(name))));
        }
        let value_of = |name: &str| self.values.get(name).map(String::as_str);
        // Each text is substituted twice: whole, and value by value to tell where a variable is used.
        let mut expander = Expander::new(&value_of, !is_on, 2 * Source::MAX_BYTES);
        for piece in pieces.iter_mut().filter(|piece| piece.rendered.contains('$')) {
            let metadata = &piece.data()["metadata"];
            let opts_out = ["labels", "annotations"].iter().any(|key| metadata[key][OPT_OUT] == "disabled");
            if opts_out || !(is_on || is_ours(piece.data())) {
                continue;
            }
            let substituted = expander.expand(&piece.rendered).map_err(|failure| refusal(&failure, piece))?;
            self.note_uses(piece, &mut expander)?;
            piece.replace_text(substituted);
        }
        Ok(())
    }

    fn note_uses(&self, piece: &mut Piece, expander: &mut Expander<'_>) -> Result<(), Refusal> {
        let undefined_anywhere = std::mem::take(&mut expander.undefined);
        let mut defined = BTreeSet::new();
        let mut undefined = BTreeSet::new();
        for (pointer, value) in leaves(piece.data()) {
            expander.defined.clear();
            if expander.expand(text(value)) == Err(Failure::TooLarge) {
                return Err(Refusal::TooLarge);
            }
            defined.extend(expander.defined.drain(..).map(|name| (pointer.clone(), name)));
            undefined.extend(expander.undefined.drain(..).map(|name| (pointer.clone(), name)));
        }
        // It may be in a key.
        if undefined.is_empty() {
            undefined.extend(undefined_anywhere.into_iter().map(|name| (String::new(), name)));
        }
        match &self.mode {
            Mode::Unknown => {}
            Mode::Off => {
                piece.problems.extend(defined.iter().map(|(pointer, name)| only_stands_in(pointer, name)))
            }
            Mode::On { unseen } if is_ours(piece.data()) => {
                for (pointer, name) in undefined {
                    piece.add_problem_that_explains(undefined_in_ours(&pointer, &name, unseen));
                }
            }
            Mode::On { unseen } if unseen.is_empty() => {
                let warnings: Vec<_> = undefined
                    .iter()
                    .map(|(pointer, name)| undefined_in_another(pointer, name, piece.data()))
                    .collect();
                piece.problems.extend(warnings);
            }
            Mode::On { .. } => {}
        }
        piece.variables = defined;
        Ok(())
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Another tool's text is not quoted, as it may be a secret.
fn refusal(failure: &Failure, piece: &Piece) -> Refusal {
    let Failure::Malformed(start) = *failure else { return Refusal::TooLarge };
    let data = piece.data();
    let expression = match piece.rendered[start..].split_inclusive(['}', '\n']).next() {
        Some(expression) if is_ours(data) => quoted(expression.trim_end()),
        _ => "a `${`".to_owned(),
    };
    Refusal::Malformed(format!(
        "Flux cannot parse {expression} in {} {}. Write `$${{` for a text that is no variable",
        text(&data["kind"]),
        name_of(data)
    ))
}

fn violation(pointer: &str, message: &str) -> Violation {
    Violation::new(Rule::UndefinedVariable, FieldPath::from_pointer(pointer), printable(message))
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
    let kind = text(&document["kind"]);
    // What looks like a variable in a Secret may be a part of a password.
    let variable = if kind == "Secret" { "a variable".to_owned() } else { format!("the variable `{name}`") };
    let message = format!("{kind} {} uses {variable}, which is not defined", name_of(document));
    let mut warning = violation(pointer, &message).with_help(
        "Flux 1.9 and later then apply nothing of this root. Define it in `postBuild`, or write `$${` to keep the text",
    );
    warning.severity = Severity::Warning;
    warning
}

fn only_stands_in(pointer: &str, name: &str) -> Violation {
    let message = format!(
        "`{name}` has a stand-in, but no `postBuild` substitutes it, so the cluster gets the text as it is"
    );
    let mut warning = violation(pointer, &message)
        .with_help("define it under `postBuild` in the Flux Kustomization that delivers it");
    warning.severity = Severity::Warning;
    warning
}
