//! Every write that the platform makes to the nine kinds, under each way of enforcing and for each release.
//!
//! The list was read in the source of its controller and of its library.

use blanketops_contract::{Kind, Release, manifest::Source};
use kube::Client;
use serde_json::{Value, json};
use testkit::Scratch;

use crate::{
    cluster::{Cluster, collection_of, dry_run, send},
    policies::enforce,
    programs::eventually,
    webhook,
};

/// A rule for several kinds, which the sensor's events cannot keep.
const RULE: &str = "[[rule]]\nname = 'team'\nkinds = ['Build', 'GitHubEvent']\nrequire = 'has(object.metadata.labels.team)'\nmessage = 'name the team'";
const LABEL: &str = "environments.blanketops.dev/name";

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Policies,
    Webhook,
    Crds,
}

/// A resource of the example as a team writes it for a release. Our CRDs need the contract's keys too.
fn resource(kind: Kind, release: Release, way: Way) -> Value {
    let text = testkit::shop(&kind.name().to_lowercase(), &[]);
    let source = Source::new(&text);
    let mut document = source.documents().next().unwrap();
    let plain = document.to_value().unwrap();
    _ = document.respell(release);
    let mut object = document.to_value().unwrap();
    if way == Way::Crds && kind == Kind::Package {
        let contract = object["spec"]["contract"].as_object_mut().unwrap();
        contract.extend(plain["spec"]["contract"].as_object().unwrap().clone());
    }
    if kind == Kind::Package && release == *Release::ALL.last().unwrap() {
        object["spec"]["contract"]["repository"]["ref"] = "main".into();
    }
    if let Some(store) = object.pointer_mut("/spec/contract/secretStore") {
        store["aws"] = json!({"region": "eu-west-1"});
    }
    object["metadata"]["labels"] =
        json!({LABEL: "shop-main", "environments.blanketops.dev/type": "dev", "team": "a"});
    object
}

fn url_of(object: &Value) -> String {
    format!("{}/{}", collection_of(object), object["metadata"]["name"].as_str().unwrap())
}

async fn write(client: &Client, method: &str, url: &str, body: Value) -> Value {
    send(client, method, url, &body)
        .await
        .unwrap_or_else(|refusal| panic!("{method} {url} {body}: {refusal}"))
}

