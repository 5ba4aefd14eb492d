//! Which files are read.

use serde_json::json;
use testkit::{Scratch, shop};

use crate::run;

fn bad(name: &str) -> String {
    shop("serviceunit", &[("shop-api", name), ("size: 2", "size: 0")])
}

fn files_with_errors(folder: &Scratch, arguments: &str) -> Vec<String> {
    let report = run(folder, &format!("check --format json {arguments}")).json();
    let errors =
        report["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
    errors.map(|found| found["file"].as_str().unwrap().replace('\\', "/")).collect()
}

#[test]
fn a_folder_gives_its_manifests() {
    let folder = Scratch::with(&[
        (".gitignore", "ignored/\n".to_owned()),
        (".git/a.yaml", bad("a")),
        ("ignored/b.yaml", bad("b")),
        (".strata/c.YML", bad("c")),
        ("d.txt", bad("d")),
        ("sub/e.yaml", bad("e")),
        ("sub/chart.yaml", "{{ if }}\n: [".to_owned()),
        ("sub/ours.yaml", "{{ if }}\napiVersion: networks.blanketops.dev/v1: [".to_owned()),
    ]);
    assert_eq!(files_with_errors(&folder, "."), [".strata/c.YML", "sub/e.yaml", "sub/ours.yaml"]);
    assert_eq!(files_with_errors(&folder, ". --exclude sub/ --exclude *.json"), [".strata/c.YML"]);
    assert_eq!(
        files_with_errors(&folder, "sub --exclude o*.yaml sub/chart.yaml ./sub/e.yaml"),
        ["sub/chart.yaml", "sub/e.yaml"]
    );
    assert_eq!(files_with_errors(&folder, "ignored/b.yaml d.txt"), ["d.txt", "ignored/b.yaml"]);
}

#[test]
fn a_patch_is_one_however_it_is_listed_or_named() {
    let patch = |size: &str| shop("serviceunit", &[]).split("    type").next().unwrap().to_owned() + size;
    let kustomization =
        "patches: [{path: a.yaml}, {path: deep/b.patch}, {path: ops.yaml, target: {kind: ServiceUnit}}]
patchesStrategicMerge: [../c.yaml]\ntransformers: [one.yaml, many]\nresources: [unit.yaml]";
    let folder = Scratch::with(&[
        ("dev/Kustomization", kustomization),
        ("dev/unit.yaml", &shop("serviceunit", &[])),
        ("dev/one.yaml", "{apiVersion: builtin, kind: PatchTransformer, path: d.yaml}"),
        ("dev/many/kustomization.yaml", "resources: [merge.yaml, .]"),
        (
            "dev/many/merge.yaml",
            "{apiVersion: builtin, kind: PatchStrategicMergeTransformer, paths: [e.yaml]}",
        ),
    ]);
    let patches = ["c.yaml", "dev/a.yaml", "dev/d.yaml", "dev/deep/b.patch", "dev/e.yaml"];
    let write = |size| {
        patches.iter().for_each(|path| folder.write(path, patch(&format!("    size: {size}\n"))));
        folder.write("dev/ops.yaml", format!("- {{op: replace, path: /spec/contract/size, value: {size}}}"));
    };
    write(5);
    assert_eq!(run(&folder, "check . --format json --no-render").ending(0).json()["summary"]["skipped"], 10);
    run(&folder, "check --no-render dev/unit.yaml dev/a.yaml dev/deep/b.patch").ending(0);
    write(0);
    assert_eq!(files_with_errors(&folder, "--no-render ."), [&patches[..], &["dev/ops.yaml"]].concat());
}

#[test]
fn an_exclusion_holds_however_a_path_is_spelled() {
    let folder = Scratch::with(&[("deploy/eu/a.yaml", bad("a")), ("deploy/us/b.yaml", bad("b"))]);
    let whole = folder.path("deploy").display().to_string();
    for paths in ["deploy/eu deploy/us", "./deploy/", "deploy/eu/../us/b.yaml deploy/eu", &whole] {
        for pattern in ["us", "./deploy/us/", "deploy/u*", "deploy/eu/../us", &format!("{whole}/us")] {
            let files = files_with_errors(&folder, &format!("{paths} --exclude {pattern}"));
            assert!(files.len() == 1 && files[0].ends_with("a.yaml"), "{paths} {pattern}: {files:?}");
        }
    }
}

#[test]
fn reports_for_github_begin_at_the_repositorys_root() {
    let folder = Scratch::with(&[(".git/HEAD", String::new()), ("deploy/a.yaml", bad("a"))]);
    for (format, expected) in [
        ("github", "file=deploy/a.yaml,"),
        ("sarif", r#""uri":"deploy/a.yaml""#),
        ("json", r#""file":"a.yaml""#),
    ] {
        let mut command = folder.command(crate::BINARY, &format!("check . --format {format}"));
        assert!(
            testkit::Ran::of(command.current_dir(folder.path("deploy")), "").out.contains(expected),
            "{format}"
        );
    }
}

#[cfg(unix)]
#[test]
fn neither_a_link_nor_an_endless_gitignore_hides_a_file() {
    let folder =
        Scratch::with(&[("real/a.yaml", bad("a")), ("walked/.gitignore", "first/*.yaml".to_owned())]);
    for (target, name) in
        [("../real", "walked/first"), ("../real", "walked/second"), ("/dev/zero", "real/.gitignore")]
    {
        std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
    }
    assert_eq!(files_with_errors(&folder, "walked --allow-path real"), ["walked/first/a.yaml"]);
    assert_eq!(files_with_errors(&folder, "."), ["real/a.yaml"]);
}

#[test]
fn the_output_depends_neither_on_jobs_nor_on_the_order_of_paths() {
    let folder = Scratch::empty();
    (0..60).for_each(|n| folder.write(&format!("{}/{n}.yaml", n % 2), bad(&format!("unit{}", n % 7))));
    let expected = run(&folder, "check 0 1 --jobs 1").ending(1).out;
    for arguments in ["check 1 0 --jobs 2", "check . --jobs 16"] {
        assert_eq!(run(&folder, arguments).out, expected);
    }
}

#[test]
fn an_input_over_the_limit_is_not_read() {
    let folder = Scratch::empty();
    std::fs::File::create(folder.path("huge.yaml")).unwrap().set_len((512 << 20) + 1).unwrap();
    assert_eq!(run(&folder, "check . --format json").ending(1).json()["diagnostics"][0]["rule"], "limit");
}

#[test]
fn a_missing_path_is_named_and_the_rest_is_checked() {
    let ran = run(&Scratch::shop(), "check route.yaml absent.yaml").ending(2);
    assert!(ran.err.contains("cannot read absent.yaml") && ran.out.contains("1 valid"), "{ran:?}");
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_each_file_is_read_once() {
    let folder =
        Scratch::with(&[("real/a.yaml", shop("route", &[])), ("walked/b.yaml", shop("domain", &[]))]);
    let link = |target: &str, name| std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
    [
        ("../real", "walked/x"),
        ("../real", "walked/y"),
        ("b.yaml", "walked/c.yaml"),
        (".", "walked/loop"),
        ("gone", "walked/lost"),
    ]
    .into_iter()
    .for_each(|(target, name)| link(target, name));
    let ran = run(&folder, "check walked --allow-path real --format json --platform none").ending(0);
    assert_eq!(
        ran.json()["summary"],
        json!({"files": 2, "valid": 2, "invalid": 0, "skipped": 0, "errors": 0, "warnings": 1})
    );
    assert!(ran.err.contains("walked/loop is a link cycle"), "{}", ran.err);

    link("gone", "walked/lost.yaml");
    assert!(run(&folder, "check walked").ending(2).err.contains("cannot read walked/lost.yaml"));
}

#[test]
fn a_variable_excuses_only_its_own_value() {
    let contract = json!({"type": "static", "image": "nginx", "containerPort": 80, "size": "${SIZE}"});
    let unit = json!({"apiVersion": "environments.blanketops.dev/v1", "kind": "ServiceUnit", "spec": {"contract": contract}});
    let folder = Scratch::with(&[("unit.json", unit.to_string())]);
    let report = run(&folder, "check --format json --platform none").ending(1).json();
    let rules = report["diagnostics"].as_array().unwrap().iter().map(|found| &found["rule"]);
    assert_eq!(Vec::from_iter(rules), ["required", "render-skipped"]);
}
