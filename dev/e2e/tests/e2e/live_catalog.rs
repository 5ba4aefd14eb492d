//! The live catalog, while the cluster changes under it.

use std::sync::{Arc, Mutex};

use blanketops_contract::{
    Kind, Rule,
    delivery::{Completeness, ResourceId},
    kube::{LiveCatalog, Watch, WatchState},
    networks::v1alpha1::Route,
};
use futures::StreamExt;

use crate::{cluster::Cluster, programs::eventually};

fn create_route(cluster: &Cluster, name: &str, version: &str) {
    let route = testkit::shop("route", &[("name: shop-route", &format!("name: {name}"))]);
    let route = route.replace("blanketops.dev/v1alpha1", &format!("blanketops.dev/{version}"));
    eventually(0, || cluster.kubectl("create --filename -", &route).status);
}

fn names(catalog: &LiveCatalog) -> String {
    catalog.read().ids().map(ResourceId::name).collect::<Vec<_>>().join(" ")
}

fn state_of_routes(catalog: &LiveCatalog) -> &'static str {
    match catalog.states()[&Kind::Route] {
        WatchState::Following => "following",
        WatchState::NotServed => "not served",
        WatchState::Failing(_) => "failing",
        _ => "listing",
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn it_outlasts_a_missing_crd_a_restart_and_a_change_of_version() {
    let mut cluster = Cluster::start();
    let catalog = LiveCatalog::start(&cluster.client().await);
    catalog.ready().await.unwrap();
    assert_eq!(state_of_routes(&catalog), "not served");

    cluster.install_the_platforms();
    create_route(&cluster, "kept", "v1alpha1");
    create_route(&cluster, "lost", "v1alpha1");
    eventually("kept lost", || names(&catalog));

    cluster.restart(|cluster| {
        eventually("failing", || state_of_routes(&catalog));
        cluster.delete_from_etcd("networks.blanketops.dev/routes/dev/lost");
        assert_eq!(names(&catalog), "kept lost");
    });
    create_route(&cluster, "new", "v1alpha1");
    eventually("kept new", || names(&catalog));
    eventually("following", || state_of_routes(&catalog));

    cluster.kubectl("delete crd --all", "").ending(0);
    eventually("not served", || state_of_routes(&catalog));
    assert_eq!(names(&catalog), "");
    cluster.apply_crds(&crate::platform_crds::all(&["v1".parse().unwrap()], &crate::platform_crds::status()));
    create_route(&cluster, "stable", "v1");
    eventually("stable", || names(&catalog));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_clash_blames_the_newer_and_wakes_the_other_side() {
    let cluster = Cluster::start();
    cluster.install_the_platforms();
    let forbidden = LiveCatalog::start(&cluster.client_as("nobody", &[]).await).ready().await.unwrap_err();
    assert_eq!(forbidden.code(), Some(403), "{forbidden}");

    create_route(&cluster, "older", "v1alpha1");
    let catalog = Watch::namespaced("dev").kinds([Kind::Route]).start(&cluster.client().await);
    catalog.ready().await.unwrap();
    let woken = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&woken);
    tokio::spawn(catalog.triggers::<Route>().for_each(move |route| {
        log.lock().unwrap().push(route.name);
        async {}
    }));
    let is_blamed = |name| {
        let findings =
            catalog.read().findings(&ResourceId::new(Kind::Route, "dev", name), Completeness::Partial);
        findings.unwrap().iter().any(|finding| finding.violation.rule == Rule::RouteConflict)
    };

    // A `creationTimestamp` counts whole seconds.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    create_route(&cluster, "newer", "v1alpha1");
    eventually("newer older", || woken.lock().unwrap().join(" "));
    assert_eq!(["newer", "older"].map(is_blamed), [true, false]);

    cluster.kubectl("delete route older", "").ending(0);
    eventually("newer older newer", || woken.lock().unwrap().join(" "));
    assert!(!is_blamed("newer"));
}
