//! Gives the open files their quick judgement, and every file the findings of a whole check.

use std::{
    collections::HashMap,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use blanketops_contract_workspace::{Section, Workspace, files::paths};
use lsp_types::MessageType;

use super::Session;
use crate::{
    background::Checked,
    editor::Editor,
    findings::{Finding, Locations},
    watched::Watched,
};

impl Session {
    /// Judges the open files of each root in which something has changed.
    pub fn catch_up(&mut self) {
        for root in std::mem::take(&mut self.stale) {
            if !self.workspaces.contains_key(&root) {
                self.open_workspace(&root);
            }
            if let Err(error) = self.judge_open_files(&root) {
                self.outbox.say_once(
                    MessageType::ERROR,
                    &format!("nothing is checked until this is mended: {error:#}"),
                );
            }
            for path in self.editor.texts(&root).into_keys() {
                if self.edited.remove(&path).is_some() {
                    self.outbox.publish(&path, &self.shown[&path], &self.editor);
                }
            }
        }
    }

    fn open_workspace(&mut self, root: &Path) {
        let opened = Watched::open(root, self.editor.texts(root), &self.flags);
        match &opened {
            Ok(watched) => {
                watched.warning.iter().for_each(|text| self.outbox.say_once(MessageType::WARNING, text))
            }
            Err(error) => {
                self.outbox.say_once(
                    MessageType::ERROR,
                    &format!("nothing is checked until this is mended: {error:#}"),
                );
                self.show(root, Checked::default());
            }
        }
        self.workspaces.insert(root.to_owned(), opened.ok());
    }

    /// Of a large file, only the sections that were edited are judged. The whole check sees to the others.
    fn judge_open_files(&mut self, root: &Path) -> Result<()> {
        let workspace = self.workspaces[root].as_ref().map(|watched| &watched.workspace);
        let mut wanted = Vec::new();
        for (path, file) in self.editor.files.iter().filter(|(_, file)| file.root == root) {
            let shown = self.shown.entry(path.clone()).or_default();
            root.clone_into(&mut shown.root);
            shown.follow(&file.lines.text);
            let mut sections = workspace.map(|workspace| workspace.sections(path)).unwrap_or_default();
            match self.edited.get(path) {
                _ if sections.len() == 1 => {}
                Some(true) => shown.edited = 0..0,
                Some(false) => sections
                    .retain(|own| own.bytes.start <= shown.edited.end && shown.edited.start <= own.bytes.end),
                None => sections.clear(),
            }
            wanted.push((path, sections));
        }
        let Some(workspace) = workspace else { return Ok(()) };
        for (path, stretch, findings) in judged(wanted, workspace, &self.editor)? {
            if self.shown.get_mut(path).is_some_and(|shown| shown.judge(&stretch, findings)) {
                self.edited.entry(path.clone()).or_insert(false);
            }
        }
        Ok(())
    }

    pub fn check_if_due(&mut self) {
        while let Some(root) = self.background.take_due_root() {
            if let Some(Some(watched)) = self.workspaces.get(&root) {
                let whole = watched.whole_request(&root);
                self.background.check(root, whole, watched.request.clone(), self.editor.snapshot_of_files());
            }
        }
    }

    /// Takes the result of a whole check, unless anything has changed since that began.
    pub fn settle(&mut self, checked: Checked) {
        if let Some(root) = self.background.finish() {
            self.show(&root, checked);
        }
    }

    fn show(&mut self, root: &Path, Checked { mut by_file, complaints }: Checked) {
        complaints.iter().for_each(|text| self.outbox.say_once(MessageType::WARNING, text));
        // A file below another root gets its findings from that one.
        let inner: Vec<_> =
            self.workspaces.keys().filter(|other| *other != root && !root.starts_with(other)).collect();
        by_file.retain(|path, _| !inner.iter().any(|other| path.starts_with(other)));
        for (path, shown) in self.shown.iter().filter(|(_, shown)| shown.root == root) {
            // A walk passes over a file with an unusual name, which the editor may still have opened as YAML.
            if paths::is_manifest(path) || paths::is_template(path) || !self.editor.files.contains_key(path) {
                by_file.entry(path.clone()).or_insert_with(|| (Arc::clone(&shown.text), Vec::new()));
            }
        }
        for (path, (text, findings)) in by_file {
            let shown = self.shown.entry(path.clone()).or_default();
            root.clone_into(&mut shown.root);
            if shown.findings != findings || (shown.text != text && !findings.is_empty()) {
                shown.follow(&text);
                shown.findings = findings;
                self.outbox.publish(&path, shown, &self.editor);
            }
        }
        self.shown.retain(|path, shown| !shown.findings.is_empty() || self.editor.files.contains_key(path));
    }
}

/// A file, the stretch that its judged sections make up, and the findings in that.
type Judged<'p> = (&'p PathBuf, Range<usize>, Vec<Finding>);

fn judged<'p>(
    wanted: Vec<(&'p PathBuf, Vec<Section<'_>>)>,
    workspace: &Workspace,
    editor: &Editor,
) -> Result<Vec<Judged<'p>>> {
    let mut files = Vec::new();
    let mut places = HashMap::new();
    for (path, sections) in wanted {
        let Some((first, last)) = sections.first().zip(sections.last()) else { continue };
        places.extend(sections.iter().map(|own| (own.input.id(), (files.len(), own.bytes.start))));
        files.push((path, first.bytes.start..last.bytes.end, Vec::new()));
    }
    let mut locations = Locations::in_editor(workspace, editor);
    for entry in workspace.report_on(&Vec::from_iter(places.keys().copied()))? {
        let Some(&(file, start)) = places.get(&entry.place.input.id()) else { continue };
        let related = entry.related.as_ref().map(|place| locations.of(place));
        files[file].2.push(Finding::new(entry, start, related));
    }
    Ok(files)
}
