//! `--platform` on each subcommand that takes it.

use blanketops_contract::Release;
use testkit::{SHOP, Scratch, read, shop};

use crate::{pipe, run};

#[test]
fn every_release_takes_the_example_once_it_is_converted() {
    for release in Release::ALL {
        let folder = Scratch::empty();
        for kind in SHOP {
            let converted =
                pipe(read(format!("examples/shop/{kind}.yaml")), &format!("convert - --platform {release}"));
            folder.write(&format!("{kind}.yaml"), converted.ending(0).out);
        }
        assert!(
            run(&folder, &format!("check --complete --platform {release} ."))
                .ending(0)
                .out
                .contains("9 valid")
        );
        assert!(
            run(&folder, &format!("secrets --platform {release} ."))
                .ending(0)
                .out
                .contains("dev/shop-state-git")
        );
        assert!(
            run(&folder, &format!("status --platform {release} .")).ending(0).out.contains("shop-config")
        );
    }
}

#[test]
fn an_unknown_release_lists_the_known_ones() {
    for command in ["check -", "convert -", "status -", "secrets -", "explain"] {
        let error = pipe("", &format!("{command} --platform 0.1")).ending(2).err;
        for release in Release::ALL {
            assert!(error.contains(&format!("`{}`", release.name())), "{error}");
        }
    }
    pipe(shop("route", &[]), "convert - --platform 0.8 --to v1").ending(2);
}

#[test]
fn convert_assumes_and_drops_nothing_unasked() {
    let old = pipe(shop("package", &[]), "convert - --platform 0.8").ending(0);
    let bare =
        pipe(shop("package", &[("ref: main", "ref: v1")]), "convert - --platform 0.8 --lossy").ending(1);
    assert!(bare.out.is_empty() && bare.err.contains("`refs/heads/v1` or `refs/tags/v1`"), "{bare:?}");
    let shortened = old.out.replace("branch: main", "commit: 9fceb02");
    assert!(pipe(&shortened, "convert - --platform post-0.8").ending(1).err.contains("stateRepo.ref.commit"));
    assert!(pipe(&shortened, "convert - --platform post-0.8 --lossy").ending(0).out.contains("ref: 9fceb02"));
}

#[test]
fn explain_says_what_a_release_does_with_a_field() {
    insta::assert_snapshot!(
        pipe("", "explain Deployment.spec.contract.strategy --platform 0.8").ending(0).out
    );
    for (topic, says) in [
        ("Package.spec.contract.packageRepository.ref", "is ignored"),
        ("Package.spec.contract.repository.ref", "is ignored"),
        ("Domain.spec.contract.routeRef", "Nothing is known to differ"),
        ("platform-pitfall", "not run"),
    ] {
        assert!(pipe("", &format!("explain {topic} --platform 0.8")).ending(0).out.contains(says), "{topic}");
    }
}

#[test]
fn secrets_warns_of_names_that_the_backend_cannot_hold_and_takes_a_property() {
    let on_gcp = testkit::whole_shop().replace("provider: aws", "provider: gcp");
    assert_eq!(pipe(&on_gcp, "secrets -").ending(0).err, "");
    let ran = pipe(&on_gcp, "secrets - --platform 0.8 --property pem --format yaml").ending(0);
    assert!(ran.err.contains("cannot hold") && ran.out.contains("property: pem"), "{ran:?}");
}

#[test]
fn without_a_release_every_spelling_is_read_and_what_all_do_is_a_warning() {
    let folder = Scratch::shop();
    run(&folder, "convert --in-place --platform 0.8 package.yaml").ending(0);
    let mut found = crate::rules(&folder, "");
    found.sort();
    found.dedup();
    assert_eq!(found, ["environment-label", "platform-ignores", "platform-refuses"]);
    run(&folder, "check").ending(0);
    run(&folder, "check --platform none").ending(1);
    assert!(run(&folder, "secrets").ending(0).out.contains("shop-state-git"));
    run(&folder, "check --platform none --platform 0.8").ending(2);
}

#[test]
fn several_releases_are_each_judged_written_and_planned_for() {
    let folder = Scratch::copy_of(&testkit::root().join("examples/shop"));
    let both = "--platform 0.8 --platform post-0.8";
    assert!(
        run(&folder, &format!("check {both}")).ending(1).out.contains("on release 0.8, a Package is refused")
    );
    run(&folder, &format!("convert --in-place {both} .")).ending(0);
    for flags in [both, "--platform 0.8", "--platform post-0.8"] {
        run(&folder, &format!("check {flags}")).ending(0);
    }
    let plan = run(&folder, &format!("secrets {both}")).ending(0).out;
    assert!(plan.contains(" /blanketops/git/") && plan.contains(" blanketops/environments/git/"), "{plan}");
}

