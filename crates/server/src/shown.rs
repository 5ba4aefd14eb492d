//! The findings that the editor shows for one file.
//!
//! A whole check replaces them all. Until the next one, they move with the text, and the quick judgement of an edit
//! adds what is new to it and removes what it no longer has. So a finding that only rendering has does not flicker,
//! and neither does one that an overlay mends.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    path::PathBuf,
    sync::Arc,
};

use blanketops_contract::text::counted;
use lsp_types::{Diagnostic, DiagnosticSeverity};

use crate::{
    editor::Editor,
    findings::{Finding, Key},
    positions::Lines,
};

/// How many findings of a file are sent after each edit. VS Code marks no more than these in a text.
const MAX_SHOWN: usize = 500;

#[derive(Default)]
pub struct Shown {
    /// The root whose whole check it belongs to.
    pub root: PathBuf,
    pub text: Arc<str>,
    pub findings: Vec<Finding>,
    /// What the quick judgement had last time.
    quick: Vec<Key>,
    /// The stretch of the text that the last edit has made.
    pub edited: Range<usize>,
}

impl Shown {
    /// Moves the findings to their places in another text, and drops those whose text has changed.
    pub fn follow(&mut self, text: &Arc<str>) {
        if Arc::ptr_eq(&self.text, text) {
            return;
        }
        let old = std::mem::replace(&mut self.text, Arc::clone(text));
        let Some((before, after)) = difference(&old, text) else { return };
        let follow = |Key { bytes, .. }: &mut Key| {
            if bytes.start >= before.end {
                *bytes = bytes.start - before.end + after.end..bytes.end - before.end + after.end;
                return true;
            }
            bytes.end <= before.start
        };
        self.quick.retain_mut(follow);
        self.findings.retain_mut(|finding| {
            finding.fix = None;
            follow(&mut finding.key)
        });
        self.edited = after;
    }

    /// Takes the quick judgement of a stretch of the text, and returns whether that has changed anything.
    pub fn judge(&mut self, stretch: &Range<usize>, findings: Vec<Finding>) -> bool {
        let is_within = |key: &Key| {
            stretch.contains(&key.bytes.start)
                || (key.bytes.start == self.text.len() && stretch.end == self.text.len())
        };
        let before: HashSet<_> = self.quick.extract_if(.., |key| is_within(key)).collect();
        let now: HashSet<_> = findings.iter().map(|finding| finding.key.clone()).collect();
        self.findings
            .retain(|own| !is_within(&own.key) || now.contains(&own.key) || !before.contains(&own.key));
        let mut kept: HashMap<_, _> = self
            .findings
            .iter_mut()
            .filter(|own| is_within(&own.key))
            .map(|own| (own.key.clone(), own))
            .collect();
        let mut new = Vec::new();
        for finding in findings {
            match kept.get_mut(&finding.key) {
                Some(own) if own.fix.is_none() => own.fix = finding.fix,
                None if !before.contains(&finding.key) => new.push(finding),
                _ => {}
            }
        }
        self.findings.append(&mut new);
        self.findings.sort_by_key(|finding| finding.key.bytes.start);
        let has_changed = before != now;
        self.quick.extend(now);
        has_changed
    }

    /// Of too many findings, the errors are taken first, and then those nearest to the last edit.
    pub fn diagnostics(&self, lines: &Lines, editor: &Editor) -> Vec<Diagnostic> {
        let mut chosen: Vec<_> = self.findings.iter().collect();
        let mut notice = None;
        if chosen.len() > MAX_SHOWN {
            let rank = |own: &&Finding| (!own.is_error, own.key.bytes.start.abs_diff(self.edited.start));
            chosen.select_nth_unstable_by_key(MAX_SHOWN, rank);
            notice = Some(notice_of(&chosen.split_off(MAX_SHOWN)));
            chosen.sort_by_key(|finding| finding.key.bytes.start);
        }
        notice
            .into_iter()
            .chain(chosen.into_iter().map(|finding| finding.diagnostic(lines, editor)))
            .collect()
    }
}

fn notice_of(omitted: &[&Finding]) -> Diagnostic {
    let errors = omitted.iter().filter(|finding| finding.is_error).count();
    let counts = [counted(errors, "more error"), counted(omitted.len() - errors, "more warning")];
    Diagnostic {
        severity: Some(if errors > 0 { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        source: Some("blanketops".to_owned()),
        code: Some(lsp_types::NumberOrString::String("limit".to_owned())),
        message: format!("this file has {}, which `blanketops check` lists", counts.join(" and ")),
        ..Diagnostic::default()
    }
}

/// The stretches of two texts that lie between their common start and their common end, if the texts differ.
fn difference(old: &str, new: &str) -> Option<(Range<usize>, Range<usize>)> {
    /// Slices are compared much faster than single bytes.
    const BLOCK: usize = 1024;
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let mut start =
        BLOCK * old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    start += old[start..].iter().zip(&new[start..]).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let mut end =
        BLOCK * old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    end += old.iter().rev().skip(end).zip(new.iter().rev().skip(end)).take_while(|(a, b)| a == b).count();
    (!old.is_empty() || !new.is_empty())
        .then(|| (start..start + old.len() - end, start..start + new.len() - end))
}
