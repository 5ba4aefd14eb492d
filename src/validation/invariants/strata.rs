use super::{
    Forbidden, Invariants,
    Test::{Is, Set, Unset},
};
use crate::{
    diagnostic::{Rule, Trail, Violation},
    model::reflect::View,
    validation::Walk,
};

const FAILED: &[&str] = &["failure", "failed"];

macro_rules! only_in {
    ($own:literal, not $other:literal, $field:literal) => {
        Forbidden {
            when: &[Is("action", &[$other]), Set($field)],
            rule: Rule::SectionNotForAction,
            at: $field,
            message: concat!("`", $field, "` belongs to a ", $own, ", and this is a ", $other),
            help: "remove it, or correct `action`",
        }
    };
}

pub static DOCUMENTED_SPEC: Invariants = Invariants {
    check: Some(success_has_no_failed_stage),
    ..Invariants::forbid(&[
        Forbidden {
            when: &[Is("action", &["build"]), Set("artifacts.platform"), Unset("artifacts.platform.content")],
            rule: Rule::Required,
            at: "artifacts.platform.content",
            message: "a build needs `content`",
            help: "embed the data of platform.json",
        },
        Forbidden {
            when: &[Is("action", &["deploy"]), Unset("stages")],
            rule: Rule::Required,
            at: "stages",
            message: "a deploy needs `stages`",
            help: "list at least one stage",
        },
        only_in!("build", not "deploy", "build_duration_seconds"),
        only_in!("build", not "deploy", "policy_results"),
        only_in!("deploy", not "build", "deploy_duration_seconds"),
        only_in!("deploy", not "build", "stages"),
        only_in!("deploy", not "build", "artifacts.providers"),
    ])
};

pub static WRITTEN_SPEC: Invariants =
    Invariants { check: Some(success_has_no_failed_stage), ..Invariants::NONE };

pub static STAGE: Invariants = Invariants::forbid(&[Forbidden {
    when: &[Is("status", FAILED), Unset("error")],
    rule: Rule::InconsistentOutcome,
    at: "error",
    message: "the stage failed, and has no `error`",
    help: "say why it failed",
}]);

macro_rules! passed_with_violations {
    ($field:literal is $passed:literal) => {
        Forbidden {
            when: &[Is($field, &[$passed]), Set("violations")],
            rule: Rule::InconsistentOutcome,
            at: $field,
            message: "the verdict is a pass, but there are violations",
            help: "correct the verdict, or remove the violations",
        }
    };
}

pub static POLICY_SUMMARY: Invariants = Invariants {
    check: Some(no_more_passed_than_checked),
    ..Invariants::forbid(&[passed_with_violations!("status" is "passed")])
};

pub static POLICY_RESULT: Invariants = Invariants::forbid(&[passed_with_violations!("passed" is "true")]);

fn success_has_no_failed_stage(spec: View<'_>, trail: &Trail<'_>, walk: &mut Walk<'_>) {
    let failed = spec.at("stages").items().position(|stage| FAILED.contains(&stage.at("status").text()));
    if let Some(index) = failed.filter(|_| spec.at("status").text() == "success") {
        let message = format!("the status is `success`, but `stages[{index}]` failed");
        walk.report(Violation::new(Rule::InconsistentOutcome, trail.field("status").to_path(), message));
    }
}

fn no_more_passed_than_checked(summary: View<'_>, trail: &Trail<'_>, walk: &mut Walk<'_>) {
    if let (Some(passed), Some(checked @ 0..)) =
        (summary.at("policies_passed").integer(), summary.at("policies_checked").integer())
        && passed > checked
    {
        let message = format!("{passed} policies passed, but only {checked} were checked");
        walk.report(Violation::new(
            Rule::InconsistentOutcome,
            trail.field("policies_passed").to_path(),
            message,
        ));
    }
}
