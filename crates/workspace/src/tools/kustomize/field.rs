//! A field of a rendered resource, and whether a source could have set it.

use serde_json::Value;

use crate::data::{below, items, text};

/// A field that a finding is about. The resource may lack it.
pub struct Field<'r> {
    pub resource: &'r Value,
    pub pointer: String,
    /// Whether the finding is about its key.
    pub is_key: bool,
    /// Where it is in the resource's rendered text, if that is known.
    pub offset: Option<usize>,
}

impl Field<'_> {
    pub fn value(&self) -> Option<&Value> {
        self.resource.pointer(&self.pointer)
    }

    /// Whether a source's value can be what was rendered. A mapping may have been merged, and a name may have a prefix.
    pub fn fits(&self, written: &Value) -> bool {
        match (self.value(), written) {
            (Some(Value::String(rendered)), Value::String(written)) => {
                rendered == written || (!written.is_empty() && rendered.contains(written) && self.is_a_name())
            }
            (Some(Value::Object(_)), Value::Object(_)) | (Some(Value::Array(_)), Value::Array(_)) => true,
            (rendered, written) => rendered == Some(written),
        }
    }

    fn is_a_name(&self) -> bool {
        self.pointer.ends_with("name") || self.pointer.rsplit('/').next().is_some_and(is_index)
    }

    pub fn is_in_list(&self) -> bool {
        self.pointer.split('/').any(is_index)
    }

    /// The nearest field above it that the resource has.
    pub fn parent(&self) -> Self {
        let mut pointer = self.pointer.as_str();
        while self.resource.pointer(pointer).is_none() {
            pointer = pointer.rsplit_once('/').map_or("", |(parent, _)| parent);
        }
        Self { resource: self.resource, pointer: pointer.to_owned(), is_key: true, offset: None }
    }

    /// The pointer, within one document of a patch, of what sets or removes this field.
    pub fn setting_in(&self, patch: &Value) -> Option<String> {
        if patch.is_array() {
            let mut operations = items(patch).iter().enumerate().rev();
            operations.find_map(|(index, operation)| {
                Some(format!("/{index}{}", self.setting_in_operation(operation)?))
            })
        } else if patch.get("op").is_some() {
            self.setting_in_operation(patch)
        } else {
            self.setting_in_merge(patch)
        }
    }

    fn setting_in_merge(&self, patch: &Value) -> Option<String> {
        let pointer = self.pointer.as_str();
        // In a merge patch, these fields only say which resource is meant.
        if ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"].contains(&pointer) {
            return None;
        }
        if self.value().is_some() {
            return patch.pointer(pointer).is_some_and(|value| self.fits(value)).then(|| pointer.to_owned());
        }
        let mut on_the_way = pointer.match_indices('/').map(|(end, _)| &pointer[..end]).chain([pointer]);
        on_the_way.find(|part| patch.pointer(part).is_some_and(Value::is_null)).map(str::to_owned)
    }

    fn setting_in_operation(&self, operation: &Value) -> Option<String> {
        let is_missing = self.value().is_none();
        let value_at = |rest| operation["value"].pointer(rest);
        let pointer = match (text(&operation["op"]), self.below(text(&operation["path"]))) {
            ("move", None) if is_missing && self.below(text(&operation["from"])).is_some() => "/from",
            ("remove", Some(_)) if is_missing => "/path",
            ("move" | "copy", Some(_)) if !is_missing => "/path",
            ("replace", Some(rest)) if is_missing && value_at(rest).is_none() => "/value",
            ("add" | "replace", Some(rest)) if value_at(rest).is_some_and(|value| self.fits(value)) => {
                return Some(format!("/value{rest}"));
            }
            _ => return None,
        };
        Some(pointer.to_owned())
    }

    /// The rest of the field's pointer, if that is at or below a JSON patch's path. There, `-` means the end of a list.
    fn below(&self, path: &str) -> Option<&str> {
        let Some(list) = path.strip_suffix("/-") else { return below(&self.pointer, path) };
        let in_list = below(&self.pointer, list)?.strip_prefix('/')?;
        below(in_list.trim_start_matches(|c: char| c.is_ascii_digit()), "")
    }
}

fn is_index(token: &str) -> bool {
    token.parse::<usize>().is_ok()
}
