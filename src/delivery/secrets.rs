//! What must be in the secret backend before an Environment is applied.

use super::{
    Composition, ExternalSecret, ResourceId,
    secret_request::{self as paths, Content},
    summary::EnvironmentFacts,
};
use crate::diagnostic::FieldPath;

/// The platform's remote paths, and whether it wants each in place whatever the Environment composes.
const REMOTE_PATHS: [(&str, bool); 7] = [
    (paths::PRIVATE_KEY, true),
    (paths::PUBLIC_KEY, true),
    (paths::KNOWN_HOSTS, true),
    (paths::REGISTRY, true),
    (paths::WEBHOOK, true),
    (paths::CROSSPLANE_TOKEN, true),
    (paths::API_TOKEN, false),
];

/// An Environment's secret store, the keys in it, and the Secrets that come of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SecretsPlan {
    /// The ClusterSecretStore, which the cluster's owner must create first.
    pub store: String,
    /// The backend in manifest spelling, unless there is none or this release does not know it.
    pub provider: Option<String>,
    /// The platform's keys.
    pub keys: Vec<RemoteKey>,
    /// One for each distinct request. Two with one name are a `secret-conflict`.
    pub external_secrets: Vec<ExternalSecret>,
    /// The Secrets that the controller makes without the store.
    pub derived_secrets: Vec<DerivedSecret>,
    /// The fields whose invalid values leave something out of this plan.
    pub gaps: Vec<(ResourceId, FieldPath)>,
}

/// One key of the secret backend.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RemoteKey {
    /// The platform's path, such as `/blanketops/git/known-hosts`.
    pub path: &'static str,
    /// Its name in this backend.
    pub remote_name: String,
    /// Whether it must exist before the Environment does.
    pub required: bool,
    /// The members that read it.
    pub consumers: Vec<ResourceId>,
}

/// A Secret that needs no key.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DerivedSecret {
    /// Its name, in the Environment's namespace.
    pub name: String,
    /// What it holds.
    pub description: &'static str,
    /// The member that it is made for.
    pub consumer: ResourceId,
}

impl SecretsPlan {
    /// Returns the required keys that the backend lacks, given a test for the names that it has.
    pub fn missing(&self, exists: impl Fn(&str) -> bool) -> impl Iterator<Item = &RemoteKey> {
        self.keys.iter().filter(move |key| key.required && !exists(&key.remote_name))
    }
}

impl EnvironmentFacts {
    pub fn store(&self) -> String {
        match (&*self.store_name, &*self.provider) {
            ("", "") => "blanketops-environments-fake".to_owned(),
            ("", provider) => format!("blanketops-environments-{provider}"),
            (name, _) => name.to_owned(),
        }
    }

    /// GCP and Azure allow no slash in a name.
    pub fn remote_name(&self, path: &str) -> String {
        match &*self.provider {
            "gcp" => path.trim_start_matches('/').replace('/', "_"),
            "azure" => path.trim_start_matches('/').replace('/', "--"),
            _ => path.to_owned(),
        }
    }
}

impl Composition<'_> {
    /// Works out the secrets that the Environment and its existing members need.
    pub fn secrets(&self) -> SecretsPlan {
        let unnamed = EnvironmentFacts::default();
        let facts = self.environment.environment().unwrap_or(&unnamed);
        let key = |(path, required)| RemoteKey {
            path,
            remote_name: facts.remote_name(path),
            required,
            consumers: Vec::new(),
        };
        let mut plan = SecretsPlan {
            store: facts.store(),
            provider: (!facts.provider.is_empty()).then(|| facts.provider.to_string()),
            keys: REMOTE_PATHS.map(key).into(),
            external_secrets: Vec::new(),
            derived_secrets: Vec::new(),
            gaps: self.secret_gaps(),
        };
        for member in self.members().iter().filter_map(|member| member.summary) {
            for request in &member.secrets {
                if let Content::Derived(description) = request.content {
                    let (name, consumer) = (request.name.to_string(), member.id.clone());
                    plan.derived_secrets.push(DerivedSecret { name, description, consumer });
                    continue;
                }
                let data = request.content.data();
                for key in
                    plan.keys.iter_mut().filter(|key| data.iter().any(|datum| datum.remote_path == key.path))
                {
                    key.consumers.push(member.id.clone());
                }
                let secret = ExternalSecret::new(request, &member.id.namespace, facts);
                if !plan.external_secrets.contains(&secret) {
                    plan.external_secrets.push(secret);
                }
            }
        }
        plan
    }

    fn secret_gaps(&self) -> Vec<(ResourceId, FieldPath)> {
        let environment = &*self.environment;
        let malformed = environment.references.iter().filter(|reference| !reference.is_well_formed);
        let mut gaps: Vec<_> =
            malformed.map(|reference| (environment.id.clone(), reference.path())).collect();
        for summary in
            std::iter::once(environment).chain(self.members().iter().filter_map(|member| member.summary))
        {
            gaps.extend(summary.secret_gaps.paths(summary.id.kind).map(|path| (summary.id.clone(), path)));
        }
        gaps
    }
}
