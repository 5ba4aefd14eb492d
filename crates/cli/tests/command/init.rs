//! `init`.

use blanketops_contract::Release;
use testkit::{Scratch, files_under};

use crate::run;

const CHECK: &str = "check --complete --deny-warnings --config app/blanketops.toml";

#[test]
fn a_new_application_passes_on_every_release() {
    let releases = Release::ALL.iter().map(|release| format!("--platform {release}"));
    for platform in releases.chain([String::new()]) {
        for flags in [
            "",
            "--name true --image nginx:1.27 --host notes.example.org",
            "--repository git@github.com:example-org/notes.git",
        ] {
            let folder = Scratch::empty();
            let ran = run(&folder, &format!("init app {flags} {platform}")).ending(0);
            assert!(ran.err.is_empty() && ran.out.contains("Run `blanketops check`"), "{ran:?}");
            run(&folder, CHECK).ending(0);
            for release in Release::ALL.iter().filter(|_| platform.is_empty()) {
                run(&folder, &format!("{CHECK} --platform {release} --ignore platform-ignores")).ending(0);
            }
        }
    }
}

#[test]
fn a_warning_of_the_release_stays_and_is_named() {
    let folder = Scratch::empty();
    let ran =
        run(&folder, "init app --platform 0.8 --repository https://gitlab.example.com/example-org/notes")
            .ending(0);
    assert!(ran.err.contains("is taken for GitHub") && ran.err.contains("has 1 warning"), "{}", ran.err);
    run(&folder, CHECK).ending(1);
}

#[test]
fn an_overlay_gets_no_guessed_environment_type() {
    for name in ["prd", "preprod", "non-prod", "product", "dev-prod", "a=live"] {
        assert!(
            run(&Scratch::empty(), &format!("init app --overlays {name}")).ending(2).err.contains("=TYPE"),
            "{name}"
        );
    }
    let folder = Scratch::empty();
    run(&folder, "init app --overlays prd=production,eu-staging").ending(0);
    for (overlay, wanted) in [("prd", "production"), ("eu-staging", "staging")] {
        let patch = std::fs::read_to_string(folder.path(&format!("app/overlays/{overlay}/environment.yaml")))
            .unwrap();
        assert!(patch.contains(wanted), "{patch}");
    }
}

#[test]
fn nothing_is_written_beside_an_existing_file_or_for_a_wrong_flag() {
    let folder = Scratch::with(&[("app/route.yaml", "mine")]);
    for (flags, says) in [
        ("app", "app/route.yaml cannot be: it exists already"),
        ("new --host a_b", "not a valid"),
        ("new --repository notes", "takes a URL"),
        ("new --repository https://me:hunter2@github.com/a/b", "has a credential"),
        ("new --overlays dev,dev", "twice"),
        ("é", "give `--name`"),
    ] {
        let ran = run(&folder, &format!("init {flags}")).ending(2);
        assert!(ran.err.contains(says) && !ran.err.contains("hunter2"), "{ran:?}");
    }
    assert_eq!(files_under(&folder.path("")), ["app/route.yaml"]);
}
