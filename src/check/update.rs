//! Judges a resource that is about to be stored, beside the one that it replaces.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use super::{Checker, custom::Scene, judge::was_read_whole};
use crate::{
    diagnostic::{Rule, Severity, Step, Violation},
    manifest::Document,
    model::resource::Kind,
    release::{Between, ENVIRONMENT_LABEL},
    syntax::{Data, Node},
    validation::update::changes_between,
};

/// What stays the same of a violation when its list entry moves.
#[derive(PartialEq, Eq, Hash)]
struct Fingerprint {
    rule: String,
    keys: Vec<Step>,
    /// As JSON, whose keys an API server sorts.
    value: String,
    explains_others: bool,
}

impl Checker {
    /// An old value that cannot be read is let through, so it must not mute the team's rules as it does in a check.
    fn violations_alone(&self, document: &mut Document<'_>) -> Vec<Violation> {
        let was_read = was_read_whole(document);
        let mut violations = self.violations_of(document);
        if let Some(resource) = document.resource().filter(|_| !was_read && !self.custom_rules.is_empty()) {
            let object = self.as_stored(document).unwrap_or_default();
            let scene = Scene { object: &object, has_gaps: true, ..Scene::empty() };
            for rule in self.custom_rules.iter().filter(|rule| rule.portable.is_some()) {
                violations.extend(
                    rule.apply(resource.kind(), &scene).into_iter().filter(|found| self.reports(found)),
                );
            }
        }
        violations.extend(self.wrong_label(document).filter(|found| self.reports(found)));
        violations
    }

    /// An Environment is its own, so this rule between resources takes no other to see.
    fn wrong_label(&self, document: &Document<'_>) -> Option<Violation> {
        let metadata =
            document.resource().filter(|resource| resource.kind() == Kind::Environment)?.metadata();
        metadata
            .labels
            .get(ENVIRONMENT_LABEL)
            .filter(|label| !label.is_empty() && **label != metadata.name)?;
        self.validator.releases.violation_between(Kind::Environment, Between::LabelNamesAnother)
    }

    /// The values that a team's rule reads. What a rule in Rust reads is not known, so that is all which a team writes.
    fn inputs(&self, violation: &Violation, document: &Document<'_>) -> Vec<String> {
        let rules = self.custom_rules.iter().filter(|rule| rule.name() == violation.rule_name());
        let mut values = Vec::new();
        for rule in rules {
            if let Some(portable) = &rule.portable {
                let object = self.as_stored(document).unwrap_or_default();
                let value =
                    |keys: &Vec<String>| keys.iter().fold(&object, |data, key| &data[key]).to_string();
                values.extend(portable.inputs.iter().map(value));
            } else {
                values.extend(
                    ["spec", "metadata.labels"].map(|path| document.tree.at(path).unwrap_or(&NULL).to_json()),
                );
            }
        }
        values
    }

    /// An error that the stored resource has too, in a value that stays the same or only moves in its list, becomes a warning.
    ///
    /// No annotation silences a rule here, since whoever writes the resource also writes its annotations.
    pub(crate) fn judge_update(&self, old_data: &Node<'_>, new_data: &Node<'_>) -> Vec<Violation> {
        let [mut old, mut new] = [old_data, new_data].map(|data| self.validator.read(Ok(data.clone())));
        let stored = self.violations_alone(&mut old);
        let in_place: HashSet<_> = stored
            .iter()
            .map(|violation| (violation.rule_name(), &violation.path, violation.explains_others))
            .collect();
        let mut spare = HashMap::<_, usize>::new();
        stored
            .iter()
            .for_each(|violation| *spare.entry(Fingerprint::of(violation, old_data)).or_default() += 1);

        // Each old error excuses one new one. Those that stayed in place are served first.
        let mut violations = self.violations_alone(&mut new);
        let has_stayed = |violation: &Violation| {
            let is_as_it_was = || match violation.rule {
                Rule::Custom if violation.path.is_empty() => {
                    self.inputs(violation, &old) == self.inputs(violation, &new)
                }
                _ => at(old_data, &violation.path.0).same_data(at(new_data, &violation.path.0)),
            };
            in_place.contains(&(violation.rule_name(), &violation.path, violation.explains_others))
                && is_as_it_was()
        };
        let (stayed, others): (Vec<_>, Vec<_>) =
            violations.iter_mut().partition(|violation| has_stayed(violation));
        for violation in stayed {
            spare
                .entry(Fingerprint::of(violation, old_data))
                .and_modify(|count| *count = count.saturating_sub(1));
            violation.severity = Severity::Warning;
        }
        for violation in others {
            if let Some(count @ 1..) = spare.get_mut(&Fingerprint::of(violation, new_data)) {
                *count -= 1;
                violation.severity = Severity::Warning;
            }
        }
        violations.extend(changes_between(&old, &new).into_iter().filter(|change| self.reports(change)));
        violations
    }
}

impl Fingerprint {
    /// A missing field is known by the entry that lacks it.
    fn of(violation: &Violation, data: &Node<'_>) -> Self {
        let path = &violation.path.0;
        let is_index = |step: &Step| matches!(step, Step::Index(_));
        let entry = path.iter().rposition(is_index).map_or(&path[..], |last| &path[..=last]);
        Self {
            rule: violation.rule_name().to_owned(),
            keys: path.iter().filter(|step| !is_index(step)).cloned().collect(),
            value: Some(at(data, path))
                .filter(|value| !value.is_null())
                .unwrap_or_else(|| at(data, entry))
                .to_json(),
            explains_others: violation.explains_others,
        }
    }
}

static NULL: LazyLock<Node<'static>> = LazyLock::new(|| Data::Null.into());

fn at<'n, 'a>(data: &'n Node<'a>, path: &[Step]) -> &'n Node<'a> {
    let below = |data: &'n Node<'a>, step: &Step| match step {
        Step::Index(index) => data.items().get(*index),
        _ => data.get(step.key()?),
    };
    path.iter().try_fold(data, below).unwrap_or(&NULL)
}
