//! What `crds --preflight` foretells, beside what the server does.

use std::collections::BTreeSet;

use blanketops_contract::{
    Kind, Version,
    schema::{CrdOptions, crd},
};
use serde_json::{Value, json};
use testkit::{shop, whole_shop};

use crate::{
    cluster::{Cluster, all_kinds, collection_of, send},
    corpus,
    programs::{blanketops, eventually},
};

pub fn export(cluster: &Cluster) -> Value {
    cluster.kubectl(&format!("get {} --all-namespaces --output json", all_kinds()), "").ending(0).json()
}

pub fn url_of(object: &Value) -> String {
    format!("{}/{}", collection_of(object), object["metadata"]["name"].as_str().unwrap())
}

/// The names of the objects for which the preflight says so.
pub fn foretold(export: &Value, flags: &str, outcome: &str) -> BTreeSet<String> {
    let report = blanketops(&format!("crds {flags} --preflight -"), export.to_string()).out;
    let lines = report.lines().filter(|line| line.contains(outcome));
    lines.map(|line| line.split([' ', '/']).nth(2).unwrap().to_owned()).collect()
}

/// Installs our CRDs, and waits until the server uses each: they add a column.
pub fn install(cluster: &Cluster, crds: &str) {
    let mut marked = String::new();
    for document in blanketops_contract::manifest::Source::new(crds).documents() {
        let mut crd = document.to_value().unwrap();
        crd["spec"]["versions"][0]["additionalPrinterColumns"] =
            json!([{"name": format!("M{}", crds.len()), "type": "string", "jsonPath": ".kind"}]);
        marked += &crd.to_string();
    }
    cluster.apply_crds(&marked);
    eventually(true, || {
        let tables = cluster.kubectl(&format!("get {}", all_kinds()), "").out;
        tables
            .lines()
            .filter(|line| line.starts_with("NAME"))
            .all(|line| line.ends_with(&format!("M{}", crds.len())))
    });
}

/// A `null` holds no data, and nor does the empty `name` that our CRDs put in its place.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(entries) => entries
            .iter()
            .filter(|(key, inner)| !(inner.is_null() || (*key == "name" && *inner == "")))
            .map(|(key, inner)| (key.clone(), without_nulls(inner)))
            .collect(),
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        _ => value.clone(),
    }
}

/// The names of the objects that have lost data, and of those that take no server-side apply.
async fn harmed(cluster: &Cluster, before: &Value) -> [BTreeSet<String>; 2] {
    let client = cluster.client().await;
    let after = export(cluster);
    let [mut emptied, mut refusing] = [BTreeSet::new(), BTreeSet::new()];
    for (old, new) in before["items"].as_array().unwrap().iter().zip(after["items"].as_array().unwrap()) {
        let name = old["metadata"]["name"].as_str().unwrap().to_owned();
        if ["spec", "status"].iter().any(|key| without_nulls(&old[key]) != without_nulls(&new[key])) {
            emptied.insert(name.clone());
        }
        let label = json!({"apiVersion": old["apiVersion"], "kind": old["kind"], "metadata": {"name": name, "labels": {"a": "b"}}});
        let applied =
            send(&client, "APPLY", &format!("{}?fieldManager=test&dryRun=All", url_of(old)), &label).await;
        // An invalid value is refused with 422, and its correction is taken.
        if applied.is_err_and(|refusal| !refusal.starts_with("422")) {
            refusing.insert(name);
        }
    }
    [emptied, refusing]
}

