//! The little that the rules between resources need of one, so that a fleet fits in memory.

use compact_str::{CompactString, format_compact};

use super::{
    ResourceId,
    health::{self, Observed},
    secret_request::{self, Gaps, SecretRequest},
};
use crate::{
    diagnostic::{FieldPath, Renames, Unread, text::bounded},
    manifest::Document,
    model::{
        reflect::{Field, Shape, Value, View},
        resource::{Kind, Parts},
    },
    release::{ENVIRONMENT_LABEL, Release, Releases},
    validation::{format, secret_store},
};

#[derive(Debug)]
pub struct ResourceSummary {
    pub(crate) id: ResourceId,
    /// Its namespace could not be read, so nothing is known to be beside it.
    pub(super) is_placeless: bool,
    pub(super) uid: CompactString,
    /// Its `creationTimestamp` in seconds. One that has none is yet to be created, and so is the newest.
    pub(super) created: i64,
    /// The Environment that its label names.
    pub(super) label: CompactString,
    pub(super) renames: Option<Box<Renames>>,
    pub(super) owners: Box<[Owner]>,
    pub(super) references: Box<[Link]>,
    pub(super) secrets: Box<[SecretRequest]>,
    pub(super) secret_gaps: Gaps,
    pub(super) observed: Observed,
    pub(super) facts: Facts,
}

#[derive(Debug)]
pub struct Owner {
    /// Unless the owner is another tool's.
    pub id: Option<ResourceId>,
    pub uid: CompactString,
}

#[derive(Debug)]
pub struct Link {
    pub target: ResourceId,
    pub field: &'static Field,
    index: usize,
    /// One that is not has had its violation.
    pub is_well_formed: bool,
}

impl Link {
    pub fn path(&self) -> FieldPath {
        let path = FieldPath::in_contract(self.field.key);
        let path = if self.field.shape == Shape::List { path.index(self.index) } else { path };
        if self.field.message().is_some() { path.join("name") } else { path }
    }
}

/// A text is empty where its field is unset, unread or invalid.
#[derive(Debug)]
pub enum Facts {
    Environment(Box<EnvironmentFacts>),
    Deployment { automates_images: bool },
    ServiceUnit { static_image: CompactString, port: Option<i64> },
    Route { host: CompactString, path: CompactString, is_enabled: bool, has_ingress: bool, has_tls: bool },
    Domain { host: CompactString, may_be_custom: bool },
    GitHubEvent { repository: CompactString, event: CompactString },
    GitRepository { repository: CompactString, events: Option<Box<[CompactString]>> },
    None,
}

#[derive(Debug, Default)]
pub struct EnvironmentFacts {
    /// The application, branch and owner.
    pub identity: [CompactString; 3],
    pub environment_type: CompactString,
    pub provider: CompactString,
    pub store_name: CompactString,
    /// Whether it tries to name a secret store, well or not.
    pub names_store: bool,
    /// Whether something in it could not be read, and might have named a member.
    pub has_gaps: bool,
    pub generation: Option<i64>,
}

/// A contract, of which only the values that passed validation are seen.
#[derive(Clone, Copy)]
pub struct Sound<'a> {
    pub view: View<'a>,
    unread: &'a Unread,
}

impl<'a> Sound<'a> {
    pub fn of(parts: Parts<'a>) -> Self {
        Self { view: parts.view().child("spec").child("contract"), unread: parts.unread }
    }

    pub fn text(self, path: &'static str) -> &'a str {
        let value = self.view.at(path);
        if self.is_unread(path) || !has_its_format(value) { "" } else { value.text() }
    }

    /// Whether the value is invalid, could not be read, or is required and missing.
    pub fn is_unusable(self, path: &'static str) -> bool {
        let value = self.view.at(path);
        let is_faulty = if value.is_set() {
            value.text().is_empty() || !has_its_format(value)
        } else {
            value.field.is_some_and(|field| field.required)
        };
        is_faulty || self.is_unread(path)
    }

    /// Whether anything at, above or below the path could not be read.
    pub fn is_unread(self, path: &'static str) -> bool {
        !self.unread.is_empty() && self.unread.touches(&FieldPath::in_contract(path))
    }
}

fn has_its_format(value: View<'_>) -> bool {
    value.field.and_then(|field| field.format).is_none_or(|format| format::accepts(format, value.text()))
}

impl ResourceSummary {
    /// Under a release, a typed value is read again, as it may keep that release's keys beside it.
    pub fn of(parts: Parts<'_>, default_namespace: &str, releases: Releases) -> Self {
        let respelled = (!releases.is_none()).then(|| releases.read_typed(parts));
        Self::of_either(parts, respelled.as_ref(), default_namespace, releases)
    }

    pub(super) fn of_either(
        parts: Parts<'_>,
        respelled: Option<&Document<'_>>,
        default_namespace: &str,
        releases: Releases,
    ) -> Self {
        respelled
            .and_then(|document| Self::of_document(document, default_namespace, releases))
            .unwrap_or_else(|| Self::of_parts(parts, default_namespace, releases))
    }

    pub fn of_document(document: &Document<'_>, default_namespace: &str, releases: Releases) -> Option<Self> {
        let renames = Some(&document.renames)
            .filter(|renames| !renames.is_empty())
            .map(|renames| Box::new(renames.clone()));
        Some(Self { renames, ..Self::of_parts(document.parts()?, default_namespace, releases) })
    }

