//! What each release of the platform does with a resource. Each case is one change to a shop that the release takes.

mod effects;
mod facts;
mod generated_objects;
mod pitfalls;
mod secrets;
mod spellings;

use blanketops_contract::{
    Release, Rule, Validator,
    check::{Checker, Role},
    delivery::{Completeness, ResourceSet, SecretsPlan},
    environments::v1alpha1::Build,
    manifest::{self, Source},
};
use serde_json::{Value, json};

use crate::support::found_by;

const ALL: &str = "0.7 0.8 post-0.8";
const UNTIL_0_8: &str = "0.7 0.8";
const NAME_LABEL: &str = "/metadata/labels/environments.blanketops.dev~1name";
const TYPE_LABEL: &str = "/metadata/labels/environments.blanketops.dev~1type";

/// A file of examples/shop in a release's spelling, without what that release ignores.
pub fn taken(release: Release, kind: &str) -> Value {
    let text = testkit::read(format!("examples/shop/{kind}.yaml"));
    let source = Source::new(&text);
    let mut document = source.documents().next().unwrap();
    assert!(document.respell(release).dropped.is_empty());
    let ignored =
        json!({"contract.secretStore.aws": REMOVE, "packageRepository.ref": REMOVE, "domain": REMOVE});
    let taken = changed(document.to_value().unwrap(), &ignored);
    // Until 0.8, a webhook goes to the repository that has the GitRepository's name.
    if kind == "gitrepository" { changed(taken, &json!({"repository.name": "shop-source"})) } else { taken }
}

const REMOVE: &str = "<remove>";

/// Sets each path, which is a JSON pointer or begins at the contract.
pub fn changed(mut resource: Value, changes: &Value) -> Value {
    for (path, value) in changes.as_object().unwrap() {
        let pointer = if path.starts_with('/') {
            path.clone()
        } else {
            format!("/spec/contract/{}", path.replace('.', "/"))
        };
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match (resource.pointer_mut(parent).and_then(Value::as_object_mut), key.replace("~1", "/")) {
            (Some(parent), key) if value == REMOVE => drop(parent.remove(&key)),
            (Some(parent), key) => drop(parent.insert(key, value.clone())),
            (None, _) => assert_eq!(value, REMOVE, "there is no {parent}"),
        }
    }
    resource
}

fn releases(names: &str) -> impl Iterator<Item = Release> {
    names.split(' ').map(|name| name.parse().unwrap())
}

fn found_on(release: Release, text: String) -> Vec<String> {
    found_by(&Checker::new().platform(release).ignore([Rule::MissingReference]), text)
}

/// Each row has the releases, the file, its changes, and all that must be found, joined by commas.
#[track_caller]
fn hold(rows: &[(&str, &str, Value, &str)]) {
    for (names, kind, changes, expected) in rows {
        for release in releases(names) {
            let mut found = found_on(release, changed(taken(release, kind), changes).to_string());
            found.retain(|line| !line.starts_with("?deletes") || expected.contains("?deletes"));
            found.sort();
            assert_eq!(found.join(", "), *expected, "{release} {kind} {changes}");
        }
    }
}

/// The changes that give the Deployment a repository as the controller wants it, and then some more.
fn with_repository(more: Value) -> Value {
    let repository =
        json!({"url": "h:r", "cloneSecret": "git", "strategy": "kustomization", "path": "./overlays/dev"});
    let mut changes = json!({"manifestsRepo": repository, "reconciliationStrategy": "kustomize", "gitOwner": "org", TYPE_LABEL: "dev"});
    changes.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    changes
}

fn vault() -> Value {
    json!({"provider": "vault", "vault": {"address": "https://v", "path": "kv", "role": "r", "serviceAccountNamespace": "ns"}})
}
