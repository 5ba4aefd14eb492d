//! `--render`: checks what each cluster will get, and places each finding in the file that a person must change.
//!
//! `roots` finds what to render, `renderer` runs kustomize or helm, `pieces` cuts their output into resources, and
//! `blame` and `templates` lead from a rendered field back to its source. Only `renderer` starts a program.

mod blame;
mod charts;
mod files;
mod flux;
mod layers;
mod patches;
mod pieces;
mod renderer;
mod roots;
mod templates;
#[cfg(test)]
mod tests;
mod variables;

use std::{
    collections::{BTreeSet, HashMap},
    ptr,
    rc::Rc,
    sync::Arc,
};

use anyhow::{Result, ensure};
use blanketops_contract::{
    FieldPath, Rule, Violation,
    check::{Checker, Entry, Input, Role},
    text::printable,
};
use files::Files;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pieces::Piece;
use roots::{Obstacle, Plan, Root};
pub use roots::{has_roots_of_ours, take_sources_as_fragments};

use crate::{
    inputs::{File, Selection, Set, paths},
    process,
};

pub struct Rendering {
    files: Files,
    plan: Plan,
    file_count: usize,
    /// What each rendered input was made from.
    pieces: HashMap<*const Input<'static>, Piece>,
    /// The findings that are not the checker's.
    notices: Vec<Entry<'static>>,
    left_out: BTreeSet<String>,
}

impl Rendering {
    /// Finds the roots, and leaves in `found` the files that belong to none.
    pub fn plan(selection: &Selection, found: &mut Vec<File>) -> Result<Self> {
        let (files, file_count) = (Files::new(selection.naming.clone()), found.len());
        let plan = Plan::of(selection, found, &files)?;
        found.retain(|file| !plan.covers(&paths::real(&file.path)));
        Ok(Self {
            files,
            plan,
            file_count,
            pieces: HashMap::new(),
            notices: Vec::new(),
            left_out: BTreeSet::new(),
        })
    }

    /// Renders the roots, and returns their sets after that of the plain files.
    pub fn run(
        &mut self,
        selection: &Selection,
        checker: &Checker,
        plain: Vec<Input<'static>>,
    ) -> Result<Vec<Set>> {
        let rendered = self.render(selection)?;
        let encrypted =
            self.plan.encrypted.iter().flat_map(|path| pieces::of_plain_file(self.files.get(path))).collect();
        let mut sets = vec![self.set(Vec::new(), checker, plain, encrypted)];
        for roots in self.plan.sets.clone() {
            let names: Vec<_> = roots.iter().map(|root| root.name.clone()).collect();
            let pieces = names.iter().filter_map(|name| rendered.get(name)).flatten().cloned().collect();
            // What a missing root holds is not known, so the others' references to it cannot be judged.
            let is_partial = names.iter().any(|name| self.has_left_out(name));
            let checker = checker.clone().ignore(
                is_partial.then_some([Rule::MissingReference, Rule::OrphanResource]).into_iter().flatten(),
            );
            let checker = roots
                .iter()
                .find_map(|root| root.namespace())
                .into_iter()
                .fold(checker, Checker::default_namespace);
            sets.push(self.set(names, &checker, Vec::new(), pieces));
        }
        self.find_repeated_keys(checker);
        Ok(sets)
    }

