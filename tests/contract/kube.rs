use blanketops_contract::{
    Rule, Validate, Validator,
    common::v1::Condition,
    convert,
    delivery::adopt,
    environments::{v1, v1alpha1::Package},
    kube::{Object, review, review_with},
    manifest::{self, Source},
};
use kube_core::{DynamicObject, Resource, ResourceExt, admission::AdmissionReview};
use serde_json::{Value, json};
use testkit::shop;

fn data(kind: &str, edits: &[(&str, &str)]) -> Value {
    Source::new(&shop(kind, edits)).documents().next().unwrap().to_value().unwrap()
}

/// A Package as a newer release might have stored it.
fn newer_package() -> Value {
    let mut package = data(
        "package",
        &[("      - name: Platform team", "      - {name: a, email: a@b, pager: 1}\n      - name: b")],
    );
    package["metadata"]["shard"] = json!(3);
    package["spec"]["contract"]["repository"]["mirror"] = json!({"a": []});
    package["status"] =
        json!({"phase": "Paused", "conditions": [{"type": "Held", "status": "Maybe", "severity": "Info"}]});
    package
}

#[test]
fn any_object_deserializes_and_serializes_as_it_came() {
    for data in [
        json!({"metadata": {"name": "a", "labels": 7}, "spec": {"contract": []}}),
        json!({"metadata": {"name": "a"}, "spec": 1}),
    ] {
        let object: Object<Package> = serde_json::from_value(data.clone()).unwrap();
        assert_eq!((object.name_any(), serde_json::to_value(&object).unwrap()), ("a".to_owned(), data));
        assert!(object.get().unwrap_err().iter().all(|violation| violation.rule == Rule::WrongType));
        assert_eq!(object.validate().unwrap_err(), object.get().unwrap_err());
    }
    assert_eq!(
        Object::<Package>::url_path(&(), Some("dev")),
        "/apis/environments.blanketops.dev/v1alpha1/namespaces/dev/packages"
    );
}

#[test]
fn a_change_keeps_what_this_release_does_not_know() {
    let (mut object, mut expected): (Object<Package>, _) =
        (serde_json::from_value(newer_package()).unwrap(), newer_package());
    assert!(object.validate().is_ok() && object.violations().len() == 8, "{:?}", object.violations());

    object.labels_mut().insert("tier".into(), "web".into());
    assert_eq!(object.get().unwrap().metadata().labels["tier"], "web");
    let change = |package: &mut Package| {
        package.contract_mut().maintainers.reverse();
        package.contract_mut().maintainers[1].email = "new@b".into();
        package.contract_mut().repository_mut().credentials_secret.clear();
        package.status_mut().conditions.insert(0, Condition { r#type: "Seen".into(), ..Default::default() });
    };
    object.modify(change).unwrap();

    expected["metadata"]["labels"] = json!({"tier": "web"});
    expected["spec"]["contract"]["maintainers"] =
        json!([{"name": "b", "email": "platform@example.com"}, {"name": "a", "email": "new@b", "pager": 1}]);
    expected["spec"]["contract"]["repository"].as_object_mut().unwrap().remove("credentialsSecret");
    expected["status"]["conditions"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({"type": "Seen", "message": ""}));
    assert_eq!(object.to_value(), expected);
}

#[test]
fn nothing_else_drops_it_unasked() {
    let mut object: Object<Package> = serde_json::from_value(newer_package()).unwrap();
    assert!(manifest::to_yaml(&object).is_err() && convert::<Package>(&object).is_err());
    assert!(
        object
            .modify(|package| package.status_mut().phase = blanketops_contract::OpenEnum::from_number(99))
            .is_err()
    );
    assert_eq!(object.to_value(), newer_package());
}

#[test]
fn adoption_is_a_patch_of_the_metadata_alone() {
    let environment: Object<v1::Environment> =
        serde_json::from_value(data("environment", &[("  name:", "  uid: a\n  name:")])).unwrap();
    let stored: Object<Package> = serde_json::from_value(newer_package()).unwrap();
    let mut adopted = stored.clone();
    assert_eq!(adopted.patch_from(&stored), None);

    adopt(&environment, &mut adopted).unwrap();
    let patch = adopted.patch_from(&stored).unwrap();
    assert_eq!(
        patch,
        json!({"metadata": {"labels": adopted.labels(), "ownerReferences": adopted.owner_references()}})
    );
}

fn answer(old: Value, new: Value) -> Value {
    answer_by(&Validator::new(), old, new)
}

fn answer_by(validator: &Validator, old: Value, new: Value) -> Value {
    json!(review(request(old, new), validator))["response"].take()
}

fn request(old: Value, new: Value) -> AdmissionReview<DynamicObject> {
    let request = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "7", "name": "shop", "operation": "UPDATE", "userInfo": {}, "object": new, "oldObject": old,
        "kind": {"group": "g", "version": "v", "kind": "K"}, "resource": {"group": "g", "version": "v", "resource": "r"},
    }});
    serde_json::from_value(request).unwrap()
}

