//! A report's entries as the server keeps them, and as diagnostics.

use std::{
    collections::{BTreeSet, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use blanketops_contract::{
    Rule,
    check::{Entry, Fix, Input, InputId, Place},
};
use blanketops_contract_workspace::{Workspace, files::paths};
use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString};

use crate::{editor::Editor, positions::Lines};

/// For each real path, the text that was checked and its findings.
pub type ByFile = HashMap<PathBuf, (Arc<str>, Vec<Finding>)>;

#[derive(Clone, PartialEq)]
pub struct Finding {
    pub key: Key,
    pub rule: Rule,
    pub is_error: bool,
    code: String,
    message: String,
    related: Option<(PathBuf, lsp_types::Range)>,
    /// Its fix, with the offset in the file from which that counts its bytes.
    pub fix: Option<(Arc<Fix>, usize)>,
}

/// What is equal if a file as it is written and its rendered form have the same finding.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub bytes: Range<usize>,
    digest: u64,
}

impl Finding {
    /// `start` is where the entry's input begins in its file.
    pub fn new(entry: Entry<'_>, start: usize, related: Option<(PathBuf, lsp_types::Range)>) -> Self {
        let Entry { violation, place, fix, .. } = entry;
        let mut hasher = DefaultHasher::new();
        (violation.rule_name(), violation.severity, &violation.message).hash(&mut hasher);
        let bytes = start + place.location.bytes.start..start + place.location.bytes.end;
        let help = violation.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        Self {
            key: Key { bytes, digest: hasher.finish() },
            rule: violation.rule,
            is_error: violation.is_error(),
            code: violation.rule_name().to_owned(),
            message: violation.message + &help,
            related,
            fix: fix.map(|fix| (fix, start)),
        }
    }

    pub fn meets(&self, bytes: &Range<usize>) -> bool {
        self.key.bytes.start <= bytes.end && bytes.start <= self.key.bytes.end
    }

    pub fn diagnostic(&self, lines: &Lines, editor: &Editor) -> Diagnostic {
        let related = self.related.as_ref().and_then(|(path, range)| {
            let location = Location::new(editor.uri_of(path)?, *range);
            Some(vec![DiagnosticRelatedInformation { location, message: "the other place".to_owned() }])
        });
        Diagnostic {
            range: lines.range(self.key.bytes.clone()),
            severity: Some(if self.is_error {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            source: Some("blanketops".to_owned()),
            code: Some(NumberOrString::String(self.code.clone())),
            message: self.message.clone(),
            related_information: related,
            ..Diagnostic::default()
        }
    }
}

/// Turns places into paths and the protocol's ranges. Each input is looked up once.
pub struct Locations<'w> {
    workspace: &'w Workspace,
    /// If the workspace follows an editor, an open file may be in sections.
    editor: Option<&'w Editor>,
    /// Where the names of its inputs begin.
    folder: &'w Path,
    paths: HashMap<InputId, PathBuf>,
    /// The lines of each input's file, and where the input begins in that.
    lines: HashMap<InputId, (Arc<Lines>, usize)>,
}

impl<'w> Locations<'w> {
    pub fn in_editor(workspace: &'w Workspace, editor: &'w Editor) -> Self {
        Self { editor: Some(editor), ..Self::from_folder(workspace, Path::new("")) }
    }

    fn from_folder(workspace: &'w Workspace, folder: &'w Path) -> Self {
        Self { workspace, editor: None, folder, paths: HashMap::new(), lines: HashMap::new() }
    }

    pub fn of(&mut self, place: &Place<'_>) -> (PathBuf, lsp_types::Range) {
        let path = self.path(place).to_owned();
        let (lines, start) = self.lines.entry(place.input.id()).or_insert_with(|| {
            let open = self.editor.and_then(|editor| editor.files.get(&path));
            let own = |input: &Input<'_>| input.id() == place.input.id();
            let section = open
                .and_then(|_| self.workspace.sections(&path).into_iter().find(|section| own(section.input)));
            match open.zip(section) {
                Some((file, section)) => (Arc::clone(&file.lines), section.bytes.start),
                None => (Arc::new(Lines::of(place.input.text())), 0),
            }
        });
        let Range { start: from, end: to } = place.location.bytes;
        (path, lines.range(*start + from..*start + to))
    }

    fn path(&mut self, place: &Place<'_>) -> &Path {
        self.paths.entry(place.input.id()).or_insert_with(|| match self.workspace.path_of(place) {
            Some(path) => path.to_owned(),
            None => paths::real(&self.folder.join(place.input.name())),
        })
    }
}

/// Sorts the entries of a whole check into their files. Also returns the errors in a pinned revision, which has none.
pub fn by_file(entries: Vec<Entry<'_>>, workspace: &Workspace, folder: &Path) -> (ByFile, Vec<String>) {
    let mut locations = Locations::from_folder(workspace, folder);
    let clusters = workspace.clusters_of_roots();
    let mut by_file = ByFile::new();
    let mut placeless = Vec::new();
    for entry in entries {
        let path = locations.path(&entry.place).to_owned();
        if !by_file.contains_key(&path) && !workspace.has_file(&path) {
            placeless
                .extend(entry.violation.is_error().then(|| format!("{}: {}", entry.place, entry.violation)));
            continue;
        }
        let (_, findings) =
            by_file.entry(path).or_insert_with(|| (entry.place.input.text().into(), Vec::new()));
        let related = entry.related.as_ref().map(|place| locations.of(place));
        let destination = destination(&entry.roots, &clusters);
        let mut finding = Finding::new(entry, 0, related);
        finding.message += &destination;
        findings.push(finding);
    }
    (by_file, placeless)
}

/// A line that names the roots in which a finding was met, and the clusters of those.
fn destination(roots: &[String], clusters: &HashMap<&str, &str>) -> String {
    let own: BTreeSet<_> = roots.iter().filter_map(|root| clusters.get(&**root).copied()).collect();
    match Vec::from_iter(own)[..] {
        _ if roots.is_empty() => String::new(),
        [] => format!("\nrendered in {}", roots.join(", ")),
        [one] => format!("\nrendered in {}, for the cluster {one}", roots.join(", ")),
        ref several => format!("\nrendered in {}, for the clusters {}", roots.join(", "), several.join(", ")),
    }
}
