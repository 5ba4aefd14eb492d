//! Argo CD's Application, which syncs one or more sources to a destination.

use serde::Deserialize;
use serde_json::Value;

use super::source::Source;
use crate::{
    data::{items, text, typed},
    tools::{ClusterId, Force, Known, Leaving, Loss, Object, Outcome, OwnerKind, Resolution, Resolved},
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
    sync_options: Vec<String>,
}

#[derive(Default, Deserialize)]
struct Automated {
    enabled: Option<bool>,
    /// Whether a resource that leaves the output is deleted.
    prune: bool,
    allow_empty: bool,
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

    fn outcome(&self, owner: &Object, resource: &Value, loss: Loss<'_>) -> Outcome {
        // Only recent releases read `Prune` and `Delete` among the Application's own options, so those protect nothing here.
        let has = |option| has_option(resource, option);
        let confirms = (has("Prune=confirm"), "waits for a person to confirm the deletion");
        let automated = owner.spec::<Spec>().sync_policy.automated;
        match loss {
            Loss::LeavesTheOutput(Leaving { is_output_empty, .. }) => Outcome::deletes_unless([
                (has("Prune=false"), "does not prune what has `Prune=false`"),
                (!automated.prune || automated.enabled == Some(false), "does not prune by itself"),
                (is_output_empty && !automated.allow_empty, "syncs no empty output without `allowEmpty`"),
                confirms,
            ]),
            Loss::OwnerIsDeleted | Loss::Reinstalled => Outcome::deletes_unless([
                (!has_the_finalizer(owner), "has no finalizer to delete its resources"),
                (has("Delete=false"), "keeps what has `Delete=false`"),
                (
                    resource["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep",
                    "keeps what has `resource-policy: keep`",
                ),
                (has("Delete=confirm"), confirms.1),
                confirms,
            ]),
        }
    }

    fn safeguard(&self) -> Option<&'static str> {
        Some("the annotation `argocd.argoproj.io/sync-options: Prune=false,Delete=false`")
    }

    fn force(&self, owner: &Object, resource: &Value) -> Option<Force> {
        let setting = "Force=true";
        if owner.spec::<Spec>().sync_policy.sync_options.iter().any(|option| option == setting) {
            return Some(Force { setting, pointer: "/spec/syncPolicy/syncOptions" });
        }
        has_option(resource, setting).then_some(Force { setting, pointer: "/metadata/name" })
    }

    fn why_it_recreates(&self, owner: &Object, states: &dyn Fn() -> [Value; 2]) -> Option<&'static str> {
        let own_options = owner.spec::<Spec>().sync_policy.sync_options;
        let states = states();
        let is_set = |option: &&str| {
            own_options.iter().any(|own| own == option)
                || states.iter().any(|state| has_option(state, option))
        };
        ["Force=true", "Replace=true"].iter().all(is_set).then_some("Force=true,Replace=true")
    }
}

pub fn has_the_finalizer(object: &Object) -> bool {
    let mut endings = items(&object.data["metadata"]["finalizers"])
        .iter()
        .filter_map(|name| text(name).strip_prefix(FINALIZER));
    endings.any(|ending| ["", "/background", "/foreground"].contains(&ending))
}

/// Options are matched in their exact letter case.
fn has_option(resource: &Value, option: &str) -> bool {
    let options = text(&resource["metadata"]["annotations"]["argocd.argoproj.io/sync-options"]);
    options.split(',').any(|own| own.trim() == option)
}