/// The controller adds a finalizer with an update, and writes a status of conditions and its private state.
async fn reconcile(client: &Client, url: &str) {
    let mut stored = write(client, "GET", url, json!({})).await;
    stored["metadata"]["finalizers"] = json!(["environments.blanketops.dev/finalizer"]);
    let mut stored = write(client, "PUT", url, stored).await;
    let condition = json!({"type": "Build.shop-build.Ready", "status": "False", "reason": "Build", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
    stored["status"] = json!({"conditions": [condition], "contract": {"phase": "ENVIRONMENT_PHASE_PENDING"}});
    write(client, "PUT", &format!("{url}/status"), stored).await;
    write(client, "MERGE", &format!("{url}/status"), json!({"status": {"contract": {"success": true}}}))
        .await;
}

async fn finalize(client: &Client, url: &str) {
    let mut deleted = write(client, "DELETE", url, json!({})).await;
    deleted["metadata"]["finalizers"].take();
    write(client, "PUT", url, deleted).await;
    assert!(send(client, "GET", url, &json!({})).await.unwrap_err().starts_with("404"));
}

/// The sensor creates an event in its own namespace for the first delivery, and patches it for each later one.
async fn deliver(client: &Client) {
    let events = "/apis/events.blanketops.dev/v1alpha1/namespaces/argo-events/githubevents";
    let event = |id: &str, reference: &str, commit: &str| {
        json!({
            "apiVersion": "events.blanketops.dev/v1alpha1", "kind": "GitHubEvent",
            "metadata": {"name": "shop-push", "namespace": "argo-events", "labels": {"events.blanketops.dev/githubevent": "shop-push"}},
            "spec": {"contract": {
                "eventType": "push", "eventId": id, "repository": "example-org/shop", "ref": reference,
                "commitSHA": commit.repeat(40), "actor": "renovate[bot]", "githubEventRef": "shop-push",
            }},
        })
    };
    let url = format!("{events}/shop-push");
    write(client, "POST", events, event("1", "refs/heads/main", "a")).await;
    reconcile(client, &url).await;
    // A delivery may come again, and that for a deleted branch has a commit of zeros.
    for delivery in
        [event("2", "refs/tags/v1", "b"), event("2", "refs/tags/v1", "b"), event("3", "refs/heads/a/b", "0")]
    {
        write(client, "MERGE", &url, delivery).await;
    }
    finalize(client, &url).await;
}

/// One observer adds the labelled members to an Environment. Another asks for a run through a Build's annotations.
async fn observe(client: &Client, environment: &str, build: &str) {
    let members = ["build", "gitRepository", "deployment", "route", "package"]
        .map(|key| (key.to_owned(), json!({"name": "found"})));
    let mut contract = Value::from_iter(members);
    contract["serviceUnits"] = json!([{"name": "shop-api"}, {"name": "found"}]);
    write(client, "MERGE", environment, json!({"spec": {"contract": contract}})).await;
    let annotate = |key: &str, value: Value| json!({"metadata": {"annotations": {format!("build.blanketops.dev/{key}"): value}}});
    for (key, value) in [
        ("trigger-type", "push"),
        ("trigger-ref", "refs/heads/main"),
        ("trigger-sha", "abc"),
        ("trigger-source", "github"),
        ("retry-attempt", "2"),
    ] {
        write(client, "MERGE", build, annotate(key, value.into())).await;
    }
    write(client, "MERGE", build, annotate("retry-attempt", Value::Null)).await;
}

/// One known mistake for each kind, as a key of its contract and a value.
fn mistake(kind: Kind) -> (&'static str, Value) {
    match kind {
        Kind::Environment => ("environmentType", json!("prod")),
        Kind::GitRepository => ("webhooks", json!({"events": ["push"]})),
        Kind::GitHubEvent => ("eventType", json!("pusch")),
        Kind::Build => ("image", json!("<registry>/shop")),
        Kind::Package => ("enabled", json!("true")),
        Kind::ServiceUnit => ("containerPort", json!(70000)),
        Kind::Deployment => ("reconciliationStrategy", json!(null)),
        Kind::Route => ("host", json!("https://shop.example.com")),
        _ => ("renewBefore", json!("30d")),
    }
}

async fn run(way: Way) {
    let cluster = Cluster::start();
    if way == Way::Crds {
        cluster.install("")
    } else {
        cluster.install_the_platforms()
    }
    cluster.kubectl("create namespace argo-events", "").ending(0);
    let client = cluster.client().await;
    for &release in Release::ALL {
        let settings = format!("platform = '{release}'\n{RULE}");
        let folder = Scratch::with(&[("blanketops.toml", &settings)]);
        let server = (way == Way::Webhook).then(|| webhook::start(&settings, ""));
        server.iter().for_each(|server| webhook::install(&cluster, server));
        if way == Way::Policies {
            enforce(&cluster, &format!("--config {}", folder.path("blanketops.toml").display()));
        }
        let objects: Vec<_> = Kind::ALL.iter().map(|&kind| resource(kind, release, way)).collect();
        for (&kind, object) in Kind::ALL.iter().zip(&objects) {
            let (key, value) = mistake(kind);
            let mut wrong = object.clone();
            wrong["spec"]["contract"][key] = value;
            eventually(true, || {
                cluster.kubectl("create --dry-run=server --filename -", wrong.to_string()).err.contains(key)
            });
            assert!(dry_run(&client, &wrong).await.is_some());
            write(&client, "POST", &collection_of(object), object.clone()).await;
            reconcile(&client, &url_of(object)).await;
        }
        if way != Way::Crds {
            // Outside the sensor's namespace, its label excuses nothing.
            let mut imitation = resource(Kind::GitHubEvent, release, way);
            imitation["metadata"] =
                json!({"name": "a", "labels": {"events.blanketops.dev/githubevent": "a", "team": "a"}});
            assert!(dry_run(&client, &imitation).await.unwrap().contains(LABEL));
        }
        deliver(&client).await;
        let [environment, build] =
            [Kind::Environment, Kind::Build].map(|kind| url_of(&resource(kind, release, way)));
        observe(&client, &environment, &build).await;
        for object in &objects {
            finalize(&client, &url_of(object)).await;
        }
    }
}

#[tokio::test]
async fn under_the_policies() {
    run(Way::Policies).await;
}

#[tokio::test]
async fn under_the_webhook() {
    run(Way::Webhook).await;
}

#[tokio::test]
async fn under_our_crds() {
    run(Way::Crds).await;
}
