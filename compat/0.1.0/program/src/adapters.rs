use std::{
    io::{self, Read},
    time::SystemTime,
};

use blanketops_contract::{
    Validate, Validator, Violations,
    environments::v1alpha1::ServiceUnit,
    grpc::{
        Contract,
        v1alpha1::{Resources, ValidateRequest, contract_service_client::ContractServiceClient},
    },
    kube::{Object, review},
    manifest,
    strata::{self, Change, Manifest, OpenError, Overview, Record, Verdict, Verification, Workspace},
};
use kube_core::{DynamicObject, ResourceExt, admission::AdmissionReview};
use serde_json::{Value, json};

use crate::{Outcome, SHOP};

pub fn kube() -> Outcome {
    let stored: Object<ServiceUnit> = Object::new(&manifest::all_from_str(SHOP)?.remove(0))?;
    let unit: Result<&ServiceUnit, Violations> = stored.get();
    assert_eq!((unit?, stored.name_any()), (stored.partial(), "shop-api".to_owned()));
    let mut changed = stored.clone();
    changed.modify(|unit: &mut ServiceUnit| unit.contract_mut().size = Some(0))?;
    let patch: Option<Value> = changed.patch_from(&stored);
    assert_eq!(patch, Some(json!({"spec": {"contract": {"size": 0}}})));

    let request = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "7", "name": "shop", "operation": "UPDATE", "userInfo": {}, "object": changed, "oldObject": stored,
        "kind": {"group": "g", "version": "v", "kind": "K"}, "resource": {"group": "g", "version": "v", "resource": "r"},
    }});
    let answer: AdmissionReview<DynamicObject> = review(serde_json::from_value(request)?, &Validator::new());
    assert_eq!(answer.response.map(|response| response.allowed), Some(false));
    Ok(())
}

pub fn grpc() -> Outcome {
    let service = Contract::new(SystemTime::now).validator(Validator::new()).max_request_bytes(1 << 20);
    let mut client = ContractServiceClient::new(service.into_service());
    let resources = Resources { manifest: SHOP.replace("size: 2", "size: 0"), ..Default::default() };
    let call = client.validate(ValidateRequest { resources: Some(resources), ..Default::default() });
    let response = tokio::runtime::Builder::new_current_thread().build()?.block_on(call)?.into_inner();
    assert_eq!((response.valid, &*response.violations[0].rule), (false, "out-of-range"));
    Ok(())
}

struct NoFiles;

impl Workspace for NoFiles {
    fn open(&self, _: &str) -> Result<Box<dyn Read + '_>, OpenError> {
        Err(OpenError::Io(io::ErrorKind::NotFound.into()))
    }
}

pub fn strata() -> Outcome {
    let record: Record = include_str!("../../transcript/inputs/record.json").parse()?;
    record.validate()?;
    let overview: Overview<'_> = record.overview();
    assert_eq!(overview.outcome, Some(strata::Outcome::Success));
    let verification: Verification = record.verify(&NoFiles);
    assert_eq!((verification.holds(), verification.checks[0].verdict), (true, Verdict::Verified));

    let manifest: &Manifest = record.manifest();
    let decoded = Manifest::from_protobuf(manifest.type_name(), &manifest.to_protobuf())?;
    let changes: Vec<Change> = record.diff(&Record::new(decoded)?.to_json().parse()?);
    assert_eq!(changes, []);
    Ok(())
}
