//! The answer of a validating admission webhook.

use kube_core::{
    DynamicObject, Status,
    admission::{AdmissionRequest, AdmissionResponse, AdmissionReview},
    response::{StatusCause, StatusDetails, reason},
};
use serde_json::Value;

use crate::{
    diagnostic::{FieldPath, Rule, Step, Violation},
    manifest::Document,
    syntax::Node,
    validation::{Validator, update::forbidden_changes},
};

/// Answers a review: a refusal with a cause for each error, and the warnings either way.
///
/// An update is not refused for an error that the stored object has too, in a value that stays the same. That
/// error becomes a warning, or nobody could label an old object, write its status or remove its finalizers.
/// Deletions, and kinds that are not this contract's, are allowed. No annotation silences a rule here.
pub fn review(
    review: AdmissionReview<DynamicObject>,
    validator: &Validator,
) -> AdmissionReview<DynamicObject> {
    let request: AdmissionRequest<DynamicObject> = match review.try_into() {
        Ok(request) => request,
        Err(error) => return AdmissionResponse::invalid(error).into_review(),
    };
    let [old, new] = [&request.old_object, &request.object].map(|object| serde_json::json!(object));
    let (errors, warnings): (Vec<_>, Vec<_>) =
        judge(&old, &new, validator).into_iter().partition(Violation::is_error);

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

fn judge(old_data: &Value, new_data: &Value, validator: &Validator) -> Vec<Violation> {
    let [mut old, mut new] = [old_data, new_data].map(|data| Document::from_tree(Node::from_value(data)));
    let [before, mut violations] = [&mut old, &mut new].map(|document| {
        document.take_findings(validator).into_iter().map(|problem| problem.violation).collect::<Vec<_>>()
    });
    let before: std::collections::HashSet<_> =
        before.iter().map(|violation| (violation.rule, &violation.path)).collect();
    for violation in &mut violations {
        if before.contains(&(violation.rule, &violation.path))
            && at(old_data, &violation.path) == at(new_data, &violation.path)
        {
            *violation = violation.clone().into_warning();
        }
    }
    violations
        .extend(old.parts().zip(new.parts()).into_iter().flat_map(|(old, new)| forbidden_changes(old, new)));
    violations
}

fn at<'v>(data: &'v Value, path: &FieldPath) -> &'v Value {
    path.0.iter().fold(data, |data, step| match step {
        Step::Field(key) => &data[&**key],
        Step::Key(key) => &data[key],
        Step::Index(index) => &data[index],
    })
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