    fn of_parts(parts: Parts<'_>, default_namespace: &str, releases: Releases) -> Self {
        let kind = parts.of_type.kind;
        let metadata = parts.metadata();
        let contract = Sound::of(parts);
        let namespace = if metadata.namespace.is_empty() { default_namespace } else { &metadata.namespace };
        let owners = metadata.owner_references.iter().map(|owner| {
            let group = owner.api_version.split('/').next();
            let kind = Kind::named(&owner.kind).filter(|kind| Some(kind.group()) == group);
            Owner {
                id: kind.map(|kind| ResourceId::new(kind, namespace, &owner.name)),
                uid: (&owner.uid).into(),
            }
        });
        Self {
            id: ResourceId::new(kind, namespace, &metadata.name),
            is_placeless: !parts.unread.is_empty()
                && parts.unread.covers(&FieldPath::dotted("metadata.namespace")),
            uid: (&metadata.uid).into(),
            created: metadata.creation_timestamp.map_or(i64::MAX, |time| time.seconds),
            label: metadata
                .labels
                .get(ENVIRONMENT_LABEL)
                .filter(|_| !releases.is_none())
                .map(|name| bounded(name).into())
                .unwrap_or_default(),
            renames: None,
            owners: owners.collect(),
            references: links_of(contract.view, namespace),
            secrets: secret_request::of(kind, &metadata.name, contract, releases),
            secret_gaps: Gaps::of(kind, contract),
            observed: health::observe(parts, releases.conventions()),
            facts: facts(parts, contract, releases),
        }
    }

    pub fn labelled_environment(&self) -> Option<ResourceId> {
        (!self.label.is_empty()).then(|| ResourceId::new(Kind::Environment, &self.id.namespace, &self.label))
    }

    /// The resources that it refers to.
    pub fn targets(&self) -> impl Iterator<Item = &ResourceId> {
        self.references.iter().map(|link| &link.target)
    }

    /// How many other resources it names.
    pub fn links(&self) -> usize {
        self.references.len() + self.owners.len()
    }

    pub(super) fn environment(&self) -> Option<&EnvironmentFacts> {
        if let Facts::Environment(facts) = &self.facts { Some(facts) } else { None }
    }
}

pub(super) fn links_of(contract: View<'_>, namespace: &str) -> Box<[Link]> {
    let Value::Message(message) = contract.value else { return Box::default() };
    let mut references = Vec::new();
    for field in message.table().fields {
        let Some(kind) = field.references.and_then(Kind::named) else { continue };
        let whole = View { value: message.get(field), field: Some(field) };
        let single = (field.shape == Shape::Single).then_some(whole);
        for (index, entry) in whole.items().chain(single).enumerate() {
            let name = if field.message().is_some() { entry.child("name") } else { entry };
            let elsewhere = Some(entry.child("namespace")).filter(|namespace| namespace.is_set());
            if name.is_set() {
                references.push(Link {
                    target: ResourceId::new(kind, elsewhere.map_or(namespace, View::text), name.text()),
                    field,
                    index,
                    is_well_formed: has_its_format(name) && elsewhere.is_none_or(has_its_format),
                });
            }
        }
    }
    // A repeated entry has had its violation, and is one member.
    let mut seen = std::collections::HashSet::new();
    if references.iter().any(|reference| reference.index > 0) {
        references.retain(|reference| seen.insert(reference.target.clone()));
    }
    references.into()
}

fn facts(parts: Parts<'_>, contract: Sound<'_>, releases: Releases) -> Facts {
    let text = |path| CompactString::from(contract.text(path));
    match parts.of_type.kind {
        Kind::Environment => {
            let read_at = |release: Release| {
                contract.view.at(release.key_of(Kind::Environment, "contract.secretStore"))
            };
            let store = releases.only().map_or_else(|| secret_store(contract.view), read_at);
            let ignores_name = releases.ignore(Kind::Environment, "contract.secretStore.storeName");
            let is_written = |path| contract.view.at(path).is_set() || contract.is_unread(path);
            Facts::Environment(Box::new(EnvironmentFacts {
                identity: ["applicationName", "branch", "gitOwner"].map(text),
                environment_type: text("environmentType"),
                provider: store.at("provider").text().into(),
                store_name: if ignores_name {
                    "".into()
                } else {
                    bounded(store.at("storeName").text()).into()
                },
                names_store: is_written("contract") || is_written("secretStore"),
                has_gaps: contract.is_unread("") || !contract.view.is_set(),
                generation: parts.metadata().generation,
            }))
        }
        Kind::Deployment => {
            Facts::Deployment { automates_images: contract.text("imageAutomation") == "true" }
        }
        Kind::ServiceUnit => Facts::ServiceUnit {
            static_image: if contract.text("type") == "static" { text("image") } else { "".into() },
            port: contract.view.at("containerPort").integer(),
        },
        Kind::Route => Facts::Route {
            host: text("host"),
            path: text("path"),
            is_enabled: contract.text("enabled") == "true",
            has_ingress: contract.text("runtime") == "kubernetes-container",
            has_tls: contract.text("tlsEnabled") == "true",
        },
        Kind::Domain => Facts::Domain {
            host: text("host"),
            may_be_custom: contract.text("tlsStrategy") == "custom" || contract.is_unusable("tlsStrategy"),
        },
        Kind::GitHubEvent => {
            Facts::GitHubEvent { repository: text("repository").to_lowercase(), event: text("eventType") }
        }
        Kind::GitRepository => {
            let owner = contract.text("repository.owner");
            let name = contract.text("repository.name");
            let is_named = !owner.is_empty() && !name.is_empty();
            let events =
                contract.view.at("webhooks").items().flat_map(|webhook| webhook.at("events").items());
            Facts::GitRepository {
                repository: if is_named {
                    format_compact!("{owner}/{name}").to_lowercase()
                } else {
                    "".into()
                },
                events: (!contract.is_unread("webhooks"))
                    .then(|| events.map(|event| event.text().into()).collect()),
            }
        }
        _ => Facts::None,
    }
}
