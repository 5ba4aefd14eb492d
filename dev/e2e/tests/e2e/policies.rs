//! The admission policies, on CRDs of the platform's shape.

use std::collections::BTreeSet;

use blanketops_contract::{Release, Releases, Version, check::Checker, manifest::Source};
use futures::StreamExt;
use serde_json::{Value, json};
use testkit::{Scratch, shop, whole_shop};

use crate::{
    agreement::{documented_gaps, errors_by, gap},
    cluster::{Cluster, collection_of, dry_run, send},
    corpus::{self, Case},
    programs::{blanketops, eventually},
};

/// Applies the policies, and waits until the server has them all: a marker that is applied last acts no sooner.
pub fn enforce(cluster: &Cluster, flags: &str) -> String {
    let ran = blanketops(&format!("admission-policy {flags}"), "").ending(0);
    assert_eq!(cluster.kubectl("apply --filename -", &ran.out).ending(0).err, "");
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]});
    let validation = json!({"expression": "false", "message": format!("marker {flags}.")});
    for (kind, spec) in [
        ("", json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]})),
        ("Binding", json!({"policyName": "marker", "validationActions": ["Deny"]})),
    ] {
        let kind = format!("ValidatingAdmissionPolicy{kind}");
        let marker = json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "marker"}, "spec": spec});
        cluster.kubectl("apply --filename -", marker.to_string()).ending(0);
    }
    eventually(true, || {
        cluster.kubectl("create configmap a --dry-run=server", "").err.contains(&format!("marker {flags}."))
    });
    ran.err
}

/// Returns the gaps that the cases met.
async fn compare(cluster: &Cluster, checker: &Checker, cases: Vec<Case>) -> BTreeSet<String> {
    let client = cluster.client().await;
    let submit = async |case: Case| (dry_run(&client, &case.data).await, case);
    let verdicts: Vec<_> = futures::stream::iter(cases).map(submit).buffered(4).collect().await;
    let mut gaps = BTreeSet::new();
    let mut wrong = Vec::new();
    let mut accepted = 0;
    let mut by_policy = 0;
    for (refusal, case) in &verdicts {
        let errors = errors_by(checker.clone(), &case.data);
        accepted += usize::from(errors.is_empty());
        let Some(refusal) = refusal else {
            gaps.extend(errors.iter().map(|error| gap(error, case)));
            continue;
        };
        assert!(!refusal.contains("denied request") || refusal.starts_with("403"), "{refusal:.500}");
        let denial = refusal.split_once("denied request: ").map(|(_, message)| message);
        by_policy += usize::from(denial.is_some());
        // The two may find different mistakes first, and a repeated entry is named by its list.
        let names_a_field = |message: &str| {
            let path = message.split(": ").next().unwrap();
            errors.iter().any(|error| {
                // A store that is written in both its places has each mistake twice.
                let [ours, theirs] = [&error.path.to_string(), path]
                    .map(|path| path.replace("contract.contract.", "contract."));
                ours.starts_with(&theirs) || theirs.starts_with(&ours)
            })
        };
        if errors.is_empty() || !denial.is_none_or(|all| all.split("; ").any(names_a_field)) {
            wrong.push(format!(
                "{} {}: {:.300} ({errors:.1?})",
                case.kind,
                case.change,
                denial.unwrap_or(refusal)
            ));
        }
    }
    println!("{} cases: the crate accepts {accepted}, and the policies refuse {by_policy}", verdicts.len());
    assert!(wrong.is_empty(), "{} wrong, such as:\n{}", wrong.len(), wrong[..wrong.len().min(20)].join("\n"));
    assert!(accepted > 100 && by_policy > 100);
    gaps
}