#[test]
fn a_plan_that_cannot_work_fails() {
    let with = |file: &str, old: &str, new: &str| {
        let folder = Scratch::shop();
        folder.write(&format!("{file}.yaml"), testkit::shop(file, &[(old, new)]));
        folder
    };
    run(&with("package", "shop-state-git", "No Name"), "secrets").ending(1);
    assert!(
        run(&with("environment", "provider: aws", "provider: vault"), "secrets --format yaml")
            .out
            .contains("property: value")
    );

    let folder = with("environment", "provider: aws", "provider: gcp");
    let names = run(&folder, "secrets --platform 0.8").ending(0).out;
    folder.write("have.txt", names);
    assert!(run(&folder, "secrets --platform 0.8 --have have.txt").ending(1).err.contains("cannot hold"));
}

#[test]
fn one_pitfall_is_ignored_and_explained_by_its_name() {
    let route = testkit::shop(
        "route",
        &[("host: ", "host: '*.example.com'  # "), ("kubernetes-container", "gateway-api")],
    );
    let pitfalls = |text: &str, flags: &str| {
        let report = pipe(text, &format!("check - --platform 0.8 --format json {flags}")).json();
        let found = report["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|found| found["rule"] == "platform-pitfall");
        Vec::from_iter(found.map(|found| found["pitfall"].as_str().unwrap().to_owned()))
    };
    assert_eq!(pitfalls(&route, "").len(), 2);
    assert_eq!(pitfalls(&route, "--ignore wildcard-route-host"), ["gateway-api-has-no-backend"]);
    let annotated = route.replace(
        "metadata:",
        "metadata:\n  annotations: {blanketops.dev/ignore: gateway-api-has-no-backend}",
    );
    assert_eq!(pitfalls(&annotated, ""), ["wildcard-route-host"]);

    assert_eq!(blanketops_contract::Release::pitfalls().count(), 34);
    assert!(pipe("", "explain wildcard-route-host").ending(0).out.contains("Write a Route"));
}

#[test]
fn the_help_about_a_spelling_names_a_command_that_satisfies_both_releases() {
    let both = "--platform 0.8 --platform post-0.8";
    for spelling in ["0.8", "post-0.8"] {
        let folder = testkit::Scratch::copy_of(&testkit::root().join("examples/shop"));
        let run = |line: &str| testkit::Ran::of(&mut folder.command(crate::BINARY, line), "");
        let declined = run("convert --in-place --platform 0.8 .").ending(1).err;
        assert!(declined.contains("pass `--platform` for it too"), "{declined}");
        folder.write("blanketops.toml", format!("platform = '{spelling}'"));
        run(&format!("convert --in-place --platform {spelling} .")).ending(0);
        let said = run(&format!("check {both}")).ending(1).out;
        let advised = format!("convert --in-place {both}");
        assert!(
            said.contains(&format!("`blanketops {advised} PATH`")) && !said.contains("rename the keys"),
            "{said}"
        );
        run(&format!("{advised} .")).ending(0);
        assert!(!run(&format!("check {both}")).ending(0).out.contains("spelling"));
    }
}

#[test]
fn a_repository_is_warned_of_only_in_the_change_that_adds_it() {
    let before = testkit::read("examples/shop/deployment.yaml");
    let repository = "    gitOwner: org\n    reconciliationStrategy: kustomize\n    manifestsRepo: {url: 'https://example.com/a.git', strategy: kustomization, path: a}\n";
    let after = format!("{before}{repository}");
    let folder =
        testkit::Scratch::with(&[("old/a.yaml", &before), ("new/a.yaml", &after), ("same/a.yaml", &after)]);
    let warns = |line: &str| {
        let ran = testkit::Ran::of(&mut folder.command(crate::BINARY, &format!("{line} --platform 0.8")), "");
        ran.out.contains("adopts the GitHub repository `org/shop-rollout-manifests`")
    };
    assert!(warns("check new --against old") && warns("plan new --against old"));
    assert!(!warns("check new") && !warns("check new --against same"));
}
