//! The example operator, with the garbage collector.

use std::{process::Command, time::Duration};

use blanketops_contract::Version;
use serde_json::{Value, json};

use crate::{
    cluster::Cluster,
    programs::{blanketops, built, eventually, tool},
};

/// How many requests to change one of our resources or a workload the server has had, those that changed nothing too.
fn writes(cluster: &Cluster) -> u64 {
    requests(cluster, |line| {
        ["PATCH", "PUT", "POST", "APPLY", "DELETE"]
            .iter()
            .any(|verb| line.contains(&format!("verb=\"{verb}\"")))
    })
}

fn requests(cluster: &Cluster, is_counted: fn(&str) -> bool) -> u64 {
    let metrics = cluster.kubectl("get --raw /metrics", "").ending(0).out;
    let ours = metrics.lines().filter(|line| {
        line.starts_with("apiserver_request_total{")
            && (line.contains("blanketops.dev") || line.contains("group=\"apps\""))
    });
    ours.filter(|line| is_counted(line))
        .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
        .sum()
}

fn wakings(cluster: &Cluster, id: &str) -> usize {
    cluster.last_log().lines().filter(|line| line.strip_prefix("reconciling ") == Some(id)).count()
}

#[test]
fn the_phase_follows_the_members_and_deletion_removes_them() {
    let mut cluster = Cluster::start();
    cluster.install("");
    cluster.run(tool("kube-controller-manager --kubeconfig=kubeconfig --controllers=garbage-collector-controller --leader-elect=false --secure-port=0"));
    cluster.run(Command::new(built("example-operator")));
    cluster.kubectl("apply --filename -", testkit::whole_shop()).ending(0);

    let phase = || cluster.kubectl("get environment shop-main --output jsonpath={.status.phase}", "").out;
    let set_status = |member: &str, status: &str| {
        cluster
            .kubectl(
                &format!(
                    "patch {member} --subresource status --type merge --patch {{\"status\":{{{status}}}}}"
                ),
                "",
            )
            .ending(0);
    };
    eventually("Pending", phase);

    set_status("gitrepository/shop-source", r#""ready":true"#);
    set_status("build/shop-build", r#""phase":"Succeeded""#);
    let deployment = "deployment.environments.blanketops.dev/shop-rollout";
    for member in [
        "githubevent/shop-push",
        "package/shop-config",
        "serviceunit/shop-api",
        deployment,
        "route/shop-route",
        "domain/shop-domain",
    ] {
        set_status(member, r#""phase":"Ready""#);
    }
    eventually("Ready", phase);
    set_status("route/shop-route", r#""tlsStatus":"Failed""#);
    eventually("Degraded", phase);
    set_status("build/shop-build", r#""phase":"Failed""#);
    eventually("Failed", phase);

    let export = cluster.kubectl("get blanketops --output yaml", "").ending(0).out;
    assert!(blanketops("status -", &export).ending(0).out.contains("Failed (Build shop-build is Failed)"));
    blanketops("check --platform none --complete --deny-warnings -", &export).ending(0);

    // A retry after a conflict comes a second later. Then a change that means nothing makes it reconcile once more.
    std::thread::sleep(Duration::from_secs(3));
    let writes_before = writes(&cluster);
    let woken_before = wakings(&cluster, "Environment dev/shop-main");
    cluster.kubectl("annotate environment shop-main seen=yes", "").ending(0);
    eventually(true, || wakings(&cluster, "Environment dev/shop-main") > woken_before);
    std::thread::sleep(Duration::from_secs(3));
    assert_eq!(writes(&cluster), writes_before + 1, "the annotation is the only write");

    let members = || {
        cluster
            .kubectl("get blanketops --output name --selector environments.blanketops.dev/name=shop-main", "")
            .out
    };
    assert_eq!(members().lines().count(), 8);
    cluster.kubectl("delete environment shop-main", "").ending(0);
    eventually("", || cluster.kubectl("get blanketops --output name", "").ending(0).out);
}

#[test]
fn a_deployment_becomes_workloads_and_then_costs_no_writes() {
    let mut cluster = Cluster::start();
    cluster.install("");
    cluster.run(Command::new(built("example-operator")));
    let imperative = testkit::shop("deployment", &[]).split("    imageAutomation").next().unwrap().to_owned();
    cluster.kubectl("apply --filename -", imperative).ending(0);

    let ours = "deployment.environments.blanketops.dev/shop-rollout";
    let workload = "deployment.apps/shop-rollout-shop-api";
    let get = |resource: &str, path: &str| {
        cluster.kubectl(&format!("get {resource} --output jsonpath={path}"), "").out
    };
    let state =
        || get(ours, "{.status.phase}/{.status.serviceUnitStatuses[0].phase}/{.status.conditions[0].status}");
    let set_status = |resource: &str, status: &str| {
        cluster
            .kubectl(
                &format!(
                    "patch {resource} --subresource status --type merge --patch {{\"status\":{{{status}}}}}"
                ),
                "",
            )
            .ending(0);
    };
    eventually("ServiceUnit dev/shop-api does not exist", || get(ours, "{.status.message}"));
    cluster
        .kubectl(
            "apply --filename -",
            ["serviceunit", "build"].map(|kind| testkit::shop(kind, &[])).join("---\n"),
        )
        .ending(0);
    set_status("build/shop-build", r#""phase":"Failed""#);
    eventually("Failed/Failed/False", state);

    set_status("build/shop-build", r#""phase":"Succeeded","image":"shop:built""#);
    eventually("Deploying/Deploying/False", state);
    assert_eq!(get(workload, "{.spec.replicas}/{..image}/{..containerPort}"), "2/shop:built/8080");
    // No kubelet runs here, so the test reports for it. Another writer's field must survive the operator's write.
    set_status(ours, r#""runtime":"theirs""#);
    set_status(
        workload,
        r#""observedGeneration":1,"replicas":2,"updatedReplicas":2,"readyReplicas":2,"availableReplicas":2"#,
    );
    eventually("Ready/Ready/True", state);
    assert_eq!(
        get(ours, "{.status.runtime}/{.metadata.finalizers[0]}"),
        "theirs/example.com/remove-workloads"
    );

    std::thread::sleep(Duration::from_secs(2));
    let writes_before = writes(&cluster);
    let woken_before = wakings(&cluster, "Deployment dev/shop-rollout");
    cluster.kubectl(&format!("annotate {ours} seen=yes"), "").ending(0);
    eventually(true, || wakings(&cluster, "Deployment dev/shop-rollout") > woken_before);
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!(writes(&cluster), writes_before + 1, "the annotation is the only write");

    // No garbage collector runs either, so only the finalizer can remove the workload.
    cluster.kubectl(&format!("delete {ours} --timeout 120s"), "").ending(0);
    assert_eq!(cluster.kubectl("get deployments.apps --output name", "").ending(0).out, "");
}

#[test]
fn a_new_image_wakes_exactly_its_deployments_and_a_malformed_unit_runs_nothing() {
    let mut cluster = Cluster::start();
    // Only CRDs like the platform's let a malformed unit in.
    cluster.install_like_the_platform(&[Version::V1alpha1]);
    cluster.run(Command::new(built("example-operator")));
    let create = |kind: &str, name: &str, contract: Value| {
        let object = json!({
            "apiVersion": "environments.blanketops.dev/v1alpha1", "kind": kind,
            "metadata": {"name": name}, "spec": {"contract": contract},
        });
        cluster.kubectl("apply --filename -", object.to_string()).ending(0);
    };
    let push = |build: &str, image: &str| {
        let status = json!({"status": {"phase": "Succeeded", "image": image}});
        cluster
            .kubectl(&format!("patch build {build} --subresource status --type merge --patch {status}"), "")
            .ending(0);
    };
    for name in ["one", "two"] {
        cluster
            .kubectl(
                "apply --filename -",
                testkit::shop("build", &[("name: shop-build", &format!("name: {name}"))]),
            )
            .ending(0);
        push(name, &format!("{name}:1"));
        create(
            "ServiceUnit",
            name,
            json!({"type": "build", "buildRef": {"name": name}, "containerPort": 80, "size": 1}),
        );
    }
    create(
        "ServiceUnit",
        "malformed",
        json!({"type": "static", "image": "bad:1", "containerPort": 80, "size": 1, "appType": []}),
    );
    let deployments = [("a", "one"), ("b", "one"), ("c", "two"), ("d", "malformed")];
    for (name, unit) in deployments {
        create("Deployment", name, json!({"serviceUnits": [unit], "runtime": "kubernetes"}));
    }
    let images = || cluster.kubectl("get deployments.apps --output jsonpath={..image}", "").out;
    eventually("one:1 one:1 two:1", images);
    let status =
        "get deployment.environments.blanketops.dev/d --output jsonpath={.status.phase}:{.status.message}";
    eventually(true, || {
        cluster.kubectl(status, "").out.starts_with("Failed:ServiceUnit dev/malformed is not valid")
    });

    std::thread::sleep(Duration::from_secs(3));
    let counts = || deployments.map(|(name, _)| wakings(&cluster, &format!("Deployment dev/{name}")));
    let is_a_read = |line: &str| {
        let is_of = |resource: &str| line.contains(&format!("resource=\"{resource}\""));
        (is_of("builds") || is_of("serviceunits"))
            && (line.contains("verb=\"GET\"") || line.contains("verb=\"LIST\""))
    };
    let before = counts();
    push("one", "one:2");
    let reads_before = requests(&cluster, is_a_read);
    eventually("one:2 one:2 two:1", images);
    std::thread::sleep(Duration::from_secs(2));
    let was_woken: Vec<bool> = counts().iter().zip(before).map(|(&now, then)| now > then).collect();
    assert_eq!(was_woken, [true, true, false, false]);
    assert_eq!(requests(&cluster, is_a_read), reads_before, "the catalog answers, and not the server");
}

#[test]
fn on_the_platforms_crds_conditions_reach_ready_and_then_nothing_changes() {
    let mut cluster = Cluster::start();
    cluster.install_the_platforms();
    cluster.run(Command::new(built("example-operator")));
    let imperative = testkit::shop("deployment", &[]).split("    imageAutomation").next().unwrap().to_owned();
    cluster.kubectl("apply --filename -", testkit::whole_shop()).ending(0);
    cluster.kubectl("apply --filename -", imperative).ending(0);
    let deployment = "deployment.environments.blanketops.dev/shop-rollout";
    let environment = "environment/shop-main";
    let get = |resource: &str, path: &str| {
        cluster.kubectl(&format!("get {resource} --output jsonpath={path}"), "").out
    };
    let ready = |resource: &str| get(resource, r#"{.status.conditions[?(@.type=="Ready")].reason}"#);
    let set_status = |resource: &str, status: Value| {
        let patch = json!({"status": status});
        cluster
            .kubectl(&format!("patch {resource} --subresource status --type merge --patch {patch}"), "")
            .ending(0);
    };
    eventually("Pending", || ready(environment));

    // The test writes what the platform's controller and the kubelet would.
    let done = json!({"type": "Ready", "status": "True", "reason": "Done", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
    let members = "gitrepository/shop-source githubevent/shop-push build/shop-build package/shop-config
        serviceunit/shop-api route/shop-route domain/shop-domain";
    members.split_whitespace().for_each(|member| set_status(member, json!({"conditions": [done]})));
    eventually("Deploying", || ready(deployment));
    set_status(
        "deployment.apps/shop-rollout-shop-api",
        json!({"observedGeneration": 1, "replicas": 2, "updatedReplicas": 2, "readyReplicas": 2, "availableReplicas": 2}),
    );
    eventually("Ready Ready", || [deployment, environment].map(ready).join(" "));

    std::thread::sleep(Duration::from_secs(2));
    let activity = || {
        let versions = [deployment, environment].map(|resource| get(resource, "{.metadata.resourceVersion}"));
        (versions, cluster.last_log().lines().count())
    };
    let settled = activity();
    std::thread::sleep(Duration::from_secs(3));
    assert_eq!(activity(), settled, "the phase that the server drops wakes nobody");
}
