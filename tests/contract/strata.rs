//! Reading, validating and writing strata manifests.

use blanketops_contract::strata::{Outcome, Record};
use serde_json::{Value, json};
use testkit::Sample;

use crate::support::found;

pub fn fixture(name: &str) -> Value {
    serde_json::from_str(&testkit::read(format!("tests/fixtures/strata/{name}.json"))).unwrap()
}

/// A fixture with values set at JSON pointers.
pub fn changed(name: &str, changes: &[(&str, Value)]) -> String {
    let mut manifest = fixture(name);
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        manifest.pointer_mut(parent).expect(pointer)[key] = value.clone();
    }
    manifest.to_string()
}

#[test]
fn both_shapes_and_all_actions_are_valid_and_written_back_as_they_came() {
    for shape in ["documented", "written"] {
        for action in ["build", "deploy", "destroy"] {
            let text = testkit::read(format!("tests/fixtures/strata/{shape}-{action}.json"));
            let mut violations = found(&*text);
            violations.retain(|line| {
                (shape, action, &**line)
                    != ("written", "destroy", "?unverifiable-digest spec.artifacts.platform.hash")
            });
            assert!(violations.is_empty(), "{shape} {action}: {violations:?}");

            let record: Record = text.parse().unwrap();
            assert_eq!(record.to_json() + "\n", text);
            assert_eq!(record.overview().action, action.parse().ok());
            let rebuilt: Record = Record::new(record.manifest().clone()).unwrap().to_json().parse().unwrap();
            assert_eq!(rebuilt.manifest(), record.manifest());
        }
    }
}

#[test]
fn each_of_the_eight_validation_rules_can_fail() {
    for (name, pointer, value, expected) in [
        ("documented-deploy", "/apiVersion", json!("strata.huybrechts.xyz/v2"), "unknown-kind apiVersion"),
        ("documented-deploy", "/kind", json!("deployment"), "unknown-kind kind"),
        ("documented-deploy", "/meta/name", json!("shop_"), "invalid-format meta.name"),
        ("documented-deploy", "/spec/action", json!("apply"), "unsupported-value spec.action"),
        ("documented-deploy", "/spec/status", json!("failed"), "unsupported-value spec.status"),
        (
            "documented-deploy",
            "/spec/timestamp",
            json!("2026-02-30T10:00:00Z"),
            "invalid-format spec.timestamp",
        ),
        (
            "documented-build",
            "/spec/artifacts/platform/content",
            Value::Null,
            "required spec.artifacts.platform.content",
        ),
        ("documented-deploy", "/spec/stages", json!([]), "required spec.stages"),
    ] {
        assert_eq!(found(changed(name, &[(pointer, value)])), [expected]);
    }
}

#[test]
fn each_change_gives_one_violation() {
    for (name, pointer, value, expected) in [
        ("documented-build", "/spec/artifacts/platform", Value::Null, "required spec.artifacts.platform"),
        ("documented-build", "/spec/timestamp", Value::Null, "required spec.timestamp"),
        (
            "documented-build",
            "/spec/artifacts/sbom/component_count",
            json!(-1),
            "out-of-range spec.artifacts.sbom.component_count",
        ),
        (
            "documented-build",
            "/spec/policy_results/policies_passed",
            json!(3),
            "?inconsistent-outcome spec.policy_results.policies_passed",
        ),
        (
            "documented-build",
            "/spec/policy_results/status",
            json!("passed"),
            "?inconsistent-outcome spec.policy_results.status",
        ),
        (
            "documented-build",
            "/spec/deploy_duration_seconds",
            json!(1),
            "?section-not-for-action spec.deploy_duration_seconds",
        ),
        (
            "documented-deploy",
            "/spec/stages/1/error",
            Value::Null,
            "?inconsistent-outcome spec.stages[1].error",
        ),
        ("documented-deploy", "/spec/stages/0/colour", json!(1), "?unknown-field spec.stages[0].colour"),
        ("written-deploy", "/spec/status", json!("success"), "?inconsistent-outcome spec.status"),
        ("written-deploy", "/spec/status", json!("failure"), "unsupported-value spec.status"),
        ("written-deploy", "/meta/name", json!("1shop"), "invalid-format meta.name"),
        (
            "written-deploy",
            "/spec/artifacts/images/0/image",
            Value::Null,
            "required spec.artifacts.images[0].image",
        ),
        (
            "written-deploy",
            "/spec/artifacts/repositories/shop-infra/commit",
            json!("9fceb02"),
            "?unverifiable-digest spec.artifacts.repositories[shop-infra].commit",
        ),
        ("written-build", "/spec/policy_results", json!({}), "wrong-type spec.policy_results"),
    ] {
        assert_eq!(found(changed(name, &[(pointer, value)])), [expected]);
    }
}

#[test]
fn a_key_of_the_other_shape_is_kept_without_a_warning() {
    let text = changed("documented-deploy", &[("/spec/dry_run", json!(true))]);
    assert!(found(&*text).is_empty());
    assert!(text.parse::<Record>().unwrap().to_json().contains("dry_run"));
    assert!(Sample::read("", "json", text.as_bytes()).is_err(), "a proto encoding would drop it");
}

#[test]
fn one_view_serves_both_shapes() {
    let [documented, written] =
        ["documented-deploy", "written-deploy"].map(|name| changed(name, &[]).parse::<Record>().unwrap());
    for (record, user) in [(documented.overview(), "ci@example.com"), (written.overview(), "ops@example.com")]
    {
        assert_eq!(
            (record.user, record.environment.as_deref(), record.duration_seconds),
            (Some(user), Some("staging"), Some(95))
        );
        assert_eq!(
            record.stages.iter().find(|stage| stage.name == "rollout").unwrap().outcome,
            Some(Outcome::Failure)
        );
        assert_eq!(record.images.len(), 2);
    }
}

#[test]
fn another_document_is_no_record() {
    for text in
        ["{apiVersion: strata.huybrechts.xyz/v1, kind: workspace}", &testkit::shop("route", &[]), "[", ""]
    {
        assert_eq!(text.parse::<Record>().unwrap_err().len(), 1, "{text}");
    }
}
