//! A report's entries as diagnostics.

use std::{
    collections::HashMap,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use blanketops_contract::{
    Rule,
    check::{Entry, Fix, Place},
};
use blanketops_contract_workspace::Workspace;
use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString};

use crate::{editor::Editor, positions::Lines};

pub struct Finding {
    pub bytes: Range<usize>,
    pub rule: Rule,
    pub diagnostic: Diagnostic,
    pub fix: Option<Arc<Fix>>,
}

impl Finding {
    pub fn meets(&self, bytes: &Range<usize>) -> bool {
        self.bytes.start <= bytes.end && bytes.start <= self.bytes.end
    }
}

/// Turns places into the protocol's locations. Each file's lines are counted once.
pub struct Locations<'w> {
    workspace: &'w Workspace,
    editor: &'w Editor,
    lines: HashMap<&'w Path, Lines<'w>>,
}

impl<'w> Locations<'w> {
    pub fn new(workspace: &'w Workspace, editor: &'w Editor) -> Self {
        Self { workspace, editor, lines: HashMap::new() }
    }

    pub fn of(&mut self, place: &Place<'w>) -> Option<Location> {
        let path = self.workspace.path_of(place)?;
        Some(Location::new(self.editor.uri_of(path)?, self.range(path, place)))
    }

    fn range(&mut self, path: &'w Path, place: &Place<'w>) -> lsp_types::Range {
        let lines = self.lines.entry(path).or_insert_with(|| self.editor.lines(path, place.input));
        lines.range(place.location.bytes.clone())
    }
}

/// By the real path of each file.
pub fn of_open_files(workspace: &Workspace, editor: &Editor) -> HashMap<PathBuf, Vec<Finding>> {
    let mut locations = Locations::new(workspace, editor);
    let mut findings = HashMap::<_, Vec<_>>::new();
    for entry in workspace.report_with_fixes().entries {
        let Some(path) = workspace.path_of(&entry.place).filter(|path| editor.has_open(path)) else {
            continue;
        };
        let range = locations.range(path, &entry.place);
        let related = entry.related.as_ref().and_then(|place| locations.of(place));
        findings.entry(path.to_owned()).or_default().push(Finding {
            bytes: entry.place.location.bytes.clone(),
            rule: entry.violation.rule,
            diagnostic: diagnostic(&entry, range, related),
            fix: entry.fix,
        });
    }
    findings
}

fn diagnostic(entry: &Entry<'_>, range: lsp_types::Range, related: Option<Location>) -> Diagnostic {
    let violation = &entry.violation;
    let help = violation.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let related = related
        .map(|location| DiagnosticRelatedInformation { location, message: "the other place".to_owned() });
    Diagnostic {
        range,
        severity: Some(if violation.is_error() {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        source: Some("blanketops".to_owned()),
        code: Some(NumberOrString::String(violation.rule_name().to_owned())),
        message: format!("{}{help}", violation.message),
        related_information: related.map(|related| vec![related]),
        ..Diagnostic::default()
    }
}
