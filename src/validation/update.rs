//! What may not change once it is stored.

use super::Validator;
use crate::{
    diagnostic::{FieldPath, Rule, Trail, Violation, Violations},
    manifest::Document,
    model::{
        reflect::{Value, View},
        resource::{AsResource, Kind, Parts},
    },
};

pub struct Immutable {
    pub kind: Kind,
    pub path: &'static str,
    /// A field and the value that it must have had, if the rule does not always hold.
    pub once: Option<(&'static str, &'static str)>,
    /// The fields that tell one run from the next. The rule holds only while they stay the same.
    pub within: &'static [&'static str],
    pub message: &'static str,
}

pub static IMMUTABLE: [Immutable; 3] = [
    Immutable {
        kind: Kind::GitHubEvent,
        path: "spec.contract",
        once: None,
        // The platform's sensor writes each delivery into one and the same GitHubEvent.
        within: &["spec.contract.eventId"],
        message: "a GitHubEvent's contract cannot change within one delivery: give a new delivery its own `eventId`",
    },
    Immutable {
        kind: Kind::Package,
        path: "spec.contract.name",
        once: None,
        within: &[],
        message: "a Package's `name` cannot change: create another Package",
    },
    Immutable {
        kind: Kind::Build,
        path: "status.image",
        once: Some(("status.phase", "Succeeded")),
        within: &["status.phase", "status.executionRef", "status.startTime"],
        message: "a succeeded run's `status.image` cannot change: give a new run its own `status.executionRef`",
    },
];

/// Validates `new`, and checks that it changes nothing of `old` that is immutable. The versions may differ.
///
/// ```
/// use blanketops_contract::{Rule, events::v1::GitHubEvent, common::v1::EventType, validate_update};
///
/// let mut old = GitHubEvent::new("push", Default::default());
/// old.contract_mut().repository = "example-org/shop".into();
/// old.contract_mut().set_event_type(EventType::Push);
/// let mut new = old.clone();
/// new.contract_mut().actor = "bot".into();
///
/// assert_eq!(validate_update(&old, &new).unwrap_err()[0].rule, Rule::Immutable);
/// ```
///
/// # Errors
///
/// Fails with every error of `new`, and every immutable field that it changes.
pub fn validate_update(old: &impl AsResource, new: &impl AsResource) -> Result<(), Violations> {
    Validator::new().validate_update(old, new)
}

impl Validator {
    /// Like [`validate_update`], with this validator's settings.
    ///
    /// # Errors
    ///
    /// Fails as [`validate_update`] does.
    pub fn validate_update(&self, old: &impl AsResource, new: &impl AsResource) -> Result<(), Violations> {
        let mut violations = self.violations(new);
        if self.releases.is_none() {
            violations.extend(forbidden_changes(old.parts(), new.parts()));
        } else {
            let old = self.releases.read_typed(old.parts());
            violations.extend(changes_between(&old, &self.releases.read_typed(new.parts())));
        }
        Violations::refuse_errors(violations)
    }
}

pub fn changes_between(old: &Document<'_>, new: &Document<'_>) -> Vec<Violation> {
    let mut changes =
        old.parts().zip(new.parts()).map(|(old, new)| forbidden_changes(old, new)).unwrap_or_default();
    changes.iter_mut().for_each(|change| new.renames.apply(change));
    changes
}

fn forbidden_changes(old: Parts<'_>, new: Parts<'_>) -> Vec<Violation> {
    let was = old.of_type.kind;
    let is = new.of_type.kind;
    if was != is {
        return vec![Violation::new(
            Rule::Immutable,
            FieldPath::dotted("kind"),
            format!("a {was} cannot become a {is}"),
        )];
    }
    let applies = |rule: &&Immutable| {
        rule.kind == is
            && rule.once.is_none_or(|(path, value)| old.view().at(path).text() == value)
            && rule.within.iter().all(|path| old.view().at(path).value == new.view().at(path).value)
    };
    let mut violations = Vec::new();
    for rule in IMMUTABLE.iter().filter(applies) {
        differences(
            old.view().at(rule.path).value,
            new.view().at(rule.path).value,
            &Trail::Root,
            &mut |below| {
                let path = FieldPath([FieldPath::dotted(rule.path).0, below.0].concat());
                if !old.unread.covers(&path) && !new.unread.covers(&path) {
                    violations.push(Violation::new(Rule::Immutable, path, rule.message));
                }
            },
        );
    }
    violations
}

fn differences(old: Value<'_>, new: Value<'_>, trail: &Trail<'_>, report: &mut dyn FnMut(FieldPath)) {
    match (old, new) {
        (Value::Message(message), _) | (_, Value::Message(message)) => {
            for field in message.table().widest.fields {
                let below = |value| View { value, field: None }.child(field.key).value;
                differences(below(old), below(new), &trail.field(field.key), report);
            }
        }
        _ if old != new => report(trail.to_path()),
        _ => {}
    }
}
