//! ValidatingAdmissionPolicies, which enforce the contract on CRDs that take any JSON.

mod changes;
mod draft;
mod fields;
mod mirror;
mod operand;
mod release;
mod team;
mod values;
mod variables;

use draft::Draft;
use operand::list_of;
use serde_json::{Value, json};

use crate::{check::Checker, manifest::WriteError, model::resource::Kind, validation::update::IMMUTABLE};

/// An object that is being deleted may lose a finalizer, whatever else changes with that.
const IS_JUDGED: &str = "oldObject == null || !has(oldObject.metadata.deletionTimestamp) \
    || size(object.metadata.?finalizers.orValue([])) >= size(oldObject.metadata.?finalizers.orValue([]))";
/// The contract's policies read nothing else, so any other update need not pay for them.
const MAY_MATTER: &str = "oldObject == null || object.?spec != oldObject.?spec || object.metadata.?labels != oldObject.metadata.?labels";

/// What the API server does with a resource that breaks a policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PolicyAction {
    /// It refuses the resource.
    #[default]
    Deny,
    /// It takes the resource, and warns the client.
    Warn,
    /// It takes the resource, and notes the violation in its audit log.
    Audit,
}

/// What [`admission_policies`] enforce, where, and how firmly.
///
/// ```
/// use blanketops_contract::schema::{PolicyAction, PolicyOptions, admission_policies};
///
/// let policies = admission_policies(&PolicyOptions::new().action(PolicyAction::Warn));
/// assert!(policies.to_yaml()?.contains("- Warn"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct PolicyOptions {
    checker: Checker,
    action: PolicyAction,
    namespace_selector: Option<Value>,
    exempt_users: Vec<String>,
    exempt_groups: Vec<String>,
}

impl PolicyOptions {
    /// Denies what breaks the documented contract, in every namespace.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the release, the runtimes, the silenced rules and your own rules from this checker.
    #[must_use]
    pub fn checker(self, checker: Checker) -> Self {
        Self { checker, ..self }
    }

    /// Sets what happens to a resource that breaks a policy.
    #[must_use]
    pub fn action(self, action: PolicyAction) -> Self {
        Self { action, ..self }
    }

    /// Narrows the policies to the namespaces that match a Kubernetes `LabelSelector`.
    #[must_use]
    pub fn namespace_selector(self, selector: Value) -> Self {
        Self { namespace_selector: Some(selector), ..self }
    }

    /// Lets these users write anything, such as the service account that restores a backup.
    #[must_use]
    pub fn exempt_users(self, users: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { exempt_users: users.into_iter().map(Into::into).collect(), ..self }
    }

    /// Lets the members of these groups write anything.
    #[must_use]
    pub fn exempt_groups(self, groups: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { exempt_groups: groups.into_iter().map(Into::into).collect(), ..self }
    }

    fn is_not_exempt(&self) -> Option<String> {
        let listed =
            |names: &[String]| (!names.is_empty()).then(|| list_of(names.iter().map(String::as_str)));
        let of_users = listed(&self.exempt_users)
            .map(|users| format!("!(request.userInfo.?username.orValue('') in {users})"));
        let of_groups = listed(&self.exempt_groups)
            .map(|groups| format!("!request.userInfo.?groups.orValue([]).exists(group, group in {groups})"));
        of_users.into_iter().chain(of_groups).reduce(|one, other| format!("{one} && {other}"))
    }
}

/// The objects to apply to a cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdmissionPolicies {
    /// Each `ValidatingAdmissionPolicy`, followed by its binding.
    pub objects: Vec<Value>,
    /// A sentence for each of your own rules that no policy can apply.
    pub left_out: Vec<String>,
}

struct Policy {
    name: String,
    kinds: Vec<Kind>,
    action: PolicyAction,
    subresource: &'static str,
    /// The requests that it judges.
    conditions: &'static [&'static str],
    /// The other keys of its `spec`.
    rest: Value,
}

/// Returns policies that make an API server enforce the contract, whatever schemas its CRDs have.
///
/// ```
/// use blanketops_contract::schema::{PolicyAction, PolicyOptions, admission_policies};
///
/// let policies = admission_policies(&PolicyOptions::new().action(PolicyAction::Warn));
/// assert_eq!(policies.objects[0]["kind"], "ValidatingAdmissionPolicy");
/// assert_eq!(policies.objects[1]["spec"]["validationActions"][0], "Warn");
/// ```
pub fn admission_policies(options: &PolicyOptions) -> AdmissionPolicies {
    let mut policies = AdmissionPolicies::default();
    for &kind in Kind::ALL {
        let [mut of_spec, mut of_status] = [(); 2].map(|()| Draft::new(kind, &options.checker));
        of_spec.resource();
        of_spec.releases();
        for rule in IMMUTABLE.iter().filter(|rule| rule.kind == kind) {
            (if rule.path.starts_with("status") { &mut of_status } else { &mut of_spec })
                .keep_unchanged(rule);
        }
        for (draft, subresource, conditions) in
            [(of_spec, "", &[IS_JUDGED, MAY_MATTER][..]), (of_status, "/status", &[IS_JUDGED])]
        {
            if let Some(rest) = draft.finish() {
                let name = format!("blanketops-{}{}", kind.plural(), subresource.replace('/', "-"));
                policies.add(
                    Policy { name, kinds: vec![kind], action: options.action, subresource, conditions, rest },
                    options,
                );
            }
        }
    }
    options.checker.custom_rules.iter().for_each(|rule| team::add(rule, options, &mut policies));
    policies
}

impl AdmissionPolicies {
    /// Writes the objects as one YAML stream.
    ///
    /// # Errors
    ///
    /// Fails for a text that YAML cannot hold so that kubectl reads it back.
    pub fn to_yaml(&self) -> Result<String, WriteError> {
        super::yaml_stream(&self.objects)
    }

    fn add(&mut self, policy: Policy, options: &PolicyOptions) {
        let rule = |kind: &Kind| {
            let resource = format!("{}{}", kind.plural(), policy.subresource);
            json!({"apiGroups": [kind.group()], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"], "resources": [resource]})
        };
        let mut spec = policy.rest;
        spec["matchConstraints"] = json!({"resourceRules": policy.kinds.iter().map(rule).collect::<Value>()});
        spec["matchConditions"] = ["is-judged", "may-matter"]
            .iter()
            .zip(policy.conditions)
            .map(|(name, test)| json!({"name": name, "expression": test}))
            .chain(options.is_not_exempt().map(|test| json!({"name": "is-not-exempt", "expression": test})))
            .collect();
        let action = match policy.action {
            PolicyAction::Deny => "Deny",
            PolicyAction::Warn => "Warn",
            PolicyAction::Audit => "Audit",
        };
        let mut binding = json!({"policyName": policy.name, "validationActions": [action]});
        if let Some(selector) = &options.namespace_selector {
            binding["matchResources"] = json!({"namespaceSelector": selector});
        }
        for (kind, spec) in
            [("ValidatingAdmissionPolicy", spec), ("ValidatingAdmissionPolicyBinding", binding)]
        {
            let metadata =
                json!({"name": policy.name, "labels": {"app.kubernetes.io/part-of": "blanketops-contract"}});
            self.objects.push(
                json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": metadata, "spec": spec}),
            );
        }
    }
}
