//! Keeps the plain files up to date with an editor, and reports on the parts that have changed.
//!
//! A large file that is open becomes several members, each a section of whole documents. An edit then costs one
//! section, however many resources the file has.

use std::{ops::Range, path::Path, sync::Arc};

use blanketops_contract::{
    check::{Entry, Input, InputId},
    manifest::Source,
};

use super::{Member, Provenance, Workspace, report::Keep};

/// A section has about fifty resources.
const SECTION_BYTES: usize = 16 << 10;

/// A plain file, or a part of one.
pub struct Section<'w> {
    /// Its text, into which its findings point.
    pub input: &'w Input<'static>,
    /// Where it is in the file's text.
    pub bytes: Range<usize>,
}

impl Workspace {
    /// Gives one of the [plain files](Self::plain_files) another text, and returns whether it is one.
    ///
    /// What that text says about other files, as a kustomization's does, is not taken up.
    pub fn replace_text(&mut self, path: &Path, source: Source<'static>) -> bool {
        let Some((set, members)) = self.members_at(path) else { return false };
        self.replace_members(set, members, vec![source]);
        true
    }

    /// Like [`replace_text`](Self::replace_text), and reads only the [sections](Self::sections) that differ.
    pub fn edit_text(&mut self, path: &Path, text: &str) -> bool {
        let Some((set, members)) = self.members_at(path) else { return false };
        let old = &self.sets[set].members[members.clone()];
        let (changed, rest) = difference(&Vec::from_iter(old.iter().map(|member| member.input.text())), text);
        let sections = Source::new(rest).sections(SECTION_BYTES).into_iter();
        let sources = sections.map(|bytes| Source::from_bytes(rest[bytes].into())).collect();
        self.replace_members(set, members.start + changed.start..members.start + changed.end, sources);
        true
    }

    /// Returns the sections of a plain file, in their order. Only an [edited](Self::edit_text) one has several.
    pub fn sections(&self, path: &Path) -> Vec<Section<'_>> {
        let Some((set, members)) = self.members_at(path) else { return Vec::new() };
        let mut sections = Vec::new();
        let mut start = 0;
        for Member { input, .. } in &self.sets[set].members[members] {
            let end = start + input.text().len();
            sections.push(Section { input, bytes: start..end });
            start = end;
        }
        sections
    }

    pub(crate) fn entries_of<'w>(&'w self, sections: &[InputId], keep: Keep<'_, 'w>) -> Vec<Entry<'w>> {
        let mut members: Vec<_> = sections.iter().filter_map(|&id| self.member(id)).collect();
        members.sort_by_key(|(set, _)| *set);
        let mut entries = Vec::new();
        for of_set in members.chunk_by(|(one, _), (other, _)| one == other) {
            let (set, first) = of_set[0];
            let ids = of_set.iter().map(|(_, member)| member.input.id()).collect();
            entries.extend(self.sets[set].report_on(&first.project, ids).entries);
            entries.extend(of_set.iter().flat_map(|(_, member)| self.problems_of(member)));
        }
        entries.retain_mut(|entry| self.settle(entry, keep));
        entries
    }

    /// The position of a plain file's set, and those of its members in that.
    fn members_at(&self, path: &Path) -> Option<(usize, Range<usize>)> {
        let is_it = |member: &Member| member.path().is_some_and(|own| own.as_os_str() == path);
        self.sets.iter().enumerate().find_map(|(position, set)| {
            let first = set.members.iter().position(is_it)?;
            let count = set.members[first..].iter().take_while(|member| is_it(member)).count();
            Some((position, first..first + count))
        })
    }

    fn replace_members(&mut self, set: usize, members: Range<usize>, mut sources: Vec<Source<'static>>) {
        let all = &mut self.sets[set].members;
        if members.len() == 1 && sources.len() == 1 {
            let Member { input, project, .. } = &mut all[members.start];
            return project.checker.read_anew(input, sources.remove(0));
        }
        let first = &all[members.start];
        let member_of = |source| Member {
            input: first.project.checker.read_like(&first.input, source),
            project: Arc::clone(&first.project),
            provenance: Provenance::File(first.path().map(Path::to_owned).unwrap_or_default()),
            is_reported: first.is_reported,
        };
        let new: Vec<_> = sources.into_iter().map(member_of).collect();
        all.splice(members, new);
        self.index_members();
    }
}

/// Returns the positions of the sections that a text no longer has, and what it has in their place.
///
/// That is at least one section, and it still begins and ends between two documents.
fn difference<'t>(sections: &[&str], text: &'t str) -> (Range<usize>, &'t str) {
    let mut changed = 0..sections.len();
    let mut rest = text;
    while changed.len() > 1
        && let Some(after) = rest.strip_prefix(sections[changed.start])
        && ["---\n", "---\r\n"].iter().any(|marker| after.starts_with(marker))
    {
        rest = after;
        changed.start += 1;
    }
    while changed.len() > 1
        && let Some(before) = rest.strip_suffix(sections[changed.end - 1])
        && before.ends_with('\n')
    {
        rest = before;
        changed.end -= 1;
    }
    (changed, rest)
}

#[test]
fn an_edit_at_a_marker_takes_the_sections_on_both_sides() {
    let sections = ["a\n", "---\nb\n", "---\nc\n"];
    assert_eq!(difference(&sections, "a\n---\nB\n---\nc\n"), (1..2, "---\nB\n"));
    assert_eq!(difference(&sections, "a\n--\nb\n---\nc\n"), (0..2, "a\n--\nb\n"));
    assert_eq!(difference(&sections, "a\n---\nb---\nc\n"), (1..3, "---\nb---\nc\n"));
    assert_eq!(difference(&sections, ""), (0..3, ""));
}
