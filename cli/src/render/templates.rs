//! Finds the line of a chart's template that wrote a rendered key.

use blanketops_contract::check::Place;

use super::files::SourceFile;

/// The line is known if the key, with its indentation, stands once in the resource and once in the template for its kind.
pub fn place(template: &SourceFile, rendered: &Place<'_>, kind: &str) -> Place<'static> {
    key_in(template.input.text(), rendered, kind)
        .map_or_else(|| template.top(), |bytes| template.input.place_of_text(bytes))
}

fn key_in(template: &str, rendered: &Place<'_>, kind: &str) -> Option<std::ops::Range<usize>> {
    let lines = || rendered.input.text().lines();
    let line = lines().nth(rendered.location.line - 1)?;
    let start = &line[..=line.find(':')?];
    only(lines().filter(|line| line.starts_with(start)))?;

    let mut offset = 0;
    let numbered = template.split_inclusive('\n').map(|line| {
        offset += line.len();
        (offset - line.len(), line)
    });
    let numbered: Vec<_> = numbered.collect();
    let is_of_another_kind = |(_, line): &(usize, &str)| {
        line.strip_prefix("kind:").is_some_and(|written| {
            !written.contains("{{") && written.trim().trim_matches(['"', '\'']) != kind
        })
    };
    let documents = numbered
        .split(|(_, line)| line.starts_with("---"))
        .filter(|lines| !lines.iter().any(is_of_another_kind));
    let (offset, _) = only(documents.flatten().filter(|(_, line)| line.starts_with(start)))?;
    let margin = start.len() - start.trim_start_matches([' ', '-']).len();
    Some(offset + margin..offset + start.len() - 1)
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
