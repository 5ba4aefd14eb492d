//! One finding's fix, with all that must change beside it.

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
    sync::Arc,
};

use blanketops_contract::{
    Rule,
    check::{Fix, TextEdit},
};
use serde_json::{Value, json};

use super::{
    Offers,
    amendments::{Amendment, Move, Rename},
    offers::is_about_one_value,
    proof::{Intentions, meaning, subject_name},
};
use crate::{
    data::data_of,
    files::File,
    findings::{Finding, Workspace},
    repository::DocumentId,
};

/// The edits of a step are all made, or all declined.
pub struct Step {
    /// The finding's file, resource, rule and field, which outlast other edits.
    pub key: (PathBuf, String, Rule, String),
    /// The finding's place today.
    pub place: String,
    /// The edits of the file that has the mistake. A key that only patches have is moved by the amendments alone.
    pub own: Option<(PathBuf, Arc<Fix>)>,
    pub amendments: BTreeSet<Amendment>,
    pub rename: Rename,
    /// What it is meant to do to each rendered resource that has the finding.
    pub intents: Vec<(DocumentId, Intent)>,
    /// The resources that have the finding.
    pub subjects: Vec<String>,
    /// Whether it makes something readable, and so may bring to light what lay behind that.
    pub reveals: bool,
}

pub enum Intent {
    /// A misspelled key gets its right name.
    Rename(Move),
    /// A field gets another value.
    Set { pointer: String, value: Value },
    /// It only changes a spelling.
    Nothing,
}

/// Gathers the steps of one round.
pub struct Planner<'w> {
    workspace: &'w Workspace,
    offers: Offers<'w>,
    takes_guesses: bool,
    pub steps: Vec<Step>,
    /// The position of the step for each place and field of a source. Several roots may have one finding.
    planned: HashMap<(String, String), usize>,
    made_from: Option<HashMap<(File, usize), Vec<DocumentId>>>,
}

impl<'w> Planner<'w> {
    pub fn new(workspace: &'w Workspace, takes_guesses: bool) -> Self {
        Self {
            workspace,
            offers: Offers::new(workspace),
            takes_guesses,
            steps: Vec::new(),
            planned: HashMap::new(),
            made_from: None,
        }
    }

    pub fn add(&mut self, finding: &Finding<'_, '_>) {
        let own = self.offers.fix_for(finding).filter(|(path, _)| self.workspace.is_editable(path));
        let Some(fix) = own.as_ref().map(|(_, fix)| fix).or(finding.checked_fix.as_ref()).cloned() else {
            return;
        };
        if !(fix.is_safe || self.takes_guesses) || !self.workspace.is_editable(finding.file) {
            return;
        }
        let source = self.workspace.repository.file(own.as_ref().map_or(finding.file, |(path, _)| path));
        let unproven = source.filter(|&file| finding.document.is_none() || !self.workspace.can_prove(file));
        if unproven.is_some_and(|file| own.is_none() || !self.offers.is_harmless(&fix, finding.entry, file)) {
            return;
        }
        let violation = &finding.entry.violation;
        let subject = subject_name(finding.entry.subject.as_deref());
        let step = Step {
            key: (finding.file.to_owned(), subject.clone(), violation.rule, violation.path.to_string()),
            place: finding.entry.place.to_string(),
            own,
            amendments: BTreeSet::new(),
            rename: Rename::default(),
            intents: Vec::new(),
            subjects: vec![subject],
            reveals: is_about_one_value(violation.rule)
                || matches!(violation.rule, Rule::Syntax | Rule::UnknownKind),
        };
        match finding.document {
            Some(rendered) => self.add_rendered(step, rendered, finding, &fix),
            None => self.steps.push(step),
        }
    }

    fn add_rendered(&mut self, mut step: Step, rendered: DocumentId, finding: &Finding<'_, '_>, fix: &Fix) {
        let (intent, rename) = intent_of(finding, fix);
        step.amendments = self.amendments(rendered, &rename);
        if step.own.is_none() && step.amendments.is_empty() {
            return;
        }
        step.intents.push((rendered, intent));
        step.rename = rename;
        let position =
            *self.planned.entry((step.place.clone(), step.key.3.clone())).or_insert(self.steps.len());
        match self.steps.get_mut(position) {
            Some(earlier) => {
                earlier.amendments.extend(step.amendments);
                earlier.intents.extend(step.intents);
                earlier.subjects.extend(step.subjects);
            }
            None => self.steps.push(step),
        }
    }

