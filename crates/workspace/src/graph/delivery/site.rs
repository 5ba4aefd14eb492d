//! What is known of one cluster, from one seed: the objects that others refer to.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Object;
use crate::{
    graph::ClusterId,
    sources::values::{group_of, items, name_of, namespace_of, text},
};

/// A position among the sites of an expansion.
pub type SiteId = usize;

/// An object that another refers to, by its kind and its name.
pub type Need = (String, String);

pub struct Site {
    /// A position among the seeds.
    pub seed: usize,
    pub cluster: ClusterId,
    /// The keys of the objects that have been followed.
    pub visited: HashSet<String>,
    provided: HashMap<Need, Vec<Object>>,
}

impl Site {
    pub fn new(seed: usize, cluster: ClusterId) -> Self {
        Self { seed, cluster, visited: HashSet::new(), provided: HashMap::new() }
    }

    pub fn provide(&mut self, object: &Object) {
        for need in needs_met_by(&object.data) {
            self.provided.entry(need).or_default().push(object.clone());
        }
    }

    /// Whether kustomize has generated a ConfigMap of this name, and added a hash to that.
    pub fn has_hashed_config_map(&self, name: &str) -> bool {
        let is_it =
            |own: &str| own.rsplit_once('-').is_some_and(|(start, hash)| start == name && hash.len() == 10);
        self.provided.keys().any(|(kind, own)| kind == "ConfigMap" && is_it(own))
    }

    /// An object that has not been rendered may have no namespace yet.
    pub fn find(&self, kind: &str, name: &str, namespace: &str) -> Option<&Object> {
        let namesakes = self.provided.get(&need(kind, name))?;
        namesakes.iter().rfind(|object| {
            let own = namespace_of(&object.data);
            own == namespace || own.is_empty() || namespace.is_empty()
        })
    }
}

pub fn need(kind: &str, name: &str) -> Need {
    (kind.to_owned(), name.to_owned())
}

pub fn needs_met_by(document: &Value) -> Vec<Need> {
    let kind = text(&document["kind"]);
    match (group_of(document), kind) {
        ("", "ConfigMap") | ("source.toolkit.fluxcd.io", _) => vec![need(kind, name_of(document))],
        ("source.extensions.fluxcd.io", "ArtifactGenerator") => {
            let artifacts = items(&document["spec"]["artifacts"]).iter();
            artifacts.map(|artifact| need("ExternalArtifact", text(&artifact["name"]))).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether a text is worth parsing for [`needs_met_by`].
pub fn may_meet_needs(text: &str) -> bool {
    ["onfigMap", "fluxcd.io"].iter().any(|word| text.contains(word))
}
