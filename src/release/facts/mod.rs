//! What the releases do, in groups that are named after the releases which share them.

pub mod clashes;
pub mod ignored;
pub mod pitfalls;
pub mod refusals;

use super::table::{
    Between, Evidence, Fact, FactPlace,
    When::{self, InSet, Is, IsNotTheSensors, LacksLabel},
};
use crate::{
    diagnostic::{Rule, Severity},
    model::resource::Kind::{
        self, Build, Deployment, Environment, GitHubEvent, GitRepository, Package, Route, ServiceUnit,
    },
};

/// The label by which the platform finds an Environment's members. Its value is the Environment's name.
pub const ENVIRONMENT_LABEL: &str = "environments.blanketops.dev/name";
/// The label that names the overlay which the controller writes for a Deployment.
pub const TYPE_LABEL: &str = "environments.blanketops.dev/type";

const READ: Evidence = Evidence::Read("the source of 0.8.2");

/// A fact about one field of one kind.
const fn fact(
    rule: Rule,
    evidence: Evidence,
    state: State,
    outcome: &'static str,
    instead: &'static str,
) -> Fact {
    let State(kinds, path, when) = state;
    Fact {
        kinds,
        rule,
        pitfall: None,
        severity: None,
        at: FactPlace::Field(path),
        when,
        stops: matches!(rule, Rule::PlatformRefuses),
        evidence,
        outcome,
        instead,
    }
}

/// The kinds, the field to point at, and what must all hold.
struct State(&'static [Kind], &'static str, &'static [When]);

const LACKS_NAME: Fact = Fact {
    kinds: &[Build, Deployment, Package, GitRepository],
    rule: Rule::EnvironmentLabel,
    pitfall: None,
    severity: None,
    at: FactPlace::Label(ENVIRONMENT_LABEL),
    when: &[LacksLabel(ENVIRONMENT_LABEL)],
    stops: true,
    evidence: READ,
    outcome: "without the label `environments.blanketops.dev/name`, nothing is provisioned for the resource",
    instead: "add the label, with the name of the Environment",
};

pub const LABELS: &[Fact] = &[
    LACKS_NAME,
    Fact { kinds: &[GitHubEvent], when: &[LacksLabel(ENVIRONMENT_LABEL), IsNotTheSensors], ..LACKS_NAME },
    Fact {
        kinds: &[ServiceUnit, Route],
        stops: false,
        severity: Some(Severity::Warning),
        outcome: "without the label `environments.blanketops.dev/name`, the resource is not counted as a member",
        ..LACKS_NAME
    },
    Fact {
        kinds: &[Environment],
        stops: false,
        severity: Some(Severity::Warning),
        outcome: "without the label `environments.blanketops.dev/name`, the Environment is not woken when a member changes",
        ..LACKS_NAME
    },
    Fact {
        kinds: Kind::ALL,
        stops: false,
        when: &[InSet(Between::LabelNamesAnother)],
        outcome: "members are found by the label `environments.blanketops.dev/name` alone, so one that names the wrong \
                  Environment is lost to its own",
        instead: "give the label the name of the resource's Environment",
        ..LACKS_NAME
    },
    Fact {
        kinds: &[Deployment],
        stops: false,
        at: FactPlace::Label(TYPE_LABEL),
        when: &[Is("reconciliationStrategy", "kustomize"), LacksLabel(TYPE_LABEL)],
        outcome: "without the label `environments.blanketops.dev/type`, a Deployment with kustomize has no overlay to write",
        instead: "add the label, with the name of the folder under `overlays/`",
        ..LACKS_NAME
    },
];