#[tokio::test]
async fn it_names_exactly_the_objects_that_the_server_harms() {
    let cluster = Cluster::start();
    cluster.install_like_the_platform(&[Version::V1alpha1]);
    let client = cluster.client().await;
    let mut changes = Vec::new();
    for mut case in corpus::cases(Version::V1alpha1, false) {
        let has_lists = [Kind::GitRepository, Kind::Deployment, Kind::Environment].contains(&case.kind);
        if has_lists
            && case.change.starts_with("/spec/contract/")
            && !case.change.contains("Store/")
            && case.change.contains(" = ")
        {
            case.data["metadata"] = json!({"name": format!("n{}", changes.len())});
            send(&client, "POST", &collection_of(&case.data), &case.data).await.unwrap();
            changes.push(case.change);
        }
    }
    let mapping = shop("gitrepository", &[("- events:", "events:")]);
    let mapping = cluster.kubectl("create --output json --filename -", mapping).ending(0).json();
    let before = export(&cluster);
    for flags in ["", "--strict"] {
        install(&cluster, &blanketops(&format!("crds {flags}"), "").out);
        let [emptied, refusing] = harmed(&cluster, &before).await;
        println!(
            "{flags}: of {} objects, {} lose data and {} refuse an apply",
            changes.len() + 1,
            emptied.len(),
            refusing.len()
        );
        for (seen, outcome) in [(emptied, "would lose data"), (refusing, "would stop taking server-side")] {
            let foretold = foretold(&before, flags, outcome);
            let describe = |name: &String| {
                (seen.contains(name), name[1..].parse().map_or(name.clone(), |n: usize| changes[n].clone()))
            };
            assert_eq!(
                seen.symmetric_difference(&foretold).map(describe).collect::<Vec<_>>(),
                [],
                "{flags} {outcome}"
            );
            assert!(flags.is_empty() || seen.contains(mapping["metadata"]["name"].as_str().unwrap()));
        }
    }
}

#[tokio::test]
async fn its_advice_mends_an_owned_object_on_the_platforms_crds() {
    let cluster = Cluster::start();
    cluster.install_like_the_platform(&[Version::V1alpha1]);
    let owner =
        cluster.kubectl("create --output json --filename -", shop("environment", &[])).ending(0).json();
    let owners = json!([{"apiVersion": owner["apiVersion"], "kind": "Environment", "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"]}]);
    let mapping = shop(
        "gitrepository",
        &[("- events:", "events:"), ("namespace: dev", &format!("ownerReferences: {owners}"))],
    );
    let stored = cluster.kubectl("create --output json --filename -", mapping).ending(0).json();

    let advice = blanketops("crds --preflight -", "{}").ending(2).err;
    let preflight = || {
        let export = cluster
            .kubectl(advice.split('`').nth(1).unwrap().trim_start_matches("kubectl "), "")
            .ending(0)
            .out;
        blanketops("crds --strict --preflight -", export)
    };
    assert!(preflight().ending(1).err.contains("kubectl edit PLURAL.GROUP NAME -n NAMESPACE"));
    let name = stored["metadata"]["name"].as_str().unwrap();
    cluster.edit(
        &format!("gitrepositories.sources.blanketops.dev {name} -n dev"),
        "s/^      events:/    - events:/",
    );
    preflight().ending(0);

    install(&cluster, &blanketops("crds --strict", "").out);
    let applied = cluster
        .kubectl(
            "apply --server-side --force-conflicts --output json --filename -",
            shop("gitrepository", &[]),
        )
        .ending(0)
        .json();
    assert_eq!(
        [&applied["metadata"]["uid"], &applied["metadata"]["ownerReferences"]],
        [&stored["metadata"]["uid"], &owners]
    );
}

/// Our CRDs with conditions as 0.1.0 has them: a list that is replaced whole.
fn with_atomic_conditions() -> String {
    let atomic = |&kind| {
        let mut crd = crd(kind, &CrdOptions::new());
        let pointer = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/conditions";
        let conditions = crd.pointer_mut(pointer).unwrap().as_object_mut().unwrap();
        conditions.retain(|key, _| !key.starts_with("x-kubernetes-list"));
        conditions["items"]["properties"]["type"].as_object_mut().unwrap().remove("default");
        crd.to_string()
    };
    Kind::ALL.iter().map(atomic).collect()
}

