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
    graph::{PieceId, State},
    sources::FileId,
    state::{Finding, Workspace},
};

pub struct Offers<'w> {
    workspace: &'w Workspace,
    /// For each file that has been asked about, by the offset of each finding.
    by_file: HashMap<FileId, BTreeMap<usize, Vec<Offer>>>,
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
        self.scope.names(file) && !self.setting.projects.covers(file)
    }

    /// Whether every root that reads a file has been rendered, so that an edit of it can be proven.
    pub(super) fn can_prove(&self, file: FileId) -> bool {
        self.listing
            .readers(file)
            .iter()
            .all(|&root| matches!(self.graph.roots[root].state, State::Rendered(_)))
    }
}

impl<'w> Offers<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, by_file: HashMap::new() }
    }

    /// Leaves a finding with a fix only if that is in the finding's own file, and could not matter to any overlay.
    pub fn offer(&mut self, finding: &mut Finding<'_, '_>) {
        if finding.entry.fix.is_none() && finding.piece.is_none() {
            return;
        }
        let Some(file) = self.workspace.sources.id_of(finding.file) else { return };
        let fix = self
            .fix_for(finding)
            .filter(|(path, _)| path == finding.file && self.workspace.is_editable(path));
        finding.entry.fix = fix.map(|(_, fix)| fix).filter(|fix| self.is_harmless(fix, finding.entry, file));
    }

    /// The fix that a source has for a finding: at the finding's place, or else in the resource's own document.
    pub fn fix_for(&mut self, finding: &Finding<'_, '_>) -> Option<(PathBuf, Arc<Fix>)> {
        let entry = &*finding.entry;
        let Some(piece) = finding.piece else { return Some((finding.file.to_owned(), entry.fix.clone()?)) };
        let sources = &self.workspace.sources;
        let offset = entry.place.location.bytes.start;
        let mut places = vec![(sources.id_of(finding.file)?, offset..offset + 1)];
        if let Some(passage) = self.workspace.origins().passage(piece) {
            places.push((passage.file, sources[passage.file].outlines()[passage.document].bytes()));
        }
        places.into_iter().find_map(|(file, bytes)| {
            Some((sources[file].path.clone(), self.fix_in(file, bytes, piece, entry)?))
        })
    }

    fn fix_in(
        &mut self,
        file: FileId,
        bytes: Range<usize>,
        piece: PieceId,
        entry: &Entry<'_>,
    ) -> Option<Arc<Fix>> {
        if !self.by_file.contains_key(&file) {
            self.read(file, piece);
        }
        let is_one_place = bytes.len() == 1;
        let mut offers = self.by_file.get(&file)?.range(bytes).flat_map(|(_, offers)| offers);
        let violation = &entry.violation;
        // Where several fields are missing, their findings share a place. In a patch, a list's entry may have another index.
        let is_it = |offer: &&Offer| {
            offer.rule == violation.rule
                && (offer.path == violation.path || (is_one_place && is_about_one_value(violation.rule)))
        };
        offers.find(is_it).map(|offer| Arc::clone(&offer.fix))
    }

    /// A resource's file is read with the root's others as they are written, since some fixes follow from those.
    fn read(&mut self, file: FileId, piece: PieceId) {
        let Workspace { sources, listing, graph, .. } = self.workspace;
        let root = &graph.roots[piece.root];
        let checker = &root.project.checker;
        let mut inputs = HashMap::new();
        match root.reach().filter(|_| listing.is_resource(file)) {
            Some(reach) => {
                for own in reach.resource_files() {
                    inputs.entry(own).or_insert_with(|| checker.read("", sources[own].source(), Role::Found));
                }
            }
            None => {
                _ = inputs
                    .insert(file, listing.read_fragment(checker, file, String::new(), sources[file].source()))
            }
        }
        let mut inputs: Vec<_> = inputs.into_iter().collect();
        inputs.sort_by_key(|(own, _)| *own);
        let mut files = HashMap::new();
        for (own, input) in &inputs {
            self.by_file.insert(*own, BTreeMap::new());
            files.insert(input.id(), *own);
        }
        for entry in checker.report(inputs.iter().map(|(_, input)| input)).entries {
            let Some(fix) = entry.fix else { continue };
            let offers = self.by_file.entry(files[&entry.place.input.id()]).or_default();
            let offer = Offer { rule: entry.violation.rule, path: entry.violation.path, fix };
            offers.entry(entry.place.location.bytes.start).or_default().push(offer);
        }
    }

    /// A fix cannot matter to an overlay if it only respells one value or key of the contract that no overlay relies on.
    pub fn is_harmless(&self, fix: &Fix, entry: &Entry<'_>, file: FileId) -> bool {
        let Workspace { listing, graph, sources, .. } = self.workspace;
        let rule = entry.violation.rule;
        if listing.readers(file).is_empty() || rule == Rule::Syntax {
            return true;
        }
        let pointer = entry.violation.path.to_pointer();
        let key = pointer.rsplit('/').find(|token| token.parse::<usize>().is_err()).unwrap_or_default();
        let [edit] = &fix.edits[..] else { return false };
        let is_in_place = edit.bytes.start == entry.place.location.bytes.start;
        if !is_about_one_value(rule) || !is_in_place || !pointer.starts_with("/spec/contract/") {
            return false;
        }
        listing.readers(file).iter().all(|&root| {
            let overlays = listing.overlays(root, graph, sources);
            if rule == Rule::UnknownField {
                let new_key = edit.replacement.trim_matches(['"', '\'']);
                let is_shared_with_a_base =
                    !listing.is_resource(file) && overlays.resource_words.contains(key);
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
    matches!(
        rule,
        Rule::UnknownField
            | Rule::WrongType
            | Rule::UnsupportedValue
            | Rule::InvalidFormat
            | Rule::UnsupportedRuntime
    )
}