#[tokio::test]
async fn the_corpus_meets_exactly_the_documented_gaps() {
    let cluster = Cluster::start();
    cluster.install_like_the_platform(Version::ALL);
    enforce(&cluster, "--no-config --platform none");
    let of_crds_alone = BTreeSet::from(["two spellings".to_owned()]);
    assert_eq!(
        compare(&cluster, &Checker::new(), corpus::cases(Version::V1alpha1, true)).await,
        &documented_gaps() - &of_crds_alone
    );

    let mut stable = corpus::cases(Version::V1, false);
    for mut case in corpus::varied(corpus::seeds(Version::V1alpha1), false, |_| false) {
        case.data["apiVersion"] = format!("{}/v1", case.kind.group()).into();
        stable.push(case);
    }
    assert_eq!(compare(&cluster, &Checker::new(), stable).await.difference(&documented_gaps()).next(), None);

    let client = cluster.client().await;
    enforce(&cluster, "--no-config");
    for mut largest in largest_resources() {
        assert_eq!(errors_by(Checker::new(), &largest), []);
        let url = format!("{}/{}", collection_of(&largest), largest["metadata"]["name"].as_str().unwrap());
        send(&client, "POST", &collection_of(&largest), &largest).await.unwrap();
        let lists =
            largest["spec"]["contract"].as_object_mut().unwrap().values_mut().filter_map(Value::as_array_mut);
        lists.for_each(|list| list.reverse());
        largest["metadata"]["labels"] = json!({"a": "b"});
        send(&client, "MERGE", &url, &largest).await.unwrap();
    }
}

/// Each list at its longest, of entries at their longest.
fn largest_resources() -> Vec<Value> {
    let list =
        |entry: &dyn Fn(String) -> Value| (0..256).map(|n| entry(format!("{n:a>253}"))).collect::<Value>();
    let long = "a".repeat(2046);
    let lists = [
        ("gitrepository", "webhooks", list(&|_| json!({"events": vec!["pull_request"; 256]}))),
        ("deployment", "serviceUnits", list(&Value::from)),
        ("environment", "serviceUnits", list(&|name| json!({"name": name}))),
        ("package", "maintainers", list(&|_| json!({"name": long, "email": format!("{long}@b")}))),
        ("build", "params", list(&|_| json!({"name": long, "value": long}))),
    ];
    let fill = |(kind, key, list): (&str, &str, Value)| {
        let mut data = Source::new(&shop(kind, &[])).documents().next().unwrap().to_value().unwrap();
        data["apiVersion"] =
            format!("{}/v1alpha1", data["apiVersion"].as_str().unwrap().split('/').next().unwrap()).into();
        data["spec"]["contract"][key] = list;
        data
    };
    lists.map(fill).into()
}

/// Each seed with the labels, in the release's spelling, and in those of two releases at once.
fn seeds_for(release: Release) -> Vec<Value> {
    let mut seeds = Vec::new();
    for mut seed in corpus::seeds(Version::V1alpha1).into_iter().filter(|seed| seed["metadata"].is_object()) {
        let mut mislabelled = seed.clone();
        mislabelled["metadata"]["labels"] = json!({"environments.blanketops.dev/name": "a"});
        seed["metadata"]["labels"] = json!({"environments.blanketops.dev/name": seed["metadata"]["name"], "environments.blanketops.dev/type": "a"});
        let respelled = |release| {
            let text = seed.to_string();
            let source = Source::new(&text);
            let mut document = source.documents().next().unwrap();
            _ = document.respell(release);
            document.to_value().unwrap()
        };
        let own = respelled(release);
        let mut both = respelled(Release::ALL[0]);
        if let (Some(all), Value::Object(more)) =
            (both["spec"]["contract"].as_object_mut(), respelled(Release::ALL[2])["spec"]["contract"].take())
        {
            all.extend(more);
        }
        seeds.extend([own, both, seed, mislabelled]);
    }
    seeds
}

#[tokio::test]
async fn a_release_adds_its_refusals_and_spellings() {
    let cluster = Cluster::start();
    cluster.install_like_the_platform(&[Version::V1alpha1]);
    // 0.7 differs from 0.8 only in its warnings.
    for (release, is_named) in [(Release::ALL[1], true), (Release::ALL[2], true), (Release::ALL[1], false)] {
        enforce(
            &cluster,
            &if is_named { format!("--no-config --platform {release}") } else { "--no-config".to_owned() },
        );
        let checker = Checker::new().releases(if is_named { release.into() } else { Releases::UNKNOWN });
        let cases =
            corpus::varied(seeds_for(release), false, |seed| errors_by(checker.clone(), seed).is_empty());
        let gaps = compare(&cluster, &checker, cases).await;
        assert_eq!(&gaps - &documented_gaps(), BTreeSet::new());
    }
}

const SETTINGS: &str = r#"
[[rule]]
name = "two-replicas"
kinds = ["ServiceUnit"]
require = "object.spec.contract.size >= 2 // for rollouts"
path = "spec.contract.size"
message = "one replica is too few"

[[rule]]
name = "Team/label"
kinds = ["Domain"]
require = "object.metadata.?labels.?team.hasValue()"
message = "name the team"

