//! The answer of a validating admission webhook.

use kube_core::{
    DynamicObject, Status,
    admission::{AdmissionRequest, AdmissionResponse, AdmissionReview},
    response::{StatusCause, StatusDetails, reason},
};

use crate::{
    check::Checker,
    diagnostic::{FieldPath, Rule, Violation},
    validation::Validator,
};

/// Answers a review: a refusal with a cause for each error, and the warnings either way.
///
/// An update is not refused for an error that the stored object has too, in a value that stays the same. That
/// error becomes a warning, or nobody could label an old object, write its status or remove its finalizers.
/// Deletions, and kinds that are not this contract's, are allowed. No annotation silences a rule here.
/// A validator [with a release](Validator::platform) also refuses what that release would.
pub fn review(
    review: AdmissionReview<DynamicObject>,
    validator: &Validator,
) -> AdmissionReview<DynamicObject> {
    review_with(review, &Checker::new().validator(validator.clone()))
}

/// Like [`review`], with a checker's validator, silenced rules, and rules of your own for one resource.
pub fn review_with(
    review: AdmissionReview<DynamicObject>,
    checker: &Checker,
) -> AdmissionReview<DynamicObject> {
    let request: AdmissionRequest<DynamicObject> = match review.try_into() {
        Ok(request) => request,
        Err(error) => return AdmissionResponse::invalid(error).into_review(),
    };
    let [old, new] = [&request.old_object, &request.object].map(|object| serde_json::json!(object));
    let (errors, warnings): (Vec<_>, Vec<_>) =
        checker.judge_update(&old, &new).into_iter().partition(Violation::is_error);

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
