use std::{borrow::Cow, fmt, sync::OnceLock};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::{NamespaceResourceScope, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use kube_core::{ApiResource, CustomResourceExt};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use super::patch;
use crate::{
    delivery::{AsEnvironment, ServedEnvironment},
    diagnostic::{FieldPath, Listing, Rule, Trail, Unread, Violation, Violations},
    manifest::{self, Content, Document, WriteError, carry},
    model::{
        generated::common,
        reflect::{Section, View},
        resource::{AsResource, AsResourceMut, ContractKind, Parts, Sealed, Version},
    },
    schema::{self, CrdOptions},
    syntax::Node,
};

/// A resource as the API server has it: its JSON, and the typed value that could be read from that.
///
/// Any JSON object deserializes, so one malformed resource never breaks a list or a watch. It serializes as it
/// came, with only the changes that were made to it.
#[derive(Clone)]
pub struct Object<K> {
    data: Value,
    metadata: ObjectMeta,
    /// Whether `metadata` has been lent out, and so may be ahead of `data`.
    is_metadata_lent: bool,
    reading: OnceLock<Reading<K>>,
}

#[derive(Clone)]
struct Reading<K> {
    resource: K,
    unread: Unread,
    problems: Vec<Violation>,
    /// The JSON with the changes to the lent metadata, if there are any.
    changed_data: Option<Value>,
}

impl<K: ContractKind> Object<K> {
    /// Makes the object to create a resource with.
    ///
    /// # Errors
    ///
    /// Fails for a value that a manifest cannot spell, such as an enum number that this release does not know.
    pub fn new(resource: &K) -> Result<Self, WriteError> {
        Ok(Self::holding(manifest::to_value(resource)?))
    }

    pub(super) fn holding(data: Value) -> Self {
        Self { metadata: read_metadata(&data), data, is_metadata_lent: false, reading: OnceLock::new() }
    }

    /// Returns the typed resource, or every value that could not be read. It is not validated.
    ///
    /// Neither an unknown field nor anything in the status is a failure:
    /// [`Validate::violations`](crate::Validate::violations) gives those as warnings.
    ///
    /// # Errors
    ///
    /// Fails with every value outside the status that could not be read.
    pub fn get(&self) -> Result<&K, Violations> {
        Violations::refuse_errors(self.reading().problems.clone()).map(|()| self.partial())
    }

    /// Returns whatever could be read, with the rest unset. This serves to report on a malformed object.
    pub fn partial(&self) -> &K {
        &self.reading().resource
    }

    /// Changes the typed resource, and carries just those changes into the JSON. A failure changes nothing.
    ///
    /// What this release does not know stays, also in a list entry that changes or moves.
    ///
    /// A value that could not be read is unset in the typed resource, and setting its field replaces it. In the status,
    /// it also goes whenever the change touches nothing else, so that a status can always be rewritten. Elsewhere,
    /// leaving it unset keeps it: [`remove`](Self::remove) takes it out.
    ///
    /// # Errors
    ///
    /// Fails for a value that a manifest cannot spell, such as an enum number that this release does not know.
    pub fn modify(&mut self, change: impl FnOnce(&mut K)) -> Result<(), WriteError> {
        let mut changed = self.partial().clone();
        let mut data = self.to_value();
        change(&mut changed);
        let is_unchanged =
            |key| View::of(self.partial()).child(key).value == View::of(&changed).child(key).value;
        let rewrites_status = is_unchanged("metadata") && is_unchanged("spec");
        carry::message(&mut data, self.partial(), &changed, &Trail::Root)?;
        *self = Self::holding(data);
        if rewrites_status {
            self.remove_unreadable_status();
        }
        Ok(())
    }

    /// An unknown key or phase is left alone, as a newer controller means something by it.
    fn remove_unreadable_status(&mut self) {
        let is_unreadable =
            |problem: &&Violation| problem.path.is_in_status() && problem.rule != Rule::UnknownStatus;
        let mut paths: Vec<_> = self
            .reading()
            .problems
            .iter()
            .filter(is_unreadable)
            .map(|problem| problem.path.clone())
            .collect();
        // From the last, so that no list entry moves before its turn.
        paths.sort_unstable();
        let mut data = self.to_value();
        if paths.iter().rev().filter(|path| carry::remove_at(&mut data, &path.0)).count() > 0 {
            *self = Self::holding(data);
        }
    }

    /// Takes a value out of the JSON, such as one that [`get`](Self::get) names. Returns whether it was there.
    pub fn remove(&mut self, path: &FieldPath) -> bool {
        let mut data = self.to_value();
        let was_there = carry::remove_at(&mut data, &path.0);
        *self = Self::holding(data);
        was_there
    }

    /// Returns the JSON merge patch that makes this object of the stored one, unless they are the same.
    ///
    /// The patch names the stored `resourceVersion`, so the server refuses it if the object has changed since.
    /// Without that, a patch that replaces a list could undo another writer's work.
    pub fn patch_from(&self, stored: &Self) -> Option<Value> {
        let mut patch = patch::between(&stored.data(), &self.data())?;
        if let Some(version) = &stored.metadata.resource_version {
            carry::entry(carry::entry(&mut patch, "metadata"), "resourceVersion")
                .clone_from(&version.as_str().into());
        }
        Some(patch)
    }

    /// Returns the JSON.
    pub fn to_value(&self) -> Value {
        self.data().into_owned()
    }

    fn data(&self) -> Cow<'_, Value> {
        let mut data = Cow::Borrowed(&self.data);
        if self.is_metadata_lent {
            let [before, after] =
                [&read_metadata(&self.data), &self.metadata].map(|metadata| serde_json::json!(metadata));
            if let Some(changes) = patch::between(&before, &after) {
                patch::apply(carry::entry(data.to_mut(), "metadata"), changes);
            }
        }
        data
    }

    fn reading(&self) -> &Reading<K> {
        self.reading.get_or_init(|| {
            let data = self.data();
            let mut resource = K::default();
            let mut document = match Node::from_value(&data) {
                Ok(tree) => Document::holding(tree, Content::Other),
                Err(fault) => Document::unreadable(*fault),
            };
            if !document.is_readable() {
                document.unread.insert(FieldPath::default());
            }
            document.decode(&mut resource, Section::Envelope, Listing::unlimited());
            document.tolerate_as_stored();
            let unread = document.unread;
            let problems = document.problems;
            let changed_data = matches!(data, Cow::Owned(_)).then(|| Value::clone(&data));
            Reading { resource, unread, problems, changed_data }
        })
    }
}

