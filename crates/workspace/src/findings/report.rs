//! Makes one report of all the sets, with each finding in the file that a person must change.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use blanketops_contract::{
    Rule,
    check::{Checker, Entry, Fix, Place, Report},
};

use super::{Member, Provenance, Set, Workspace, help};
use crate::{
    discover::Project,
    files::Location,
    repository::{DocumentId, RootId},
};

/// An entry that has been placed, and what is known of where it came from.
pub struct Finding<'f, 'w> {
    pub entry: &'f mut Entry<'w>,
    pub project: &'f Project,
    /// The real path of the file that it is placed in.
    pub file: &'w Path,
    /// The document that it is about, if that was rendered.
    pub document: Option<DocumentId>,
    /// Where it was in the text that was checked.
    pub checked: Place<'w>,
    /// The fix that it had in that text.
    pub checked_fix: Option<Arc<Fix>>,
    /// Its set, unless it is about a root as a whole.
    pub set: Option<&'w Set>,
}

/// Says whether a finding stays in the report, and may change it.
pub type Keep<'k, 'w> = &'k mut dyn FnMut(Finding<'_, 'w>) -> bool;

impl Workspace {
    /// Returns all that the rules find, less what the settings silence.
    pub fn report(&self) -> Report<'_> {
        self.report_keeping(Vec::new(), &mut |_| true)
    }

    /// Returns the real path of the plain file that a place is in.
    pub fn path_of(&self, place: &Place<'_>) -> Option<&Path> {
        self.member(place.input.id())?.1.path()
    }

    /// Whether there was anything to check. That includes a resource that is counted as skipped because of `--ignore`.
    pub(crate) fn has_documents(&self, report: &Report<'_>) -> bool {
        let has_resource =
            |member: &Member| member.project.checker.resources(&member.input, |_| true).next().is_some();
        report.summary.valid + report.summary.invalid > 0
            || self.members().any(|member| member.is_reported && has_resource(member))
    }

    /// `more` are entries about the members that their checker could not have found.
    pub(crate) fn report_keeping<'w>(&'w self, more: Vec<Entry<'w>>, keep: Keep<'_, 'w>) -> Report<'w> {
        let mut reports =
            self.sets.iter().flat_map(|set| set.projects().into_iter().map(|project| set.report(project)));
        let mut whole = reports.next().unwrap_or_else(|| Checker::new().report([]));
        reports.for_each(|report| whole.append(report));
        self.settled(whole, more, keep)
    }

    /// Adds what rendering has found, and moves each entry to its source.
    pub(super) fn settled<'w>(
        &'w self,
        mut report: Report<'w>,
        more: Vec<Entry<'w>>,
        keep: Keep<'_, 'w>,
    ) -> Report<'w> {
        let mut needs_sorting =
            self.sets.iter().any(|set| set.cluster.is_some()) || self.sets.len() > 1 || !more.is_empty();
        report.amend(|entries| {
            entries.extend(more);
            let reported = self.sets.iter().flat_map(Set::reported);
            entries.extend(reported.flat_map(|member| self.problems_of(member)));
            entries.retain_mut(|entry| self.settle(entry, keep));
            let count = entries.len();
            let of_syntax = entries.iter().filter(|entry| entry.violation.rule == Rule::Syntax);
            let unparsed = of_syntax.filter_map(|entry| self.path_of(&entry.place)).collect();
            entries.extend(self.kept_notices(&unparsed, keep));
            needs_sorting |= entries.len() > count;
        });
        if needs_sorting {
            merge_roots(&mut report);
        }
        report.summary.files = self.file_count;
        report
    }

    /// What rendering found in a document.
    pub(super) fn problems_of<'w>(&'w self, member: &'w Member) -> Vec<Entry<'w>> {
        let Some(id) = member.document() else {
            return if self.is_whole(member) { member.variables() } else { Vec::new() };
        };
        let problems = &self.repository.document(id).problems;
        if problems.is_empty() {
            return Vec::new();
        }
        let start = member.input.place_of_text(0..0);
        match member.project.checker.resources(&member.input, |_| true).next() {
            Some(resource) => resource.entries(problems.iter().cloned()),
            None => problems.iter().map(|problem| Entry::new(problem.clone(), start.clone())).collect(),
        }
    }

    /// Moves an entry about a member to its source, and returns whether it stays in the report.
    pub(crate) fn settle<'w>(&'w self, entry: &mut Entry<'w>, keep: Keep<'_, 'w>) -> bool {
        let Some((set, member)) = self.member(entry.place.input.id()) else { return true };
        let checked = entry.place.clone();
        let checked_fix = entry.fix.clone();
        let (file, document) = match &member.provenance {
            Provenance::File(_) if member.has_variable_at(entry) => return false,
            Provenance::File(path) => (path.as_path(), None),
            Provenance::Embedded(embedded) => {
                let Some(location) = embedded.source_of(entry) else { return false };
                entry.place = self.repository.place(&location);
                entry.fix = None;
                entry.related = None;
                (embedded.location.file.path.as_path(), None)
            }
            Provenance::Rendered(id) if self.repository.document(*id).explains(&entry.violation) => {
                return false;
            }
            Provenance::Rendered(id) => {
                let location = self.repository.source_of(*id, &entry.place, &entry.violation.path);
                let file = &self.repository.keep(&location.file).path;
                if !self.is_asked_for(id.root, file) {
                    return false;
                }
                if let Some(help) = help::for_violation(&entry.violation, *id, &self.repository) {
                    entry.violation.help = Some(help);
                }
                self.move_to(entry, &location, id.root);
                (file.as_path(), Some(*id))
            }
        };
        if let Some(source) = entry.related.as_ref().and_then(|related| self.source_of_related(related)) {
            entry.related = Some(source.into());
        }
        let project = &member.project;
        let set = Some(&self.sets[set]);
        !is_silenced(entry, project, file)
            && keep(Finding { entry, project, file, document, checked, checked_fix, set })
    }

    fn move_to<'w>(&'w self, entry: &mut Entry<'w>, location: &Location, root: RootId) {
        entry.place = self.repository.place(location);
        entry.fix = None;
        entry.roots = vec![self.repository.roots[root].name.clone()];
        if let Some(subject) = entry.subject.as_mut().filter(|subject| subject.origin.is_some()) {
            Arc::make_mut(subject).origin = None;
        }
    }

    /// An entry knows the other side of a clash only by its place, so the field is looked up there.
    fn source_of_related(&self, related: &Place<'_>) -> Option<Place<'_>> {
        let id = self.member(related.input.id())?.1.document()?;
        let path =
            related.input.documents().find_map(|document| document.path_at(related.location.bytes.start));
        Some(self.repository.place(&self.repository.source_of(id, related, &path.unwrap_or_default())))
    }

    fn kept_notices<'w>(&'w self, unparsed: &HashSet<&Path>, keep: Keep<'_, 'w>) -> Vec<Entry<'w>> {
        let mut entries = Vec::new();
        for mut notice in self.notices(unparsed) {
            let file = notice.file;
            let project = &*notice.project;
            let checked = notice.entry.place.clone();
            let entry = &mut notice.entry;
            let finding =
                Finding { entry, project, file, document: None, checked, checked_fix: None, set: None };
            if !is_silenced(finding.entry, project, file) && keep(finding) {
                entries.push(notice.entry);
            }
        }
        entries
    }
}

