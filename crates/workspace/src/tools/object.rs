//! The objects of other tools: owners, and the inputs that they refer to.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::input_names;
use crate::{
    data::{kind_of, name_of, namespace_of, typed},
    files::{File, Location},
};

#[derive(Clone)]
pub struct Object {
    /// Its data as the cluster gets it.
    pub data: Arc<Value>,
    /// Where it is written, as far as that is known.
    pub location: Location,
    /// The files of the root that delivers it.
    pub made_from: Arc<BTreeSet<File>>,
    /// Whether its data lacks that root's patches, because the root could not be rendered.
    pub lacks_patches: bool,
}

impl Object {
    pub fn new(data: Value, location: Location) -> Self {
        Self { data: Arc::new(data), location, made_from: Arc::default(), lacks_patches: false }
    }

    /// The documents of a file, as they are written.
    pub fn all_in(file: &File) -> impl Iterator<Item = Self> + use<'_> {
        file.documents()
            .zip(Location::of_each(file))
            .map(|(data, location)| Self::new(data.clone(), location))
    }

    pub fn spec<T: DeserializeOwned + Default>(&self) -> T {
        typed(&self.data["spec"])
    }

    pub fn name(&self) -> &str {
        name_of(&self.data)
    }

    pub fn namespace(&self) -> &str {
        namespace_of(&self.data)
    }

    /// What tells it from the other objects of its cluster, such as `Kustomization flux-system/apps`.
    pub fn key(&self) -> String {
        format!("{} {}/{}", kind_of(&self.data), self.namespace(), self.name())
    }
}

/// A kind of object that owners refer to, such as a GitRepository or a ConfigMap.
pub struct Input {
    /// A word that each file with such an object has.
    pub word: &'static str,
    /// The names under which a document is such an object.
    pub names: fn(&Value) -> Vec<Name>,
}

/// How an owner refers to an input.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Name {
    pub kind: String,
    pub name: String,
}

impl Name {
    /// The name under which an input is also listed if owners select it by its labels.
    pub const ANY: &str = "";

    pub fn new(kind: &str, name: &str) -> Self {
        Self { kind: kind.to_owned(), name: name.to_owned() }
    }
}

/// The inputs that one cluster is known to have.
#[derive(Default)]
pub struct Inputs(HashMap<Name, Vec<Object>>);

impl Inputs {
    /// Does nothing with an object that is no input.
    pub fn add(&mut self, object: &Object) {
        for name in input_names(&object.data) {
            self.0.entry(name).or_default().push(object.clone());
        }
    }

    /// A missing namespace matches any, since an object that has not been rendered may get its namespace later.
    pub fn find(&self, kind: &str, name: &str, namespace: &str) -> Option<&Object> {
        self.find_all(kind, name, namespace).next_back()
    }

    pub fn find_all<'i, 'n>(
        &'i self,
        kind: &str,
        name: &str,
        namespace: &'n str,
    ) -> impl DoubleEndedIterator<Item = &'i Object> + use<'i, 'n> {
        let is_meant =
            move |object: &&Object| namespace.is_empty() || ["", namespace].contains(&object.namespace());
        self.0.get(&Name::new(kind, name)).into_iter().flatten().filter(is_meant)
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }
}
