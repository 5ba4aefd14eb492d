//! Which resources a patch's `target`, or a replacement's `select`, takes.

use std::sync::OnceLock;

use blanketops_contract::Kind;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::data::{kind_of, text};

#[derive(Default, Deserialize)]
pub struct Target {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    label_selector: String,
    annotation_selector: String,
}

/// A regular expression for a whole text. An empty one takes any.
#[derive(Default, Deserialize)]
#[serde(transparent)]
struct Pattern {
    text: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl Target {
    /// The kind that it names, if one of ours has that name.
    pub fn kind(&self) -> Option<Kind> {
        self.kind.text.parse().ok()
    }

    /// Whether it is about our kind. Without a group, `Deployment` and `GitRepository` most likely mean other tools' kinds.
    pub fn may_mean_ours(&self, kind: Kind) -> bool {
        let is_shared = matches!(kind, Kind::Deployment | Kind::GitRepository);
        self.group.matches(kind.group()) && !(is_shared && self.group.text.is_empty())
    }

    pub fn version(&self) -> &str {
        &self.version.text
    }

    /// The only name that it takes, if it takes only one.
    pub fn only_name(&self) -> Option<&str> {
        (!self.name.text.is_empty() && self.name.is_literal()).then_some(&self.name.text)
    }

    /// `names` are all those that the resource has had on its way.
    pub fn selects(&self, resource: &Value, names: &[String]) -> bool {
        let api_version = text(&resource["apiVersion"]);
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        self.kind.matches(kind_of(resource))
            && self.group.matches(group)
            && self.version.matches(version)
            && names.iter().any(|name| self.name.matches(name))
            && has_labels(&self.label_selector, &resource["metadata"]["labels"])
            && has_labels(&self.annotation_selector, &resource["metadata"]["annotations"])
    }
}

impl Pattern {
    fn is_literal(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    }

    fn matches(&self, actual: &str) -> bool {
        if self.text.is_empty() || self.text == actual {
            return true;
        }
        let compile = || Regex::new(&format!("^(?:{})$", self.text)).ok();
        !self.is_literal()
            && self.compiled.get_or_init(compile).as_ref().is_some_and(|regex| regex.is_match(actual))
    }
}

/// A selector with a set, such as `tier in (web, api)`, counts as met. A patch is still blamed only for a value that it has.
fn has_labels(selector: &str, labels: &Value) -> bool {
    let is_met = |term: &str| {
        if let Some((key, value)) = term.split_once("!=") {
            labels[key.trim()] != value.trim()
        } else if let Some((key, value)) = term.split_once('=') {
            labels[key.trim()] == value.trim_start_matches('=').trim()
        } else {
            labels.get(term.trim_start_matches('!')).is_some() != term.starts_with('!')
        }
    };
    selector.contains('(') || selector.split(',').map(str::trim).filter(|term| !term.is_empty()).all(is_met)
}