#[test]
fn a_review_has_a_cause_for_each_error_and_the_warnings() {
    let response = answer(
        Value::Null,
        data("build", &[("allowedTriggers", "triggers"), ("15m", "1d"), ("revision", "revison")]),
    );
    let causes = response["status"]["details"]["causes"].as_array().unwrap();
    assert_eq!(
        causes.iter().map(|cause| &cause["field"]).collect::<Vec<_>>(),
        ["spec.contract.source.revison", "spec.contract.timeout"]
    );
    assert_eq!(
        (&response["uid"], &response["allowed"], &response["status"]["code"]),
        (&json!("7"), &json!(false), &json!(403))
    );
    assert!(response["warnings"][0].as_str().unwrap().contains("deprecated-field"));
}

#[test]
fn an_update_answers_only_for_what_it_changes() {
    let (old, allowed) = (data("package", &[("platform@", "")]), |old: &Value, new| {
        answer(old.clone(), new)["allowed"] == true
    });
    assert!(allowed(&old, data("package", &[("platform@", ""), ("v1.4.0", "v2")])));
    assert!(!allowed(&old, data("package", &[("platform@", "still-")])));
    assert!(!allowed(&old, data("package", &[("name: shop\n", "name: store\n")])));
    assert!(allowed(&old, Value::Null));
}

#[test]
fn a_release_sees_an_object_as_it_is_stored() {
    let release = "0.8".parse().unwrap();
    let validator = Validator::new().platform(release);
    let stored = crate::releases::taken(release, "package");
    let object: Object<Package> = serde_json::from_value(stored.clone()).unwrap();
    assert!(object.validate().is_err() && validator.violations(&object).is_empty());

    let renamed = crate::releases::changed(stored.clone(), &json!({"packageName": "store"}));
    let changes = validator
        .validate_update(&object, &serde_json::from_value::<Object<Package>>(renamed.clone()).unwrap());
    assert_eq!(changes.unwrap_err()[0].path, "spec.contract.packageName");
    let cause = |old, new| answer_by(&validator, old, new)["status"]["details"]["causes"][0]["field"].clone();
    assert_eq!(
        [cause(Value::Null, stored.clone()), cause(stored, renamed)],
        [Value::Null, json!("spec.contract.packageName")]
    );
    assert_eq!(cause(Value::Null, data("domain", &[("      enforced: false\n", "")])), "spec.contract.mtls");
}

#[test]
fn an_old_error_may_move_in_its_list_but_not_multiply() {
    let bad = json!({"name": "a", "email": "a"});
    let nameless = json!({"email": "b@h"});
    let good = json!({"name": "c", "email": "c@h"});
    let package = |maintainers: Value| {
        crate::releases::changed(data("package", &[]), &json!({"maintainers": maintainers}))
    };
    let allowed = |new| answer(package(json!([bad, nameless, good])), package(new))["allowed"] == true;
    assert!(allowed(json!([good, nameless, good, bad])) && allowed(json!([nameless])));
    assert!(!allowed(json!([bad, bad])) && !allowed(json!([bad, nameless, {"email": "new@h"}])));
}

#[test]
fn a_review_has_the_users_rules_for_one_resource() {
    let response = json!(review_with(
        request(Value::Null, data("serviceunit", &[])),
        &crate::custom_rules::checker()
    ))["response"]
        .take();
    assert!(
        response["allowed"] == false
            && response["status"]["message"].as_str().unwrap().contains("[three-replicas]"),
        "{response}"
    );
}
