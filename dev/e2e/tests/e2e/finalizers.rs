//! Which stored mistakes keep an object from losing its finalizers, or from getting a status, under our CRDs.

use std::collections::BTreeSet;

use blanketops_contract::Version;
use futures::StreamExt;
use serde_json::{Value, json};
use testkit::shop;

use crate::{
    cluster::{Cluster, collection_of, send},
    corpus,
    preflight::{export, foretold, install, url_of},
    programs::blanketops,
};

/// Each with what is wrong with it. The server knows least of a mapping with an unknown key, so each has one.
fn stored_mistakes() -> Vec<(String, Value)> {
    let cases = corpus::cases(Version::V1alpha1, false).into_iter();
    let mut all: Vec<_> = cases
        .filter(|case| case.change.starts_with("/spec/contract/"))
        .map(|case| (format!("{} {}", case.kind, case.change), case.data))
        .collect();
    all.iter_mut().for_each(|(_, data)| data["spec"]["contract"]["newer"] = 1.into());
    let json = |flags, text| blanketops(&format!("convert {flags} --format json -"), text).ending(0).json();
    all.push(("the spelling of 0.8".to_owned(), json("--platform 0.8", shop("package", &[]))));
    let mut environment = json("", shop("environment", &[]));
    environment["spec"]["contract"]["serviceUnits"] = json!([{"nmae": "a"}, {"name": "b"}, {}]);
    all.push(("units without a name".to_owned(), environment));
    all
}

async fn compare(cluster: Cluster) {
    cluster.install_like_the_platform(&[Version::V1alpha1]);
    let client = cluster.client().await;
    let mistakes = stored_mistakes();
    let create = async |(number, (_, data)): (usize, &(String, Value))| {
        let mut object = data.clone();
        object["metadata"] = json!({"name": format!("n{number}"), "finalizers": ["example.com/hold"]});
        send(&client, "POST", &collection_of(&object), &object).await.unwrap();
    };
    futures::stream::iter(mistakes.iter().enumerate()).for_each_concurrent(4, create).await;
    let stored = export(&cluster);
    install(&cluster, &blanketops("crds", "").out);

    let refusal = async |object: &Value| {
        let url = url_of(object);
        let released =
            send(&client, "MERGE", &format!("{url}?dryRun=All"), &json!({"metadata": {"finalizers": null}}))
                .await;
        let observed =
            send(&client, "MERGE", &format!("{url}/status?dryRun=All"), &json!({"status": {"message": "a"}}))
                .await;
        Some((object["metadata"]["name"].as_str()?.to_owned(), released.and(observed).err()?))
    };
    let refusals: Vec<_> =
        futures::stream::iter(stored["items"].as_array().unwrap()).map(refusal).buffered(4).collect().await;
    let foretold = foretold(&stored, "", "could not be deleted");
    let described = |name: &str| &mistakes[name[1..].parse::<usize>().unwrap()].0;
    let mut trapped = BTreeSet::new();
    let mut unforeseen = Vec::new();
    for (name, why) in refusals.into_iter().flatten() {
        if !foretold.contains(&name) {
            unforeseen.push(format!(
                "{:.120}: {:.400}",
                described(&name),
                why.split_once("is invalid").map_or(&*why, |parts| parts.1)
            ));
        }
        trapped.insert(name);
    }
    let needless: Vec<_> = foretold.difference(&trapped).map(|name| described(name)).collect();
    println!(
        "of {} objects, {} are trapped, and {} more are said to be: {needless:.80?}",
        mistakes.len(),
        trapped.len(),
        needless.len()
    );
    assert!(unforeseen.is_empty(), "{}:\n{}", unforeseen.len(), unforeseen.join("\n"));
    assert!(
        foretold.iter().all(|name| described(name).contains("/spec/contract/")),
        "the two last ones can be deleted"
    );
}

#[tokio::test]
async fn the_preflight_names_each_object_that_is_trapped() {
    compare(Cluster::start()).await;
}

#[tokio::test]
async fn the_preflight_names_each_object_that_the_oldest_kubernetes_traps() {
    compare(Cluster::start_oldest()).await;
}
