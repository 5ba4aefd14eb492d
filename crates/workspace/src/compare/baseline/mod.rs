//! Holds today's findings against the baselines that apply to them.

mod file;
mod fingerprint;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::Result;
use blanketops_contract::check::Entry;
use path_clean::PathClean;

use self::{
    file::{Baseline, Recorded},
    fingerprint::Fingerprint,
};
use crate::{
    discover::{Note, Project},
    files::paths,
    findings::{Finding, Workspace},
};

/// What is done about known findings.
pub enum Known {
    /// Each project leaves out the findings of the baseline that its settings name.
    BySettings,
    /// The findings that this baseline records are left out.
    In(PathBuf),
    /// All are reported.
    Reported,
    /// All are recorded in this baseline.
    RecordedIn(PathBuf),
}

pub struct Baselines<'w> {
    workspace: &'w Workspace,
    /// The file for the findings of each project, by that project's folder.
    paths: HashMap<Option<PathBuf>, PathBuf>,
    open: BTreeMap<PathBuf, Open>,
    recording: Option<Recording>,
}

/// The set and the roots in which a finding was met. One entry covers a base's mistake once in each overlay.
type Occasion = (Option<String>, Vec<String>);

struct Open {
    folder: PathBuf,
    entries: Vec<Recorded>,
    /// The positions of the entries, by their resource, their rule, and their digest or else their path.
    positions: HashMap<[String; 3], Vec<usize>>,
    /// For each entry, where it has covered a finding.
    uses: Vec<HashSet<Occasion>>,
}

struct Recording {
    path: PathBuf,
    counts: BTreeMap<Recorded, HashMap<Occasion, usize>>,
    left_out: Vec<Note>,
}

impl<'w> Baselines<'w> {
    pub fn open(known: &Known, workspace: &'w Workspace) -> Result<Self> {
        let mut baselines = Self { workspace, paths: HashMap::new(), open: BTreeMap::new(), recording: None };
        if let Known::RecordedIn(path) = known {
            baselines.open.insert(path.clone(), Open::new(path, Baseline::about_to_be_replaced(path)?));
            baselines.recording =
                Some(Recording { path: path.clone(), counts: BTreeMap::new(), left_out: Vec::new() });
        }
        for project in workspace.projects() {
            let Some(path) = known.path_for(project) else { continue };
            if !baselines.open.contains_key(&path) {
                baselines.open.insert(path.clone(), Open::new(&path, Baseline::read(&path)?));
            }
            baselines.paths.insert(project.folder.clone(), path);
        }
        Ok(baselines)
    }

    /// Whether a baseline has a finding. If one is being written, the finding is added to that, and is still reported.
    pub fn covers(&mut self, finding: &Finding<'_, 'w>) -> bool {
        let Some(open) = self.paths.get(&finding.project.folder).and_then(|path| self.open.get_mut(path))
        else {
            return false;
        };
        let occasion =
            (finding.set.and_then(|set| set.name().map(str::to_owned)), finding.entry.roots.clone());
        let fingerprint = Fingerprint::of(finding, self.workspace);
        let is_covered =
            fingerprint.as_ref().is_some_and(|fingerprint| open.take(fingerprint, finding, &occasion));
        let Some(recording) = &mut self.recording else { return is_covered };
        match fingerprint {
            Some(fingerprint) => {
                let counts = recording.counts.entry(open.entry_for(fingerprint)).or_default();
                *counts.entry(occasion).or_default() += 1;
            }
            None => {
                let Entry { place, violation, .. } = &finding.entry;
                let why = "is not recorded, because other mistakes could hide behind it";
                recording.left_out.push(Note::Warning(format!("{place}: `{}` {why}", violation.rule_name())));
            }
        }
        false
    }

    /// Names the entries of the checked files that no finding has matched.
    pub fn mended(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        for open in self.open.values() {
            for entry in open.unused().filter(|entry| open.was_checked(entry, self.workspace)) {
                let remark = format!("the baseline has {entry}, which no longer matches a finding");
                notes.push(Note::Remark(remark));
            }
        }
        notes.dedup();
        notes
    }

