//! The annotation that silences rules for one resource.

use super::CustomRule;
use crate::{
    diagnostic::{Listing, Rule, Scope, Trail, Violation, text::quoted},
    manifest::Document,
    release::Release,
};

/// The annotation that lists, with commas, the rules not to report for its resource.
pub const IGNORE_ANNOTATION: &str = "blanketops.dev/ignore";

#[derive(Default)]
pub struct Silence {
    pub rules: Vec<String>,
    /// A warning for each name that silences nothing.
    pub mistakes: Vec<Violation>,
}

impl Silence {
    pub fn of(document: &Document<'_>, custom_rules: &[CustomRule]) -> Self {
        let mut silence = Self::default();
        let list =
            document.resource().and_then(|resource| resource.metadata().annotations.get(IGNORE_ANNOTATION));
        let names: std::collections::BTreeSet<_> =
            list.iter().flat_map(|list| list.split(',')).map(str::trim).collect();
        let mut mistakes = Listing::limited();
        for name in names.into_iter().filter(|name| !name.is_empty()) {
            match Rule::named(name) {
                Some(rule) if rule.scope() != Scope::Reading => silence.rules.push(name.to_owned()),
                None if custom_rules.iter().any(|rule| rule.name() == name)
                    || Release::pitfalls().any(|own| own == name) =>
                {
                    silence.rules.push(name.to_owned())
                }
                rule => _ = mistakes.add(Rule::UnsupportedValue, || mistake(name, rule)),
            }
        }
        Self { mistakes: mistakes.found, ..silence }
    }
}

fn mistake(name: &str, rule: Option<Rule>) -> Violation {
    let (message, help) = match rule {
        Some(rule) => {
            (format!("no annotation silences `{rule}`"), "it is a reading error: mend it".to_owned())
        }
        None => (format!("{} is not a rule", quoted(name)), Rule::suggest(name)),
    };
    let path = Trail::Root.field("metadata").field("annotations").key(IGNORE_ANNOTATION).to_path();
    Violation::new(Rule::UnsupportedValue, path, message).with_help(help).into_warning()
}
