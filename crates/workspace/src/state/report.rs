//! Makes one report of all the sets, with each finding in the file that a person must change.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use blanketops_contract::{
    Kind, Rule,
    check::{Checker, Entry, Fix, Place, Report},
    delivery::{Composition, ResourceId, ResourceSet},
};

use super::{Member, Provenance, Set, Workspace, notices::Notice};
use crate::{
    graph::{PieceId, RootId},
    scope::{Project, Purpose},
    sources::Spot,
};

/// An entry that has been placed, and what is known of where it came from.
pub struct Finding<'f, 'w> {
    pub entry: &'f mut Entry<'w>,
    pub project: &'w Arc<Project>,
    /// The real path of the file that it is placed in.
    pub file: &'w Path,
    /// The document that it is about, if that was rendered.
    pub piece: Option<PieceId>,
    /// Where it was in the text that was checked.
    pub checked: Place<'w>,
    /// The fix that it had in that text.
    pub checked_fix: Option<Arc<Fix>>,
    /// Its set, unless it is about a root as a whole.
    pub set: Option<&'w Set>,
}

/// The resources of one set.
pub struct Resources<'w> {
    /// The name of its cluster. The plain files have none.
    pub cluster: Option<&'w str>,
    /// The names of its roots.
    pub roots: Vec<&'w str>,
    all: ResourceSet,
    asked_for: HashSet<&'w ResourceId>,
    refusals: HashMap<ResourceId, String>,
}

impl Resources<'_> {
    /// Returns why a named release refuses a resource, if one does.
    pub fn refusal_of(&self, id: &ResourceId) -> Option<&str> {
        self.refusals.get(id).map(String::as_str)
    }

    /// Returns the Environments of the paths that were asked for. Their members may be anywhere in the set.
    pub fn environments(&self) -> impl Iterator<Item = Composition<'_>> {
        self.all.environments().filter(|environment| self.asked_for.contains(environment.id()))
    }
}

/// Says whether a finding stays in the report, and may change it.
pub type Keep<'k, 'w> = &'k mut dyn FnMut(Finding<'_, 'w>) -> bool;

