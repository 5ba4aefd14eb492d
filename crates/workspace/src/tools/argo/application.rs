//! Argo CD's Application, which syncs one or more sources to a destination.

use serde::Deserialize;
use serde_json::Value;

use super::source::Source;
use crate::{
    data::{kind_of, text, typed},
    tools::{ClusterId, Known, Loss, Object, OwnerKind, Resolution, Resolved},
};

/// With this finalizer, also with `/background` or `/foreground` after it, an Application deletes its resources.
pub const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
pub const OWN_SERVER: &str = "https://kubernetes.default.svc";

pub struct Application;

#[derive(Default, Deserialize)]
pub struct Spec {
    pub project: String,
    pub destination: Destination,
    /// This is ignored if there are `sources`.
    source: Value,
    sources: Vec<Value>,
    /// Its `drySource` takes the place of `source`.
    source_hydrator: Hydrator,
    sync_policy: SyncPolicy,
}

#[derive(Default, Deserialize)]
pub struct Destination {
    name: String,
    server: String,
    pub namespace: String,
}

#[derive(Default, Deserialize)]
struct Hydrator {
    dry_source: Value,
}

#[derive(Default, Deserialize)]
struct SyncPolicy {
    automated: Automated,
}

#[derive(Default, Deserialize)]
struct Automated {
    enabled: Option<bool>,
    /// Whether a resource that leaves the output is deleted.
    prune: bool,
}

impl Spec {
    /// The pointer and the data of each source.
    pub fn sources(&self) -> Vec<(String, &Value)> {
        let dry_source = &self.source_hydrator.dry_source;
        match &self.sources[..] {
            _ if dry_source.is_object() => vec![("/spec/sourceHydrator/drySource".to_owned(), dry_source)],
            [] => vec![("/spec/source".to_owned(), &self.source)],
            listed => (0..).map(|index| format!("/spec/sources/{index}")).zip(listed).collect(),
        }
    }
}

impl OwnerKind for Application {
    fn group_and_kind(&self) -> (&'static str, &'static str) {
        ("argoproj.io", "Application")
    }

    fn resolve(&self, owner: &Object, known: &Known<'_>) -> Resolution {
        let spec: Spec = owner.spec();
        let has_manifests = |data: &Value| data.is_object() && !typed::<Source>(data).has_only_values();
        let sources = spec.sources().into_iter().filter(|(_, data)| has_manifests(data));
        let roots = sources.map(|(pointer, data)| Source::root(data, &pointer, owner, known));
        Ok(roots.map(|root| root.map_or_else(Resolved::Unknown, Resolved::from)).collect())
    }

    fn destination(&self, owner: &Object, _: &ClusterId) -> ClusterId {
        let Destination { name, server, .. } = owner.spec::<Spec>().destination;
        let name = match [&name, server.trim_end_matches('/')] {
            ["", OWN_SERVER | ""] => return ClusterId::of_argo_cd_itself(),
            ["", server] => server,
            [name, _] => name,
        };
        ClusterId { name: name.to_owned(), base: None }
    }

    fn why_it_stays(&self, owner: &Object, resource: &Value, loss: Loss) -> Option<String> {
        let automated = owner.spec::<Spec>().sync_policy.automated;
        let finalizers: Vec<String> = typed(&owner.data["metadata"]["finalizers"]);
        let (option, deletes) = match loss {
            Loss::LeavesTheOutput => ("Prune=false", automated.prune && automated.enabled != Some(false)),
            Loss::OwnerIsDeleted => {
                ("Delete=false", finalizers.iter().any(|name| name.starts_with(FINALIZER)))
            }
        };
        if text(&resource["metadata"]["annotations"]["argocd.argoproj.io/sync-options"]).contains(option) {
            return Some(format!("{} has `{option}`", kind_of(resource)));
        }
        (!deletes).then(|| loss.is_harmless_under(owner))
    }
}