    /// If the resource's own document changes, the patches of every root that has it must follow.
    fn amendments(&mut self, rendered: DocumentId, rename: &Rename) -> BTreeSet<Amendment> {
        let repository = &self.workspace.repository;
        let mut amendments = BTreeSet::new();
        let mut all_rendered = vec![rendered];
        if let Some(origin) = repository.origin(rendered) {
            amendments.extend(rename.amend_document(&origin.file, origin.document, origin.data()));
            if !amendments.is_empty() {
                let made_from = self.made_from.get_or_insert_with(|| repository.documents_by_origin());
                all_rendered =
                    made_from.get(&(origin.file.clone(), origin.document)).cloned().unwrap_or_default();
            }
        }
        for patch in all_rendered.into_iter().flat_map(|rendered| repository.patches_of(rendered)) {
            amendments.extend(rename.amend_patch(&patch));
        }
        amendments.retain(|amendment| self.workspace.can_prove(&amendment.file));
        amendments
    }
}

/// `fix` is the one for the source file. If a base has `size` and a patch `sise`, the rendered resource has both keys
/// and so no fix of its own.
fn intent_of(finding: &Finding<'_, '_>, fix: &Fix) -> (Intent, Rename) {
    let pointer = finding.entry.violation.path.to_pointer();
    if finding.entry.violation.rule == Rule::UnknownField
        && let Some((parent, _)) = pointer.rsplit_once('/')
        && let [edit] = &fix.edits[..]
    {
        let moved =
            Move { to: format!("{parent}/{}", edit.replacement.trim_matches(['"', '\''])), from: pointer };
        return (Intent::Rename(moved.clone()), Rename { moves: vec![moved], ..Rename::default() });
    }
    let text = finding.checked.input.text();
    let fixed = finding.checked_fix.as_ref().and_then(|fix| TextEdit::applied(&fix.edits, text));
    let Some(after) = fixed.as_deref().map(data_of) else { return (Intent::Nothing, Rename::default()) };
    let rename = Rename::between(&data_of(text), &after);
    match after.pointer(&pointer) {
        Some(value) if rename.moves.is_empty() => (Intent::Set { value: value.clone(), pointer }, rename),
        _ => (Intent::Nothing, rename),
    }
}

/// Where a resource has a key under a wrong and the right name, either value may be the one that counts afterwards.
pub fn intentions(steps: &[&Step], workspace: &Workspace) -> Intentions {
    let mut intended = HashMap::<_, [Value; 2]>::new();
    for (rendered, intent) in steps.iter().flat_map(|step| &step.intents) {
        let as_rendered = || [(); 2].map(|()| data_of(workspace.repository.document(*rendered).text()));
        let [overriding, yielding] = intended.entry(*rendered).or_insert_with(as_rendered);
        match intent {
            Intent::Set { pointer, value } => {
                [overriding, yielding].into_iter().for_each(|data| put(data, pointer, value.clone()))
            }
            Intent::Rename(Move { from, to }) => {
                if let Some(value) = take(overriding, from) {
                    put(overriding, to, value);
                }
                take(yielding, from);
            }
            Intent::Nothing => {}
        }
    }
    intended.into_iter().map(|(id, variants)| (id, variants.iter().map(meaning).collect())).collect()
}

fn take(data: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, key) = pointer.rsplit_once('/')?;
    data.pointer_mut(parent)?.as_object_mut()?.remove(&unescaped(key))
}

/// Adds the mappings on the way.
fn put(data: &mut Value, pointer: &str, value: Value) {
    if let Some(place) = data.pointer_mut(pointer) {
        *place = value;
    } else if let Some((parent, key)) = pointer.rsplit_once('/') {
        match data.pointer_mut(parent).and_then(Value::as_object_mut) {
            Some(entries) => _ = entries.insert(unescaped(key), value),
            None => put(data, parent, json!({unescaped(key): value})),
        }
    }
}

fn unescaped(token: &str) -> String {
    token.replace("~1", "/").replace("~0", "~")
}
