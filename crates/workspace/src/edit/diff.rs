//! An edited file as the hunks of a unified diff. They are made from its edits, so they cost no comparison.

use std::ops::Range;

use blanketops_contract::{
    check::{Input, Outline, TextEdit},
    manifest::Source,
};

use super::Edited;

/// Some lines that change, between at most one line on each side that does not.
pub struct Hunk {
    /// The number of its first line in the old text.
    pub old_line: usize,
    /// The number of its first line in the new text.
    pub new_line: usize,
    /// Each line with its line end, after ` `, `-` or `+`.
    pub lines: Vec<(char, String)>,
}

/// Edits whose lines touch, and the bytes of those lines.
struct Group {
    lines: Range<usize>,
    edits: Vec<TextEdit>,
}

impl Edited {
    /// Returns its hunks. They show nothing of another tool's document, which may be a Secret, but the edits themselves.
    pub fn hunks(&self) -> Vec<Hunk> {
        let text = &*self.before;
        let hidden = hidden_stretches(text);
        let mut hunks = Vec::new();
        let mut counted = 0;
        let mut old_line = 1;
        let mut added_lines = 0;
        for group in groups(text, self.edits()) {
            let is_shown = |line: &Range<usize>| line.start >= counted && meeting(&hidden, line).is_empty();
            let around = [line_before(text, group.lines.start), line_after(text, group.lines.end)];
            let [above, below] =
                around.map(|line| Some(line).filter(|line| !line.is_empty() && is_shown(line)));
            let start = above.as_ref().map_or(group.lines.start, |line| line.start);
            old_line += text[counted..start].matches('\n').count();
            let mut hunk =
                Hunk { old_line, new_line: old_line.saturating_add_signed(added_lines), lines: Vec::new() };
            let [old, new] = group.sides(text, &hidden);
            added_lines +=
                new.split_inclusive('\n').count() as isize - old.split_inclusive('\n').count() as isize;
            let context = |line: &Option<Range<usize>>| line.clone().map_or("", |line| &text[line]);
            // New lines are added at the end of one that stays as it is.
            let same =
                old.split_inclusive('\n').zip(new.split_inclusive('\n')).take_while(|(old, new)| old == new);
            let (kept, old) = old.split_at(same.map(|(line, _)| line.len()).sum());
            let new = &new[kept.len()..];
            for (sign, part) in
                [(' ', context(&above)), (' ', kept), ('-', old), ('+', new), (' ', context(&below))]
            {
                hunk.lines.extend(part.split_inclusive('\n').map(|line| (sign, line.to_owned())));
            }
            counted = below.map_or(group.lines.end, |line| line.end);
            old_line += text[start..counted].matches('\n').count();
            hunks.push(hunk);
        }
        hunks
    }
}

/// Groups with fewer than three lines between them are one, so that each keeps its lines of context.
fn groups(text: &str, edits: Vec<TextEdit>) -> Vec<Group> {
    let mut groups = Vec::<Group>::new();
    for edit in edits {
        let reached = groups.last().map_or(0, |last| last.lines.end);
        let end = if edit.bytes.end < reached { reached } else { line_after(text, edit.bytes.end).end };
        let between = text.get(reached..edit.bytes.start).unwrap_or_default();
        match groups.last_mut() {
            Some(last) if between.matches('\n').nth(1).is_none() => {
                last.lines.end = end;
                last.edits.push(edit);
            }
            _ => {
                let start = text[..edit.bytes.start].rfind('\n').map_or(0, |at| at + 1);
                groups.push(Group { lines: start..end, edits: vec![edit] });
            }
        }
    }
    groups
}

fn line_before(text: &str, start: usize) -> Range<usize> {
    text[..start.saturating_sub(1)].rfind('\n').map_or(0, |at| at + 1)..start
}

/// From an offset to the end of its line.
fn line_after(text: &str, offset: usize) -> Range<usize> {
    offset..text[offset..].find('\n').map_or(text.len(), |at| offset + at + 1)
}

impl Group {
    /// Its lines before and after the edits.
    fn sides(&self, text: &str, hidden: &[Range<usize>]) -> [String; 2] {
        let mut old = String::new();
        let mut new = String::new();
        let mut done = self.lines.start;
        for edit in self.edits.iter().chain([&TextEdit::new(self.lines.end..self.lines.end, "")]) {
            let unchanged = shown(text, done..edit.bytes.start, hidden);
            old.extend([&unchanged, &text[edit.bytes.clone()]]);
            new.extend([&*unchanged, &edit.replacement]);
            done = edit.bytes.end;
        }
        [old, new]
    }
}

/// A stretch of the text, with `…` for each line's part of what is hidden.
fn shown(text: &str, stretch: Range<usize>, hidden: &[Range<usize>]) -> String {
    let mut shown = String::new();
    let mut done = stretch.start;
    for secret in meeting(hidden, &stretch) {
        let start = secret.start.max(done);
        shown += &text[done..start];
        done = secret.end.min(stretch.end);
        let parts = text[start..done].split('\n').map(|part| if part.is_empty() { "" } else { "…" });
        shown += &Vec::from_iter(parts).join("\n");
    }
    shown + &text[done..stretch.end]
}

fn meeting<'h>(hidden: &'h [Range<usize>], stretch: &Range<usize>) -> &'h [Range<usize>] {
    let first = hidden.partition_point(|secret| secret.end <= stretch.start);
    let count = hidden[first..].partition_point(|secret| secret.start < stretch.end);
    &hidden[first..first + count]
}

/// If a text has another tool's document, all but our own documents is hidden. A comment may be a Secret that was set aside.
fn hidden_stretches(text: &str) -> Vec<Range<usize>> {
    let outlines = Input::unchecked("", Source::new(text)).outlines();
    let is_operations = |data: &serde_json::Value| data[0].get("op").is_some() && !text.contains("Secret");
    let is_ours = |outline: &&Outline| !outline.quotable_bytes().is_empty() || is_operations(&outline.data);
    let ours: Vec<_> = outlines.iter().filter(is_ours).collect();
    if ours.len() == outlines.len() {
        return Vec::new();
    }
    let mut hidden = Vec::new();
    let mut done = 0;
    for extent in
        ours.iter().map(|outline| outline.quotable_bytes()).chain(std::iter::once(text.len()..text.len()))
    {
        if done < extent.start && !text[done..extent.start].trim().is_empty() {
            hidden.push(done..extent.start);
        }
        done = done.max(extent.end);
    }
    hidden
}
