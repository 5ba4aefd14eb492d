//! Whether a patch applies to a resource, and where in it a field is set or removed.

use std::path::Path;

use blanketops_contract::check::Place;
use regex::Regex;
use serde_json::Value;

use super::{
    blame::Field,
    files::{Files, items, text, values_of},
};
use crate::inputs::paths::real;

/// A field, and every name that its resource has had.
pub struct Patched<'p> {
    pub field: &'p Field<'p>,
    pub names: &'p [String],
    pub files: &'p Files,
}

impl Patched<'_> {
    /// The place at which one entry of a list of patches sets the field. `inline` is that of a patch in the entry itself.
    pub fn by(
        &self,
        entry: &Value,
        folder: &Path,
        inline: &dyn Fn() -> Place<'static>,
    ) -> Option<Place<'static>> {
        let target = entry.get("target");
        if target.is_some_and(|target| !selects(target, self)) {
            return None;
        }
        let setting = |patch: &Value| self.setting_in(patch, target.is_some());
        match (entry["patch"].as_str(), entry.as_str().or(entry["path"].as_str())) {
            (Some(patch), _) => values_of(patch).iter().rev().find_map(setting).map(|_| inline()),
            (None, Some(patch)) if patch.contains('\n') => {
                values_of(patch).iter().rev().find_map(setting).map(|_| inline())
            }
            (None, path) => {
                let mut documents = self.files.get(&real(&folder.join(path?))).documents().iter().rev();
                documents.find_map(|written| {
                    setting(&written.value).map(|pointer| written.place(&pointer, self.field.wants_key))
                })
            }
        }
    }

    /// The pointer in a merge patch, in a JSON patch or in one of its operations.
    fn setting_in(&self, patch: &Value, has_target: bool) -> Option<String> {
        if patch.is_array() {
            let mut operations = items(patch).iter().enumerate().rev();
            return operations.find_map(|(index, operation)| {
                Some(format!("/{index}{}", self.setting_in_operation(operation)?))
            });
        }
        if patch.get("op").is_some() {
            return self.setting_in_operation(patch);
        }
        let pointer = &self.field.pointer;
        let names_it = patch["kind"] == self.field.resource["kind"]
            && self.names.iter().any(|name| patch["metadata"]["name"] == **name);
        // These only say which resource is meant.
        let is_identity =
            ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"].contains(&pointer.as_str());
        if is_identity || !(has_target || names_it) {
            return None;
        }
        if self.field.value().is_some() {
            return patch.pointer(pointer).filter(|value| self.field.fits(value)).map(|_| pointer.clone());
        }
        let mut on_the_way =
            pointer.match_indices('/').map(|(end, _)| &pointer[..end]).chain([pointer.as_str()]);
        on_the_way.find(|part| patch.pointer(part).is_some_and(Value::is_null)).map(str::to_owned)
    }

    fn setting_in_operation(&self, operation: &Value) -> Option<String> {
        let is_missing = self.field.value().is_none();
        let (kind, rest) = (text(&operation["op"]), self.below(text(&operation["path"])));
        match (kind, rest) {
            ("move", None) if is_missing => self.below(text(&operation["from"])).map(|_| "/from".to_owned()),
            ("remove", Some(_)) if is_missing => Some("/path".to_owned()),
            ("move" | "copy", Some(_)) if !is_missing => Some("/path".to_owned()),
            ("replace", Some(rest)) if is_missing && operation["value"].pointer(rest).is_none() => {
                Some("/value".to_owned())
            }
            ("add" | "replace", Some(rest)) => operation["value"]
                .pointer(rest)
                .filter(|value| self.field.fits(value))
                .map(|_| format!("/value{rest}")),
            _ => None,
        }
    }

    /// The rest of the field's pointer, if the field is at or below an operation's path. `-` is the end of a list.
    fn below(&self, path: &str) -> Option<&str> {
        let rest = match path.strip_suffix("/-") {
            Some(list) => self
                .field
                .pointer
                .strip_prefix(list)?
                .strip_prefix('/')?
                .trim_start_matches(|c: char| c.is_ascii_digit()),
            None => self.field.pointer.strip_prefix(path)?,
        };
        (rest.is_empty() || rest.starts_with('/')).then_some(rest)
    }
}

/// Whether a patch's `target`, or a replacement's `select`, takes the resource. Its texts are regular expressions.
pub fn selects(selector: &Value, patched: &Patched<'_>) -> bool {
    let resource = patched.field.resource;
    let matches = |key: &str, actual: &str| {
        let pattern = text(&selector[key]);
        pattern.is_empty()
            || pattern == actual
            || Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|pattern| pattern.is_match(actual))
    };
    let (group, version) = text(&resource["apiVersion"]).split_once('/').unwrap_or_default();
    matches("group", group)
        && matches("version", version)
        && matches("kind", text(&resource["kind"]))
        && patched.names.iter().any(|name| matches("name", name))
        && has_labels(text(&selector["labelSelector"]), &resource["metadata"]["labels"])
        && has_labels(text(&selector["annotationSelector"]), &resource["metadata"]["annotations"])
}

/// A selector with a set in it counts as met. The patch is still blamed only for a value that it has.
fn has_labels(selector: &str, labels: &Value) -> bool {
    let is_met = |term: &str| match (term.split_once("!="), term.split_once('=')) {
        (Some((key, value)), _) => labels[key.trim()] != value.trim(),
        (None, Some((key, value))) => labels[key.trim()] == value.trim_start_matches('=').trim(),
        (None, None) => labels.get(term.trim_start_matches('!')).is_some() != term.starts_with('!'),
    };
    selector.contains('(') || selector.split(',').map(str::trim).filter(|term| !term.is_empty()).all(is_met)
}
