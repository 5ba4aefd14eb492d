//! The user's own rules, each as a policy.

use serde_json::{Value, json};

use super::{
    AdmissionPolicies, IS_JUDGED, Policy, PolicyAction, PolicyOptions,
    draft::{Draft, validation},
    variables::Variables,
};
use crate::{check::CustomRule, diagnostic::Violation};

pub fn add(rule: &CustomRule, options: &PolicyOptions, policies: &mut AdmissionPolicies) {
    let Some(portable) = &rule.portable else {
        let why = "a policy sees one resource, and takes only CEL that needs no `environment`";
        return policies.left_out.push(format!("the rule `{}` is left out: {why}", rule.name()));
    };
    let violation = rule.claim(portable.violation.clone());
    if !options.checker.reports(&violation) {
        return;
    }
    let mut draft = Draft::new(rule.kinds[0], &options.checker);
    let object = draft.with_every_spelling(&rule.kinds);
    let holds_of = |object: &str| format!("[{object}].all(object, {})", portable.expression);

    // CEL cannot ask whether the rule fails on the stored object, but then it does no worse while what it reads stays.
    let mut unchanged = vec!["true".to_owned()];
    for keys in &portable.inputs {
        let input = keys.iter().fold(object.clone(), |parent, key| draft.child(&parent, key));
        unchanged.push(format!("{input} == {}", input.before()));
    }
    let mut test = format!("oldObject != null && {} || {}", unchanged.join(" && "), holds_of(&object.code));
    // With a `path`, an old offender may change anything else. Without one, nothing says which value is at fault.
    if !violation.path.is_empty() {
        let at_fault = draft.at_path(&violation.path);
        let was_broken = format!("!{}", holds_of(&object.before().code));
        test += &format!(" || oldObject != null && {at_fault} == {} && {was_broken}", at_fault.before());
    }
    let rest = without_failing(draft.variables, &test, &violation);

    let action = match options.action {
        PolicyAction::Deny if !violation.is_error() => PolicyAction::Warn,
        action => action,
    };
    let name = free_name(rule.name(), policies);
    policies.add(
        Policy { name, kinds: rule.kinds.clone(), action, subresource: "", conditions: &[IS_JUDGED], rest },
        options,
    );
}

/// The `variables` and `validations` for a test that may fail, as a team's does when it reads a missing key.
///
/// The server refuses for a failure with the reason `Invalid`, and CEL has no way to catch one. But a map is simply
/// unequal to `variables` if one of those fails. So the test is a variable, and is read only by such a comparison.
fn without_failing(mut variables: Variables, test: &str, violation: &Violation) -> Value {
    const VERDICT: &str = "verdict";
    let verdict = variables.declare(VERDICT, test);
    let variables = variables.used_by(&verdict);
    let others = variables.names().filter(|name| *name != VERDICT);
    let others: String = others.map(|name| format!("'{name}': variables.{name}, ")).collect();
    let gives = format!("{{{others}'{VERDICT}': dyn(result)}} == dyn(variables)");

    let mut failure = violation.clone();
    failure.message = "the rule could not be evaluated: `blanketops check` says why".to_owned();
    failure.help = None;
    let validations = [
        validation(&format!("[true, false].exists(result, {gives})"), &failure.to_string()),
        validation(&format!("![false].exists(result, {gives})"), &violation.to_string()),
    ];
    json!({"variables": variables.to_value(), "validations": validations})
}

/// Several rules may share a name, and a rule's name may have characters that a policy's may not.
fn free_name(rule: &str, policies: &AdmissionPolicies) -> String {
    let plain = rule.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let first = format!("blanketops-rule-{:.200}", plain).trim_end_matches('-').to_owned();
    let mut names = std::iter::once(first.clone()).chain((2..).map(|number| format!("{first}-{number}")));
    let is_free = |name: &String| policies.objects.iter().all(|object| object["metadata"]["name"] != **name);
    names.find(is_free).unwrap_or_default()
}
