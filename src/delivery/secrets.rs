//! What must be in the secret backend before an Environment is applied.

use super::{Composition, ExternalSecret, ResourceId, secret_request::Content, summary::EnvironmentFacts};
use crate::{
    diagnostic::FieldPath,
    release::{Conventions, Release, Releases, SecretKey},
};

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
    /// Why the plan will not work on the set's release of the platform, each as a sentence.
    pub warnings: Vec<String>,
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
        let is_there = move |name: &str| match self.provider.as_deref() {
            // Vault takes a path with or without its leading slash.
            Some("vault") => [name.trim_start_matches('/'), &format!("/{}", name.trim_start_matches('/'))]
                .into_iter()
                .any(&exists),
            _ => exists(name),
        };
        self.keys.iter().filter(move |key| key.required && !is_there(&key.remote_name))
    }

    /// Makes each ExternalSecret read this property of its entry. On Vault that is `value` otherwise.
    #[must_use]
    pub fn with_property(mut self, property: &str) -> Self {
        self.external_secrets.iter_mut().for_each(|secret| secret.set_property(property));
        self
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
    pub fn remote_name(&self, key: SecretKey, conventions: &Conventions) -> String {
        let path = conventions.secret_paths[key as usize];
        match &*self.provider {
            "gcp" => path.trim_start_matches('/').replace('/', "_"),
            "azure" => path
                .trim_start_matches('/')
                .replacen("blanketops", conventions.azure_root, 1)
                .replace('/', "--"),
            _ => path.to_owned(),
        }
    }
}

impl Composition<'_> {
    /// Works out the secrets that the Environment and its existing members need.
    ///
    /// ```
    /// use blanketops_contract::{delivery::ResourceSet, environments::v1::{Build, Environment}};
    ///
    /// let mut environment = Environment::new("shop", Default::default());
    /// environment.contract_mut().build = Some("image".into());
    /// let mut build = Build::new("image", Default::default());
    /// build.contract_mut().source_mut().clone_secret = "git".into();
    ///
    /// let plan = ResourceSet::from_iter([&build]).compose(&environment).secrets();
    /// assert!(plan.missing(|_| false).count() > 0);
    /// ```
    pub fn secrets(&self) -> SecretsPlan {
        let unnamed = EnvironmentFacts::default();
        let facts = self.environment.environment().unwrap_or(&unnamed);
        let conventions = self.set.releases.conventions();
        let key = |key: SecretKey, conventions: &Conventions| RemoteKey {
            path: conventions.secret_paths[key as usize],
            remote_name: facts.remote_name(key, conventions),
            required: key != SecretKey::ApiToken,
            consumers: Vec::new(),
        };
        let mut plan = SecretsPlan {
            store: facts.store(),
            provider: (!facts.provider.is_empty()).then(|| facts.provider.to_string()),
            keys: SecretKey::ALL.map(|each| key(each, conventions)).into(),
            external_secrets: Vec::new(),
            derived_secrets: Vec::new(),
            gaps: self.secret_gaps(),
            warnings: self
                .set
                .releases
                .named()
                .filter_map(|release| unholdable_names(release, facts))
                .collect(),
        };
        for member in self.members().iter().filter_map(|member| member.summary) {
            for request in &member.secrets {
                if let Content::Derived(description) = request.content {
                    let name = request.name.to_string();
                    let consumer = member.id.clone();
                    plan.derived_secrets.push(DerivedSecret { name, description, consumer });
                    continue;
                }
                for datum in request.content.data() {
                    plan.keys[datum.remote as usize].consumers.push(member.id.clone());
                }
                let secret = ExternalSecret::new(request, &member.id.namespace, facts, conventions);
                if !plan.external_secrets.contains(&secret) {
                    plan.external_secrets.push(secret);
                }
            }
        }
        // A later release may have renamed the keys, and the backend needs both names until the upgrade is done.
        for later in self.set.releases.named().skip(1) {
            for each in SecretKey::ALL {
                let consumers = plan.keys[each as usize].consumers.clone();
                let renamed = RemoteKey { consumers, ..key(each, Releases::from(later).conventions()) };
                if !plan.keys.contains(&renamed) {
                    plan.keys.push(renamed);
                }
            }
        }
        // Without a property, Vault hands over the whole entry as JSON.
        match conventions.secret_property.or((facts.provider == "vault").then_some("value")) {
            Some(property) => plan.with_property(property),
            None => plan,
        }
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

fn unholdable_names(release: Release, environment: &EnvironmentFacts) -> Option<String> {
    let conventions = Releases::from(release).conventions();
    let provider = &environment.provider;
    let asked = conventions.secret_paths[0];
    (conventions.always_asks_with_slashes && environment.remote_name(SecretKey::PrivateKey, conventions) != asked).then(|| {
        format!(
            "on release {release}, the controller asks `{provider}` for names with slashes, such as `{asked}`, which that \
             backend cannot hold. This was read in the source of 0.8.2, and not run"
        )
    })
}
