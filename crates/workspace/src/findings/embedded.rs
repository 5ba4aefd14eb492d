//! The resources of ours that stand inside other tools' objects, values and templates.

use std::{ops::Range, sync::LazyLock};

use blanketops_contract::{FieldPath, Kind, check::Entry};
use regex::Regex;
use serde_json::Value;

use crate::{
    data::{documents_in, kind_of, name_of, token},
    files::{File, Location, Part},
    ours::{is_ours, our_api_versions},
};

static UNKNOWN_VALUE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{|<<.*>>|\$\{").expect("a valid pattern"));
/// A string may hold YAML whose strings hold YAML again.
const MAX_TEXT_DEPTH: usize = 4;

/// A mapping with our `apiVersion`, a `kind` and a `spec`, or a text of such documents.
#[derive(Clone)]
pub struct Embedded {
    /// The mapping, or the string that has the text.
    pub location: Location,
    /// What is checked.
    pub text: String,
    /// It is empty for a template that does not parse.
    pub resources: Vec<Value>,
    /// Whether `text` is the string at `location`, line for line.
    is_that_string: bool,
}

impl Embedded {
    /// Those in a document that is not itself ours.
    pub fn all_in(document: &Value, location: &Location) -> Vec<Self> {
        let mut found = Vec::new();
        if !is_ours(document) {
            Search { location, found: &mut found, text_depth: 0 }.visit(document, "", false);
        }
        found
    }

    /// Where a finding about the checked text belongs. Returns `None` if it is about a value that a template fills in.
    pub fn source_of(&self, entry: &Entry<'_>) -> Option<Location> {
        let marked = entry.place.location.bytes.clone();
        let line_start = self.text[..marked.start].rfind('\n').map_or(0, |end| end + 1);
        let line = self.text[line_start..].lines().next().unwrap_or_default();
        if has_unknown_value(line) {
            return None;
        }
        let pointer = entry.violation.path.to_pointer();
        let is_key = pointer.ends_with(&format!("/{}", self.text[marked.clone()].trim_matches('"')));
        let in_block = self.is_that_string.then(|| self.line_in_block(line_start, line)).flatten();
        Some(match in_block {
            Some(start) => {
                let bytes =
                    start + marked.start - line_start..start + (marked.end - line_start).min(line.len());
                Location { file: self.location.file.clone(), part: Part::Bytes(bytes) }
            }
            None if self.is_that_string => self.location.clone(),
            None => self.location.below(&pointer, is_key),
        })
    }

    /// Where a line of the text begins in its file, if the string is written as a literal block.
    fn line_in_block(&self, line_start: usize, line: &str) -> Option<usize> {
        let Part::Field { document, pointer, .. } = &self.location.part else { return None };
        let file = &self.location.file;
        let block = file.outlines().get(*document)?.bytes_of(&FieldPath::from_pointer(pointer));
        let mut lines = file.text()[block.clone()].split_inclusive('\n');
        let before: usize =
            lines.by_ref().take(self.text[..line_start].matches('\n').count()).map(str::len).sum();
        Some(block.start + before + lines.next()?.trim_end().strip_suffix(line.trim_end())?.len())
    }
}

/// Whether a text has an action of a template or a variable.
pub fn has_unknown_value(text: &str) -> bool {
    UNKNOWN_VALUE.is_match(text)
}

struct Search<'s> {
    location: &'s Location,
    found: &'s mut Vec<Embedded>,
    /// How many strings lie around the current value. Within one, nothing has a location of its own.
    text_depth: usize,
}

impl Search<'_> {
    /// A patch of a resource of ours only mentions it. A patch of another object may well add one to that.
    fn visit(&mut self, value: &Value, pointer: &str, is_patch: bool) {
        match value {
            Value::Object(_) if is_resource(value) => {
                self.add(pointer, format!("{value:#}"), vec![value.clone()], false, is_patch)
            }
            Value::Object(entries) => {
                for (key, inner) in entries {
                    self.visit(
                        inner,
                        &self.below(pointer, &token(key)),
                        key.to_lowercase().contains("patch"),
                    );
                }
            }
            Value::Array(items) => {
                for (index, inner) in items.iter().enumerate() {
                    self.visit(inner, &self.below(pointer, &index.to_string()), is_patch);
                }
            }
            Value::String(text) if self.text_depth < MAX_TEXT_DEPTH && first_resource_in(text).is_some() => {
                self.visit_text(text, pointer, is_patch)
            }
            _ => {}
        }
    }

    fn visit_text(&mut self, text: &str, pointer: &str, is_patch: bool) {
        let documents = documents_in(text);
        let (ours, others): (Vec<_>, Vec<_>) = documents.into_iter().partition(is_resource);
        if !ours.is_empty() || others.is_empty() {
            self.add(pointer, text.to_owned(), ours, self.text_depth == 0, is_patch);
        }
        self.text_depth += 1;
        others.iter().for_each(|document| self.visit(document, pointer, false));
        self.text_depth -= 1;
    }

    fn below(&self, pointer: &str, token: &str) -> String {
        if self.text_depth == 0 { format!("{pointer}/{token}") } else { pointer.to_owned() }
    }

    fn add(
        &mut self,
        pointer: &str,
        text: String,
        resources: Vec<Value>,
        is_that_string: bool,
        is_patch: bool,
    ) {
        if !is_patch {
            self.found.push(Embedded {
                location: self.location.key(pointer),
                text,
                resources,
                is_that_string,
            });
        }
    }
}

fn is_resource(value: &Value) -> bool {
    is_ours(value) && !kind_of(value).is_empty() && value.get("spec").is_some()
}

/// The bytes of the first `apiVersion` of ours in a text of any language that also has one of our kinds and a `spec`.
pub fn first_resource_in(text: &str) -> Option<Range<usize>> {
    let first = our_api_versions(text).next()?;
    let has_kind = Kind::ALL.iter().any(|kind| text.contains(kind.name()));
    (has_kind && text.contains("spec") && text.contains("apiVersion")).then_some(first)
}

/// Whether a renderer has made this resource of one that is written inside another object.
pub fn is_made_of(rendered: &Value, written: &Value) -> bool {
    let is_named_so = name_of(written).is_empty()
        || has_unknown_value(name_of(written))
        || name_of(rendered).contains(name_of(written));
    is_ours(rendered) && kind_of(rendered) == kind_of(written) && is_named_so
}

/// Those in the documents of a file.
pub fn in_file(file: &File) -> Vec<Embedded> {
    let documents = file.documents().zip(Location::of_each(file));
    documents.flat_map(|(document, location)| Embedded::all_in(document, &location)).collect()
}
