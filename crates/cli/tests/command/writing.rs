//! What the command writes does no harm.

use std::fs;

use testkit::{Scratch, files_under, shop};

use crate::{rules, run};

const SECRET: &str = "hunter2-SECRET";

fn text_of(folder: &Scratch, file: &str) -> String {
    fs::read_to_string(folder.path(file)).unwrap()
}

#[test]
fn schema_replaces_only_its_own_files() {
    let folder = Scratch::with(&[("d/kustomizeconfig.yaml", "nameReference: []\n")]);
    assert!(run(&folder, "schema --out d").ending(2).err.contains("kustomizeconfig.yaml"));
    assert_eq!(files_under(&folder.path("")), ["d/kustomizeconfig.yaml"]);

    run(&folder, "schema --out e").ending(0);
    let written = files_under(&folder.path("e"));
    run(&folder, "schema --out e").ending(0);
    for file in written.iter().map(|file| format!("e/{file}")) {
        let unmarked =
            text_of(&folder, &file).replace("# Written by `blanketops schema`, which replaces it.\n", "");
        let lines = unmarked.lines().filter(|line| !line.contains("\"$comment\": \"Written"));
        folder.write(&file, lines.collect::<Vec<_>>().join("\n"));
    }
    run(&folder, "schema --out e").ending(0);
}

#[test]
fn init_refuses_a_url_with_a_credential() {
    let folder = Scratch::empty();
    for url in
        [format!("https://example.com/a/b?token={SECRET}"), format!("https://bot:{SECRET}@example.com/a/b")]
    {
        assert!(!run(&folder, &format!("init app --repository {url}")).ending(2).err.contains(SECRET));
    }
    assert!(files_under(&folder.path("")).is_empty());
}

#[test]
fn a_diff_shows_no_neighbouring_secret() {
    let unit = shop("serviceunit", &[("    size: 2\n", ""), ("rust\n", "rust\n    size: '2'\n")]);
    let secret = format!("---\n{{apiVersion: v1, kind: Secret, stringData: {{a: {SECRET}}}}}\n");
    let diff = run(&Scratch::with(&[("a.yaml", unit + &secret)]), "check --diff a.yaml").ending(1).out;
    assert!(diff.contains("+    size: 2") && !diff.contains(SECRET), "{diff}");
}

#[test]
fn without_a_renderer_a_listed_file_keeps_what_an_overlay_may_name() {
    let unit = shop("serviceunit", &[("appType", "app_type")]);
    let patches =
        "patches: [{target: {kind: ServiceUnit}, patch: '[{op: remove, path: /spec/contract/app_type}]'}]";
    let folder = Scratch::with(&[
        ("base/unit.yaml", &*unit),
        ("base/kustomization.yaml", "resources: [unit.yaml]"),
        ("prod/kustomization.yaml", &format!("resources: [../base]\n{patches}")),
    ]);
    run(&folder, "check --fix --no-render base/unit.yaml");
    run(&folder, "convert --in-place --no-render --to v1 base/unit.yaml").ending(1);
    assert_eq!(text_of(&folder, "base/unit.yaml"), unit);
}

#[test]
fn nothing_is_taken_from_the_release_of_the_settings() {
    let build = shop("build", &[("allowedTriggers", "triggers")]);
    let folder = Scratch::with(&[("blanketops.toml", "platform = '0.8'"), ("build.yaml", &build)]);
    run(&folder, "check --platform post-0.8 --fix");
    assert_ne!(run(&folder, "convert --in-place --to v1 build.yaml").status, 0);
    assert!(text_of(&folder, "build.yaml").contains(" triggers:"));
}

#[test]
fn a_misspelled_key_is_one_finding_and_a_foreign_environment_none() {
    let folder = Scratch::with(&[
        ("unit.yaml", &*shop("serviceunit", &[("containerPort", "containerport")])),
        (
            "older.yaml",
            "apiVersion: batch.blanketops.co.za/v1alpha1\nkind: Environment\nmetadata: {name: a}\nspec: {type: dev}",
        ),
    ]);
    assert_eq!(rules(&folder, "--platform none --ignore missing-reference ."), ["unknown-field"]);
}

#[test]
fn a_file_past_the_limit_is_never_empty() {
    let folder = Scratch::with(&[("kustomization.yaml", "resources: [large.yaml]")]);
    let enlarge = |name| fs::File::create(folder.path(name)).unwrap().set_len(513 << 20).unwrap();
    enlarge("large.yaml");
    assert_eq!(rules(&folder, "."), ["limit"]);
    assert_eq!(rules(&folder, "--no-render ."), ["limit"]);
    enlarge("blanketops.toml");
    assert!(run(&folder, "check .").ending(2).err.contains("blanketops.toml is larger"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_changes_all_files_or_none_and_leaves_no_other() {
    let unit = |number| shop("serviceunit", &[("shop-api", &format!("u{number}")), ("size: 2", "size: '2'")]);
    let folder = Scratch::empty();
    (0..1000).for_each(|number| folder.write(&format!("{number}.yaml"), unit(number)));
    let mut child =
        folder.command(crate::BINARY, "check --fix --ignore missing-reference .").spawn().unwrap();
    let count = || fs::read_dir(folder.path("")).unwrap().count();
    while count() == 1000 && child.try_wait().unwrap().is_none() {}
    if child.try_wait().unwrap().is_none() {
        folder.command("/bin/sh", "-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    }
    child.wait().unwrap();
    let unchanged = (0..1000).filter(|&number| text_of(&folder, &format!("{number}.yaml")) == unit(number));
    assert!([0, 1000].contains(&unchanged.count()));
    assert_eq!(count(), 1000);
}
