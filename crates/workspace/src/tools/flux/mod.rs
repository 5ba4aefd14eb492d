//! Flux: its Kustomizations and HelmReleases, their sources, and the variables that it substitutes.

mod artifact;
mod bootstrap;
#[cfg(test)]
mod deletion_tests;
mod expression;
mod helm_release;
mod instance;
mod kustomization;
#[cfg(test)]
mod release_tests;
mod resource_set;
mod source;
#[cfg(test)]
mod source_tests;
mod substitution;
#[cfg(test)]
mod tests;
mod variables;

pub use bootstrap::{Bootstrap, this_repository};
use serde::Deserialize;
use serde_json::{Map, Value};
pub use substitution::{NO_OWNER, unknown_value};
pub use variables::{Mode, Variables};

use super::{ClusterId, Input, Name, Object, Tool};
use crate::{
    data::{group_of, kind_of, name_of, set_each, token},
    render::Document,
};

inventory::submit! {
    Tool {
        owners: &[&kustomization::Kustomization, &helm_release::HelmRelease, &instance::FluxInstance, &resource_set::ResourceSet],
        inputs: &[
            Input { word: "onfigMap", names: config_map_names },
            Input { word: "fluxcd.io", names: source::names },
            Input { word: "InputProvider", names: resource_set::names },
        ],
    }
}

fn config_map_names(document: &Value) -> Vec<Name> {
    let is_one = (group_of(document), kind_of(document)) == ("", "ConfigMap");
    Vec::from_iter(is_one.then(|| Name::new("ConfigMap", name_of(document))))
}

#[derive(Default, Deserialize)]
struct ConfigMap {
    data: Map<String, Value>,
    /// SOPS adds this key to a file that it has encrypted.
    sops: Value,
}

/// A `sourceRef`, a `chartRef`, or an entry of `substituteFrom`, of `dependsOn` or of an ArtifactGenerator's `sources`.
#[derive(Clone, Default, Deserialize)]
struct Reference {
    kind: String,
    name: String,
    /// Without one, that of the object which has the reference counts.
    namespace: Option<String>,
    optional: bool,
    alias: String,
}

/// The part of the `spec` that a Kustomization and a HelmRelease have in common.
#[derive(Default, Deserialize)]
struct Common {
    kube_config: KubeConfig,
    common_metadata: CommonMetadata,
}

/// With either reference, Flux applies to another cluster than its own.
#[derive(Default, Deserialize)]
struct KubeConfig {
    secret_ref: Option<Reference>,
    config_map_ref: Option<Reference>,
}

/// Flux adds these to each resource after the build.
#[derive(Default, Deserialize)]
struct CommonMetadata {
    labels: Map<String, Value>,
    annotations: Map<String, Value>,
}

impl CommonMetadata {
    fn parts(&self) -> impl Iterator<Item = (&str, &Map<String, Value>)> {
        let parts = [("labels", &self.labels), ("annotations", &self.annotations)];
        parts.into_iter().filter(|(_, pairs)| !pairs.is_empty())
    }
}

fn destination(owner: &Object, home: &ClusterId) -> ClusterId {
    let config = owner.spec::<Common>().kube_config;
    match config.secret_ref.or(config.config_map_ref) {
        Some(other) => ClusterId { name: format!("{} ({})", home.name, other.name), base: home.base.clone() },
        None => home.clone(),
    }
}

fn add_common_metadata(owner: &Object, resource: &mut Document) {
    for (part, pairs) in owner.spec::<Common>().common_metadata.parts() {
        let mut data = resource.delivered_data();
        if data["metadata"].is_object() {
            set_each(&mut data["metadata"][part], pairs);
            resource.replace_text(data.to_string());
        }
    }
}

fn common_metadata_for(owner: &Object, pointer: &str) -> Option<String> {
    let common = owner.spec::<Common>().common_metadata;
    let below = pointer.strip_prefix("/metadata/")?;
    let is_set =
        common.parts().any(|(part, pairs)| pairs.keys().any(|key| below == format!("{part}/{}", token(key))));
    is_set.then(|| format!("/spec/commonMetadata/{below}"))
}
