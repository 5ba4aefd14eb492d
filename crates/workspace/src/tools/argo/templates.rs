//! Fills the parameters of an ApplicationSet into its template. Anything beyond looking up a name is helm's work.

use std::{collections::HashMap, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;

use crate::{
    data::{leaves, map_texts, scalar},
    tools::{
        Known,
        helm::{Unevaluated, calling_helper, evaluate},
    },
};

static ACTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\{\{(.*?)\}\}").expect("a valid pattern"));
static FIELDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\.[A-Za-z_]\w*)+$").expect("a valid pattern"));

pub struct Templates<'t> {
    pub is_go: bool,
    /// Whether a missing parameter is an error.
    pub is_strict: bool,
    pub known: &'t Known<'t>,
}

impl Templates<'_> {
    /// The template with each set of parameters.
    pub fn fill(&self, template: &Value, sets: &[Value]) -> Result<Vec<Value>, Unevaluated> {
        let names: Vec<_> = sets.iter().map(flattened).collect();
        let mut for_helm = Vec::new();
        for (position, names) in names.iter().enumerate().filter(|_| self.is_go) {
            let mut missing = None;
            map_texts(template, &mut |text| {
                if !self.look_up_in(text, names).1 {
                    missing = missing
                        .take()
                        .or_else(|| missing_key(text, &sets[position]).filter(|_| self.is_strict));
                    for_helm.push((ACTION.replace_all(text, with_normalize).into_owned(), position));
                }
                Value::Null
            });
            if let Some(key) = missing {
                return Err(Unevaluated::Fails(format!(
                    "a template names `{key}`, which a generator does not give"
                )));
            }
        }
        let mut by_helm =
            if for_helm.is_empty() { Vec::new() } else { evaluate(&for_helm, sets, self.known)? }.into_iter();
        let filled = names.iter().map(|names| {
            map_texts(template, &mut |text| match self.look_up_in(text, names) {
                (_, false) if self.is_go => by_helm.next().into(),
                (result, _) => result.into(),
            })
        });
        Ok(filled.collect())
    }

    /// Fills in each action that is just the name of one of these parameters, and leaves the others.
    pub fn fill_in_part(&self, template: &Value, parameters: &Value) -> Value {
        let names = flattened(parameters);
        map_texts(template, &mut |text| self.look_up_in(text, &names).0.into())
    }

    /// Returns the text with the names filled in, and whether no other action is left in it.
    fn look_up_in(&self, text: &str, names: &HashMap<String, String>) -> (String, bool) {
        let mut is_whole = true;
        let result = ACTION.replace_all(text, |action: &Captures<'_>| {
            let written = action[1].trim();
            let fields = || written.strip_prefix('.').filter(|_| FIELDS.is_match(written));
            let name = if self.is_go { fields() } else { Some(written) };
            let value = name.and_then(|name| names.get(name));
            is_whole &= value.is_some();
            value.map_or(&action[0], String::as_str).to_owned()
        });
        (result.into_owned(), is_whole)
    }
}

fn with_normalize(action: &Captures<'_>) -> String {
    format!("{{{{{}}}}}", calling_helper(&action[1], "normalize"))
}

/// A parameter that the text is sure to read, and that is missing. In a branch, it may never be read.
fn missing_key(text: &str, parameters: &Value) -> Option<String> {
    let words = ACTION
        .captures_iter(text)
        .filter_map(|action| action.get(1))
        .flat_map(|action| action.as_str().split([' ', '(', ')', '|']));
    let mut fields =
        words.take_while(|word| !["if", "with", "range"].contains(word)).filter(|word| FIELDS.is_match(word));
    fields.find(|field| parameters.pointer(&field.replace('.', "/")).is_none()).map(str::to_owned)
}

/// Each parameter by its dotted name. Plain templates also call `path.path` `path`, and `path.segments.0` `path[0]`.
pub fn flattened(parameters: &Value) -> HashMap<String, String> {
    let mut names = HashMap::new();
    for (pointer, value) in leaves(parameters) {
        let name = pointer.trim_start_matches('/').replace('/', ".").replace("~1", "/").replace("~0", "~");
        if let Some((prefix, index)) = name.rsplit_once("path.segments.") {
            names.insert(format!("{prefix}path[{index}]"), scalar(value));
        } else if let Some(prefix) = name.strip_suffix("path.path") {
            names.insert(format!("{prefix}path"), scalar(value));
        }
        names.insert(name, scalar(value));
    }
    names
}

/// A text in which each action that is left has become a wildcard.
pub fn as_glob(text: &str) -> String {
    ACTION.split(text).map(globset::escape).collect::<Vec<_>>().join("*")
}