/// Takes each key alone if the whole does not read, so that the name and the version are still known.
fn read_metadata(data: &Value) -> ObjectMeta {
    ObjectMeta::deserialize(&data["metadata"]).unwrap_or_else(|_| {
        let mut entries = data["metadata"].as_object().cloned().unwrap_or_default();
        entries.retain(|key, value| ObjectMeta::deserialize(serde_json::json!({key: value})).is_ok());
        ObjectMeta::deserialize(Value::Object(entries)).unwrap_or_default()
    })
}

impl<K: ContractKind> kube_core::Resource for Object<K> {
    type DynamicType = ();
    type Scope = NamespaceResourceScope;

    fn kind((): &()) -> Cow<'_, str> {
        K::KIND.name().into()
    }

    fn group((): &()) -> Cow<'_, str> {
        K::GROUP.into()
    }

    fn version((): &()) -> Cow<'_, str> {
        K::VERSION.name().into()
    }

    fn plural((): &()) -> Cow<'_, str> {
        K::PLURAL.into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        self.is_metadata_lent = true;
        self.reading.take();
        &mut self.metadata
    }
}

/// The CRD is [`schema::crd`] for the type's version.
impl<K: ContractKind> CustomResourceExt for Object<K> {
    fn crd() -> CustomResourceDefinition {
        let definition = schema::crd(K::KIND, &CrdOptions::new().version(K::VERSION));
        serde_json::from_value(definition).expect("a test reads every kind's CRD so")
    }

    fn crd_name() -> &'static str {
        K::KIND.crd_name()
    }

    fn api_resource() -> ApiResource {
        ApiResource::erase::<Self>(&())
    }

    fn shortnames() -> &'static [&'static str] {
        &[]
    }
}

impl<'de, K: ContractKind> Deserialize<'de> for Object<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::holding(Map::deserialize(deserializer)?.into()))
    }
}

impl<K: ContractKind> Serialize for Object<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.data().serialize(serializer)
    }
}

impl<K: ContractKind> PartialEq for Object<K> {
    fn eq(&self, other: &Self) -> bool {
        self.data() == other.data()
    }
}

impl<K: ContractKind> Eq for Object<K> {}

/// Shows the typed value, which masks credentials.
impl<K: ContractKind> fmt::Debug for Object<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Reading { resource, problems, .. } = self.reading();
        f.debug_struct("Object").field("resource", resource).field("problems", problems).finish()
    }
}

impl<K> Sealed for Object<K> {}

impl<K: ContractKind> AsResource for Object<K> {
    fn parts(&self) -> Parts<'_> {
        let Reading { resource, unread, problems, changed_data } = self.reading();
        Parts {
            unread,
            problems,
            stored: Some(changed_data.as_ref().unwrap_or(&self.data)),
            is_from_cluster: true,
            ..resource.parts()
        }
    }
}

impl<K: ContractKind> AsResourceMut for Object<K> {
    fn edit_metadata(&mut self, edit: &mut dyn FnMut(&mut common::v1::ObjectMeta)) {
        let outcome = self.modify(|resource| resource.edit_metadata(edit));
        debug_assert!(outcome.is_ok(), "labels and owners can always be written");
    }
}

impl<K: ContractKind + AsEnvironment> AsEnvironment for Object<K> {}

impl<K: ContractKind + AsEnvironment> ServedEnvironment for Object<K> {
    /// The items of a list may lack their `apiVersion`. They are in the version that was asked for, which is the type's.
    fn served_version(&self) -> Version {
        let written = self.data["apiVersion"].as_str().and_then(|text| text.split_once('/'));
        written.and_then(|(_, version)| version.parse().ok()).unwrap_or(K::VERSION)
    }
}
