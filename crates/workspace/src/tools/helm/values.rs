//! One source of a chart's values.

use std::path::Path;

use serde_json::Value;

use crate::{
    data::data_of,
    files::{File, Location},
    tools::Checkout,
};

#[derive(Clone)]
pub enum Values {
    /// A values file.
    File(File),
    /// YAML or JSON that is written in the owner, or in a ConfigMap.
    Inline { text: String, location: Location },
    /// A key and a value in the syntax of `--set`.
    Single { key: String, value: String, is_string: bool, location: Location },
    /// A key whose value is the text of a file, as with `--set-file`.
    TextOf { key: String, file: File },
}

impl Values {
    pub fn text(&self) -> &str {
        match self {
            Self::File(file) | Self::TextOf { file, .. } => file.text(),
            Self::Inline { text, .. } | Self::Single { value: text, .. } => text,
        }
    }

    /// The file at a real path, or else why an owner that has written that path cannot have it.
    pub fn in_file(path: &Path, written: &str, checkout: &Checkout) -> Result<Self, String> {
        checkout.confine(path)?;
        checkout.load(path).map(Self::File).ok_or_else(|| format!("there is no file `{written}`"))
    }

    pub fn inline(data: &Value, location: Location) -> Self {
        Self::Inline { text: data.to_string(), location }
    }

    pub fn file(&self) -> Option<&File> {
        if let Self::File(file) | Self::TextOf { file, .. } = self { Some(file) } else { None }
    }

    /// What it sets. The value of a single key is given as a string, whatever helm makes of it.
    pub fn data(&self) -> Value {
        match self {
            Self::File(file) => file.data().clone(),
            Self::Inline { text, .. } => data_of(text),
            Self::Single { key, value, .. } => nested(key, value),
            Self::TextOf { key, file } => nested(key, file.text()),
        }
    }

    /// Where something in its data is written.
    pub fn location_of(&self, pointer: &str, is_key: bool) -> Location {
        match self {
            Self::File(file) => Location::document(file, 0).below(pointer, is_key),
            Self::Inline { location, .. } => location.below(pointer, is_key),
            Self::Single { location, .. } => location.clone(),
            Self::TextOf { file, .. } => Location::start(file),
        }
    }
}

fn nested(key: &str, value: &str) -> Value {
    let keys = key.rsplit(['.', '[', ']']).filter(|key| !key.is_empty()).take(64);
    keys.fold(value.into(), |inner, key| Value::from_iter([(key, inner)]))
}