#[tokio::test]
async fn conditions_of_the_released_crds_survive_and_two_writers_then_share_the_list() {
    let cluster = Cluster::start();
    cluster.apply_crds(&with_atomic_conditions());
    cluster.kubectl("create --filename -", whole_shop()).ending(0);
    let client = cluster.client().await;
    let lists = [
        json!([{"type": "Ready", "status": "True"}, {"type": "Ready", "status": "False"}]),
        json!([{"status": "True"}, {"type": "Ready"}]),
        json!([{"status": "True"}, {"status": "False"}]),
        json!([{"type": "Ready", "status": "True"}]),
    ];
    for (object, conditions) in export(&cluster)["items"].as_array().unwrap().iter().zip(lists.iter().cycle())
    {
        let status = json!({"status": {"conditions": conditions}});
        send(&client, "MERGE", &format!("{}/status", url_of(object)), &status).await.unwrap();
    }
    let mut before = export(&cluster);
    let foretold = foretold(&before, "", "would stop taking");

    install(&cluster, &blanketops("crds", "").out);
    for object in before["items"].as_array_mut().unwrap() {
        let conditions = object["status"]["conditions"].as_array_mut().unwrap().iter_mut();
        conditions
            .filter(|condition| condition["type"].is_null())
            .for_each(|typeless| typeless["type"] = "".into());
    }
    assert_eq!(export(&cluster), before);
    let [_, refusing] = harmed(&cluster, &before).await;
    assert_eq!(refusing, foretold);

    for object in before["items"].as_array().unwrap() {
        let url = url_of(object);
        let status_url = format!("{}/status", url_of(object));
        let mut labelled = object.clone();
        labelled["metadata"]["labels"]["by"] = "update".into();
        send(&client, "PUT", &url, &labelled).await.unwrap();
        send(&client, "MERGE", &url, &json!({"metadata": {"labels": {"by": "patch"}}})).await.unwrap();
        let mut patched =
            send(&client, "MERGE", &status_url, &json!({"status": {"newer": 1}})).await.unwrap();
        patched["status"]["newer"] = 2.into();
        let updated = send(&client, "PUT", &status_url, &patched).await.unwrap();
        assert_eq!(updated["status"]["conditions"], object["status"]["conditions"]);

        send(&client, "MERGE", &status_url, &json!({"status": {"conditions": null}})).await.unwrap();
        for (count, manager) in [(1, "first"), (2, "second")] {
            let own = json!({
                "apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": {"name": object["metadata"]["name"]},
                "status": {"conditions": [{"type": manager, "status": "True"}]},
            });
            let applied =
                send(&client, "APPLY", &format!("{status_url}?fieldManager={manager}"), &own).await.unwrap();
            assert_eq!(applied["status"]["conditions"].as_array().unwrap().len(), count);
        }
    }
}

#[tokio::test]
async fn it_names_the_objects_whose_updates_the_server_refuses() {
    let cluster = Cluster::start();
    cluster.install_like_the_platform(&[Version::V1alpha1]);
    let client = cluster.client().await;
    let respelled = blanketops("convert --platform 0.8 -", shop("package", &[])).ending(0).out;
    let others = [
        shop("build", &[("    image: registry.example.com/example-org/shop:main\n", "")]),
        shop("serviceunit", &[("size: 2", "size: 0")]),
        shop("route", &[("enabled: true", "enabled: true\n    newer: 1")]),
        shop("environment", &[("    branch: main\n", "")]),
        shop("gitrepository", &[("- events: [push, pull_request]", "- {}")]),
    ];
    cluster.kubectl("create --filename -", format!("{respelled}---\n{}", others.join("---\n"))).ending(0);
    let before = export(&cluster);
    install(&cluster, &blanketops("crds", "").out);

    let mut refusing = BTreeSet::new();
    for object in before["items"].as_array().unwrap() {
        let mut changed = json!({"spec": {"contract": {"other": 1}}});
        if let Some(webhooks) = object["spec"]["contract"]["webhooks"].as_array() {
            changed["spec"]["contract"]["webhooks"] =
                [&webhooks[..], &[json!({"events": ["push"]})]].concat().into();
        }
        if send(&client, "MERGE", &url_of(object), &changed).await.is_err() {
            refusing.insert(object["metadata"]["name"].as_str().unwrap().to_owned());
        }
    }
    assert_eq!(refusing, foretold(&before, "", "would stop taking updates"));
    assert_eq!(Vec::from_iter(refusing), ["shop-source"]);
}
