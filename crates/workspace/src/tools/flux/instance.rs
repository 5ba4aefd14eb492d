//! The Flux Operator's FluxInstance, whose `sync` takes the place of `flux bootstrap`.

use std::path::Path;

use path_clean::PathClean;
use serde::Deserialize;
use serde_json::{Value, json};

use super::bootstrap::OPERATOR_LABEL;
use crate::{
    data::{data_of, kind_of, text},
    files::paths,
    tools::{ClusterId, Delivery, Generated, Known, Object, OwnerKind, Resolution},
};

pub struct FluxInstance;

#[derive(Default, Deserialize)]
struct Spec {
    /// The operator makes a source and a Kustomization of this.
    sync: Option<Sync>,
    /// Its patches reach those two, and Flux's own controllers.
    kustomize: Kustomize,
}

#[derive(Default, Deserialize)]
struct Sync {
    /// The name of both objects. The default is that of the namespace.
    name: String,
    kind: String,
    url: String,
    /// For a GitRepository this is a full ref, such as `refs/heads/main`.
    r#ref: String,
    path: String,
}

#[derive(Default, Deserialize)]
struct Kustomize {
    patches: Vec<Value>,
}

impl OwnerKind for FluxInstance {
    fn group_and_kind(&self) -> (&'static str, &'static str) {
        ("fluxcd.controlplane.io", "FluxInstance")
    }

    fn resolve(&self, owner: &Object, known: &Known<'_>) -> Resolution {
        let Spec { sync: Some(sync), kustomize: Kustomize { mut patches } } = owner.spec() else {
            return Ok(Vec::new());
        };
        let name = if sync.name.is_empty() { owner.namespace() } else { &sync.name };
        let metadata =
            json!({"name": name, "namespace": owner.namespace(), "labels": {OPERATOR_LABEL: owner.name()}});
        let source = json!({
            "apiVersion": "source.toolkit.fluxcd.io/v1", "kind": sync.kind, "metadata": metadata,
            "spec": {"interval": "1m", "url": sync.url, "ref": {"name": sync.r#ref}},
        });
        let kustomization = json!({
            "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": metadata,
            "spec": {"interval": "10m", "path": sync.path, "prune": true, "sourceRef": {"kind": sync.kind, "name": name}},
        });
        // A patch without a target fails if its object is missing, as the controllers are here.
        patches.retain(|entry| {
            entry["target"].is_object()
                || ["Kustomization", &sync.kind].contains(&kind_of(&data_of(text(&entry["patch"]))))
        });
        let patches =
            patches.iter().map(|entry| json!({"patch": entry["patch"], "target": entry["target"]})).collect();
        let generated = Generated {
            documents: vec![source, kustomization],
            patches,
            location: owner.location.key("/spec/sync"),
        };
        Ok(vec![Delivery::generated(generated, known).into()])
    }

    fn destination(&self, owner: &Object, home: &ClusterId) -> ClusterId {
        let name = owner
            .spec::<Spec>()
            .sync
            .map(|sync| paths::portable(&Path::new(sync.path.trim_start_matches('/')).clean()));
        ClusterId { name: name.unwrap_or_else(|| home.name.clone()), base: home.base.clone() }
    }
}
