//! A change wakes every resource whose findings it alters.

use std::collections::{BTreeMap, BTreeSet};

use blanketops_contract::{
    ContractKind, Kind, Release,
    delivery::{Catalog, Completeness, ResourceId},
    environments::v1alpha1::{Build, Deployment, Environment, Package, ServiceUnit},
    events::v1alpha1::GitHubEvent,
    kube::{Event, Follower, Object},
    networks::v1alpha1::{Domain, Route},
    sources::v1alpha1::GitRepository,
};
use serde_json::{Value, json};
use testkit::Seeded;

const NAMES: [&str; 3] = ["a", "b", "c"];

fn generated(dice: &mut Seeded, id: &ResourceId) -> Value {
    let [one, other, label] = [(); 3].map(|()| *dice.pick(&NAMES));
    let host = dice.pick(&["a.b.io", "a-b.io", "c.io"]);
    let event = dice.pick(&["push", "pull_request"]);
    let contract = match id.kind() {
        _ if dice.one_in(20) => json!("malformed"),
        Kind::Environment => json!({
            "applicationName": one, "branch": "main", "gitOwner": "us",
            "environmentType": dice.pick(&["production", "staging"]),
            "build": {"name": one}, "serviceUnits": [{"name": other}],
            "contract": dice.pick(&[json!(null), json!({"secretStore": {"provider": "aws"}})]),
        }),
        Kind::GitRepository => {
            json!({"repository": {"owner": "us", "name": one}, "webhooks": [{"events": [event]}]})
        }
        Kind::GitHubEvent => json!({"repository": format!("us/{one}"), "eventType": event}),
        Kind::Build if dice.one_in(4) => json!({"serviceAccount": {"name": "ci", "secret": one}}),
        Kind::Build => json!({"source": {"cloneSecret": one}}),
        Kind::Package => json!({"repository": {"credentialsSecret": dice.pick(&["a", "z", "y"])}}),
        Kind::ServiceUnit => json!({"type": "static", "image": one, "containerPort": dice.pick(&[80, 81])}),
        Kind::Deployment => json!({"serviceUnits": [one], "imageAutomation": dice.one_in(2)}),
        Kind::Route => json!({
            "host": host, "path": dice.pick(&["/", "/a"]), "serviceUnitRef": {"name": one},
            "runtime": "kubernetes-container", "tlsEnabled": true,
        }),
        _ => {
            json!({"host": host, "routeRef": {"name": one}, "tlsStrategy": dice.pick(&["custom", "platform"])})
        }
    };
    let labels = if dice.one_in(2) { json!({"environments.blanketops.dev/name": label}) } else { json!({}) };
    let created = format!("2026-01-0{}T00:00:00Z", 1 + dice.below(3));
    json!({
        "metadata": {"name": id.name(), "namespace": id.namespace(), "labels": labels, "creationTimestamp": created},
        "spec": {"contract": contract},
    })
}

fn change<K: ContractKind>(
    dice: &mut Seeded,
    id: &ResourceId,
    catalog: &mut Catalog,
) -> BTreeSet<ResourceId> {
    let object: Object<K> = serde_json::from_value(generated(dice, id)).unwrap();
    let events = match dice.below(10) {
        0 => vec![Event::Init, Event::InitApply(object), Event::InitDone],
        1..=3 => vec![Event::Delete(object)],
        _ => vec![Event::Apply(object)],
    };
    let mut follower = Follower::namespaced(id.namespace());
    events.into_iter().flat_map(|event| follower.apply(catalog, event)).collect()
}

/// The messages of the findings between resources. A help may suggest any name, and wakes nobody.
fn verdicts(catalog: &Catalog) -> BTreeMap<ResourceId, Vec<String>> {
    let mut verdicts = BTreeMap::<_, Vec<_>>::new();
    let whole = catalog.check(Completeness::Complete);
    for id in catalog.ids() {
        let of_this: Vec<_> = whole.iter().filter(|finding| finding.resource == *id).cloned().collect();
        assert!(catalog.findings(id, Completeness::Complete).unwrap().ends_with(&of_this), "{id}");
        assert!(of_this.iter().all(|finding| catalog.id(finding.position) == Some(id)));
        verdicts.insert(id.clone(), of_this.into_iter().map(|finding| finding.violation.message).collect());
    }
    verdicts
}

#[test]
fn whoever_has_other_findings_is_woken() {
    let mut woken_for_another = 0;
    for seed in 0..8 {
        let dice = &mut Seeded(seed);
        let newest = *Release::ALL.last().unwrap();
        let mut catalog = if seed % 2 == 0 { Catalog::new() } else { Catalog::for_platform(newest, "dev") };
        let mut before = verdicts(&catalog);
        for step in 0..250 {
            let namespace = if dice.one_in(5) { "prod" } else { "dev" };
            let id = ResourceId::new(*dice.pick(Kind::ALL), namespace, NAMES[dice.below(3)]);
            let change = match id.kind() {
                Kind::Environment => change::<Environment>,
                Kind::GitRepository => change::<GitRepository>,
                Kind::GitHubEvent => change::<GitHubEvent>,
                Kind::Build => change::<Build>,
                Kind::Package => change::<Package>,
                Kind::ServiceUnit => change::<ServiceUnit>,
                Kind::Deployment => change::<Deployment>,
                Kind::Route => change::<Route>,
                _ => change::<Domain>,
            };
            let woken = change(dice, &id, &mut catalog);
            let after = verdicts(&catalog);
            for (other, messages) in after.iter().filter(|(other, now)| before.get(*other) != Some(*now)) {
                let was = before.get(other);
                assert!(
                    woken.contains(other),
                    "seed {seed}, step {step}: {id} took {other} from {was:?} to {messages:?}"
                );
                woken_for_another += usize::from(*other != id);
            }
            before = after;
        }
    }
    assert!(woken_for_another > 500, "the resources hardly meet: {woken_for_another}");
}

#[test]
fn sharing_a_secret_in_peace_wakes_nobody() {
    let build = |name| {
        let mut build = Build::new(name, Default::default());
        build.contract_mut().source_mut().clone_secret = "git".into();
        build
    };
    let catalog = Catalog::from_iter(NAMES.map(build));
    assert_eq!(catalog.affected_by(&ResourceId::of(&build("a"))), BTreeSet::new());
}
