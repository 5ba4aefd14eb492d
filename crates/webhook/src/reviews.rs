//! From the body of a review to the body of its answer.

use std::collections::BTreeMap;

use blanketops_contract::{
    Version,
    kube::{convert_stored, review_json},
};
use kube_core::{
    DynamicObject,
    admission::{AdmissionRequest, AdmissionResponse, AdmissionReview},
};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::{Shared, depth, log};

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

/// The request's values stay unparsed at first, so that the library gets the two objects as text.
#[derive(Deserialize)]
struct Review<'a> {
    #[serde(borrow)]
    request: BTreeMap<String, &'a RawValue>,
}

/// Who may write anything.
pub struct Exemptions {
    pub users: Vec<String>,
    pub groups: Vec<String>,
}

impl Exemptions {
    fn cover(&self, request: &AdmissionRequest<DynamicObject>) -> bool {
        let user = &request.user_info;
        user.username.as_ref().is_some_and(|name| self.users.contains(name))
            || user.groups.iter().flatten().any(|group| self.groups.contains(group))
    }
}

pub fn validate(body: &[u8], shared: &Shared) -> Result<Answer, Malformed> {
    let body = depth::flattened(body);
    let mut values = serde_json::from_slice::<Review<'_>>(&body)?.request;
    let [object, old_object] =
        ["object", "oldObject"].map(|key| values.remove(key).map_or("null", RawValue::get));
    let rest = serde_json::to_value(values)?;
    let envelope =
        serde_json::json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": rest});
    let request = serde_json::from_value::<AdmissionReview<DynamicObject>>(envelope).ok();
    let request: AdmissionRequest<_> = request
        .and_then(|review| review.try_into().ok())
        .ok_or_else(|| Malformed("the review's `request` is not that of an API server".to_owned()))?;
    if shared.exemptions.cover(&request) {
        let answer = AdmissionResponse::from(&request).into_review();
        return Ok(Answer { outcome: "exempt", body: serde_json::to_vec(&answer)? });
    }
    let subject = format!(
        "{:.63} {:.63}/{:.253}",
        request.kind.kind,
        request.namespace.as_deref().unwrap_or_default(),
        request.name
    );
    let answer = review_json(&request, object, old_object, &shared.checker);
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

pub fn convert(body: &[u8], _: &Shared) -> Result<Answer, Malformed> {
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
