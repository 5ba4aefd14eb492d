//! Labels, and what a controller does badly.

use super::*;

#[test]
fn labels() {
    let name = "environment-label metadata.labels[environments.blanketops.dev/name]";
    let missing = json!({NAME_LABEL: REMOVE});
    hold(
        &["build", "deployment", "package", "gitrepository", "githubevent"]
            .map(|kind| (ALL, kind, missing.clone(), name)),
    );
    let warning = format!("?{name}");
    hold(&["serviceunit", "route", "environment"].map(|kind| (ALL, kind, missing.clone(), &*warning)));
    hold(&[
        (ALL, "domain", missing.clone(), ""),
        (ALL, "deployment", with_repository(json!({TYPE_LABEL: REMOVE})), &name.replace("/name", "/type")),
    ]);

    for release in releases(ALL) {
        let found = |completeness, changes: Value, route: Value| {
            let [environment, route] = [("environment", changes), ("route", route)]
                .map(|(kind, changes)| changed(taken(release, kind), &changes));
            let checker = Checker::new()
                .platform(release)
                .completeness(completeness)
                .ignore([Rule::MissingReference, Rule::PlatformPitfall]);
            found_by(&checker, format!("{environment}{route}")).join(", ")
        };
        let unnamed = json!({"route": REMOVE});
        let elsewhere = json!({NAME_LABEL: "other"});
        assert_eq!(found(Completeness::Partial, json!({}), elsewhere.clone()), name);
        assert_eq!(found(Completeness::Partial, unnamed.clone(), elsewhere.clone()), "");
        assert_eq!(found(Completeness::Complete, unnamed.clone(), elsewhere), name);
        assert_eq!(found(Completeness::Complete, unnamed.clone(), json!({})), "");
        assert!(found(Completeness::Complete, unnamed, missing.clone()).contains("orphan-resource"));
    }
}

#[test]
fn pitfalls() {
    let built = json!({"type": "build", "image": REMOVE, "buildRef": {"name": "b"}});
    hold(&[
        (
            ALL,
            "deployment",
            with_repository(json!({"reconciliationStrategy": "helm", "manifestsRepo.strategy": "helm"})),
            "?platform-pitfall reconciliationStrategy",
        ),
        (ALL, "deployment", json!({"runtime": "knative"}), "?platform-pitfall runtime"),
        (ALL, "deployment", json!({"strategy": "Canary"}), "?platform-pitfall strategy"),
        (ALL, "deployment", json!({"strategy": "BlueGreen"}), "?platform-pitfall strategy"),
        (
            ALL,
            "deployment",
            with_repository(
                json!({"strategy": "Canary", "runtime": "knative", "manifestsRepo.ref": "master"}),
            ),
            "",
        ),
        (ALL, "deployment", json!({"imageAutomation": true}), "?platform-pitfall imageAutomation"),
        (
            ALL,
            "deployment",
            with_repository(json!({"manifestsRepo.ref": "main"})),
            "?platform-pitfall manifestsRepo.ref",
        ),
        (
            ALL,
            "deployment",
            with_repository(json!({"manifestsRepo.path": "overlays/prod"})),
            "?platform-pitfall manifestsRepo.path",
        ),
        (
            UNTIL_0_8,
            "deployment",
            with_repository(json!({"manifestsRepo.cloneSecret": REMOVE})),
            "?platform-pitfall manifestsRepo.cloneSecret",
        ),
        (UNTIL_0_8, "build", json!({"source.cloneSecret": REMOVE}), "?platform-pitfall source.cloneSecret"),
        ("post-0.8", "build", json!({"source.cloneSecret": REMOVE}), ""),
        (
            ALL,
            "build",
            json!({"strategy.kind": "NamespacedBuildStrategy"}),
            "?platform-pitfall strategy.kind",
        ),
        (UNTIL_0_8, "serviceunit", built.clone(), "?platform-pitfall type"),
        ("post-0.8", "serviceunit", built, ""),
        (ALL, "route", json!({"runtime": "kubernetes.io/container-runtime"}), "?platform-pitfall runtime"),
        (ALL, "route", json!({"runtime": "gateway-api"}), "?platform-pitfall runtime"),
        (ALL, "route", json!({"runtime": "knative-service", "path": "/a"}), "?platform-pitfall path"),
        (ALL, "domain", json!({"mtls.enforced": true}), "?platform-pitfall mtls.enforced"),
        (UNTIL_0_8, "package", json!({"enabled": false}), "?platform-pitfall enabled"),
        (UNTIL_0_8, "package", json!({"stateRepo": REMOVE}), "?platform-pitfall stateRepo"),
        (ALL, "gitrepository", json!({"provider": "gitlab"}), "?platform-pitfall provider"),
    ]);
    for release in releases(ALL) {
        let beside_the_route = |kind, changes| {
            found_on(
                release,
                format!("{}{}", taken(release, "route"), changed(taken(release, kind), &changes)),
            )
        };
        assert_eq!(
            beside_the_route("serviceunit", json!({"containerPort": 8080})),
            ["?platform-pitfall serviceUnitRef.name"]
        );
        assert_eq!(
            beside_the_route("route", json!({"/metadata/name": "second", "path": "/a"})),
            ["?platform-pitfall host"]
        );
    }
}

#[test]
fn each_finding_says_what_to_write_and_what_it_rests_on() {
    let build: Build = manifest::from_value(&changed(
        taken(Release::ALL[1], "build"),
        &json!({"timeout": "1m", "source.cloneSecret": REMOVE}),
    ))
    .unwrap();
    let helps: Vec<_> = Validator::new()
        .platform(Release::ALL[1])
        .violations(&build)
        .into_iter()
        .map(|found| found.help.unwrap())
        .collect();
    assert!(helps[0].starts_with("remove it") && helps[0].ends_with("by running the resolver"), "{helps:?}");
    assert!(
        helps[1].starts_with("name a Secret") && helps[1].ends_with("source of 0.8.2, and not run. To accept just this pitfall, ignore `build-without-clone-secret`"),
        "{helps:?}"
    );
}
