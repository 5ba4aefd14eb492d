//! Finds what gave a field of a chart's output its value: a post-renderer, some values, or else the template.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Install, install::is_template, template::Template};
use crate::{
    data::{kind_of, leaves, name_of, scalar},
    files::{File, Location, Part},
    render::Document,
    tools::kustomize::{Field, History},
};

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.Values((?:\.\w+)+)").expect("a valid pattern"));

impl Install {
    /// What a person must change to change a field.
    pub fn source_of(&self, document: &Document, field: &Field<'_>) -> Option<Location> {
        if let Some(location) =
            History::through(field.resource, &self.release.post_renderers).last_setter(field)
        {
            return Some(location);
        }
        let kind = kind_of(field.resource);
        let template = self.template_of(document).or_else(|| self.only_template_with(kind));
        let key = template.zip(field.offset).and_then(|(file, offset)| {
            let text = document.text();
            let line_start = text.get(..offset)?.rfind('\n').map_or(0, |line_end| line_end + 1);
            let template = file.memo.get_or(&file.path, || Template::of(file.text()));
            template.key_of(text[line_start..].lines().next()?, text, kind, name_of(field.resource))
        });
        let (Some(file), Some(key)) = (template, key) else {
            return self.by_equal_value(field).or(template.map(Location::start));
        };
        let written = file.text()[key.start..].lines().next().unwrap_or_default();
        let is_about_a_value = !field.is_key && field.value().is_some() && written.contains("{{");
        let in_values =
            is_about_a_value.then(|| self.by_reference(written).or_else(|| self.by_equal_value(field)));
        in_values.flatten().or(Some(Location { file: file.clone(), part: Part::Bytes(key) }))
    }

    /// Helm names each document's template in a comment, which a post-renderer drops.
    fn only_template_with(&self, kind: &str) -> Option<&File> {
        let wanted = format!("kind: {kind}");
        let has_kind = |file: &File| file.text().lines().any(|line| line.trim_end() == wanted);
        let mut templates = self.files.iter().filter(|(path, file)| is_template(path) && has_kind(file));
        templates.next().filter(|_| templates.next().is_none()).map(|(_, file)| file)
    }

    /// The strongest values that set something which a line of a template names, as in `{{ .Values.size }}`.
    fn by_reference(&self, written: &str) -> Option<Location> {
        let pointers: Vec<_> =
            REFERENCE.captures_iter(written).map(|found| found[1].replace('.', "/")).collect();
        self.all_values().rev().find_map(|values| {
            let data = values.data();
            let is_set = |pointer: &&String| data.pointer(pointer).is_some_and(|value| !value.is_null());
            let pointer = pointers.iter().find(is_set)?;
            Some(values.location_of(pointer, false))
        })
    }

    /// The strongest values that have the field's key with its value, as a loop or `toYaml` would copy it.
    fn by_equal_value(&self, field: &Field<'_>) -> Option<Location> {
        let rendered = scalar(field.value().filter(|value| !value.is_object() && !value.is_array())?);
        let key = &field.pointer[field.pointer.rfind('/')?..];
        self.all_values().rev().find_map(|values| {
            let data = values.data();
            let is_it =
                |(pointer, value): &(String, &Value)| pointer.ends_with(key) && scalar(value) == rendered;
            let (pointer, _) = leaves(&data).into_iter().find(is_it)?;
            Some(values.location_of(&pointer, field.is_key))
        })
    }
}
