//! One life of an application as the platform writes it, under each way of enforcing the contract.

use blanketops_contract::{Version, manifest::Source};
use kube::Client;
use serde_json::{Value, json};
use testkit::Scratch;

use crate::{
    cluster::{Cluster, collection_of, dry_run, send},
    policies::enforce,
    programs::eventually,
    webhook,
};

const LABEL: &str = "environments.blanketops.dev/name";
/// The stored Environment and unit break these.
const RULES: &str = r#"
[[rule]]
name = "team"
kinds = ["Environment", "ServiceUnit"]
require = "object.metadata.labels.team != ''"
message = "name the team"

[[rule]]
name = "few"
kinds = ["ServiceUnit"]
require = "object.spec.contract.size < 2"
path = "spec.contract.size"
message = "too many"

[[rule]]
name = "old-image"
kinds = ["ServiceUnit"]
require = "object.spec.contract.image.startsWith('approved/')"
message = "not approved"

[[rule]]
name = "no-pull-requests"
kinds = ["Build"]
require = "object.spec.contract.?policy.?allowedTriggers.orValue([]).all(t, t.type != 'pull_request')"
message = "no"

[[rule]]
name = "from-main"
kinds = ["Package"]
require = "object.spec.contract.stateRepository.ref == 'main' && object.spec.contract.version != 'v0'"
message = "no"
"#;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Policies,
    Webhook,
    Crds,
}

struct Life {
    client: Client,
    way: Way,
}

/// A resource of the example, in the spelling of release 0.8.
fn resource(name: &str) -> Value {
    let text = testkit::read(format!("examples/shop/{name}.yaml"));
    let source = Source::new(&text);
    let mut document = source.documents().next().unwrap();
    _ = document.respell("0.8".parse().unwrap());
    document.to_value().unwrap()
}

fn contract(fields: Value) -> Value {
    json!({"spec": {"contract": fields}})
}

impl Life {
    async fn write(&self, method: &str, name: &str, suffix: &str, body: Value) -> Result<Value, String> {
        let object = resource(name);
        let url =
            format!("{}/{}{suffix}", collection_of(&object), object["metadata"]["name"].as_str().unwrap());
        send(&self.client, method, &url, &body).await
    }

    async fn takes(&self, name: &str, suffix: &str, patch: Value) {
        let answer = self.write("MERGE", name, suffix, patch.clone()).await;
        assert!(answer.is_ok(), "{name} {patch}: {answer:?}");
    }

    async fn refuses(&self, name: &str, suffix: &str, patch: Value) {
        let answer = self.write("MERGE", name, suffix, patch.clone()).await;
        assert!(
            answer.as_ref().is_err_and(|refusal| refusal.starts_with(if self.way == Way::Crds {
                "422"
            } else {
                "403"
            })),
            "{name} {patch}: {answer:?}"
        );
    }

    async fn store_with_old_mistakes(&self) {
        for (name, mistakes) in [
            (
                "environment",
                json!({"environmentType": "prod", "branch": null, "serviceUnits": [{"name": "Old_Unit"}]}),
            ),
            ("githubevent", json!({"eventId": "0", "occurredAt": "yesterday"})),
            ("serviceunit", json!({"containerPort": 0, "buildRef": {"name": "b"}})),
            ("build", json!({"timeout": "soon"})),
            ("package", json!({})),
        ] {
            let mut object = resource(name);
            object["metadata"]["finalizers"] = json!(["environments.blanketops.dev/finalizer"]);
            send(&self.client, "POST", &collection_of(&object), &object).await.unwrap();
            self.takes(name, "", contract(mistakes)).await;
        }
    }

    async fn deliveries(&self) {
        for (id, kind, commit) in [("1", "push", "9fceb03"), ("2", "pull_request", "9fceb04")] {
            let delivery = json!({"eventId": id, "eventType": kind, "ref": format!("refs/heads/b{id}"), "commitSHA": commit, "actor": format!("bot{id}")});
            let mut wrong = delivery.clone();
            wrong["eventType"] = "pusch".into();
            self.refuses("githubevent", "", contract(wrong)).await;
            self.takes("githubevent", "", contract(delivery)).await;
            if self.way != Way::Crds {
                self.refuses("githubevent", "", contract(json!({"actor": "other"}))).await;
            }
        }
    }

    async fn observations(&self) {
        let units = |names: &[&str]| {
            contract(
                json!({"serviceUnits": names.iter().map(|name| json!({"name": name})).collect::<Value>()}),
            )
        };
        self.takes("environment", "", units(&["Old_Unit", "shop-api"])).await;
        self.refuses("environment", "", units(&["Old_Unit", "shop-api", "New_Unit"])).await;
        self.refuses("environment", "", units(&["Old_Unit", "shop-api", "shop-api"])).await;
        self.refuses("environment", "", contract(json!({"environmentType": "prd"}))).await;
        self.refuses("environment", "", contract(json!({"gitOwner": null}))).await;
    }

