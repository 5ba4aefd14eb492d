//! The answer of a validating admission webhook.

use std::collections::HashSet;

use kube_core::{
    DynamicObject, Status,
    admission::{AdmissionRequest, AdmissionResponse, AdmissionReview},
    response::{StatusCause, StatusDetails, reason},
};
use serde_json::json;

use super::{CONVERSION_ANNOTATION, convert_stored};
use crate::{
    check::Checker,
    diagnostic::{FieldPath, Rule, Scope, Violation, forcing::without_forcing_words},
    model::resource::Version,
    syntax::{Node, Parsed, json},
    validation::Validator,
};

/// Answers a review: a refusal as `Forbidden` with a cause for each error, and the warnings either way.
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
    let [object, old_object] =
        [request.object.take(), request.old_object.take()].map(|object| json!(object).to_string());
    review_json(&request, &object, &old_object, checker)
}

/// Like [`review_with`], for a request whose two objects are given apart from it, as JSON text.
///
/// A large object takes a fraction of the memory that it would as a `DynamicObject`. One that is absent is `null`.
///
/// ```
/// use blanketops_contract::{check::Checker, kube::review_json};
///
/// # let request = serde_json::from_value(serde_json::json!({
/// #     "uid": "1", "operation": "CREATE", "userInfo": {},
/// #     "kind": {"group": "networks.blanketops.dev", "version": "v1", "kind": "Route"},
/// #     "resource": {"group": "networks.blanketops.dev", "version": "v1", "resource": "routes"},
/// # }))?;
/// let route = r#"{"apiVersion": "networks.blanketops.dev/v1", "kind": "Route", "metadata": {"name": "shop"}}"#;
/// assert!(!review_json(&request, route, "null", &Checker::new()).response.unwrap().allowed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn review_json(
    request: &AdmissionRequest<DynamicObject>,
    object: &str,
    old_object: &str,
    checker: &Checker,
) -> AdmissionReview<DynamicObject> {
    let violations = match (tree_of(old_object), tree_of(object)) {
        (Ok(old), Ok(new)) if new.is_null() || lets_go(&old, &new) => Vec::new(),
        (Ok(old), Ok(new)) => violations_of(&old, &new, checker),
        (Err(fault), _) | (_, Err(fault)) => vec![*fault],
    };
    let (errors, warnings): (Vec<_>, Vec<_>) = violations.into_iter().partition(Violation::is_error);

    let mut response = AdmissionResponse::from(request);
    response.warnings = (!warnings.is_empty()).then(|| warnings.iter().map(Violation::to_string).collect());
    if !errors.is_empty() {
        let message = errors.iter().map(Violation::to_string).collect::<Vec<_>>().join("; ");
        let details = StatusDetails {
            name: request.name.clone(),
            group: request.kind.group.clone(),
            kind: request.kind.kind.clone(),
            uid: String::new(),
            causes: errors.iter().map(cause).collect(),
            retry_after_seconds: 0,
        };
        response.allowed = false;
        // `kubectl apply --force` and Flux answer the reason `Invalid` by deleting the object.
        let refusal = Status::failure(&without_forcing_words(&message), reason::FORBIDDEN);
        response.result = refusal.with_code(403).with_details(details);
    }
    response.into_review()
}

/// Whether an object that is being deleted loses a finalizer. Whatever else changes, it is about to go.
fn lets_go(old: &Node<'_>, new: &Node<'_>) -> bool {
    let count = |object: &Node<'_>| object.at("metadata.finalizers").map_or(0, |list| list.items().len());
    old.at("metadata.deletionTimestamp").is_some_and(|time| !time.is_null()) && count(new) < count(old)
}

fn tree_of(object: &str) -> Parsed<Node<'_>> {
    let mut tree = json::parse(object)?;
    tree.take(&FieldPath::dotted("metadata.managedFields").0);
    Ok(tree)
}

/// An object is judged with the fields that its conversion annotation holds, in the version that has them all.
fn violations_of(old: &Node<'_>, new: &Node<'_>, checker: &Checker) -> Vec<Violation> {
    let mut as_sent = checker.judge_update(old, new);
    let is_widest = new.text_at("apiVersion").is_none_or(|text| text.ends_with(Version::V1alpha1.name()));
    if is_widest && new.at("metadata.annotations").and_then(|all| all.get(CONVERSION_ANNOTATION)).is_none() {
        return as_sent;
    }
    let widened = |tree: &Node<'_>| {
        let data = convert_stored(convert_stored(tree.to_value().ok()?, Version::V1beta1), Version::V1alpha1);
        Some(Node::from_value(&data).ok()?.to_static())
    };
    let Some((old, new)) = widened(old).zip(widened(new)) else { return as_sent };
    let mut violations = checker.judge_update(&old, &new);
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
    StatusCause {
        reason: reason.to_owned(),
        message: without_forcing_words(&message),
        field: violation.path.to_string(),
    }
}