    /// Writes what has been recorded, beside the entries of the files that were not checked.
    pub fn write(mut self) -> Result<Vec<Note>> {
        let Some(Recording { path, counts, left_out: mut notes }) = self.recording.take() else {
            return Ok(Vec::new());
        };
        let open = &self.open[&path];
        let unchecked = open.unused().filter(|entry| !open.was_checked(entry, self.workspace));
        let mut findings: Vec<_> = unchecked.cloned().collect();
        for (entry, by_occasion) in counts {
            findings.extend(std::iter::repeat_n(entry, by_occasion.into_values().max().unwrap_or(0)));
        }
        notes.dedup();
        let remark = format!("wrote the baseline {}; findings in it: {}", path.display(), findings.len());
        notes.push(Note::Remark(remark));
        Baseline::write(&path, findings)?;
        Ok(notes)
    }
}

impl Known {
    fn path_for(&self, project: &Project) -> Option<PathBuf> {
        match self {
            Self::BySettings => project.settings.file.baseline.as_ref().map(|path| project.path(path)),
            Self::In(path) | Self::RecordedIn(path) => Some(path.clone()),
            Self::Reported => None,
        }
    }
}

impl Open {
    fn new(path: &Path, baseline: Baseline) -> Self {
        let entries = baseline.findings;
        let mut positions = HashMap::<_, Vec<_>>::new();
        for (position, entry) in entries.iter().enumerate() {
            let key = [&entry.resource, &entry.rule, entry.digest.as_ref().unwrap_or(&entry.path)];
            positions.entry(key.map(String::clone)).or_default().push(position);
        }
        let folder = paths::folder_of(&paths::real(path)).to_owned();
        Self { folder, uses: vec![Default::default(); entries.len()], entries, positions }
    }

    fn unused(&self) -> impl Iterator<Item = &Recorded> {
        self.entries.iter().zip(&self.uses).filter(|(_, uses)| uses.is_empty()).map(|(entry, _)| entry)
    }

    /// Uses up an entry that covers a finding, if one is left for this occasion.
    fn take(&mut self, found: &Fingerprint<'_>, finding: &Finding<'_, '_>, occasion: &Occasion) -> bool {
        let exact_path = finding.entry.violation.path.to_string();
        let roots = finding.entry.roots.join(", ");
        let keys = [
            [&found.resource, &found.rule, found.digest.as_ref().unwrap_or(&found.path)],
            [&found.rendered_resource, &found.rule, &exact_path],
            [&found.resource, &found.rule, &exact_path],
        ];
        let covers = |entry: &Recorded| match (&entry.file, &entry.root) {
            (Some(file), _) => {
                let is_the_same = entry.resource == found.resource
                    && entry.path == found.path
                    && entry.digest == found.digest;
                is_the_same && entry.severity >= Some(found.severity) && self.is_in_or_has_left(file, found)
            }
            // Without a root it was recorded unrendered, and names the resource as it is written.
            (None, root) => {
                entry.path == exact_path && root.as_ref().is_none_or(|root| root.is_empty() || *root == roots)
            }
        };
        let mut candidates =
            keys.into_iter().filter_map(|key| self.positions.get(&key.map(String::clone))).flatten().copied();
        let position = candidates
            .find(|&position| !self.uses[position].contains(occasion) && covers(&self.entries[position]));
        position.is_some_and(|position| self.uses[position].insert(occasion.clone()))
    }

    /// Whether a finding is in the recorded file, or its resource has moved from there.
    fn is_in_or_has_left(&self, recorded: &str, found: &Fingerprint<'_>) -> bool {
        let path = self.folder.join(recorded).clean();
        let name = found.resource.rsplit(['/', ' ']).next().unwrap_or_default();
        let still_has_it =
            || path.is_file() && crate::files::load(&path).is_ok_and(|source| source.text().contains(name));
        path == found.file || (!still_has_it() && (!path.exists() || !paths::is_kustomization(&path)))
    }

    fn entry_for(&self, found: Fingerprint<'_>) -> Recorded {
        Recorded {
            file: Some(paths::portable_from(&self.folder, &paths::absolute(found.file))),
            root: None,
            resource: found.resource,
            rule: found.rule,
            path: found.path,
            severity: Some(found.severity),
            digest: found.digest,
        }
    }

    /// An entry of version 1 names no file, so only a check of all that is in the baseline's folder has surely met it.
    fn was_checked(&self, entry: &Recorded, workspace: &Workspace) -> bool {
        workspace.scope.names(&self.folder.join(entry.file.as_deref().unwrap_or_default()).clean())
    }
}
