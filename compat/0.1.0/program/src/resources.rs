use blanketops_contract::{
    AnyResource, ContractKind, ConvertError, DecodeError, Duration, EncodeError, FieldPath, Kind,
    ParseEnumError, ParseTimeError, Rule, Severity, Timestamp, Validate, Validator, Version, Violation,
    Violations,
    common::v1::{ObjectMeta, SecretProvider, ServiceUnitType},
    convert, convert_lossy,
    environments::{Artifact, Reconciliation, v1, v1alpha1},
    manifest::{self, Diagnostic, Document, Location, Reader, Reading, Source, WriteError},
    validate_update,
};
use serde_json::Value;

use crate::{Outcome, SHOP};

fn name_of<K: ContractKind>(resource: &K) -> String {
    let (metadata, _, _): (&ObjectMeta, &K::Contract, Option<&K::Status>) =
        (resource.metadata(), resource.contract(), resource.status());
    format!("{}/{}/{}/{}", K::GROUP, K::VERSION, K::PLURAL, metadata.name)
}

pub fn build_and_validate() -> Outcome {
    let contract =
        v1::ServiceUnitContract { image: "nginx".into(), container_port: Some(80), ..Default::default() };
    let mut unit = v1::ServiceUnit::new("api", contract);
    unit.contract_mut().set_type(ServiceUnitType::Static);
    assert_eq!(name_of(&unit), "environments.blanketops.dev/v1/serviceunits/api");

    let violations: Violations = unit.validate().unwrap_err();
    let Violation { rule, severity, path, message, help, .. } = violations[0].clone();
    let (_, _, _): (&FieldPath, &String, &Option<String>) = (&path, &message, &help);
    assert_eq!((rule, severity, path == "spec.contract.size"), (Rule::Required, Severity::Error, true));
    assert_eq!(Rule::Required as usize, 8);

    unit.contract_mut().size = Some(2);
    const VALIDATOR: Validator = Validator::new();
    let none: Vec<Violation> = VALIDATOR.runtimes(["nomad"]).violations(&unit);
    assert!(none.is_empty() && unit.violations().is_empty());
    validate_update(&unit, &unit)?;
    VALIDATOR.validate_update(&unit, &unit)?;
    match unit.contract().artifact()? {
        Artifact::Static(image) => assert_eq!(image, "nginx"),
        Artifact::Build(build) => panic!("{build:?}"),
    }

    let duration: Result<Duration, ParseTimeError> = "90m".parse();
    assert_eq!(duration?, Duration { seconds: 5400, nanos: 0 });
    assert_eq!("1970-01-01T00:00:07Z".parse::<Timestamp>()?, Timestamp { seconds: 7, nanos: 0 });
    let kind: Result<Kind, ParseEnumError> = "Route".parse();
    assert_eq!(kind?.plural(), "routes");
    Ok(())
}

pub fn read_and_write() -> Outcome {
    let deployments: Result<Vec<v1::Deployment>, manifest::Error> = manifest::all_from_str(SHOP);
    let deployment = deployments?.remove(0);
    match deployment.contract().reconciliation()? {
        Reconciliation::Kustomize(repository) => assert_eq!(repository.r#ref, "main"),
        Reconciliation::Helm(_) | Reconciliation::Imperative => panic!("{deployment:?}"),
    }
    let yaml: Result<String, WriteError> = manifest::to_yaml(&deployment);
    let value: Value = manifest::to_value(&deployment)?;
    assert_eq!(manifest::from_str::<v1::Deployment>(&yaml?)?, deployment);
    assert_eq!(manifest::from_str::<v1::Deployment>(&manifest::to_json(&deployment)?)?, deployment);
    assert_eq!(manifest::from_value::<v1::Deployment>(&value)?, deployment);

    // kubectl refuses the tab and the question mark, and the release read both.
    let odd = "apiVersion: environments.blanketops.dev/v1\nkind: Build\n\t\nmetadata: {name: a?b}\nodd: 1\n";
    let reading: Reading<AnyResource> = Reader::new().tolerate_unknown_fields(true).read_str(odd)?;
    let Diagnostic { violation, location, .. } = &reading.warnings[0];
    let Location { line, column, end_column, bytes, .. } = location.clone().ok_or("no location")?;
    assert_eq!((violation.rule, line, column, end_column, &odd[bytes]), (Rule::UnknownField, 5, 1, 4, "odd"));

    let source: Source<'static> = Source::from_bytes(odd.into());
    let mut document: Document<'_> = source.documents().next().ok_or("no document")?;
    assert!(document.is_readable() && document.overwritten().is_empty());
    assert_eq!(document.convert_lossy(Version::V1beta1), Vec::<FieldPath>::new());
    assert_eq!(document.to_value()?["odd"], 1);
    assert_eq!(document.drop_unheld(), ["odd"]);
    assert_eq!(document.to_json_line()?.parse::<Value>()?, document.to_json()?.parse::<Value>()?);
    Ok(())
}

pub fn convert_and_encode() -> Outcome {
    let mut environment: v1alpha1::Environment = manifest::all_from_str(SHOP)?.remove(0);
    assert_eq!(environment.contract().secret_provider(), Some(SecretProvider::Aws));
    let stable: v1::Environment = convert(&environment)?;
    environment.contract_mut().contract_mut().secret_store_mut().store_name = "ours".into();
    let Err(ConvertError::WouldDrop { version, fields, .. }) = convert::<v1::Environment>(&environment)
    else {
        panic!("a field was dropped unasked");
    };
    assert_eq!((stable.clone(), fields), convert_lossy(&environment)?);
    assert_eq!(version, Version::V1);

    let any = AnyResource::from(stable.clone());
    let decoded: Result<AnyResource, DecodeError> =
        AnyResource::from_protobuf(any.type_name(), &prost::Message::encode_to_vec(&stable));
    let json: Result<String, EncodeError> = any.to_proto_json();
    assert_eq!(AnyResource::from_proto_json(any.type_name(), &json?)?, decoded?);
    assert_eq!(any.to_version(Version::V1alpha1)?.to::<v1::Environment>()?, stable);
    assert_eq!(v1::Environment::try_from(any), Ok(stable));
    Ok(())
}
