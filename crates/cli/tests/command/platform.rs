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
