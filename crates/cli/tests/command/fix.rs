//! `check --fix`, `--diff` and `convert --in-place`, on files.

use std::fs;

use serde_json::json;
use testkit::{Scratch, shop};

use crate::{pipe, run};

fn unit(size: &str) -> String {
    shop("serviceunit", &[("size: 2", size)])
}

fn text(folder: &Scratch, path: &str) -> String {
    fs::read_to_string(folder.path(path)).unwrap()
}

#[test]
fn the_status_is_that_of_what_remains() {
    let broken = unit("sise: \"2\"").replace("containerPort", "container_port");
    let folder = Scratch::with(&[("a.yaml", &broken)]);
    assert!(
        run(&folder, "check a.yaml")
            .ending(1)
            .out
            .ends_with("; 1 fixable with --fix, and 1 more with --unsafe-fixes\n")
    );

    let diff = run(&folder, "check --diff a.yaml").ending(1);
    assert!(
        diff.out.starts_with("--- a.yaml\n+++ a.yaml\n@@ ") && diff.out.contains("\n+    containerPort"),
        "{}",
        diff.out
    );
    assert_eq!(text(&folder, "a.yaml"), broken);

    assert_eq!(run(&folder, "check --fix a.yaml").ending(1).err, "note: fixed 1 finding in 1 file\n");
    run(&folder, "check --fix --unsafe-fixes a.yaml").ending(0);
    assert_eq!(text(&folder, "a.yaml"), unit("size: 2"));
    assert!(pipe(broken, "check --fix -").ending(2).err.contains("not on standard input"));
}

#[test]
fn the_reports_carry_the_edits() {
    let broken = "{apiVersion: networks.blanketops.dev/v1, kind: Route,\n metadata: {name: é, Labels: {}}}";
    let report = pipe(broken, "check --format json -").json();
    let fix = report["diagnostics"].as_array().unwrap().iter().find_map(|found| found.get("fix")).unwrap();
    let edit = json!({"start": {"line": 2, "column": 22}, "end": {"line": 2, "column": 28}, "replacement": "labels"});
    assert_eq!(*fix, json!({"title": "rename it to `labels`", "safe": true, "edits": [edit]}));

    let sarif = pipe(broken, "check --format sarif -").json();
    let fixes =
        sarif["runs"][0]["results"].as_array().unwrap().iter().find_map(|found| found.get("fixes")).unwrap();
    let region = json!({"startLine": 2, "startColumn": 22, "endLine": 2, "endColumn": 28});
    assert_eq!(
        fixes[0]["artifactChanges"][0]["replacements"],
        json!([{"deletedRegion": region, "insertedContent": {"text": "labels"}}])
    );
}

#[test]
fn a_file_keeps_its_encoding_and_one_with_bad_bytes_is_left_alone() {
    let utf16 = |size| {
        format!("\u{feff}# 𝄞\n{}", unit(size)).encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>()
    };
    let latin = [unit("size: '2'").as_bytes(), b"---\n# \xe9\na: b\n"].concat();
    let folder = Scratch::with(&[("a/wide.yaml", utf16("size: '2'")), ("b/latin.yaml", latin.clone())]);
    run(&folder, "check --fix a").ending(0);
    run(&folder, "check --fix b").ending(1);
    assert_eq!(
        ["a/wide.yaml", "b/latin.yaml"].map(|path| fs::read(folder.path(path)).unwrap()),
        [utf16("size: 2"), latin]
    );
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_mode_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Scratch::with(&[("a.yaml", unit("size: '2'")), ("b.yaml", unit("size: '2'"))]);
    fs::set_permissions(folder.path("a.yaml"), PermissionsExt::from_mode(0o750)).unwrap();
    symlink("a.yaml", folder.path("soft.yaml")).unwrap();
    fs::hard_link(folder.path("b.yaml"), folder.path("hard.yaml")).unwrap();

    for link in ["soft.yaml", "hard.yaml"] {
        run(&folder, &format!("check --fix {link}")).ending(0);
    }
    assert_eq!([text(&folder, "a.yaml"), text(&folder, "b.yaml")], [unit("size: 2"), unit("size: 2")]);
    assert!(folder.path("soft.yaml").is_symlink());
    assert_eq!(folder.path("a.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(testkit::files_under(&folder.path("")).len(), 4);
}

#[test]
fn an_ignored_finding_is_not_fixed() {
    let settings = "[per-path-ignores]\n'old' = ['wrong-type']".to_owned();
    let folder = Scratch::with(&[("old/a.yaml", unit("size: '2'")), ("blanketops.toml", settings)]);
    run(&folder, "check --fix").ending(0);
    assert_eq!(text(&folder, "old/a.yaml"), unit("size: '2'"));
}

#[test]
fn conversion_in_place_changes_every_file_or_none() {
    let lossy = shop("deployment", &[("    runtime", "    gitOwner: a  # ours\n    runtime")]);
    let folder =
        Scratch::with(&[("a.yaml", unit("size: 2")), ("b.yaml", lossy), ("other.yaml", "a: [".to_owned())]);
    assert!(
        run(&folder, "convert --to v1 --in-place .")
            .ending(1)
            .err
            .contains("b.yaml: converting would drop spec.contract.gitOwner")
    );
    assert_eq!(text(&folder, "a.yaml"), unit("size: 2"));

    folder.write("c.yaml", unit("size: ["));
    assert!(run(&folder, "convert --to v1 --in-place --lossy .").ending(1).err.contains("c.yaml: line "));
    run(&folder, "convert --to v1 --in-place --lossy --exclude c.yaml .").ending(0);
    assert_eq!(
        text(&folder, "b.yaml"),
        shop("deployment", &[("v1alpha1", "v1"), ("    runtime", "    # ours\n    runtime")])
    );
}
