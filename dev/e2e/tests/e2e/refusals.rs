//! A refusal never makes a client delete the object, and some users are never refused.

use blanketops_contract::Release;
use serde_json::{Value, json};
use testkit::{Scratch, shop};

use crate::{
    cluster::{Cluster, collection_of, send},
    policies::enforce,
    programs::eventually,
    webhook,
};

/// The first rule fails on a Route without the annotation, and the second has the words that Flux looks for.
const SETTINGS: &str = r#"
[[rule]]
name = "reviewed"
kinds = ["Route"]
require = "object.metadata.annotations.reviewed == 'yes'"
message = "have it reviewed"

[[rule]]
name = "same-port"
kinds = ["ServiceUnit"]
require = "object.spec.contract.containerPort == 8080"
message = "the port is immutable, as an immutable field should be"
"#;
const EXEMPTIONS: &str = "--exempt-user system:serviceaccount:velero:velero --exempt-group restorers";
const REVIEWED: (&str, &str) = ("  namespace: dev", "  namespace: dev\n  annotations: {reviewed: 'yes'}");

/// Each is a resource of the example with one change that must be refused.
fn refused_changes() -> Vec<String> {
    vec![
        shop("deployment", &[("kustomize", "kustomise")]),
        shop("environment", &[("    branch:", "    is immutable: 1\n    branch:")]),
        shop("package", &[("name: shop\n", "name: store\n")]),
        shop("githubevent", &[("hmac", "other")]),
        shop(
            "githubevent",
            &[("    ref:", "    eventId: next\n    occurredAt: '2026-02-30T00:00:00Z'\n    ref:")],
        ),
        shop("domain", &[("720h", "9999999h")]),
        shop("serviceunit", &[("8080", "8081")]),
        shop("route", &[]),
    ]
}

async fn nothing_is_deleted(cluster: &Cluster) {
    for kind in ["deployment", "environment", "package", "githubevent", "domain", "serviceunit"] {
        cluster.kubectl("apply --filename -", shop(kind, &[])).ending(0);
    }
    cluster.kubectl("apply --filename -", shop("route", &[REVIEWED])).ending(0);
    for change in refused_changes() {
        let uid =
            || cluster.kubectl("get --filename - --output jsonpath={.metadata.uid}", &change).ending(0).out;
        let before = uid();
        let dry_run = || (cluster.kubectl("apply --dry-run=server --filename -", &change).status, &change);
        eventually((1, &change), dry_run);
        let refusal = cluster.kubectl("apply --force --filename -", &change).ending(1).err;
        // kubectl quotes the patch before the server's answer.
        let answer = refusal.rsplit("denied").next().unwrap();
        assert!(refusal.contains("(Forbidden)"), "{refusal}");
        assert!(!answer.contains("is immutable") && !answer.contains("immutable field"), "{answer}");
        assert_eq!(uid(), before, "{change}");
    }

    cluster
        .kubectl("create clusterrolebinding all --clusterrole cluster-admin --group writers", "")
        .ending(0);
    let restored = json!({
        "apiVersion": "networks.blanketops.dev/v1alpha1", "kind": "Route",
        "metadata": {"name": "restored", "annotations": {"reviewed": "yes"}},
        "spec": {"contract": {"hots": "a"}},
    });
    for (user, groups, is_taken) in [
        ("system:serviceaccount:velero:velero", &["writers"][..], true),
        ("someone", &["writers", "restorers"], true),
        ("restorers", &["writers"], false),
    ] {
        let client = cluster.client_as(user, groups).await;
        let answer =
            send(&client, "POST", &format!("{}?dryRun=All", collection_of(&restored)), &restored).await;
        assert!(
            if is_taken { answer.is_ok() } else { answer.as_ref().is_err_and(|why| why.contains("hots")) },
            "{user}: {answer:?}"
        );
    }
}

async fn under_the_policies(cluster: Cluster) {
    cluster.install_the_platforms();
    let settings = Scratch::with(&[("blanketops.toml", SETTINGS)]);
    enforce(&cluster, &format!("--config {} {EXEMPTIONS}", settings.path("blanketops.toml").display()));
    nothing_is_deleted(&cluster).await;
}

#[tokio::test]
async fn a_forced_apply_deletes_nothing_under_the_policies() {
    under_the_policies(Cluster::start()).await;
}

#[tokio::test]
async fn a_forced_apply_deletes_nothing_under_the_policies_of_the_oldest_kubernetes() {
    under_the_policies(Cluster::start_oldest()).await;
}

#[tokio::test]
async fn a_forced_apply_deletes_nothing_under_the_webhook() {
    let cluster = Cluster::start();
    cluster.install_the_platforms();
    let server = webhook::start(SETTINGS, EXEMPTIONS);
    webhook::install(&cluster, &server);
    nothing_is_deleted(&cluster).await;
}

#[test]
fn the_policies_replace_each_that_denied_as_invalid() {
    let cluster = Cluster::start();
    let settings = Scratch::with(&[("blanketops.toml", SETTINGS)]);
    let flags =
        format!("--config {} --platform {}", settings.path("blanketops.toml").display(), Release::ALL[1]);
    // These are the names that 0.3.0 gave its policies for such settings.
    let names =
        "builds builds-status deployments environments packages serviceunits githubevents domains routes
        gitrepositories rule-reviewed rule-same-port";
    let rule =
        json!({"apiGroups": ["a"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["a"]});
    let released = |name| {
        let spec = json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "false", "reason": "Invalid"}]});
        let metadata = json!({"name": format!("blanketops-{name}"), "labels": {"app.kubernetes.io/part-of": "blanketops-contract"}});
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy", "metadata": metadata, "spec": spec})
    };
    let policies: Vec<Value> = names.split_whitespace().map(released).collect();
    cluster
        .kubectl("apply --filename -", policies.iter().map(Value::to_string).collect::<String>())
        .ending(0);

    enforce(&cluster, &flags);
    let get = "get validatingadmissionpolicies --selector app.kubernetes.io/part-of --output jsonpath={..validations[*].reason}";
    let reasons = cluster.kubectl(get, "").ending(0).out;
    assert!(
        reasons.split(' ').count() >= policies.len()
            && reasons.split(' ').all(|reason| reason == "Forbidden"),
        "{reasons}"
    );
}
