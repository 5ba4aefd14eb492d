//! Whether Flux or Argo CD deletes a resource that it no longer delivers.

use serde_json::Value;

use crate::{
    graph::{Delivery, Graph, Root, RootId},
    sources::{Deliverer, values::text},
};

/// Why a resource of an earlier root stays in its cluster, if it is known to.
pub fn why_it_stays(resource: &Value, root: RootId, earlier: &Graph, today: &Graph) -> Option<String> {
    let mut held = resource;
    let mut root = &earlier.roots[root];
    loop {
        let delivery = root.delivery.as_ref()?;
        let object = &delivery.object;
        let key = object.key();
        let successor = successor_of(root, today);
        if let Some(mark) = opt_out(held, delivery, successor.is_some()) {
            return Some(format!("{} has `{mark}`", text(&held["kind"])));
        }
        if let Some(successor) = successor {
            return (!successor.prunes).then(|| format!("{key} does not prune"));
        }
        if !delivery.cascades {
            return Some(format!("{key} leaves its resources when it is deleted"));
        }
        if let Some(set) = &object.generator {
            let policy = text(&set["spec"]["syncPolicy"]["applicationsSync"]);
            return ["create-only", "create-update"]
                .contains(&policy)
                .then(|| format!("its ApplicationSet is `{policy}`"));
        }
        // The object itself is gone, and is deleted only if the root above deletes it.
        held = &object.data;
        root = &earlier.roots[object.parent?];
    }
}

/// How today's state delivers what the same object names.
fn successor_of<'t>(root: &Root, today: &'t Graph) -> Option<&'t Delivery> {
    let key = root.delivery.as_ref()?.object.key();
    let in_cluster = today.roots.iter().filter(|other| other.cluster == root.cluster);
    in_cluster.filter_map(|other| other.delivery.as_ref()).find(|delivery| delivery.object.key() == key)
}

/// What a resource says to keep from being pruned, or else from being deleted with its deliverer.
fn opt_out(resource: &Value, delivery: &Delivery, is_pruned: bool) -> Option<&'static str> {
    let annotations = &resource["metadata"]["annotations"];
    match delivery.object.kind? {
        Deliverer::Kustomization => {
            let marks = [annotations, &resource["metadata"]["labels"]];
            let is_disabled =
                marks.iter().any(|marks| marks["kustomize.toolkit.fluxcd.io/prune"] == "disabled");
            is_disabled.then_some("prune: disabled")
        }
        Deliverer::HelmRelease => {
            (annotations["helm.sh/resource-policy"] == "keep").then_some("resource-policy: keep")
        }
        Deliverer::Application | Deliverer::ApplicationSet => {
            let options = text(&annotations["argocd.argoproj.io/sync-options"]);
            Some(if is_pruned { "Prune=false" } else { "Delete=false" })
                .filter(|option| options.contains(option))
        }
    }
}
