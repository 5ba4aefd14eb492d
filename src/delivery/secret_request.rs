//! Which Secrets a resource asks for, and from which of the platform's fixed paths they are filled.

use compact_str::{CompactString, format_compact};

use super::summary::Sound;
use crate::{
    diagnostic::FieldPath,
    model::resource::Kind,
    release::{Releases, SecretKey},
};

#[derive(Debug)]
pub struct SecretRequest {
    pub name: CompactString,
    pub content: Content,
    /// The contract's field that names it, unless the name is derived.
    field: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Git(Spelling),
    Registry(Spelling),
    Webhook {
        key: CompactString,
    },
    CrossplaneToken,
    /// The controller makes it, as this says, and no store is involved.
    Derived(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Usual,
    /// A Package's keys, which a template can name.
    Underscored,
}

/// One key of a Secret.
pub struct Datum<'a> {
    pub remote: SecretKey,
    pub key: &'a str,
    /// The key under which Kubernetes expects it.
    pub usual_key: &'a str,
}

impl SecretRequest {
    pub fn path(&self) -> FieldPath {
        self.field.map_or_else(|| FieldPath::dotted("metadata.name"), FieldPath::in_contract)
    }

    /// Crossplane's Secret is the whole cluster's, and no consumer chooses its name.
    pub fn is_named_by_consumer(&self) -> bool {
        self.content != Content::CrossplaneToken
    }

    pub fn namespace<'a>(&self, consumers_namespace: &'a str) -> &'a str {
        if self.content == Content::CrossplaneToken { "crossplane-system" } else { consumers_namespace }
    }
}

impl Content {
    pub fn secret_type(&self) -> &'static str {
        match self {
            Self::Git(_) => "kubernetes.io/ssh-auth",
            Self::Registry(_) => "kubernetes.io/dockerconfigjson",
            _ => "Opaque",
        }
    }

    pub fn data(&self) -> Vec<Datum<'_>> {
        let is_underscored =
            matches!(self, Self::Git(Spelling::Underscored) | Self::Registry(Spelling::Underscored));
        let datum = |remote, usual_key, underscored| Datum {
            remote,
            key: if is_underscored { underscored } else { usual_key },
            usual_key,
        };
        match self {
            Self::Git(_) => vec![
                datum(SecretKey::PrivateKey, "ssh-privatekey", "ssh_privatekey"),
                datum(SecretKey::PublicKey, "ssh-publickey", "ssh_publickey"),
                datum(SecretKey::KnownHosts, "known_hosts", "known_hosts"),
            ],
            Self::Registry(_) => vec![datum(SecretKey::Registry, ".dockerconfigjson", "dockerconfigjson")],
            Self::Webhook { key } => vec![datum(SecretKey::Webhook, key, key)],
            Self::CrossplaneToken => vec![datum(SecretKey::CrossplaneToken, "token", "token")],
            Self::Derived(_) => Vec::new(),
        }
    }

    pub fn is_from_store(&self) -> bool {
        !matches!(self, Self::Derived(_))
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Git(Spelling::Usual) => "a git key pair".to_owned(),
            Self::Git(Spelling::Underscored) => "a git key pair with a Package's key names".to_owned(),
            Self::Registry(Spelling::Usual) => "registry credentials".to_owned(),
            Self::Registry(Spelling::Underscored) => {
                "registry credentials with a Package's key name".to_owned()
            }
            Self::Webhook { key } => format!("the webhook secret under the key `{key}`"),
            Self::CrossplaneToken => "Crossplane's GitHub token".to_owned(),
            Self::Derived(origin) => (*origin).to_owned(),
        }
    }
}

/// The fields that decide which Secrets a kind asks for.
fn deciding_fields(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Build => &["source.cloneSecret", "serviceAccount.secret"],
        Kind::Deployment => &["manifestsRepo.cloneSecret"],
        Kind::Package => &["repository.credentialsSecret", "stateRepository.cloneSecret"],
        Kind::GitHubEvent => &["webhook.secretRef.name", "webhook.secretRef.key", "webhookSecretRef"],
        Kind::GitRepository => &["provider"],
        Kind::Environment => &[
            "contract.secretStore.provider",
            "contract.secretStore.storeName",
            "secretStore.provider",
            "secretStore.storeName",
        ],
        _ => &[],
    }
}

/// The deciding fields whose values are invalid or missing, as a bit for each.
#[derive(Clone, Copy, Debug)]
pub struct Gaps(u8);

impl Gaps {
    pub fn of(kind: Kind, contract: Sound<'_>) -> Self {
        let fields = deciding_fields(kind).iter().enumerate();
        Self(
            fields
                .filter(|(_, field)| contract.is_unusable(field))
                .fold(0, |bits, (index, _)| bits | 1 << index),
        )
    }

    pub fn paths(self, kind: Kind) -> impl Iterator<Item = FieldPath> {
        let fields = deciding_fields(kind).iter().enumerate();
        fields
            .filter(move |(index, _)| self.0 & 1 << index != 0)
            .map(|(_, field)| FieldPath::in_contract(field))
    }
}

pub fn of(kind: Kind, name: &str, contract: Sound<'_>, releases: Releases) -> Box<[SecretRequest]> {
    let named = |field, content| {
        debug_assert!(deciding_fields(kind).contains(&field));
        let is_read = || !releases.ignore(kind, field);
        let name = Some(contract.text(field)).filter(|name| !name.is_empty() && is_read())?;
        Some(SecretRequest { name: name.into(), content, field: Some(field) })
    };
    let derived = |suffix, origin| SecretRequest {
        name: format_compact!("{name}-{suffix}"),
        content: Content::Derived(origin),
        field: None,
    };
    let requests = match kind {
        Kind::Build => [
            named("source.cloneSecret", Content::Git(Spelling::Usual)),
            named("serviceAccount.secret", Content::Registry(Spelling::Usual)),
        ],
        Kind::Deployment => [
            named("manifestsRepo.cloneSecret", Content::Git(Spelling::Usual)),
            (!name.is_empty() && contract.view.at("manifestsRepo").is_set())
                .then(|| derived("flux-ssh", "a key pair that the controller generates for Flux")),
        ],
        Kind::Package => [
            named("repository.credentialsSecret", Content::Registry(Spelling::Underscored)),
            named("stateRepository.cloneSecret", Content::Git(Spelling::Underscored)),
        ],
        Kind::GitHubEvent => {
            let key = Some(contract.text("webhook.secretRef.key")).filter(|key| !key.is_empty());
            let long =
                key.and_then(|key| named("webhook.secretRef.name", Content::Webhook { key: key.into() }));
            [long.or_else(|| named("webhookSecretRef", Content::Webhook { key: "secret".into() })), None]
        }
        Kind::GitRepository => [
            (contract.text("provider") == "github").then(|| SecretRequest {
                name: "github-upjet-creds".into(),
                content: Content::CrossplaneToken,
                field: Some("provider"),
            }),
            (!name.is_empty() && contract.view.at("hookUrl").is_set())
                .then(|| derived("hookurl", "a copy of a GitRepository's `hookUrl`")),
        ],
        _ => [None, None],
    };
    requests.into_iter().flatten().collect()
}
