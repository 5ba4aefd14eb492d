//! The fixes that the files of a root have for its findings, and which of them need no proof.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use blanketops_contract::{
    FieldPath, Rule,
    check::{Entry, Fix, Report, Role},
};

use crate::{
    files::{File, paths},
    findings::{Finding, Workspace},
    repository::RootId,
};

pub struct Offers<'w> {
    workspace: &'w Workspace,
    /// For each file that has been asked about, by the offset of each finding.
    by_file: HashMap<File, BTreeMap<usize, Vec<Offer>>>,
}

struct Offer {
    rule: Rule,
    path: FieldPath,
    fix: Arc<Fix>,
}

impl Workspace {
    /// Returns the report with only those fixes that a person or a program can apply without harm.
    pub fn report_with_fixes(&self) -> Report<'_> {
        let mut offers = Offers::new(self);
        self.report_keeping(Vec::new(), &mut |mut finding| {
            offers.offer(&mut finding);
            true
        })
    }

    pub(super) fn is_editable(&self, file: &Path) -> bool {
        self.scope.names(file) && paths::split_revision(file).is_none() && !self.options.projects.covers(file)
    }

    /// Whether every root that reads a file has been rendered, so that an edit of it can be proven.
    pub(super) fn can_prove(&self, file: &File) -> bool {
        self.usage.of(file).readers.iter().all(|&root| self.repository.roots[root].is_rendered())
    }
}

impl<'w> Offers<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, by_file: HashMap::new() }
    }

    /// Leaves a finding with a fix only if that is in the finding's own file, and could not matter to any overlay.
    pub fn offer(&mut self, finding: &mut Finding<'_, '_>) {
        if finding.entry.fix.is_none() && finding.document.is_none() {
            return;
        }
        let Some(file) = self.workspace.repository.file(finding.file) else { return };
        let fix = self.fix_for(finding);
        let fix = fix.filter(|(path, _)| path == finding.file && self.workspace.is_editable(path));
        finding.entry.fix = fix.map(|(_, fix)| fix).filter(|fix| self.is_harmless(fix, finding.entry, file));
    }

    /// The fix that a source has for a finding: at the finding's place, or else in the resource's own document.
    pub fn fix_for(&mut self, finding: &Finding<'_, '_>) -> Option<(PathBuf, Arc<Fix>)> {
        let entry = &*finding.entry;
        let Some(rendered) = finding.document else {
            return Some((finding.file.to_owned(), entry.fix.clone()?));
        };
        let repository = &self.workspace.repository;
        let offset = entry.place.location.bytes.start;
        let at_finding = (repository.file(finding.file)?, offset..offset + 1);
        let origin = repository.origin(rendered);
        let in_origin = origin.map(|origin| (&origin.file, origin.file.outlines()[origin.document].bytes()));
        let mut places = [at_finding].into_iter().chain(in_origin);
        places.find_map(|(file, bytes)| {
            Some((file.path.clone(), self.fix_in(file, bytes, rendered.root, entry)?))
        })
    }

    fn fix_in(&mut self, file: &File, bytes: Range<usize>, root: RootId, at: &Entry<'_>) -> Option<Arc<Fix>> {
        if !self.by_file.contains_key(file) {
            self.read(file, root);
        }
        let is_one_place = bytes.len() == 1;
        let mut offers = self.by_file.get(file)?.range(bytes).flat_map(|(_, offers)| offers);
        let violation = &at.violation;
        // Where several fields are missing, their findings share a place. In a patch, a list's entry may have another index.
        let is_it = |offer: &&Offer| {
            offer.rule == violation.rule
                && (offer.path == violation.path || (is_one_place && is_about_one_value(violation.rule)))
        };
        offers.find(is_it).map(|offer| Arc::clone(&offer.fix))
    }

    /// A resource's file is read with the root's others as they are written, since some fixes follow from those.
    fn read(&mut self, file: &File, root: RootId) {
        let root = &self.workspace.repository.roots[root];
        let checker = &root.project.checker;
        let usage = self.workspace.usage.of(file);
        let inputs: BTreeMap<_, _> = match root.recipe.build().filter(|_| usage.is_resource) {
            Some(build) => {
                build.resource_files().map(|own| (own, checker.read("", own.source(), Role::Found))).collect()
            }
            None => [(file, usage.read_fragment(checker, String::new(), file.source()))].into(),
        };
        let files: HashMap<_, _> = inputs.iter().map(|(own, input)| (input.id(), *own)).collect();
        self.by_file.extend(inputs.keys().map(|&own| (own.clone(), BTreeMap::new())));
        for entry in checker.report(inputs.values()).entries {
            let Some(fix) = entry.fix else { continue };
            let offers = self.by_file.entry(files[&entry.place.input.id()].clone()).or_default();
            let offer = Offer { rule: entry.violation.rule, path: entry.violation.path, fix };
            offers.entry(entry.place.location.bytes.start).or_default().push(offer);
        }
    }

    /// A fix cannot matter to an overlay if it only respells one value or key of the contract that no overlay relies on.
    pub fn is_harmless(&self, fix: &Fix, entry: &Entry<'_>, file: &File) -> bool {
        let usage = self.workspace.usage.of(file);
        let rule = entry.violation.rule;
        if usage.readers.is_empty() || rule == Rule::Syntax {
            return true;
        }
        let pointer = entry.violation.path.to_pointer();
        let key = pointer.rsplit('/').find(|token| token.parse::<usize>().is_err()).unwrap_or_default();
        let [edit] = &fix.edits[..] else { return false };
        let is_in_place = edit.bytes.start == entry.place.location.bytes.start;
        if !is_about_one_value(rule) || !is_in_place || !pointer.starts_with("/spec/contract/") {
            return false;
        }
        usage.readers.iter().all(|&root| {
            let overlays = self.workspace.overlays(root);
            if rule == Rule::UnknownField {
                let new_key = edit.replacement.trim_matches(['"', '\'']);
                let is_shared_with_a_base = !usage.is_resource && overlays.resource_words.contains(key);
                !is_shared_with_a_base
                    && !overlays.others_have(key, file)
                    && !overlays.others_have(new_key, file)
            } else {
                !overlays.read_values || !overlays.others_have(key, file)
            }
        })
    }
}

/// Whether a rule's fix makes one key or value readable.
pub fn is_about_one_value(rule: Rule) -> bool {
    use Rule::{InvalidFormat, UnknownField, UnsupportedRuntime, UnsupportedValue, WrongType};
    matches!(rule, UnknownField | WrongType | UnsupportedValue | InvalidFormat | UnsupportedRuntime)
}
