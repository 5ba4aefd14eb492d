//! A plan as people read it: the counts, then what cannot be undone, and the same change in many clusters once.

use std::collections::{BTreeMap, BTreeSet};

use blanketops_contract::{
    delivery::Action,
    text::{counted, printable},
};
use blanketops_contract_workspace::plan::{Change, ChangeAction, Effect, FieldChange, Plan, Unplanned};
use serde_json::Value;

use crate::output;

/// How many clusters or namespaces are named in one line.
const MAX_NAMES: usize = 8;
const EVIDENCE: &str = "The platform's effects were read in its source. No controller was run.";

pub struct Outline {
    pub sections: Vec<Section>,
    pub notes: Vec<&'static str>,
    pub counts: String,
}

/// What happens alike in some clusters. Its texts are printable.
pub struct Section {
    pub heading: String,
    pub destroys: bool,
    pub lines: Vec<Line>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    /// A space goes with a line that only adds to the one before.
    pub sign: char,
    pub text: String,
}

/// A change or an effect, whichever cluster and namespace it is in.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    step: Step,
    deletes: bool,
    reason: Option<String>,
    kind: &'static str,
    name: String,
    via: Option<&'static str>,
    details: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Change(ChangeAction),
    Effect { is_indirect: bool, action: Action },
}

#[derive(Default)]
struct Places<'p> {
    clusters: BTreeSet<&'p str>,
    namespaces: BTreeSet<&'p str>,
}

impl Outline {
    pub fn of(plan: &Plan) -> Self {
        let mut items = BTreeMap::<Item, Places<'_>>::new();
        let mut steps = Vec::new();
        for cluster in &plan.clusters {
            let changes =
                cluster.changes.iter().map(|change| (Item::of_change(change), Some(&change.namespace)));
            let effects =
                cluster.effects.iter().map(|effect| (Item::of_effect(effect), effect.namespace.as_ref()));
            for (item, namespace) in changes.chain(effects) {
                steps.push((item.step, item.deletes));
                let places = items.entry(item).or_default();
                places.clusters.insert(&cluster.name);
                places.namespaces.extend(namespace.map(String::as_str));
            }
        }
        let mut grouped = BTreeMap::<_, (Vec<_>, Option<String>)>::new();
        for (item, places) in items {
            let (lines, last_reason) = grouped.entry((!item.deletes, places.clusters)).or_default();
            // A reason stands once, above all the resources that share it.
            if item.reason != *last_reason {
                lines.extend(item.reason.iter().flat_map(|reason| reason.split("; ")).map(comment));
                last_reason.clone_from(&item.reason);
            }
            lines.extend(item.lines(&places.namespaces));
        }
        let sections = grouped.into_iter().map(|((is_harmless, clusters), (lines, _))| Section {
            heading: format!("{} {}", if is_harmless { "In" } else { "Destroyed in" }, listed(&clusters)),
            destroys: !is_harmless,
            lines,
        });
        let has_effects = plan.clusters.iter().any(|cluster| !cluster.effects.is_empty());
        let notes = plan.notes.iter().copied().chain(has_effects.then_some(EVIDENCE)).collect();
        let (destroying, harmless): (Vec<_>, Vec<_>) = sections.partition(|section| section.destroys);
        let doubtful = [
            Section::of_files("Changed, with effects that are not known", &plan.unknown),
            Section::of_files("Changed, and will not arrive", &plan.undelivered),
        ];
        let sections = destroying.into_iter().chain(doubtful.into_iter().flatten()).chain(harmless).collect();
        let charts = BTreeSet::from_iter(plan.undelivered.iter().map(|own| &own.file)).len();
        let mut counts = match plan.unknown.len() {
            0 if steps.is_empty() && charts > 0 => "Plan: nothing changes yet.".to_owned(),
            0 => counts(&steps),
            files if steps.is_empty() => format!(
                "Plan: nothing is known to change, but {} could not be planned.",
                counted(files, "changed file")
            ),
            files => format!("{} {} could not be planned.", counts(&steps), counted(files, "changed file")),
        };
        if charts > 0 {
            counts += &format!(" The changes to {} will not arrive.", counted(charts, "chart"));
        }
        Self { sections, notes, counts }
    }
}

impl Section {
    fn of_files(heading: &str, files: &[Unplanned]) -> Option<Self> {
        let line = |own: &Unplanned| Line {
            sign: '!',
            text: printable(&format!("{}: {}", own.file, own.reason)).into_owned(),
        };
        (!files.is_empty()).then(|| Self {
            heading: heading.to_owned(),
            destroys: true,
            lines: files.iter().map(line).collect(),
        })
    }
}

