//! A controller can always read a spec and rewrite a status.

use blanketops_contract::{
    ContractKind, Duration, Kind, KindStatus, Timestamp, Validate, Version,
    common::v1::{Condition, ServiceUnitPhase},
    convert,
    delivery::{Catalog, ResourceId, adopt},
    environments::{
        v1,
        v1alpha1::{Environment, ServiceUnit, ServiceUnitStatus},
    },
    kube::Object,
    manifest, networks, schema, testing,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1 as meta;
use kube_core::{CustomResourceExt, ResourceExt, params::Patch};
use serde_json::{Value, json};

use crate::releases::changed;

fn stored(changes: Value) -> Object<ServiceUnit> {
    let unit = changed(
        manifest::to_value(&testing::sample::<ServiceUnit>()).unwrap(),
        &json!({"/metadata/uid": "u"}),
    );
    serde_json::from_value(changed(unit, &changes)).unwrap()
}

fn ready() -> ServiceUnitStatus {
    ServiceUnitStatus {
        phase: ServiceUnitPhase::Ready.into(),
        observed_generation: Some(3),
        ..Default::default()
    }
}

#[test]
fn both_patches_are_spelled_as_a_manifest() {
    let object = stored(json!({"/status": {"phase": "Pending", "message": "old", "theirs": 1}}));
    let status = json!({"phase": "Ready", "observedGeneration": 3});
    assert_eq!(
        object.apply_status(&ready()).unwrap(),
        Patch::Apply(
            json!({"apiVersion": ServiceUnit::API_VERSION, "kind": "ServiceUnit", "metadata": {"name": "shop-api", "uid": "u"}, "status": status})
        )
    );
    assert_eq!(
        object.merge_status(&ready()).unwrap(),
        Some(Patch::Merge(json!({"status": {"phase": "Ready", "observedGeneration": 3, "message": null}})))
    );
    assert_eq!(stored(json!({"/status": status})).merge_status(&ready()).unwrap(), None);
}

#[test]
fn no_status_keeps_a_controller_from_its_work() {
    for status in [
        json!({"message": 5}),
        json!(5),
        json!({"phase": "Paused"}),
        json!({"conditions": [7, {"lastTransitionTime": "soon"}]}),
    ] {
        let mut object = stored(json!({"/status": status}));
        assert!(
            object.get().is_ok() && object.validate().is_ok() && !object.violations().is_empty(),
            "{status}"
        );
        assert_eq!(convert::<v1::ServiceUnit>(&object).unwrap().contract().size(), 2);
        object.modify(|unit| unit.metadata_mut().generation = Some(1)).unwrap();
        assert_eq!(object.to_value()["status"], status);
        object.modify(|unit| unit.status = Some(ready())).unwrap();
        assert_eq!(
            object.to_value()["status"],
            json!({"phase": "Ready", "observedGeneration": 3}),
            "{status}"
        );
    }
    let mut object = stored(json!({"/status": {"message": 5, "theirs": 1}}));
    object.modify(|unit| unit.status_mut().message.clear()).unwrap();
    assert_eq!(object.to_value()["status"], json!({"theirs": 1}));
}

#[test]
fn an_unreadable_field_of_the_spec_is_replaced_or_removed_only_on_request() {
    let (mut object, size) = (stored(json!({"size": "3"})), |object: &Object<ServiceUnit>| {
        object.to_value()["spec"]["contract"]["size"].take()
    });
    assert_eq!(
        convert::<ServiceUnit>(&object).unwrap_err().to_string(),
        "the typed value has no place for spec.contract.size"
    );
    object.modify(|unit| unit.contract_mut().app_type.clear()).unwrap();
    assert_eq!(size(&object), "3");

    let mut replaced = object.clone();
    replaced.modify(|unit| unit.contract_mut().size = Some(3)).unwrap();
    assert!(object.remove(&object.get().unwrap_err()[0].path));
    assert_eq!([size(&replaced), size(&object)], [json!(3), Value::Null]);
}

#[test]
fn an_owner_reference_has_the_version_that_was_served() {
    let served = changed(
        manifest::to_value(&testing::sample::<Environment>()).unwrap(),
        &json!({"/metadata/uid": "e"}),
    );
    let environment = serde_json::from_value::<Object<v1::Environment>>(served).unwrap();
    let mut unit = stored(json!({}));
    adopt(&environment, &mut unit).unwrap();
    assert_eq!(unit.owner_references()[0].api_version, "environments.blanketops.dev/v1alpha1");
}

#[test]
fn conditions_and_times_convert_to_kubernetes_types_and_back() {
    let mut status = ready();
    let untimed = Condition::new("Ready", true, "Seen", "all is well").observed_at(Some(2));
    assert!(meta::Condition::try_from(untimed.clone()).is_err());
    status.set_condition(untimed, Timestamp { seconds: 7, nanos: 0 });
    let theirs = meta::Condition::try_from(status.conditions[0].clone()).unwrap();
    assert_eq!(
        (json!(theirs)["lastTransitionTime"].as_str(), &*theirs.status),
        (Some("1970-01-01T00:00:07Z"), "True")
    );
    assert_eq!(Condition::from(theirs), status.conditions[0]);

    let time = Timestamp { seconds: -2, nanos: 5 };
    let duration = Duration { seconds: -90, nanos: -500_000_000 };
    assert_eq!(Timestamp::from(meta::Time::try_from(time).unwrap()), time);
    assert_eq!(Duration::from(kube_core::Duration::try_from(duration).unwrap()), duration);
}

#[test]
fn an_object_knows_its_crd() {
    type Route = Object<networks::v1::Route>;
    assert_eq!(
        (Route::crd().name_any(), Route::api_resource().version),
        (Route::crd_name().to_owned(), "v1".to_owned())
    );
    for (&kind, &version) in
        Kind::ALL.iter().flat_map(|kind| Version::ALL.iter().map(move |version| (kind, version)))
    {
        let crd = schema::crd(kind, &schema::CrdOptions::new().version(version));
        serde_json::from_value::<
            k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition,
        >(crd)
        .unwrap();
    }
}

fn condition(condition_type: &str, reason: &str) -> Value {
    json!({"type": condition_type, "status": "True", "reason": reason, "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"})
}

#[test]
fn another_writers_invalid_condition_blocks_nobody_and_ones_own_is_refused() {
    let object = stored(json!({"/status": {"conditions": [condition("Theirs", "no word")]}}));
    let catalog = Catalog::from_iter([&object]);
    assert!(object.validate().is_ok() && !object.violations().is_empty());
    assert!(catalog.stored(&ResourceId::of(&object)).unwrap().validate().is_ok());
    assert_eq!(object.partial().validate().unwrap_err()[0].path, "status.conditions[0].reason");

    let now = "2026-01-01T00:00:00Z".parse().unwrap();
    let add = |reason| {
        object.status_patch(|status| _ = status.set_condition(Condition::new("Mine", true, reason, ""), now))
    };
    let both = json!([condition("Theirs", "no word"), condition("Mine", "Seen")]);
    assert_eq!(add("Seen").unwrap(), Some(Patch::Merge(json!({"status": {"conditions": both}}))));
    assert!(add("").unwrap_err().to_string().starts_with("the condition `Mine` is not valid"));
}

#[test]
fn a_derived_status_drops_only_its_own_conditions_and_then_stays() {
    let conditions = [condition("BuildReady", "Ready"), condition("Theirs", "Seen")];
    let with_status = |status| -> Object<Environment> {
        serde_json::from_value(json!({"metadata": {"name": "shop"}, "status": status})).unwrap()
    };
    let environment = with_status(json!({"conditions": conditions}));
    assert_eq!(environment.merge_status(&Default::default()).unwrap(), None);

    let derive = |environment: &Object<Environment>, seconds| {
        let now = Timestamp { seconds, nanos: 0 };
        environment
            .merge_status(&Catalog::new().compose(environment).status(environment.partial().status(), now))
    };
    let Some(Patch::Merge(patch)) = derive(&environment, 1).unwrap() else { panic!("nothing is written") };
    assert_eq!(patch["status"]["conditions"], json!([conditions[1]]));
    assert_eq!(derive(&with_status(patch["status"].clone()), 2).unwrap(), None);
}