impl Workspace {
    /// Returns all that the rules find, less what the settings silence.
    pub fn report(&self) -> Report<'_> {
        self.report_keeping(Vec::new(), &mut |_| true)
    }

    /// Returns the resources of each set, and the report.
    pub fn resources(&self) -> (Vec<Resources<'_>>, Report<'_>) {
        let mut sets = Vec::new();
        let mut whole = Checker::new().report([]);
        for set in &self.sets {
            for (index, project) in set.projects().into_iter().enumerate() {
                let mut report = set.report(project);
                if index == 0 {
                    let asked_for = set
                        .members
                        .iter()
                        .filter(|member| member.is_reported)
                        .flat_map(|member| member.input.identities());
                    sets.push(Resources {
                        cluster: set.name(),
                        roots: set.roots.iter().map(|&id| &*self.graph.roots[id].name).collect(),
                        asked_for: asked_for.filter(|id| id.kind() == Kind::Environment).collect(),
                        refusals: refusals_in(&report, project),
                        all: std::mem::take(&mut report.resources),
                    });
                }
                whole.append(report);
            }
        }
        (sets, self.settled(whole, Vec::new(), &mut |_| true))
    }

    /// Returns the real path of the plain file that a place is in.
    pub fn path_of(&self, place: &Place<'_>) -> Option<&Path> {
        match &self.member(place.input.id())?.1.provenance {
            Provenance::File(path) => Some(path),
            Provenance::Piece(_) => None,
        }
    }

    /// Whether there was anything to check. A resource that `--ignore` left unread is skipped, but was not met in vain.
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

    fn settled<'w>(&'w self, mut report: Report<'w>, more: Vec<Entry<'w>>, keep: Keep<'_, 'w>) -> Report<'w> {
        let mut needs_sorting =
            self.sets.iter().any(|set| set.cluster.is_some()) || self.sets.len() > 1 || !more.is_empty();
        report.amend(|entries| {
            entries.extend(more);
            entries.extend(
                self.members()
                    .filter(|member| member.is_reported)
                    .flat_map(|member| self.problems_of(member)),
            );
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
    fn problems_of<'w>(&'w self, member: &'w Member) -> Vec<Entry<'w>> {
        let Provenance::Piece(id) = member.provenance else { return Vec::new() };
        let problems = &self.graph.piece(id).problems;
        if problems.is_empty() {
            return Vec::new();
        }
        match member.project.checker.resources(&member.input, |_| true).next() {
            Some(resource) => resource.entries(problems.iter().cloned()),
            None => problems
                .iter()
                .map(|problem| Entry::new(problem.clone(), member.input.place_of_text(0..0)))
                .collect(),
        }
    }

    /// Moves an entry about a member to its source, and returns whether it stays in the report.
    pub(crate) fn settle<'w>(&'w self, entry: &mut Entry<'w>, keep: Keep<'_, 'w>) -> bool {
        let Some((set, member)) = self.member(entry.place.input.id()) else { return true };
        let checked = entry.place.clone();
        let checked_fix = entry.fix.clone();
        let (file, piece) = match &member.provenance {
            Provenance::File(path) => (path.as_path(), None),
            Provenance::Piece(id) if self.graph.piece(*id).explains(&entry.violation) => return false,
            Provenance::Piece(id) => {
                let spot = self.origins().source_of(*id, &entry.place, &entry.violation.path);
                let file = &self.sources[spot.file()].path;
                if !self.is_asked_for(id.root, file) {
                    return false;
                }
                if let Some(help) = self.origins().help_for(*id, &entry.violation) {
                    entry.violation.help = Some(help);
                }
                self.move_to(entry, &spot, id.root);
                (file.as_path(), Some(*id))
            }
        };
        if let Some(source) = entry.related.as_ref().and_then(|related| self.source_of_related(related)) {
            entry.related = Some(source);
        }
        let project = &member.project;
        !self.is_silenced(entry, project, file)
            && keep(Finding { entry, project, file, piece, checked, checked_fix, set: Some(&self.sets[set]) })
    }

    /// A root that only reads something that was asked for has findings elsewhere too, which are not wanted.
    pub(super) fn is_asked_for(&self, root: RootId, file: &Path) -> bool {
        self.request().purpose != Purpose::Check || self.graph.roots[root].is_named || self.scope.names(file)
    }

    fn move_to<'w>(&'w self, entry: &mut Entry<'w>, spot: &Spot, root: RootId) {
        entry.place = self.sources.place(spot);
        entry.fix = None;
        entry.roots = vec![self.graph.roots[root].name.clone()];
        if let Some(subject) = entry.subject.as_mut().filter(|subject| subject.origin.is_some()) {
            Arc::make_mut(subject).origin = None;
        }
    }

    /// The other side of a clash has a place, and no path.
    fn source_of_related(&self, related: &Place<'_>) -> Option<Place<'_>> {
        let Provenance::Piece(id) = self.member(related.input.id())?.1.provenance else { return None };
        let path =
            related.input.documents().find_map(|document| document.path_at(related.location.bytes.start));
        Some(self.sources.place(&self.origins().source_of(id, related, &path.unwrap_or_default())))
    }

    fn kept_notices<'w>(&'w self, unparsed: &HashSet<&Path>, keep: Keep<'_, 'w>) -> Vec<Entry<'w>> {
        let mut entries = Vec::new();
        for Notice { mut entry, file, project } in self.notices(unparsed) {
            let checked = entry.place.clone();
            if !self.is_silenced(&entry, project, file)
                && keep(Finding {
                    entry: &mut entry,
                    project,
                    file,
                    piece: None,
                    checked,
                    checked_fix: None,
                    set: None,
                })
            {
                entries.push(entry);
            }
        }
        entries
    }

    /// The checker has seen neither the findings of rendering, nor the file in which a finding ends up.
    fn is_silenced(&self, entry: &Entry<'_>, project: &Project, file: &Path) -> bool {
        let rule = entry.violation.rule_name();
        self.request().purpose != Purpose::Resources
            && (project.settings.ignores(rule)
                || (project.ignores_in(file, rule) && !entry.explains_others()))
    }
}

/// The first for each resource.
fn refusals_in(report: &Report<'_>, project: &Project) -> HashMap<ResourceId, String> {
    let mut refusals = HashMap::new();
    for Entry { violation, subject, .. } in report.entries.iter().rev() {
        if violation.rule == Rule::PlatformRefuses
            && violation.is_error()
            && let Some(subject) = subject
            && let Ok(kind) = subject.kind.parse()
        {
            let namespace = subject.namespace.as_deref().unwrap_or(project.settings.namespace());
            let id = ResourceId::new(kind, namespace, subject.name.as_deref().unwrap_or_default());
            refusals.insert(id, violation.message.clone());
        }
    }
    refusals
}

/// Sorts the entries by place, and lists a finding that several roots have in one place once.
pub fn merge_roots(report: &mut Report<'_>) {
    let mut entries = std::mem::take(&mut report.entries);
    let position = |entry: &Entry<'_>| {
        (Path::new(entry.place.input.name()).to_owned(), entry.place.location.bytes.start)
    };
    entries.sort_by_cached_key(|entry| (position(entry), entry.violation.rule, entry.roots.clone()));

    // Two resources of one root may owe a mistake to one patch. Each keeps its entry, and joins its like of other roots.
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