    async fn statuses(&self) {
        for name in ["environment", "githubevent", "serviceunit"] {
            self.takes(name, "/status", json!({"status": {"phase": "Ready"}})).await;
        }
        self.takes("build", "/status", json!({"status": {"phase": "Running", "executionRef": "first"}}))
            .await;
        self.takes("build", "/status", json!({"status": {"phase": "Succeeded", "image": "a"}})).await;
    }

    async fn by_the_team(&self) {
        self.takes("serviceunit", "", contract(json!({"appType": "job"}))).await;
        self.refuses("serviceunit", "", contract(json!({"size": 3}))).await;
        self.refuses("serviceunit", "", contract(json!({"image": "another"}))).await;
        self.takes("serviceunit", "", json!({"metadata": {"labels": {"team": "a"}}})).await;
        self.refuses("serviceunit", "", json!({"metadata": {"labels": {"team": null}}})).await;
        self.takes("build", "", contract(json!({"policy": {"triggers": [{"type": "manual"}]}}))).await;
        self.refuses("build", "", contract(json!({"policy": {"triggers": [{"type": "pull_request"}]}})))
            .await;
        self.takes("package", "", contract(json!({"packageVersion": "v2"}))).await;
        self.refuses("package", "", contract(json!({"packageVersion": "v0"}))).await;
        self.refuses("package", "", contract(json!({"stateRepo": {"ref": {"branch": "next"}}}))).await;
    }

    async fn deletion(&self) {
        for name in ["environment", "githubevent", "serviceunit", "build", "package"] {
            self.write("DELETE", name, "", json!({})).await.unwrap();
            self.takes(name, "", json!({"metadata": {"finalizers": null}})).await;
            assert!(self.write("MERGE", name, "", json!({})).await.unwrap_err().starts_with("404"));
        }
    }
}

async fn live(way: Way) {
    for platform in ["", "platform = '0.8'"] {
        let cluster = Cluster::start();
        cluster.install_like_the_platform(&[Version::V1alpha1]);
        let life = Life { client: cluster.client().await, way };
        life.store_with_old_mistakes().await;
        let settings = format!("{platform}\n{RULES}");
        let server = (way == Way::Webhook).then(|| webhook::start(&settings, ""));
        if way != Way::Crds {
            let deep = (0..300).fold(json!(1), |inner, _| json!([inner])).to_string();
            let patch = format!(r#"{{"spec":{{"contract":{{"deep":{deep}}}}}}}"#);
            cluster
                .kubectl(
                    &format!(
                        "patch builds.environments.blanketops.dev shop-build --type merge --patch {patch}"
                    ),
                    "",
                )
                .ending(0);
        }
        match (way, &server) {
            (_, Some(server)) => webhook::install(&cluster, server),
            (Way::Crds, _) => cluster.install("--strict"),
            _ => {
                let folder = Scratch::with(&[("blanketops.toml", &settings)]);
                assert_eq!(
                    enforce(&cluster, &format!("--config {}", folder.path("blanketops.toml").display())),
                    ""
                );
            }
        }
        for name in ["environment", "githubevent", "serviceunit", "build"] {
            let mut probe = resource(name);
            probe["metadata"]["name"] = "probe".into();
            probe["spec"]["contract"] = json!({});
            eventually(1, || {
                cluster.kubectl("create --dry-run=server --filename -", probe.to_string()).status
            });
            assert!(dry_run(&life.client, &probe).await.is_some());
        }
        if way != Way::Crds {
            let patch = |body: &str| {
                cluster
                    .kubectl(
                        &format!(
                            "patch builds.environments.blanketops.dev shop-build --type merge --patch {body}"
                        ),
                        "",
                    )
                    .ending(0)
            };
            patch(r#"{"spec":{"contract":{"image":"other"}}}"#);
            patch(r#"{"spec":{"contract":{"deep":null}}}"#);
        }

        life.deliveries().await;
        life.observations().await;
        for name in ["environment", "githubevent", "serviceunit", "build", "package"] {
            life.takes(name, "", json!({"metadata": {"labels": {"seen": "yes"}}})).await;
        }
        life.statuses().await;
        if way != Way::Crds {
            life.refuses("build", "/status", json!({"status": {"image": "b"}})).await;
            life.by_the_team().await;
        }
        if way != Way::Crds && !platform.is_empty() {
            life.refuses("environment", "", json!({"metadata": {"labels": {LABEL: "other"}}})).await;
        }
        // An outage of the webhook blocks no status and no finalizer.
        drop(server);
        life.statuses().await;
        life.deletion().await;
    }
}

#[tokio::test]
async fn under_the_policies() {
    live(Way::Policies).await;
}

#[tokio::test]
async fn under_the_webhook() {
    live(Way::Webhook).await;
}

#[tokio::test]
async fn under_our_crds() {
    live(Way::Crds).await;
}
