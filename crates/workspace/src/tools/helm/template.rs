//! Finds the line of a chart's template that wrote a rendered key.

use std::{collections::HashMap, ops::Range};

/// The offsets of a template's lines that have a key, by what is known of each line before it is rendered.
pub struct Template(HashMap<Key, Vec<usize>>);

#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The kind and the name of the line's document, unless a template action writes them.
    kind: Option<String>,
    name: Option<String>,
    /// The line up to its first colon.
    start: String,
}

impl Template {
    pub fn of(text: &str) -> Self {
        let mut lines = Vec::new();
        let mut offset = 0;
        for line in text.split_inclusive('\n') {
            lines.push((offset, line));
            offset += line.len();
        }
        let mut offsets = HashMap::<_, Vec<_>>::new();
        for document in lines.split(|(_, line)| line.starts_with("---")) {
            let kind = literal_after("kind:", document);
            let metadata = document.iter().position(|(_, line)| line.trim_end() == "metadata:");
            let name = metadata.and_then(|at| literal_after("  name:", document.get(at + 1..at + 2)?));
            for &(offset, line) in document {
                if let Some(start) = start_of(line) {
                    let key = Key { kind: kind.clone(), name: name.clone(), start: start.to_owned() };
                    offsets.entry(key).or_default().push(offset);
                }
            }
        }
        Self(offsets)
    }

    /// The bytes of the key that wrote a rendered line. It must stand once in the resource, and once in the template.
    pub fn key_of(&self, line: &str, rendered: &str, kind: &str, name: &str) -> Option<Range<usize>> {
        let start = start_of(line)?;
        only(rendered.lines().filter(|other| other.starts_with(start)))?;
        let mut candidates = Vec::new();
        for (kind, name) in [(Some(kind), Some(name)), (Some(kind), None), (None, Some(name)), (None, None)] {
            let key =
                Key { kind: kind.map(str::to_owned), name: name.map(str::to_owned), start: start.to_owned() };
            candidates.extend(self.0.get(&key).into_iter().flatten().take(2));
        }
        let offset: usize = only(candidates.into_iter())?;
        let margin = start.len() - start.trim_start_matches([' ', '-']).len();
        Some(offset + margin..offset + start.len() - 1)
    }
}

fn start_of(line: &str) -> Option<&str> {
    Some(&line[..=line.find(':')?])
}

fn literal_after(start: &str, lines: &[(usize, &str)]) -> Option<String> {
    let written = only(lines.iter().filter_map(|(_, line)| line.strip_prefix(start)))?;
    let value = written.split(" #").next()?.trim().trim_matches(['"', '\'']);
    (!value.contains("{{")).then(|| value.to_owned())
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