impl Item {
    fn of_change(change: &Change) -> Self {
        let mut details: Vec<_> = match change.action {
            ChangeAction::Remove => Vec::new(),
            ChangeAction::Add => {
                change.fields.iter().map(|field| format!("{}: {}", field.path, shown(&field.after))).collect()
            }
            _ => change.fields.iter().map(difference).collect(),
        };
        details.extend(change.consequence.iter().flat_map(|text| text.split(". ")).map(str::to_owned));
        details.extend(change.note.clone());
        Self {
            step: Step::Change(change.action),
            deletes: change.deletes,
            reason: change.reason.clone(),
            kind: change.kind,
            name: change.name.clone(),
            via: None,
            details,
        }
    }

    fn of_effect(effect: &Effect) -> Self {
        let step = Step::Effect { is_indirect: effect.via.is_some(), action: effect.action };
        Self {
            step,
            deletes: effect.action == Action::Delete,
            reason: None,
            kind: effect.kind,
            name: effect.name.clone(),
            via: effect.via,
            details: Vec::from_iter(effect.note.clone()),
        }
    }

    fn lines(&self, namespaces: &BTreeSet<&str>) -> Vec<Line> {
        let Self { kind, name, .. } = self;
        let mut title = match Vec::from_iter(namespaces)[..] {
            [] => format!("{kind} {name}"),
            [only] => format!("{kind} {only}/{name}"),
            _ => format!("{kind} {name} in {}", listed(namespaces)),
        };
        title += match self.step {
            Step::Change(ChangeAction::Replace) => " is replaced",
            Step::Change(ChangeAction::Move) => " moves to another owner",
            Step::Change(ChangeAction::Remove) if !self.deletes => {
                " is no longer delivered, and stays in the cluster"
            }
            _ => "",
        };
        if let Step::Effect { action, .. } = self.step {
            let behind = if action == Action::Leave { " behind" } else { "" };
            let via = self.via.map(|via| format!(" ({via})")).unwrap_or_default();
            title = format!("the platform will {action} {title}{behind}{via}");
        }
        let details =
            self.details.iter().map(|detail| Line { sign: ' ', text: format!("  {}", printable(detail)) });
        [Line { sign: self.sign(), text: printable(&title).into_owned() }]
            .into_iter()
            .chain(details)
            .collect()
    }

    fn sign(&self) -> char {
        match self.step {
            _ if self.deletes => '-',
            Step::Change(ChangeAction::Add) | Step::Effect { action: Action::Create, .. } => '+',
            Step::Change(ChangeAction::Remove) | Step::Effect { action: Action::Leave, .. } => '!',
            _ => '~',
        }
    }
}

fn comment(clause: &str) -> Line {
    let mut letters = clause.chars();
    let first = letters.next().map(|letter| letter.to_ascii_uppercase());
    Line {
        sign: '#',
        text: printable(&format!("{}{}.", String::from_iter(first), letters.as_str())).into_owned(),
    }
}

fn difference(field: &FieldChange) -> String {
    format!("{}: {} → {}", field.path, shown(&field.before), shown(&field.after))
}

/// Credentials are masked before the quotes and escapes of JSON could hide them.
fn shown(value: &Value) -> String {
    let mut value = value.clone();
    output::mask_strings(&mut value);
    if value.is_null() { "unset".to_owned() } else { value.to_string() }
}

fn listed(names: &BTreeSet<&str>) -> String {
    let first: Vec<_> = names.iter().take(MAX_NAMES).map(|name| printable(name)).collect();
    match names.len() - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// Each step comes with whether it deletes.
fn counts(steps: &[(Step, bool)]) -> String {
    if steps.is_empty() {
        return "No changes.".to_owned();
    }
    let changes = |action| steps.iter().filter(|(step, _)| *step == Step::Change(action)).count();
    let [add, change, remove] = [ChangeAction::Add, ChangeAction::Change, ChangeAction::Remove].map(changes);
    let mut line = format!("Plan: {add} to add, {change} to change, {remove} to remove");
    for (action, verb) in [(ChangeAction::Move, "move"), (ChangeAction::Replace, "replace")] {
        if changes(action) > 0 {
            line += &format!(", {} to {verb}", changes(action));
        }
    }
    line += ".";
    let deleted = steps.iter().filter(|(step, deletes)| *deletes && matches!(step, Step::Change(_))).count();
    if deleted + remove > 0 {
        line += &format!(" That deletes {}.", counted(deleted, "resource"));
    }
    let [create, update, delete, leave] = [Action::Create, Action::Update, Action::Delete, Action::Leave]
        .map(|wanted| {
            steps
                .iter()
                .filter(|(step, _)| matches!(step, Step::Effect { action, .. } if *action == wanted))
                .count()
        });
    if create + update + delete + leave > 0 {
        line += &format!(
            " The platform will create {create}, update {update}, delete {delete} and leave {leave}."
        );
    }
    line
}
