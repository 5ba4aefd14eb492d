//! Several writers of one status, on the platform's CRDs and on ours.

use std::time::SystemTime;

use blanketops_contract::{
    ContractKind, KindStatus, Validate,
    common::v1::{Condition, DeploymentPhase},
    environments::v1alpha1::{Build, Deployment, DeploymentStatus, Environment, Package, ServiceUnit},
    events::v1alpha1::GitHubEvent,
    kube::{Object, UpdateError, update_status},
    manifest,
    networks::v1alpha1::{Domain, Route},
    sources::v1alpha1::GitRepository,
    testing,
};
use kube::{
    Api, Client,
    api::{Patch, PatchParams},
};
use serde_json::json;

use crate::cluster::Cluster;

const WRITES: i64 = 200;

async fn create<K: ContractKind>(client: &Client) -> (Api<Object<K>>, Object<K>) {
    let api = Api::namespaced(client.clone(), "dev");
    let mut resource: K = testing::sample();
    resource.metadata_mut().name = "shop".into();
    resource.metadata_mut().namespace = "dev".into();
    let object = api.create(&Default::default(), &Object::new(&resource).unwrap()).await.unwrap();
    (api, object)
}

fn set<S: KindStatus>(status: &mut S, condition_type: &str) {
    status.set_condition(Condition::new(condition_type, true, "Seen", ""), SystemTime::now().into());
}

/// Each write adds one to a count in the writer's own condition, so a write that is undone shows in the total.
async fn race<K: ContractKind>(client: &Client) {
    let (api, created) = create::<K>(client).await;
    let count =
        |status: &K::Status, writer: &str| status.condition(writer).map_or(0, Condition::observed_generation);
    let write = async |writer: &str| {
        let mut seen = created.clone();
        for _ in 0..WRITES {
            let add_one = |status: &mut K::Status| {
                let next = count(status, writer) + 1;
                let condition = Condition::new(writer, next % 2 == 0, "Counted", "").observed_at(Some(next));
                status.set_condition(condition, SystemTime::now().into());
            };
            seen = update_status(&api, &seen, add_one).await.unwrap();
        }
    };
    let writers = ["example.com/One", "example.com/Other"];
    tokio::join!(write(writers[0]), write(writers[1]));
    let stored = api.get("shop").await.unwrap();
    let totals = writers.map(|writer| count(stored.partial().status().unwrap(), writer));
    assert_eq!(totals, [WRITES; 2], "{}", K::KIND);
}

async fn race_on_every_kind(client: &Client) {
    tokio::join!(
        race::<Environment>(client),
        race::<GitRepository>(client),
        race::<GitHubEvent>(client),
        race::<Build>(client),
        race::<Package>(client),
        race::<ServiceUnit>(client),
        race::<Deployment>(client),
        race::<Route>(client),
        race::<Domain>(client),
    );
}

#[tokio::test]
async fn two_writers_lose_nothing_on_the_platforms_crds() {
    let cluster = Cluster::start();
    cluster.install_the_platforms();
    race_on_every_kind(&cluster.client().await).await;
}

#[tokio::test]
async fn two_writers_lose_nothing_on_our_crds() {
    let cluster = Cluster::start();
    cluster.install("");
    race_on_every_kind(&cluster.client().await).await;
}

#[tokio::test]
async fn no_way_of_writing_erases_another_writers_condition() {
    let cluster = Cluster::start();
    let client = cluster.client().await;
    let forced = PatchParams::apply("mine").force();
    let mut mine = DeploymentStatus::default();
    set(&mut mine, "Ready");
    let mut with_phase = mine.clone();
    with_phase.set_phase(DeploymentPhase::Ready);

    for is_ours in [false, true] {
        if is_ours {
            cluster.install("")
        } else {
            cluster.install_the_platforms()
        }
        // The server takes a moment to use a changed CRD.
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        let (api, stale) = create::<Deployment>(&client).await;
        let theirs = |status: &mut DeploymentStatus| {
            set(status, "Theirs");
            status.contract = r#"{"private":1}"#.into();
        };
        update_status(&api, &stale, theirs).await.unwrap();
        let send = async |parameters: &PatchParams, patch| {
            let outcome = api.patch_status("shop", parameters, &patch).await;
            let stored = api.get("shop").await.unwrap();
            let status = stored.partial().status().unwrap();
            assert!(status.condition("Theirs").is_some() && !status.contract.is_empty(), "{patch:?}");
            outcome.is_ok()
        };
        let fresh = async || api.get("shop").await.unwrap();

        assert!(!send(&forced, stale.apply_status(&mine).unwrap()).await);
        assert!(!send(&PatchParams::default(), stale.merge_status(&mine).unwrap().unwrap()).await);
        assert!(send(&forced, fresh().await.apply_status(&mine).unwrap()).await);
        assert_eq!(send(&forced, fresh().await.apply_status(&with_phase).unwrap()).await, is_ours);
        let mut changed = with_phase.clone();
        set(&mut changed, "Second");
        assert!(send(&PatchParams::default(), fresh().await.merge_status(&changed).unwrap().unwrap()).await);

        api.delete("shop", &Default::default()).await.unwrap();
        create::<Deployment>(&client).await;
        assert!(matches!(update_status(&api, &stale, theirs).await, Err(UpdateError::Replaced)));
        api.delete("shop", &Default::default()).await.unwrap();
    }
}

#[tokio::test]
async fn validation_takes_the_conditions_that_the_platforms_crds_take() {
    let cluster = Cluster::start();
    cluster.install_the_platforms();
    let (api, _) = create::<Route>(&cluster.client().await).await;
    let sound = Condition {
        last_transition_time: Some(SystemTime::now().into()),
        ..Condition::new("Ready", true, "Seen", "")
    };
    let texts = ["", "A", "a b", "a.b/C_d", "A.b/c", "a/b/c", "9a", "a,b:c", "a:", "a_", "a-b", "é", "a\n"];
    let long_texts = [316, 317, 1024, 1025, 32768, 32769].map(|length| "a".repeat(length));
    let mut conditions = vec![
        Condition { last_transition_time: None, ..sound.clone() },
        Condition { status: Default::default(), ..sound.clone() },
        sound.clone().observed_at(Some(-1)),
    ];
    for text in texts.map(String::from).into_iter().chain(long_texts) {
        conditions.push(Condition { r#type: text.clone(), ..sound.clone() });
        conditions.push(Condition { reason: text.clone(), ..sound.clone() });
        conditions.push(Condition { message: text, ..sound.clone() });
    }
    for condition in conditions {
        let mut route: Route = testing::sample();
        route.status_mut().conditions.push(condition.clone());
        let patch = Patch::Merge(json!({"status": manifest::to_value(&route).unwrap()["status"]}));
        let is_taken = api.patch_status("shop", &PatchParams::default().dry_run(), &patch).await.is_ok();
        assert_eq!(route.validate().is_ok(), is_taken, "{condition:.80?}");
    }
}
