use testkit::Scratch;

use crate::run;

fn fixtures() -> Scratch {
    let names =
        ["written-build.json", "written-deploy.json", "documented-build.json", "documented-deploy.json"];
    let names = names.into_iter().chain(["workspace/build/platform.json", "workspace/build/sbom.json"]);
    Scratch::with(
        &names.map(|name| (name, testkit::read(format!("tests/fixtures/strata/{name}")))).collect::<Vec<_>>(),
    )
}

#[test]
fn each_subcommand_in_each_format() {
    for (name, arguments, status) in [
        ("show", "show written-deploy.json", 0),
        ("show-build", "show documented-build.json", 0),
        ("diff", "diff documented-build.json written-build.json", 1),
        ("verify", "verify documented-build.json --root workspace", 0),
    ] {
        let [text, json] = ["text", "json"].map(|format| {
            run(&fixtures(), &format!("strata {arguments} --format {format}")).ending(status).out
        });
        insta::assert_snapshot!(name, format!("{text}\n{json}"));
    }
}

#[test]
fn exit_status() {
    for (arguments, status) in [
        ("diff documented-deploy.json written-deploy.json", 0),
        ("verify written-deploy.json --root workspace", 0),
        ("verify written-deploy.json", 1),
        ("verify written-deploy.json --root nowhere", 2),
        ("show workspace/build/sbom.json", 2),
    ] {
        assert_eq!(run(&fixtures(), &format!("strata {arguments}")).status, status, "{arguments}");
    }
}

#[cfg(unix)]
#[test]
fn verify_follows_no_link_out_of_the_root() {
    for (target, link) in [
        ("../workspace/build", "root/build"),
        ("../../workspace/build/platform.json", "root/build/platform.json"),
    ] {
        let folder = fixtures();
        std::fs::create_dir_all(folder.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
        let out = run(&folder, "strata verify written-build.json --root root").ending(1).out;
        assert!(out.contains("leaves the workspace root") && !out.contains("verified"), "{out}");
    }
}

#[test]
fn a_record_still_verifies_after_convert() {
    let text = "{\n  \"a\": 1.10,\n  \"b\": 1e-07\n}";
    let hash = "sha256:71939db52f98b02e4b6f6fd91de44234c226427a55b036d6e28b4706d8801d1f";
    let mut record: serde_json::Value =
        testkit::read("tests/fixtures/strata/written-build.json").parse().unwrap();
    record["spec"]["artifacts"]["platform"] = serde_json::json!({"hash": hash, "content": "CONTENT"});
    let record = record.to_string().replace("\"CONTENT\"", text);
    for format in ["yaml", "json"] {
        let converted = crate::pipe(&record, &format!("convert - --format {format}")).ending(0).out;
        assert!(
            crate::pipe(converted, "strata verify --no-require-files -")
                .ending(0)
                .out
                .starts_with("verified"),
            "{format}"
        );
    }
}

#[test]
fn an_unknown_enforcement_is_kept_and_is_no_error() {
    let record = testkit::read("tests/fixtures/strata/written-build.json").replace("\"warn\"", "\"advise\"");
    crate::pipe(&record, "check - --deny-warnings").ending(0);
    for command in ["strata show -", "convert -"] {
        assert!(crate::pipe(&record, command).ending(0).out.contains("advise"), "{command}");
    }
    assert!(
        crate::pipe(&record, "convert - --format proto")
            .ending(1)
            .err
            .contains("policy_results[1].enforcement")
    );
}

#[test]
fn require_files_fails_under_a_root_that_lacks_one() {
    let folder = testkit::Scratch::copy_of(&testkit::root().join("tests/fixtures/strata"));
    crate::run(&folder, "strata verify written-build.json --root workspace").ending(0);
    crate::run(&folder, "strata verify written-build.json --no-require-files").ending(0);
    let ran = crate::run(&folder, "strata verify written-build.json --format json").ending(1);
    assert!(
        ran.json()["holds"] == false
            && ran.err.contains("the root lacks `build/platform.json` and `build/sbom.json`"),
        "{ran:?}"
    );
}

#[test]
fn a_record_without_an_envelope_is_named_as_such() {
    assert!(crate::pipe(r#"{"action": "build"}"#, "strata show -").ending(2).err.contains("strata 2.0"));
}
