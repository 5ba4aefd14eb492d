//! What the admission policies add to a write, on a real API server.
//!
//! Each resource of the example is created, which is the dearest write, in a namespace with the policies and in one without, in turns.

#![allow(dead_code, reason = "it borrows the tests' cluster, and needs only some of that")]

#[path = "../tests/e2e/cluster.rs"]
mod cluster;
#[path = "../tests/e2e/platform_crds.rs"]
mod platform_crds;
#[path = "../tests/e2e/programs.rs"]
mod programs;

use std::time::Instant;

use blanketops_contract::{
    Kind, Releases,
    check::Checker,
    manifest::Source,
    schema::{PolicyOptions, admission_policies},
};
use cluster::{Cluster, collection_of, send};
use serde_json::{Value, json};

const ROUNDS: usize = 100;

#[tokio::main]
async fn main() {
    let cluster = Cluster::start();
    cluster.install_the_platforms();
    let options = PolicyOptions::new()
        .checker(Checker::new().releases(Releases::UNKNOWN))
        .namespace_selector(json!({"matchLabels": {"kubernetes.io/metadata.name": "dev"}}));
    let policies = admission_policies(&options).to_yaml().unwrap();
    cluster.kubectl("apply --filename -", &policies).ending(0);
    let wrong = testkit::shop("gitrepository", &[("push", "pusch")]);
    programs::eventually(1, || cluster.kubectl("create --dry-run=server --filename -", &wrong).status);

    let client = cluster.client().await;
    let mut costs = Vec::new();
    for &kind in Kind::ALL {
        let text = testkit::shop(&kind.name().to_lowercase(), &[]);
        let object = Source::new(&text).documents().next().unwrap().to_value().unwrap();
        let mut milliseconds = [0.0; 2];
        for round in 0..ROUNDS {
            for (namespace, mean) in ["dev", "default"].into_iter().zip(&mut milliseconds) {
                let started = Instant::now();
                create(&client, &object, namespace, round).await;
                *mean += started.elapsed().as_secs_f64() * 1e3 / ROUNDS as f64;
            }
        }
        costs.push((kind, milliseconds));
    }
    costs.sort_by(|(_, a), (_, b)| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    for (which, (kind, [judged, bare])) in
        [("median", costs[costs.len() / 2]), ("dearest", costs[costs.len() - 1])]
    {
        let ratio = judged / bare;
        println!(
            "| A write under the policies ÷ a bare one, for the {which} kind | {ratio:.2} | ≤ 2.5 | {kind}: {judged:.1} ms ÷ {bare:.1} ms |"
        );
    }
    println!("| The policies as YAML, KB | {} | ≤ 350 | no release named |", policies.len() / 1000);
}

async fn create(client: &kube::Client, object: &Value, namespace: &str, round: usize) {
    let mut object = object.clone();
    object["metadata"] = json!({"name": format!("n{round}")});
    let collection = collection_of(&object).replace("/dev/", &format!("/{namespace}/"));
    send(client, "POST", &collection, &object).await.unwrap();
}