[[rule]]
name = "in-production"
kinds = ["Route"]
require = "environment != null"
message = "no Environment has this Route"
"#;

#[test]
fn old_objects_stay_usable_and_a_roll_out_can_go_step_by_step() {
    let cluster = Cluster::start();
    cluster.install_like_the_platform(&[Version::V1alpha1]);
    let apply = |text: &str| cluster.kubectl("apply --filename -", text);
    let says = |ran: testkit::Ran, status, words: &str| {
        assert!(ran.status == status && ran.err.contains(words), "{ran:?}")
    };
    apply(&whole_shop()).ending(0);
    let wrong = |name| shop("route", &[("name: shop-route", name), ("tlsEnabled", "tlsEnable")]);
    apply(&wrong("name: old\n  finalizers: [example.com/hold]")).ending(0);

    enforce(&cluster, "--no-config --action audit");
    assert_eq!(apply(&wrong("name: audited")).ending(0).err, "");
    enforce(&cluster, "--no-config --action warn");
    let warned = apply(&wrong("name: warned")).ending(0).err;
    assert!(
        warned.lines().count() == 1 && warned.contains("spec.contract.tlsEnable: there is no such field"),
        "{warned}"
    );
    enforce(&cluster, "--no-config --namespace-selector contract=enforced");
    apply(&wrong("name: outside")).ending(0);
    cluster.kubectl("label namespace dev contract=enforced", "").ending(0);
    eventually(1, || cluster.kubectl("create --dry-run=server --filename -", wrong("name: inside")).status);

    let settings = Scratch::with(&[("blanketops.toml", SETTINGS)]);
    let notes = enforce(&cluster, &format!("--config {}", settings.path("blanketops.toml").display()));
    assert!(notes.lines().count() == 1 && notes.contains("`in-production` is left out"), "{notes}");
    let patch =
        |what: &str, json: &str| cluster.kubectl(&format!("patch {what} --type merge --patch {json}"), "");
    says(
        patch("serviceunit shop-api", r#"{"spec":{"contract":{"size":1}}}"#),
        1,
        "spec.contract.size: one replica is too few [two-replicas]",
    );
    for labels in ["a=b", "team=shop"] {
        cluster.kubectl(&format!("label domains --all {labels}"), "").ending(0);
    }
    says(cluster.kubectl("label domains --all team-", ""), 1, "name the team");
    let hooks = shop(
        "gitrepository",
        &[("- events: [push, pull_request]", "- events: [push]\n      - events: [push, push, pul]")],
    );
    says(apply(&hooks), 1, "spec.contract.webhooks[1].events[2]: use ");

    says(
        apply(&shop("githubevent", &[("hmac", "other")])),
        1,
        "spec.contract.webhook.secretRef.key: a GitHubEvent's contract cannot change",
    );
    says(
        apply(&shop("package", &[("name: shop\n", "name: store\n")])),
        1,
        "spec.contract.name: a Package's `name` cannot change",
    );
    apply(&shop("githubevent", &[("    ref:", "    actor: ''\n    ref:")])).ending(0);
    let set_status =
        |status: &str| patch("build shop-build --subresource status", &format!(r#"{{"status":{status}}}"#));
    set_status(r#"{"phase":"Succeeded","image":"b"}"#).ending(0);
    says(set_status(r#"{"image":"c"}"#), 1, "status.image: a succeeded run's");
    set_status(r#"{"image":"c","executionRef":"second"}"#).ending(0);

    cluster.kubectl("label route old a=b", "").ending(0);
    patch("route old --subresource status", r#"{"status":{"phase":"Failed"}}"#).ending(0);
    patch("route old", r#"{"spec":{"contract":{"path":"/a"}}}"#).ending(0);
    says(patch("route old", r#"{"spec":{"contract":{"tlsEnable":false}}}"#), 1, "tlsEnable");
    cluster.kubectl("delete route old --wait=false", "").ending(0);
    patch("route old", r#"{"metadata":{"finalizers":null}}"#).ending(0);
    says(cluster.kubectl("get route old", ""), 1, "not found");

    enforce(&cluster, "--no-config --platform 0.8");
    cluster.kubectl("label build shop-build --overwrite environments.blanketops.dev/name=a", "").ending(0);
    says(
        cluster.kubectl("label build shop-build environments.blanketops.dev/name-", ""),
        1,
        "denied request",
    );
}
