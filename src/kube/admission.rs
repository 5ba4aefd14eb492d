//! The answer of a validating admission webhook.

use std::collections::HashSet;

use kube_core::{
    DynamicObject, Status,
    admission::{AdmissionRequest, AdmissionResponse, AdmissionReview},
    response::{StatusCause, StatusDetails, reason},
};
use serde_json::{Value, json};

use super::{CONVERSION_ANNOTATION, convert_stored};
use crate::{
    check::Checker,
    diagnostic::{FieldPath, Rule, Scope, Violation},
    model::resource::Version,
    validation::Validator,
};

/// Answers a review: a refusal with a cause for each error, and the warnings either way.
///
/// An update is not refused for an error that the stored object has too, in a value that stays the same. That
/// error becomes a warning, or nobody could label an old object, write its status or remove its finalizers.
/// An object that is being deleted may always lose a finalizer. Deletions, and kinds that are not this contract's, are allowed. No annotation silences a rule here.
/// A validator [with a release](Validator::platform) also refuses what that release would.
///
/// ```
/// use blanketops_contract::{Validator, kube::review};
///
/// let request = serde_json::from_value(serde_json::json!({
///     "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
///     "request": {
///         "uid": "1", "operation": "CREATE", "userInfo": {},
///         "kind": {"group": "networks.blanketops.dev", "version": "v1", "kind": "Route"},
///         "resource": {"group": "networks.blanketops.dev", "version": "v1", "resource": "routes"},
///         "object": {"apiVersion": "networks.blanketops.dev/v1", "kind": "Route", "metadata": {"name": "shop"}},
///     },
/// }))?;
/// let answer = review(request, &Validator::new()).response.unwrap();
/// assert!(!answer.allowed && answer.result.message.contains("`spec` is required"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn review(
    review: AdmissionReview<DynamicObject>,
    validator: &Validator,
) -> AdmissionReview<DynamicObject> {
    review_with(review, &Checker::new().validator(validator.clone()))
}

/// Like [`review`], with a checker's validator, silenced rules, and rules of your own for one resource.
///
/// ```
/// use blanketops_contract::{check::Checker, kube::review_with};
///
/// # let request = serde_json::from_value(serde_json::json!({
/// #     "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
/// #     "request": {
/// #         "uid": "1", "operation": "CREATE", "userInfo": {},
/// #         "kind": {"group": "networks.blanketops.dev", "version": "v1", "kind": "Route"},
/// #         "resource": {"group": "networks.blanketops.dev", "version": "v1", "resource": "routes"},
/// #         "object": {"apiVersion": "networks.blanketops.dev/v1", "kind": "Route", "metadata": {"name": "shop"}},
/// #     },
/// # }))?;
/// let answer = review_with(request, &Checker::new()).response.unwrap();
/// assert!(!answer.allowed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn review_with(
    review: AdmissionReview<DynamicObject>,
    checker: &Checker,
) -> AdmissionReview<DynamicObject> {
    let mut request: AdmissionRequest<DynamicObject> = match review.try_into() {
        Ok(request) => request,
        Err(error) => return AdmissionResponse::invalid(error).into_review(),
    };
    let violations = match request.object.take() {
        Some(new) if !lets_go(request.old_object.as_ref(), &new) => {
            violations_of(request.old_object.take().map(data_of).unwrap_or_default(), data_of(new), checker)
        }
        _ => Vec::new(),
    };
    let (errors, warnings): (Vec<_>, Vec<_>) = violations.into_iter().partition(Violation::is_error);

    let mut response = AdmissionResponse::from(&request);
    response.warnings = (!warnings.is_empty()).then(|| warnings.iter().map(Violation::to_string).collect());
    if !errors.is_empty() {
        let message = errors.iter().map(Violation::to_string).collect::<Vec<_>>().join("; ");
        let details = StatusDetails {
            name: request.name,
            group: request.kind.group,
            kind: request.kind.kind,
            uid: String::new(),
            causes: errors.iter().map(cause).collect(),
            retry_after_seconds: 0,
        };
        response.allowed = false;
        response.result = Status::failure(&message, reason::INVALID).with_code(422).with_details(details);
    }
    response.into_review()
}

/// Whether an object that is being deleted loses a finalizer. Whatever else changes, it is about to go.
fn lets_go(old: Option<&DynamicObject>, new: &DynamicObject) -> bool {
    let count = |object: &DynamicObject| object.metadata.finalizers.as_ref().map_or(0, Vec::len);
    old.is_some_and(|old| old.metadata.deletion_timestamp.is_some() && count(new) < count(old))
}

/// The data is moved, as a copy of a large object would double the memory.
fn data_of(mut object: DynamicObject) -> Value {
    let rest = std::mem::replace(&mut object.data, json!({}));
    object.metadata.managed_fields = None;
    let mut data = json!(object);
    if let (Value::Object(all), Value::Object(rest)) = (&mut data, rest) {
        all.extend(rest);
    }
    data
}

/// An object is judged with the fields that its conversion annotation holds, in the version that has them all.
fn violations_of(old: Value, new: Value, checker: &Checker) -> Vec<Violation> {
    let is_widest = new["apiVersion"].as_str().is_none_or(|text| text.ends_with(Version::V1alpha1.name()));
    if is_widest && new["metadata"]["annotations"][CONVERSION_ANNOTATION].is_null() {
        return checker.judge_update(&old, &new);
    }
    let mut as_sent = checker.judge_update(&old, &new);
    let widened = |data| convert_stored(convert_stored(data, Version::V1beta1), Version::V1alpha1);
    let mut violations = checker.judge_update(&widened(old), &widened(new));
    // Only the object as it was sent shows a key that its own version lacks.
    let known: HashSet<_> = violations.iter().map(|found| (found.rule, found.path.clone())).collect();
    as_sent.retain(|found| {
        found.rule.scope() == Scope::Reading && !known.contains(&(found.rule, found.path.clone()))
    });
    violations.extend(as_sent);
    violations
}

fn cause(violation: &Violation) -> StatusCause {
    let reason = match violation.rule {
        Rule::Required => "FieldValueRequired",
        Rule::UnsupportedValue | Rule::UnsupportedRuntime => "FieldValueNotSupported",
        Rule::DuplicateEntry => "FieldValueDuplicate",
        Rule::WrongType => "FieldValueTypeInvalid",
        Rule::Immutable | Rule::ConflictingFields | Rule::UnknownField => "FieldValueForbidden",
        _ => "FieldValueInvalid",
    };
    let message = Violation { path: FieldPath::default(), ..violation.clone() }.to_string();
    StatusCause { reason: reason.to_owned(), message, field: violation.path.to_string() }
}