/// The checker has seen neither the findings of rendering, nor the file in which a finding ends up.
pub(super) fn is_silenced(entry: &Entry<'_>, project: &Project, file: &Path) -> bool {
    let silences =
        |name| project.settings.ignores(name) || (project.ignores_in(file, name) && !entry.explains_others());
    entry.violation.names().any(silences)
}

/// Sorts the entries by place, and lists a finding that several roots have in one place once.
pub fn merge_roots(report: &mut Report<'_>) {
    let mut entries = std::mem::take(&mut report.entries);
    let position = |entry: &Entry<'_>| {
        (Path::new(entry.place.input.name()).to_owned(), entry.place.location.bytes.start)
    };
    entries.sort_by_cached_key(|entry| (position(entry), entry.violation.rule, entry.roots.clone()));

    // One patch may give two resources of a root the same mistake. The first entries of all roots are merged, then the second.
    let mut counts = HashMap::<_, usize>::new();
    let mut listed = HashMap::<_, usize>::new();
    for entry in entries {
        let Some(root) = entry.roots.first().cloned() else {
            report.entries.push(entry);
            continue;
        };
        let finding = (position(&entry), entry.violation.to_string());
        let count = counts.entry((finding.clone(), root)).or_default();
        *count += 1;
        let index = *listed.entry((finding, *count)).or_insert(report.entries.len());
        match report.entries.get_mut(index) {
            Some(earlier) => earlier.roots.extend(entry.roots),
            None => report.entries.push(entry),
        }
    }
    report.summary.errors = report.entries.iter().filter(|entry| entry.violation.is_error()).count();
    report.summary.warnings = report.entries.len() - report.summary.errors;
}
