//! A whole check: the findings of today's state, with those of the network and of a comparison, less a baseline.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use blanketops_contract::check::{Entry, InputId, Report};

pub use crate::compare::Known;
use crate::{
    compare::{self, Baselines, Earlier, Hazards},
    discover::{Config, Note, Project, Request},
    edit::Offers,
    findings::{Finding, Options, Workspace, merge_roots},
    remote,
};

/// Today's state, and the earlier ones that it is compared with.
pub struct Check {
    /// Today's state.
    pub today: Workspace,
    /// Each earlier state, with the `against` setting of the projects that it is for. `None` means all projects.
    earlier: Vec<(Option<String>, Workspace)>,
}

/// What today's state is compared with.
pub enum Against {
    /// For each project, what its settings name.
    BySettings,
    /// A git revision, or else the path of a copy.
    State(String),
    /// Nothing.
    Nothing,
}

/// What a check has come to.
pub struct Outcome<'w> {
    /// The findings.
    pub report: Report<'w>,
    /// Whether it has an error, or a warning that its settings deny.
    pub fails: bool,
    /// Whether there was nothing to check.
    pub is_empty: bool,
    /// What else the user should be told.
    pub notes: Vec<Note>,
}

impl Check {
    /// Reads today's state and the earlier ones.
    pub fn open(request: Request, against: Against) -> Result<Self> {
        Self::after_an_edit(request, against, None)
    }

    /// Like [`open`](Self::open). `known` is the state that an edit has written, which need not be read again.
    ///
    /// An edit reports on more roots than were asked for, so only a state without roots is taken.
    pub fn after_an_edit(mut request: Request, against: Against, known: Option<Workspace>) -> Result<Self> {
        let is_trusted = matches!(against, Against::State(_)) || matches!(request.config, Config::File(_));
        let named =
            |state: &str, request: &Request| Earlier::named(state, request, is_trusted).context("--against");
        let mut states = Vec::new();
        if let Against::State(state) = &against {
            let earlier = named(state, &request)?;
            earlier.confine(&mut request);
            request.is_compared = true;
            states.push((None, earlier));
        }
        let known = known.filter(|known| states.is_empty() && known.repository.roots.is_empty());
        let mut today = known.map_or_else(|| Workspace::open(request), Ok)?;
        today.options.is_for_edit = false;
        if matches!(against, Against::BySettings) {
            let around = today.projects_of_paths()?;
            let projects = today.projects().into_iter().chain(&around);
            for state in
                BTreeSet::from_iter(projects.filter_map(|project| project.settings.file.against.as_ref()))
            {
                states.push((Some(state.clone()), named(state, today.request())?));
            }
        }
        let mut earlier = Vec::new();
        for (setting, state) in states {
            let pending = Options { also_wanted: today.clusters_read(), ..today.options.clone() }
                .find_as_of(state.files)?;
            let wanted = pending.wanted_clusters();
            let workspace = pending.read(&wanted)?;
            if workspace.repository.has_ours && !today.repository.has_ours {
                today = Options { had_ours: true, ..today.options }.open(today.files)?;
            }
            today = today.with_clusters(wanted)?;
            today.repository.blame_what_was_ours(&workspace.repository);
            let is_whole = !workspace.notes().iter().any(|note| matches!(note, Note::Failure(_)));
            ensure!(is_whole, "--against: the earlier state could not be read");
            earlier.push((setting, workspace));
        }
        earlier.iter_mut().for_each(|(_, state)| compare::prepare(state, &mut today));
        Ok(Self { today, earlier })
    }

    /// Takes a state that is compared with no other.
    pub fn of(today: Workspace) -> Self {
        Self { today, earlier: Vec::new() }
    }

    /// Applies every rule.
    pub fn run(&self, known: &Known) -> Result<Outcome<'_>> {
        let mut notes = self.today.notes().to_vec();
        let mut more = remote::entries(&self.today)?;
        let mut destructive = Vec::new();
        let mut denies_a_warning = false;
        let mut note_denial =
            |finding: &Finding<'_, '_>| denies_a_warning |= finding.project.settings.denies_warnings();
        for (setting, earlier) in &self.earlier {
            let is_compared =
                |project: &Project| setting.is_none() || project.settings.file.against == *setting;
            let mut hazards = Hazards::between(earlier, &self.today, &is_compared);
            hazards.destructive.retain_mut(|entry| {
                earlier.settle(entry, &mut |finding| {
                    note_denial(&finding);
                    true
                })
            });
            more.extend(hazards.forbidden);
            destructive.extend(hazards.destructive);
            notes.extend(hazards.notes);
        }

        let mut baselines = Baselines::open(known, &self.today)?;
        let mut offers = Offers::new(&self.today);
        let mut baselined = 0;
        let mut report = self.today.report_keeping(more, &mut |mut finding| {
            if baselines.covers(&finding) {
                baselined += 1;
                return false;
            }
            note_denial(&finding);
            offers.offer(&mut finding);
            true
        });
        report.summary.baselined = baselined;
        if !destructive.is_empty() {
            report.entries.extend(destructive);
            merge_roots(&mut report);
        }
        let is_empty = report.entries.is_empty() && baselined == 0 && !self.today.has_documents(&report);
        let is_whole = !notes.iter().any(|note| matches!(note, Note::Failure(_)));
        match known {
            Known::RecordedIn(_) if is_whole && !is_empty => notes.extend(baselines.write()?),
            Known::RecordedIn(_) => {}
            _ => notes.extend(baselines.mended()),
        }
        Ok(Outcome { fails: report.summary.errors > 0 || denies_a_warning, report, is_empty, notes })
    }
}

impl Workspace {
    /// Returns the findings of some [sections](Self::sections), less those that the settings or their baseline leave out.
    pub fn report_on(&self, sections: &[InputId]) -> Result<Vec<Entry<'_>>> {
        let mut baselines = Baselines::open(&Known::BySettings, self)?;
        let mut offers = Offers::new(self);
        Ok(self.entries_of(sections, &mut |mut finding| {
            offers.offer(&mut finding);
            !baselines.covers(&finding)
        }))
    }
}
