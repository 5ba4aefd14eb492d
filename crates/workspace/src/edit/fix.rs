//! `--fix`: applies fixes round after round, as one mistake can hide another. Each round is proven before the next.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use blanketops_contract::check::{Fix, Input, TextEdit};

use super::{
    Draft, amendments,
    proof::{About, Faults, Harm, Proof},
    steps::{Planner, Step, intentions},
};
use crate::{
    compare::{Baselines, Known},
    discover::Request,
    files::Files,
    findings::Workspace,
};

/// No document needs this many rounds. The limit only stops fixes that would undo each other.
const MAX_ROUNDS: usize = 25;
/// How often a round renders again to find the fixes at fault. After that, all that could be are declined.
const MAX_TRIALS: usize = 64;

/// What `--fix` would do.
#[derive(Default)]
pub struct Fixed {
    /// The new texts.
    pub draft: Draft,
    /// How many findings they mend.
    pub count: usize,
    /// Why each of the other fixes is not made, as a sentence.
    pub declined: Vec<String>,
    /// The workspace with the new texts, if it is at hand.
    pub outcome: Option<Workspace>,
}

/// Which fixes are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Fixing {
    /// The safe ones.
    Safe,
    /// The guesses too.
    WithGuesses,
    /// The safe ones that change only the files that were asked for. An editor that saves one file saves no patch with it.
    SafeWithinPaths,
}

/// Works out the wanted fixes of the findings that no baseline knows.
pub fn fix(request: Request, files: Files, known: &Known, fixing: Fixing) -> Result<Fixed> {
    let mut workspace = super::open(request, files)?;
    let mut fixed = Fixed::default();
    let mut declined = HashSet::new();
    for _ in 0..MAX_ROUNDS {
        let (mut steps, faults) = plan(&workspace, known, fixing == Fixing::WithGuesses)?;
        if fixing == Fixing::SafeWithinPaths {
            steps.retain(|step| step.amendments.iter().all(|own| workspace.is_editable(&own.file.path)));
        }
        steps.retain(|step| !declined.contains(&step.key));
        // What cannot be read comes first, so that the other fixes are judged with every error in sight.
        if steps.iter().any(|step| step.reveals) {
            steps.retain(|step| step.reveals);
        }
        if steps.is_empty() {
            fixed.outcome = Some(workspace);
            break;
        }
        workspace.forget_findings();
        let round = Round::new(&workspace, &fixed.draft, &steps, faults);
        if round.steps.is_empty() {
            break;
        }
        let Verdict { accepted, refused, proven } = round.sort_out()?;
        fixed.count += accepted.len();
        for (step, why) in refused {
            let sentence =
                format!("{}: the fix for `{}` was declined, because {why}", step.place, step.key.2);
            fixed.declined.push(sentence);
            declined.insert(step.key.clone());
        }
        match proven {
            Some((draft, next)) => (fixed.draft, workspace) = (draft, next),
            None => workspace = workspace.reopen(workspace.files.clone())?,
        }
    }
    Ok(fixed)
}

fn plan(workspace: &Workspace, known: &Known, takes_guesses: bool) -> Result<(Vec<Step>, Faults)> {
    let mut baselines = Baselines::open(known, workspace)?;
    let mut planner = Planner::new(workspace, takes_guesses);
    let mut faults = Faults::default();
    workspace.report_keeping(Vec::new(), &mut |finding| {
        faults.add(&finding);
        if !baselines.covers(&finding) {
            planner.add(&finding);
        }
        false
    });
    Ok((planner.steps, faults))
}

struct Round<'r> {
    today: &'r Workspace,
    draft: &'r Draft,
    proof: Proof<'r>,
    steps: Vec<&'r Step>,
    inputs: HashMap<&'r std::path::Path, &'r Input<'static>>,
}

#[derive(Default)]
struct Verdict<'r> {
    accepted: Vec<&'r Step>,
    refused: Vec<(&'r Step, String)>,
    /// The draft with the accepted steps, and its workspace.
    proven: Option<(Draft, Workspace)>,
}