    fn render(&mut self, selection: &Selection) -> Result<HashMap<String, Vec<Piece>>> {
        let (mut wanted, mut jobs) = (Vec::new(), Vec::new());
        for root in self.plan.roots() {
            match root
                .obstacle
                .as_ref()
                .filter(|obstacle| !selection.remote || !matches!(obstacle, Obstacle::Network(_)))
            {
                Some(obstacle) => self.leave_out(&root, obstacle),
                None => {
                    jobs.push(root.job(&self.files));
                    wanted.push(root);
                }
            }
        }
        process::stop_on_interrupt()?;
        let style = ProgressStyle::with_template("rendering {bar:30} {pos}/{len} roots")?;
        let progress =
            ProgressBar::new(jobs.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let (limit, remote) = (selection.render_limit, selection.remote);
        let outcomes =
            selection.in_parallel(&jobs, |job| job.run(limit, remote).inspect(|_| progress.inc(1)))?;
        ensure!(!process::was_interrupted(), "interrupted");

        let mut rendered = HashMap::new();
        for (root, outcome) in wanted.into_iter().zip(outcomes) {
            match outcome? {
                Ok(output) => {
                    _ = rendered.insert(
                        root.name.clone(),
                        pieces::of_output(&output, &root, &selection.settings.file.variables),
                    )
                }
                Err(reason) => {
                    let reason = reason.replace(&format!("{}/", selection.base.display()), "");
                    self.leave_out(&root, &Obstacle::Broken(reason));
                }
            }
        }
        Ok(rendered)
    }

    fn leave_out(&mut self, root: &Root, obstacle: &Obstacle) {
        let name = &root.name;
        let (rule, message, help) = match obstacle {
            Obstacle::Broken(reason) => {
                (Rule::RenderFailed, format!("`{name}` does not build: {reason}"), None)
            }
            Obstacle::Network(what) => (
                Rule::RenderSkipped,
                format!("`{name}` was not checked, because `{what}` needs the network"),
                Some("pass `--remote`, or keep a copy in the repository"),
            ),
            Obstacle::InflatesCharts => (
                Rule::RenderSkipped,
                format!(
                    "`{name}` was not checked, because `helmCharts` makes kustomize run a program and write to the checkout"
                ),
                Some("render it yourself, and pipe the result to `blanketops check -`"),
            ),
        };
        let mut entry = Entry::new(
            Violation::new(rule, FieldPath::default(), printable(&message)),
            root.place(&self.files),
        );
        (entry.violation.help, entry.roots) = (help.map(str::to_owned), vec![name.clone()]);
        self.notices.push(entry);
        self.left_out.insert(name.clone());
    }

    fn set(
        &mut self,
        roots: Vec<String>,
        checker: &Checker,
        mut inputs: Vec<Input<'static>>,
        pieces: Vec<Piece>,
    ) -> Set {
        let first = inputs.len();
        for piece in &pieces {
            let of_chart = piece
                .root
                .as_ref()
                .and_then(|root| root.namespace())
                .map(|namespace| checker.clone().default_namespace(namespace));
            inputs.push(of_chart.as_ref().unwrap_or(checker).read("<rendered>", piece.source(), Role::Found));
        }
        let inputs: &'static [Input<'static>] = inputs.leak();
        for (input, piece) in inputs[first..].iter().zip(pieces) {
            self.notices.extend(piece.problems.iter().map(|problem| checker.entry(input, problem.clone())));
            self.pieces.insert(input, piece);
        }
        Set { roots, checker: checker.clone(), inputs }
    }

    fn find_repeated_keys(&mut self, checker: &Checker) {
        let mut by_file = HashMap::new();
        let roots = self.plan.roots();
        for root in &roots {
            for path in root.sources.iter().filter(|path| paths::is_manifest(path)) {
                let repeats =
                    by_file.entry(path).or_insert_with(|| checker.repeated_keys(self.files.get(path).input));
                for mut entry in repeats.iter().cloned() {
                    entry.roots = vec![root.name.clone()];
                    self.notices.push(entry);
                }
            }
        }
    }

    /// Adds what rendering found to the checker's entries, less those that follow from it, and places them all.
    pub fn complete(&self, entries: &mut Vec<Entry<'static>>) {
        entries.retain(|entry| {
            !self.piece_of(entry.place.input).is_some_and(|piece| piece.explains(&entry.violation))
        });
        entries.extend(self.notices.iter().cloned());
        self.place(entries);
    }

    /// Moves the entries that are in rendered text to its sources.
    pub fn place(&self, entries: &mut [Entry<'static>]) {
        for entry in entries {
            if let Some(related) = &mut entry.related
                && let Some(piece) = self.piece_of(related.input)
            {
                *related = piece.source_of(related, &pieces::path_at(related), &self.files);
            }
            if let Some(piece) = self.piece_of(entry.place.input) {
                entry.place = piece.source_of(&entry.place, &entry.violation.path, &self.files);
                entry.fix = None;
                entry.roots = piece.root.iter().map(|root: &Rc<Root>| root.name.clone()).collect();
                entry.subject.iter_mut().for_each(|subject| Arc::make_mut(subject).origin = None);
            }
        }
    }

    fn piece_of(&self, input: &Input<'static>) -> Option<&Piece> {
        self.pieces.get(&ptr::from_ref(input))
    }

    pub fn notices(&self) -> &[Entry<'static>] {
        &self.notices
    }

    pub fn has_left_out(&self, root: &str) -> bool {
        self.left_out.contains(root)
    }

    pub fn file_count(&self) -> usize {
        self.file_count
    }
}
