//! From the body of a review to the body of its answer.

use std::collections::BTreeMap;

use blanketops_contract::{
    Version,
    check::Checker,
    kube::{convert_stored, review_with},
};
use kube_core::{DynamicObject, admission::AdmissionReview};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::{depth, log};

pub struct Answer {
    pub outcome: &'static str,
    pub body: Vec<u8>,
}

/// Why a body is no review. It quotes nothing of the body.
pub struct Malformed(pub String);

impl From<serde_json::Error> for Malformed {
    fn from(error: serde_json::Error) -> Self {
        let what = if error.is_data() { "the review that this path takes" } else { "JSON" };
        Self(format!("the body is not {what}: see its line {}, column {}", error.line(), error.column()))
    }
}

pub fn validate(body: &[u8], checker: &Checker) -> Result<Answer, Malformed> {
    let review: AdmissionReview<DynamicObject> = serde_json::from_slice(&depth::flattened(body))?;
    let request =
        review.request.as_ref().ok_or_else(|| Malformed("the review has no `request`".to_owned()))?;
    let subject = format!(
        "{:.63} {:.63}/{:.253}",
        request.kind.kind,
        request.namespace.as_deref().unwrap_or_default(),
        request.name
    );
    let answer = review_with(review, checker);
    let is_allowed = answer.response.as_ref().is_some_and(|response| response.allowed);
    if !is_allowed {
        log("info", format_args!("refused {subject}"));
    }
    Ok(Answer { outcome: if is_allowed { "allowed" } else { "refused" }, body: serde_json::to_vec(&answer)? })
}

/// The objects stay unparsed, so that none of them can fail the others.
#[derive(Deserialize)]
struct ConversionReview<'a> {
    #[serde(borrow)]
    request: ConversionRequest<'a>,
}

#[derive(Deserialize)]
struct ConversionRequest<'a> {
    uid: String,
    #[serde(rename = "desiredAPIVersion")]
    desired: String,
    #[serde(borrow)]
    objects: Vec<&'a RawValue>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Converted {
    api_version: &'static str,
    kind: &'static str,
    response: ConversionResponse,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ConversionResponse {
    uid: String,
    result: serde_json::Value,
    converted_objects: Vec<Box<RawValue>>,
}

pub fn convert(body: &[u8], _: &Checker) -> Result<Answer, Malformed> {
    let ConversionRequest { uid, desired, objects } =
        serde_json::from_slice::<ConversionReview<'_>>(body)?.request;
    let version = desired.split_once('/').and_then(|(_, version)| version.parse().ok());
    let version =
        version.ok_or_else(|| Malformed("`desiredAPIVersion` is no version of the contract".to_owned()))?;
    let converted = objects.iter().map(|object| convert_one(object, version, &desired));
    let response = ConversionResponse {
        uid,
        result: serde_json::json!({"status": "Success"}),
        converted_objects: converted.collect::<Result<_, _>>()?,
    };
    let answer = Converted { api_version: "apiextensions.k8s.io/v1", kind: "ConversionReview", response };
    Ok(Answer { outcome: "converted", body: serde_json::to_vec(&answer)? })
}

fn convert_one(object: &RawValue, version: Version, api_version: &str) -> serde_json::Result<Box<RawValue>> {
    if let Ok(whole) = serde_json::from_str(object.get()) {
        return to_raw_value(&convert_stored(serde_json::Value::Object(whole), version));
    }
    // The API server stores deeper JSON than our parser takes. Such an object changes only its version.
    let mut top: BTreeMap<String, &RawValue> = serde_json::from_str(object.get())?;
    let api_version = to_raw_value(api_version)?;
    top.insert("apiVersion".to_owned(), &api_version);
    to_raw_value(&top)
}
