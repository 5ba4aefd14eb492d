//! The service's answers, without a socket.

use std::time::SystemTime;

use blanketops_contract::{
    AnyResource, Timestamp,
    common::v1::EnvironmentPhase,
    environments::v1::Deployment,
    grpc::{
        Contract,
        v1alpha1::{
            ConvertRequest, ResolveRequest, Resources, ValidateRequest,
            contract_service_client::ContractServiceClient,
        },
    },
};
use testkit::{shop, whole_shop};
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::support::resources;

macro_rules! call {
    ($method:ident, $request:expr) => {{
        let mut client = ContractServiceClient::new(
            Contract::new(SystemTime::now).max_request_bytes(1 << 16).into_service(),
        );
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        runtime.block_on(client.$method($request)).map(tonic::Response::into_inner)
    }};
}

fn text(manifest: String) -> Option<Resources> {
    Some(Resources { manifest, ..Default::default() })
}

fn typed(resources: Vec<AnyResource>) -> Option<Resources> {
    let any = |resource: AnyResource| prost_types::Any {
        type_url: format!("/{}", resource.type_name()),
        value: resource.to_protobuf(),
    };
    Some(Resources { typed: resources.into_iter().map(any).collect(), ..Default::default() })
}

fn faulty_field(status: Status) -> String {
    assert_eq!(status.code(), Code::InvalidArgument);
    status.get_details_bad_request().unwrap().field_violations.remove(0).field
}

#[test]
fn validate_places_a_violation_by_line_or_by_index() {
    let wrong = whole_shop().replace("size: 2", "size: 0");
    let by_line = call!(validate, ValidateRequest { resources: text(wrong), ..Default::default() }).unwrap();
    assert_eq!(
        (by_line.valid, &*by_line.violations[0].rule, by_line.violations[0].column),
        (false, "out-of-range", 11)
    );

    let mut deployment: Deployment = resources(&shop("deployment", &[]))[0].to().unwrap();
    deployment.contract_mut().strategy = blanketops_contract::OpenEnum::from_number(99);
    let request = ValidateRequest { resources: typed(vec![deployment.into()]), ..Default::default() };
    let found: Vec<_> = call!(validate, request)
        .unwrap()
        .violations
        .into_iter()
        .map(|found| (found.rule, found.index))
        .collect();
    assert_eq!(found, [("unsupported-value".to_owned(), Some(0)), ("missing-reference".to_owned(), Some(0))]);
}

#[test]
fn convert_drops_only_on_request() {
    let alpha = shop("deployment", &[("    runtime", "    gitOwner: a\n    runtime")]);
    for (resources, field) in
        [(text(alpha.clone()), "resources.manifest"), (typed(resources(&alpha)), "resources.typed[0]")]
    {
        let request = ConvertRequest { resources, version: "v1".into(), lossy: false };
        assert_eq!(faulty_field(call!(convert, request.clone()).unwrap_err()), field);
        assert_eq!(
            call!(convert, ConvertRequest { lossy: true, ..request }).unwrap().dropped[0].path,
            "spec.contract.gitOwner"
        );
    }
}

#[test]
fn resolve_gives_the_status_and_the_plan() {
    let now = Some(Timestamp { seconds: 7, nanos: 0 });
    let response = call!(
        resolve,
        ResolveRequest { resources: typed(resources(&whole_shop())), now, ..Default::default() }
    )
    .unwrap();
    let status = response.status.unwrap();
    assert_eq!((status.phase(), status.last_updated_at), (EnvironmentPhase::Pending, now));
    assert_eq!((response.members.len(), response.secrets.unwrap().external_secrets.len()), (8, 6));
}

#[test]
fn a_bad_request_names_its_field() {
    let validate =
        |resources| call!(validate, ValidateRequest { resources, ..Default::default() }).unwrap_err();
    assert_eq!(faulty_field(validate(None)), "resources");
    assert_eq!(faulty_field(validate(text("a: b".into()))), "resources.manifest");
    assert_eq!(
        faulty_field(validate(Some(Resources { typed: vec![Default::default()], ..Default::default() }))),
        "resources.typed[0]"
    );
    assert_eq!(validate(text("#".repeat(1 << 17))).code(), Code::OutOfRange);
    assert_eq!(faulty_field(call!(convert, ConvertRequest::default()).unwrap_err()), "version");
    assert_eq!(
        faulty_field(
            call!(resolve, ResolveRequest { resources: text(shop("route", &[])), ..Default::default() })
                .unwrap_err()
        ),
        "resources"
    );
}

#[test]
fn a_request_may_name_a_release() {
    let deployment = shop("deployment", &[]);
    for resources in [text(deployment.clone()), typed(resources(&deployment))] {
        let request = ValidateRequest { resources, platform: "0.8".into(), ..Default::default() };
        let found = call!(validate, request.clone()).unwrap().violations;
        assert!(
            found
                .iter()
                .any(|found| found.rule == "platform-refuses" && found.path == "spec.contract.strategy")
        );
        assert_eq!(
            faulty_field(call!(validate, ValidateRequest { platform: "9".into(), ..request }).unwrap_err()),
            "platform"
        );
    }
    let release = "0.8".parse().unwrap();
    let old_spelling =
        ["environment", "package"].map(|kind| crate::releases::taken(release, kind).to_string()).concat();
    let request =
        ResolveRequest { resources: text(old_spelling), platform: "0.8".into(), ..Default::default() };
    assert_eq!(call!(resolve, request).unwrap().secrets.unwrap().external_secrets.len(), 2);
}

#[test]
fn the_service_has_the_users_rules() {
    let service = Contract::new(SystemTime::now).checker(crate::custom_rules::checker());
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    for resources in [text(whole_shop()), typed(resources(&whole_shop()))] {
        let mut client = ContractServiceClient::new(service.clone().into_service());
        let response =
            runtime.block_on(client.validate(ValidateRequest { resources, ..Default::default() })).unwrap();
        assert_eq!(
            response.get_ref().violations.iter().map(|found| &found.rule).collect::<Vec<_>>(),
            ["team/port-80", "three-replicas"]
        );
    }
}
