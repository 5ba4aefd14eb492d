//! What the CRDs do to objects that are stored.

use blanketops_contract::{
    Kind, Validate,
    delivery::{Completeness, ResourceSet},
    environments::v1alpha1::Package,
    kube::Object,
    schema::{CrdOptions, crd},
};
use futures::TryStreamExt;
use kube::{
    Api, ResourceExt,
    api::Patch,
    runtime::{WatchStreamExt, reflector, watcher},
};
use serde_json::{Value, json};
use testkit::{shop, whole_shop};

use crate::{
    cluster::Cluster,
    programs::{blanketops, eventually},
};

/// CRDs that take any JSON, as the platform's take any contract.
pub fn schemaless() -> String {
    let open = |&kind| {
        let mut crd = crd(kind, &CrdOptions::new());
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] =
            json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        crd.to_string()
    };
    Kind::ALL.iter().map(open).collect()
}

/// Adds a key that no release knows to every object in the value.
pub fn with_unknown_fields(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(with_unknown_fields),
        Value::Object(entries) => {
            entries.values_mut().for_each(with_unknown_fields);
            entries.insert("newer".to_owned(), json!({"list": [1, {"a": "b"}]}));
        }
        _ => {}
    }
}

fn stored(cluster: &Cluster) -> Value {
    cluster.kubectl("get blanketops --output json", "").ending(0).json()["items"].take()
}

#[tokio::test]
async fn unknown_fields_survive_the_default_crds_and_a_change() {
    let cluster = Cluster::start();
    cluster.apply_crds(&schemaless());
    for line in blanketops("convert - --format json", whole_shop()).out.lines() {
        let mut resource: Value = line.parse().unwrap();
        with_unknown_fields(&mut resource["spec"]);
        resource["newer"] = json!(1);
        cluster.kubectl("create --filename -", resource.to_string()).ending(0);
    }
    let status = r#"{"status":{"phase":"Paused","newer":1,"conditions":[{"type":"Held","newer":2}]}}"#;
    cluster
        .kubectl(&format!("patch package shop-config --subresource status --type merge --patch {status}"), "")
        .ending(0);
    cluster
        .kubectl(
            "create --filename -",
            shop("package", &[("shop-config", "malformed"), ("enabled: true", "enabled: [7]")]),
        )
        .ending(0);
    let before = stored(&cluster);

    cluster.install("");
    let wrong = shop("route", &[("shop-route", "wrong"), ("shop.dev", "https://shop.dev")]);
    eventually(1, || cluster.kubectl("create --dry-run=server --filename -", &wrong).status);
    assert_eq!(stored(&cluster), before);

    // The malformed Package breaks neither a list nor a watch, and a store's objects go straight into a set.
    let api: Api<Object<Package>> = Api::namespaced(cluster.client().await, "dev");
    let listed = api.list(&Default::default()).await.unwrap();
    assert_eq!(listed.iter().map(|package| package.validate().is_ok()).collect::<Vec<_>>(), [false, true]);
    let (store, writer) = reflector::store();
    let mut events = std::pin::pin!(watcher(api.clone(), Default::default()).reflect(writer));
    while !matches!(events.try_next().await.unwrap(), Some(watcher::Event::InitDone)) {}
    assert_eq!(ResourceSet::from_iter(store.state()).check(Completeness::Complete).len(), 2);

    let original = api.get("shop-config").await.unwrap();
    let mut changed = original.clone();
    changed.modify(|package| package.contract_mut().maintainers[0].email = "new@example.com".into()).unwrap();
    let patch = Patch::Merge(changed.patch_from(&original).unwrap());
    let mut patched = api.patch("shop-config", &Default::default(), &patch).await.unwrap();
    assert!(
        api.patch("shop-config", &Default::default(), &patch).await.is_err(),
        "a stale patch is a conflict"
    );
    patched.modify(|package| package.contract_mut().version = "v2".into()).unwrap();
    let replaced = api.replace(&patched.name_any(), &Default::default(), &patched).await.unwrap().to_value();

    let mut expected = before
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["metadata"]["name"] == "shop-config")
        .unwrap()
        .clone();
    expected["spec"]["contract"]["maintainers"][0]["email"] = "new@example.com".into();
    expected["spec"]["contract"]["version"] = "v2".into();
    assert_eq!(expected["spec"]["contract"]["maintainers"][0]["newer"]["list"][0], 1);
    for key in ["spec", "status", "newer"] {
        assert_eq!(replaced[key], expected[key]);
    }
}

#[test]
fn strict_crds_refuse_a_misspelled_key_and_leave_what_is_immutable_to_the_policies() {
    let cluster = Cluster::start();
    cluster.install("--strict");
    cluster.kubectl("apply --filename -", whole_shop()).ending(0);
    assert!(cluster.kubectl("get routes", "").out.contains("shop.dev.example.com"));

    let apply = |kind, old, new| cluster.kubectl("apply --filename -", shop(kind, &[(old, new)]));
    for (ran, says) in [
        (apply("route", "tlsEnabled", "tlsEnable"), "unknown field"),
        (
            apply("deployment", "    reconciliationStrategy: kustomize\n", ""),
            "`manifestsRepo` needs a `reconciliationStrategy`",
        ),
    ] {
        assert!(ran.status == 1 && ran.err.contains(says), "{ran:?}");
    }
    apply("githubevent", "hmac", "other").ending(0);
    apply("package", "name: shop\n", "name: store\n").ending(0);
}

/// The writer's YAML, and the reader's scalars, against kubectl's own reader.
#[test]
fn kubectl_reads_yaml_as_the_crate_does() {
    let awkward = "no|~|y|Off|null|1_000|0123|089|0o17|0x1F|1.|.5|1e3|553640e6|1234e567|<<|=|- a|a: b|a #b| a|a |a\n|\na|a\n b\n\n|\t|'|\"|\
        %a|@a|*a|&a|!a|{a}|[a]|---|a\n---\nb|2001-01-01|1:20|.inf|\u{85}|\u{a0}|\u{2028}|\u{feff}|\u{7f}|\r|a\r\nb|é😀|+_1|0b1|._5";
    let strings: serde_json::Map<_, _> =
        awkward.split('|').map(|text| (text.to_owned(), json!([text, {"a": text}]))).collect();
    let original =
        json!({"apiVersion": "a.example.com/v1", "kind": "A", "metadata": {"name": "a"}, "spec": strings});
    let written = blanketops("convert -", original.to_string()).ending(0).out;
    let plain = "apiVersion: a.example.com/v1\nkind: A\nmetadata: {name: a}\nspec:\n  a: [yes, n, tRue, 0123, 0x1F90, 1_000, 1:20, 1234e567, 2001-01-01, !!str 1, ~]\n";
    for (yaml, expected) in
        [(&*written, original), (plain, blanketops("convert - --format json", plain).json())]
    {
        let mut label = crate::programs::tool("kubectl label --local --filename - --output json a=b");
        assert_eq!(
            testkit::Ran::of(label.env("KUBECONFIG", "/dev/null"), yaml).ending(0).json()["spec"],
            expected["spec"]
        );
    }
}
