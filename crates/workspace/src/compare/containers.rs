//! The objects whose deletion takes others along: a Namespace, and the CRD of a kind.

use std::collections::HashMap;

use serde_json::Value;

use crate::{
    data::{kind_of, name_of, text},
    ours::mentions_a_container,
    render::Document,
    repository::{Repository, RootId},
    tools::ClusterId,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Container {
    Namespace(String),
    /// The CRD for this group and kind.
    Kind(String, String),
}

/// The containers in the roots that have been rendered and have an owner, with the roots that deliver each.
pub type Containers<'r> = HashMap<(&'r ClusterId, Container), Vec<(RootId, &'r Document)>>;

impl Container {
    /// Those that an object lies in.
    pub fn around(namespace: &str, (group, kind): (&str, &str)) -> [Self; 2] {
        [Self::Namespace(namespace.to_owned()), Self::Kind(group.to_owned(), kind.to_owned())]
    }

    fn of(data: &Value) -> Option<Self> {
        let spec = &data["spec"];
        match kind_of(data) {
            "Namespace" if data["apiVersion"] == "v1" => Some(Self::Namespace(name_of(data).to_owned())),
            "CustomResourceDefinition" => {
                Some(Self::Kind(text(&spec["group"]).to_owned(), text(&spec["names"]["kind"]).to_owned()))
            }
            _ => None,
        }
    }

    pub fn all_in(repository: &Repository) -> Containers<'_> {
        let mut found = Containers::new();
        for (id, root) in repository.roots.iter().enumerate().filter(|(_, root)| root.owner_id().is_some()) {
            let Some(cluster) = &root.cluster else { continue };
            for document in root.documents().iter().filter(|document| mentions_a_container(document.text())) {
                if let Some(container) = Self::of(&document.delivered_data()) {
                    found.entry((cluster, container)).or_default().push((id, document));
                }
            }
        }
        found
    }

    /// What it does to an object in it, as the words between "which" and that object.
    pub fn relation(&self) -> &'static str {
        match self {
            Self::Namespace(_) => "contains",
            Self::Kind(..) => "defines the kind of",
        }
    }
}
