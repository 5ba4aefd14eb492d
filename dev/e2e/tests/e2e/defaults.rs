//! The right result needs no flag, with the real kustomize, helm and git.

use std::fs;

use testkit::{Ran, Scratch, shop};

use crate::{
    programs::{built, git},
    repository::{edit, run},
};

const RULE: &str = "[[rule]]\nname = 'three'\nkinds = ['ServiceUnit']\nmessage = 'run three'\n\
    when = \"environment != null && environment.spec.contract.environmentType == 'production'\"\n\
    require = 'object.spec.contract.size >= 3'\n";

/// Each error as `rule file`.
fn errors(folder: &Scratch, arguments: &str) -> Vec<String> {
    let report = run(folder, &format!("check --format json {arguments}")).json();
    let errors =
        report["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
    errors.map(|found| format!("{} {}", found["rule"], found["file"]).replace('"', "")).collect()
}

fn commit(folder: &Scratch) {
    for step in ["init --initial-branch main", "add .", "commit --message one"] {
        git(&folder.path(""), step);
    }
}

fn environment(kind: &str) -> String {
    shop("environment", &[("development", kind)])
}

#[test]
fn a_part_has_the_findings_that_the_whole_has_for_it() {
    let folder = Scratch::with(&[
        ("blanketops.toml", RULE),
        ("envs/dev/kustomization.yaml", "resources: [e.yaml]"),
        ("envs/dev/e.yaml", &environment("development")),
        ("envs/prod/kustomization.yaml", "resources: [e.yaml]"),
        ("envs/prod/e.yaml", &environment("production")),
        ("base/kustomization.yaml", "resources: [u.yaml]"),
        ("base/u.yaml", &shop("serviceunit", &[])),
        ("apps/dev/kustomization.yaml", "resources: [../../base]"),
        ("apps/prod/kustomization.yaml", "resources: [../../base]"),
    ]);
    for path in ["", "apps/dev", "apps/prod", "base", "base/u.yaml"] {
        assert_eq!(errors(&folder, path), ["three base/u.yaml"], "{path}");
    }
    // Only a group says which of the two Environments is meant.
    folder.write("blanketops.toml", format!("{RULE}\n[[group]]\nroots = ['apps/dev', 'envs/dev']"));
    assert_eq!(errors(&folder, "apps/dev"), [""; 0]);
}

#[test]
fn a_renderer_is_needed_only_for_our_kinds() {
    let folder = Scratch::with(&[
        ("u.yaml", &*shop("serviceunit", &[])),
        ("theirs/kustomization.yaml", "resources: ['https://git.example.com/a/b//c', absent.yaml]"),
        ("torn/kustomization.yaml", "resources: [a"),
    ]);
    let without_tools = |flags| Ran::of(folder.command(built("blanketops"), flags).env("PATH", ""), "");
    let quiet = without_tools("check").ending(0);
    assert!(quiet.err.is_empty() && !quiet.out.contains("render"), "{quiet:?}");
    folder.write("kustomization.yaml", "resources: [u.yaml]");
    assert!(without_tools("check").ending(2).err.contains("--no-render"));
    without_tools("check --no-render").ending(0);
}

#[test]
fn what_was_not_read_does_not_pass_and_hides_nothing() {
    let wrong = shop("serviceunit", &[("size: 2", "size: 0")]);
    let folder = Scratch::with(&[
        ("u.yaml", &*wrong),
        ("kustomization.yaml", "resources: [u.yaml, 'https://git.example.com/a/b//c']"),
    ]);
    assert_eq!(errors(&folder, ""), ["render-skipped kustomization.yaml", "out-of-range u.yaml"]);

    let encrypted = wrong.replace("web", "ENC[AES256_GCM,data:AAAA]") + "sops: {version: 3.9.0}\n";
    let folder = Scratch::with(&[("u.yaml", encrypted), ("r.yaml", shop("route", &[]))]);
    assert_eq!(
        errors(&folder, "--complete"),
        ["missing-reference u.yaml", "out-of-range u.yaml", "render-skipped u.yaml"]
    );
}

#[test]
fn two_applications_have_their_own_settings() {
    let folder = Scratch::empty();
    for name in ["one", "two"] {
        run(&folder, &format!("init {name} --name notes --overlays dev,prod")).ending(0);
    }
    commit(&folder);
    run(&folder, "check --deny-warnings").ending(0);
    edit(&folder, "two/blanketops.toml", "complete = true\n", &format!("complete = true\n{RULE}"));
    assert_eq!(errors(&folder, ""), ["three two/base/serviceunit.yaml"]);
    run(&folder, "check --ignore three").ending(0);
    edit(&folder, "two/blanketops.toml", ">= 3'\n", ">= 3'\ndeny-warnings = true\n");
    assert!(run(&folder, "check").ending(2).err.contains("move it above the first table"));
}

#[test]
fn a_deletion_is_allowed_only_by_the_change_that_makes_it() {
    let allowed = "allow-deletion = ['Environment dev/shop-main']";
    let folder =
        Scratch::with(&[("e.yaml", environment("production")), ("u.yaml", shop("serviceunit", &[]))]);
    commit(&folder);
    fs::remove_file(folder.path("e.yaml")).unwrap();
    assert!(run(&folder, "check --against main").ending(1).out.contains(&allowed.replace('\'', "\"")));
    folder.write("blanketops.toml", allowed);
    run(&folder, "check --against main").ending(0);
    git(&folder.path(""), "add blanketops.toml");
    git(&folder.path(""), "commit --message two");
    assert_eq!(errors(&folder, "--against main"), ["destructive-change e.yaml"]);
}

#[test]
fn a_move_or_what_came_later_on_the_branch_is_no_deletion() {
    let folder = Scratch::with(&[("a/e.yaml", environment("production"))]);
    commit(&folder);
    git(&folder.path(""), "branch topic");
    folder.write("later.yaml", environment("staging").replace("shop-main", "later"));
    for step in ["add .", "commit --message two", "checkout topic"] {
        git(&folder.path(""), step);
    }
    fs::rename(folder.path("a"), folder.path("b")).unwrap();
    folder.write("b/kustomization.yaml", "resources: [e.yaml]");
    assert_eq!(errors(&folder, "--against main"), [""; 0]);
}

#[test]
fn a_submodule_is_compared_and_a_shallow_clone_is_refused() {
    let shared = Scratch::with(&[("e.yaml", environment("production"))]);
    commit(&shared);
    let folder = Scratch::with(&[("u.yaml", shop("serviceunit", &[]))]);
    commit(&folder);
    git(
        &folder.path(""),
        &format!("-c protocol.file.allow=always submodule add {} vendor", shared.path("").display()),
    );
    git(&folder.path(""), "commit --message two");
    assert_eq!(errors(&folder, "--against main"), [""; 0]);
    git(&folder.path(""), "rm vendor");
    assert_eq!(errors(&folder, "--against main"), ["destructive-change vendor/e.yaml"]);

    git(&folder.path(""), "branch topic main~1");
    let clone = Scratch::empty();
    git(
        &clone.path(""),
        &format!("clone --depth 1 --no-single-branch file://{} .", folder.path("").display()),
    );
    assert!(run(&clone, "check --against origin/topic").ending(2).err.contains("--unshallow"));
}

#[test]
fn an_earlier_root_that_does_not_build_is_compared_as_written() {
    let broken = "namePrefix: p-\nresources: [e.yaml, absent.yaml]";
    let folder = Scratch::with(&[
        ("prod/e.yaml", &*environment("production")),
        ("prod/kustomization.yaml", broken),
        ("u.yaml", &shop("serviceunit", &[])),
    ]);
    commit(&folder);
    edit(&folder, "prod/kustomization.yaml", ", absent.yaml", "");
    assert_eq!(errors(&folder, "--against main"), [""; 0]);
    edit(&folder, "prod/e.yaml", "name: shop-main", "name: other");
    assert_eq!(errors(&folder, "--against main"), ["destructive-change prod/e.yaml"]);
}

#[test]
fn a_test_hook_is_not_compared_and_a_lost_chart_that_did_not_render_is_refused() {
    let hook = shop(
        "environment",
        &[("name: shop-main", "name: t{{ randNumeric 9 }}\n  annotations: {helm.sh/hook: test}")],
    );
    let folder = Scratch::with(&[
        ("chart/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}"),
        ("chart/templates/t.yaml", &hook),
        ("u.yaml", &shop("serviceunit", &[])),
    ]);
    commit(&folder);
    folder.write("chart/values.yaml", "a: b");
    assert_eq!(errors(&folder, "--against main"), [""; 0]);

    folder.write("chart/templates/e.yaml", environment("{{ fail \"no\" }}"));
    commit(&folder);
    fs::remove_dir_all(folder.path("chart")).unwrap();
    assert!(run(&folder, "check --against main").ending(2).err.contains("it is not known what that deletes"));
}

#[test]
fn the_hook_runs_at_the_commit_stage_and_the_workflow_may_read_its_run() {
    assert!(testkit::read(".pre-commit-hooks.yaml").contains("stages: [pre-commit]"));
    assert!(testkit::read("docs/guides/review.md").contains("  actions: read\n"));
}
