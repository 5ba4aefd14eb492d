//! A plan as people read it: what destroys first, and the same change in many clusters once.

use std::collections::{BTreeMap, BTreeSet};

use blanketops_contract::{
    delivery::Action,
    text::{counted, printable},
};
use blanketops_contract_workspace::plan::{Change, ChangeAction, Effect, FieldChange, Plan};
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
                steps.push(item.step);
                let places = items.entry(item).or_default();
                places.clusters.insert(&cluster.name);
                places.namespaces.extend(namespace.map(String::as_str));
            }
        }
        let mut grouped = BTreeMap::<_, Vec<_>>::new();
        for (item, places) in items {
            let is_harmless = item.step.sign() != '-';
            grouped.entry((is_harmless, places.clusters)).or_default().extend(item.lines(&places.namespaces));
        }
        let sections = grouped.into_iter().map(|((is_harmless, clusters), lines)| Section {
            heading: format!("{} {}", if is_harmless { "In" } else { "Destroyed in" }, listed(&clusters)),
            destroys: !is_harmless,
            lines,
        });
        let has_effects = plan.clusters.iter().any(|cluster| !cluster.effects.is_empty());
        let notes = plan.notes.iter().copied().chain(has_effects.then_some(EVIDENCE)).collect();
        let unknown = plan.unknown.iter().map(|own| Line {
            sign: '!',
            text: printable(&format!("{}: {}", own.file, own.reason)).into_owned(),
        });
        let unknown = Section {
            heading: "Changed, with effects that are not known".to_owned(),
            destroys: true,
            lines: unknown.collect(),
        };
        let counts = match unknown.lines.len() {
            0 => counts(&steps),
            files if steps.is_empty() => format!(
                "Plan: nothing is known to change, but {} could not be planned.",
                counted(files, "changed file")
            ),
            files => format!("{} {} could not be planned.", counts(&steps), counted(files, "changed file")),
        };
        let sections = sections.chain((!unknown.lines.is_empty()).then_some(unknown)).collect();
        Self { sections, notes, counts }
    }
}

impl Item {
    fn of_change(change: &Change) -> Self {
        let mut details: Vec<_> = match change.action {
            ChangeAction::Remove => Vec::new(),
            ChangeAction::Change => change.fields.iter().map(difference).collect(),
            ChangeAction::Add => {
                change.fields.iter().map(|field| format!("{}: {}", field.path, shown(&field.after))).collect()
            }
        };
        details.extend(change.note.clone());
        Self {
            step: Step::Change(change.action),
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
        if let Step::Effect { action, .. } = self.step {
            let behind = if action == Action::Leave { " behind" } else { "" };
            let via = self.via.map(|via| format!(" ({via})")).unwrap_or_default();
            title = format!("the platform will {action} {title}{behind}{via}");
        }
        let details =
            self.details.iter().map(|detail| Line { sign: ' ', text: format!("  {}", printable(detail)) });
        [Line { sign: self.step.sign(), text: printable(&title).into_owned() }]
            .into_iter()
            .chain(details)
            .collect()
    }
}

impl Step {
    fn sign(self) -> char {
        match self {
            Self::Change(ChangeAction::Remove) | Self::Effect { action: Action::Delete, .. } => '-',
            Self::Change(ChangeAction::Add) | Self::Effect { action: Action::Create, .. } => '+',
            Self::Effect { action: Action::Leave, .. } => '!',
            _ => '~',
        }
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

fn counts(steps: &[Step]) -> String {
    if steps.is_empty() {
        return "No changes.".to_owned();
    }
    let [add, change, remove] = [ChangeAction::Add, ChangeAction::Change, ChangeAction::Remove]
        .map(|action| steps.iter().filter(|step| **step == Step::Change(action)).count());
    let [create, update, delete, leave] = [Action::Create, Action::Update, Action::Delete, Action::Leave]
        .map(|wanted| {
            steps
                .iter()
                .filter(|step| matches!(step, Step::Effect { action, .. } if *action == wanted))
                .count()
        });
    let resources = format!("Plan: {add} to add, {change} to change, {remove} to remove.");
    if create + update + delete + leave == 0 {
        return resources;
    }
    format!(
        "{resources} The platform will create {create}, update {update}, delete {delete} and leave {leave}."
    )
}
