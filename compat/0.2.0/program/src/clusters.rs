use blanketops_contract::{
    AnyResource, Kind, KindStatus, Timestamp, Version,
    check::Checker,
    common::v1::Condition,
    delivery::{Catalog, Health, Reference, health, references},
    environments::v1::{Deployment, DeploymentStatus, ServiceUnit},
    kube::{CONVERSION_ANNOTATION, Object, convert_stored},
    schema::{self, AdmissionPolicies, ConversionWebhook, CrdOptions, Hazard, PolicyAction, PolicyOptions},
    testing,
};
use kube_core::params::Patch;
use serde_json::{Value, json};

use crate::Outcome;

pub fn operate() -> Outcome {
    let (application, deployment): (Vec<AnyResource>, Deployment) =
        (testing::application(Version::V1), testing::sample());
    let mut catalog = Catalog::new();
    catalog.extend(application);
    let named: Vec<Reference> = references(&deployment);
    let unit = catalog.follow::<ServiceUnit>(&named[0]).ok_or("there is no unit")?;
    let _: Result<String, _> = catalog.image_of(&*unit);
    assert_eq!((health(&deployment), catalog.all::<ServiceUnit>().count()), (Health::Pending, 1));

    let mut status = DeploymentStatus::default();
    assert!(status.set_condition(
        Condition::new("Ready", true, "Ready", "").observed_at(Some(1)),
        Timestamp::default()
    ));
    let object = Object::new(&deployment)?;
    let _: (Patch<Value>, Option<Patch<Value>>) =
        (object.apply_status(&status)?, object.merge_status(&status)?);
    Ok(())
}

pub fn enforce() -> Outcome {
    let options =
        PolicyOptions::new().checker(Checker::new()).action(PolicyAction::Warn).namespace_selector(json!({}));
    let policies: AdmissionPolicies = schema::admission_policies(&options);
    assert!(policies.to_yaml()?.contains("ValidatingAdmissionPolicyBinding"));

    let _ = ConversionWebhook::url("https://example.com/convert", b"");
    let options = CrdOptions::new().all_versions(ConversionWebhook::service("contract", "webhook"));
    assert_eq!(schema::crd(Kind::Route, &options)["spec"]["versions"].as_array().map(Vec::len), Some(3));
    let hazards: Option<Vec<Hazard>> =
        schema::preflight(&options)(&Object::new(&testing::sample::<Deployment>())?.to_value());
    assert_eq!(hazards, Some(Vec::new()));
    Ok(())
}

/// Each line has an object as it was written, and as 0.2.0 stored it in another version.
pub fn open_stored_annotations() -> Outcome {
    for line in include_str!("../../converted.jsonl").lines() {
        let pair: Value = line.parse()?;
        let version = pair["written"]["apiVersion"]
            .as_str()
            .and_then(|text| text.rsplit('/').next())
            .ok_or("no version")?;
        assert!(pair["stored"]["metadata"]["annotations"][CONVERSION_ANNOTATION].is_string());
        assert_eq!(convert_stored(pair["stored"].clone(), version.parse()?), pair["written"]);
    }
    Ok(())
}