impl<'r> Round<'r> {
    /// Of several fixes that overlap in a text, one is taken now, and the others in a later round.
    fn new(today: &'r Workspace, draft: &'r Draft, steps: &'r [Step], faults: Faults) -> Self {
        let mut inputs: HashMap<_, _> = today.plain_files().collect();
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        let mut taken = Vec::new();
        for step in steps {
            match &step.own {
                Some((path, fix)) => by_file.entry(path.as_path()).or_default().push((step, &**fix)),
                None => taken.push(step),
            }
        }
        for (path, of_file) in by_file {
            if let Some(file) = today.repository.file(path) {
                inputs.insert(path, &file.input);
            }
            let Some(input) = inputs.get(path) else { continue };
            let applicable = input.applicable(of_file.iter().map(|(_, fix)| *fix));
            let mut firsts: HashSet<_> = applicable.iter().map(|fix| first_edit(&fix.edits)).collect();
            let chosen = of_file.iter().filter(|(_, fix)| firsts.remove(&first_edit(&fix.edits)));
            taken.extend(chosen.map(|(step, _)| *step));
        }
        let proof = Proof::new(today, taken.iter().any(|step| !step.reveals).then_some(faults));
        Self { today, draft, proof, steps: taken, inputs }
    }

    /// Tries all the steps together, and then smaller and smaller batches of those that may be at fault.
    fn sort_out(&self) -> Result<Verdict<'r>> {
        let mut verdict = Verdict::default();
        let mut batches = vec![self.steps.clone()];
        let mut trials = 0;
        while let Some(batch) = batches.pop() {
            let together = [&verdict.accepted[..], &batch].concat();
            let draft = self.draft_with(&together);
            let proposed = self.today.reopen(draft.over(&self.today.files))?;
            let harms = self.proof.harms(&proposed, &intentions(&together, self.today))?;
            trials += 1;
            if harms.is_empty() {
                verdict.accepted = together;
                verdict.proven = Some((draft, proposed));
                continue;
            }
            let blamed = self.blame(&batch, &harms);
            let mut suspects = Vec::new();
            let mut others = Vec::new();
            for (step, blame) in batch.into_iter().zip(blamed) {
                match blame {
                    Some((harm, is_alone)) if is_alone || trials >= MAX_TRIALS => {
                        let words: Vec<_> =
                            step.rename.old_words().chain(step.key.3.rsplit('.').next()).collect();
                        verdict.refused.push((step, harm.explained(&words, self.today)));
                    }
                    Some(_) => suspects.push(step),
                    None => others.push(step),
                }
            }
            let second_half = suspects.split_off(suspects.len() / 2);
            batches.extend([second_half, suspects, others].into_iter().filter(|batch| !batch.is_empty()));
        }
        Ok(verdict)
    }

    fn draft_with(&self, steps: &[&Step]) -> Draft {
        let mut draft = self.draft.clone();
        let mut by_file = BTreeMap::<_, Vec<&Fix>>::new();
        for (path, fix) in steps.iter().filter_map(|step| step.own.as_ref()) {
            by_file.entry(path.as_path()).or_default().push(fix);
        }
        for (path, fixes) in by_file {
            let edits = Fix::combined_edits(fixes);
            draft.apply(path, self.inputs[path].name(), self.inputs[path].text(), &edits);
        }
        let amendments = steps.iter().flat_map(|step| &step.amendments).collect();
        amendments::apply(&amendments, None, self.today, &mut draft);
        draft
    }

    /// For each step, a harm that it may have done, and whether no other step could have.
    fn blame<'h>(&self, batch: &[&Step], harms: &'h [Harm]) -> Vec<Option<(&'h Harm, bool)>> {
        let mut by_subject = HashMap::<_, Vec<_>>::new();
        let mut by_document = HashMap::<_, Vec<_>>::new();
        for (position, step) in batch.iter().enumerate() {
            for subject in step.subjects.iter().collect::<HashSet<_>>() {
                by_subject.entry(subject).or_default().push(position);
            }
            for (rendered, _) in &step.intents {
                by_document.entry(*rendered).or_default().push(position);
            }
        }
        let mut blamed = vec![None; batch.len()];
        let mut unexplained = None;
        for harm in harms {
            let suspects = match &harm.about {
                About::Subject(subject) => by_subject.get(subject),
                About::Document(rendered) => by_document.get(rendered),
                About::Root(_) => None,
            };
            for &position in suspects.into_iter().flatten() {
                blamed[position] = Some((harm, suspects.is_some_and(|suspects| suspects.len() == 1)));
            }
            unexplained = unexplained.or(suspects.is_none().then_some(harm));
        }
        if blamed.iter().all(Option::is_none) {
            blamed.fill(unexplained.map(|harm| (harm, batch.len() == 1)));
        }
        blamed
    }
}

fn first_edit(edits: &[TextEdit]) -> Option<(usize, &str)> {
    edits.first().map(|edit| (edit.bytes.start, edit.replacement.as_str()))
}
