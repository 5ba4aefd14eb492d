//! The protocol's way to name files and places: URIs, and columns in UTF-16.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::inputs::paths;

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The real path of a `file:` URI.
pub fn path_of(uri: &Value) -> Option<PathBuf> {
    let path = percent_decode_str(uri.as_str()?.strip_prefix("file://")?.trim_start_matches("localhost"))
        .decode_utf8()
        .ok()?;
    Some(paths::real(Path::new(if cfg!(windows) { path.trim_start_matches('/') } else { &path })))
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), NOT_IN_A_PATH))
}

/// A text, and where its lines begin.
pub struct Lines<'t> {
    pub text: &'t str,
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    pub fn of(text: &'t str) -> Self {
        let ends =
            text.match_indices(['\n', '\r']).map(|(at, _)| at).filter(|&at| !text[at..].starts_with("\r\n"));
        Self { text, starts: std::iter::once(0).chain(ends.map(|at| at + 1)).collect() }
    }

    pub fn range(&self, bytes: Range<usize>) -> Value {
        json!({"start": self.position(bytes.start), "end": self.position(bytes.end)})
    }

    fn position(&self, offset: usize) -> Value {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        json!({"line": line, "character": self.text[self.starts[line]..offset].encode_utf16().count()})
    }

    /// A position beyond its line stands for the line's end.
    pub fn offset(&self, position: &Value) -> Option<usize> {
        let Some(&start) = self.starts.get(position["line"].as_u64()? as usize) else {
            return Some(self.text.len());
        };
        let (line, mut units_left) =
            (self.text[start..].split(['\n', '\r']).next()?, position["character"].as_i64()?);
        let before = line.chars().take_while(|c| {
            units_left -= c.len_utf16() as i64;
            units_left >= 0
        });
        Some(start + before.map(char::len_utf8).sum::<usize>())
    }

    /// The letters, digits, dots and hyphens around an offset.
    pub fn name_at(&self, offset: usize) -> Range<usize> {
        let is_part = |c: char| c.is_ascii_alphanumeric() || "-.".contains(c);
        self.text[..offset].trim_end_matches(is_part).len()
            ..self.text.len() - self.text[offset..].trim_start_matches(is_part).len()
    }
}
