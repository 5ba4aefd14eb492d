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
fn a_patch_is_skipped_unless_it_is_named() {
    let kustomization =
        "patches: [{path: a.yaml}]\npatchesStrategicMerge: [../b.yaml]\nresources: [c.yaml]".to_owned();
    let folder = Scratch::with(&[
        ("dev/Kustomization", kustomization),
        ("dev/a.yaml", bad("a")),
        ("b.yaml", bad("b")),
        ("dev/c.yaml", bad("c")),
    ]);
    assert_eq!(run(&folder, "check . --format json").json()["summary"]["skipped"], 3);
    assert_eq!(files_with_errors(&folder, ". b.yaml"), ["b.yaml", "dev/c.yaml"]);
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
    let ran = run(&folder, "check walked --format json").ending(0);
    assert_eq!(
        ran.json()["summary"],
        json!({"files": 2, "valid": 2, "invalid": 0, "skipped": 0, "errors": 0, "warnings": 1})
    );
    assert!(ran.err.contains("walked/loop is a link cycle"), "{}", ran.err);

    link("gone", "walked/lost.yaml");
    assert!(run(&folder, "check walked").ending(2).err.contains("cannot read walked/lost.yaml"));
}
