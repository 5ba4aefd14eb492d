//! The Go module and the npm package, as their users have them.

use std::process::Command;

use serde_json::{Value, json};
use testkit::{Ran, Scratch, blocks, root};

use crate::{
    cluster::{Cluster, collection_of},
    programs::{blanketops, built, eventually, node_project, tool},
};

#[test]
fn the_go_modules_own_tests_pass() {
    Ran::of(testkit::go("test ./...").unwrap().current_dir(root().join("bindings/go")), "").ending(0);
}

#[test]
fn go_reads_each_kind_from_the_api_server_and_writes_a_status_that_is_ready() {
    let cluster = Cluster::start();
    cluster.install("");
    cluster.kubectl("apply --filename -", testkit::whole_shop()).ending(0);
    let folder = Scratch::empty();
    let program = testkit::go_program("ready", &folder);
    let status =
        || blanketops("status -", cluster.kubectl("get blanketops --output yaml", "").out).ending(0).out;
    assert!(status().contains("Pending"));

    for kind in testkit::SHOP {
        let applied = blanketops("convert - --format json", testkit::shop(kind, &[])).json();
        let url = format!("{}/{}", collection_of(&applied), applied["metadata"]["name"].as_str().unwrap());
        let stored = cluster.kubectl(&format!("get --raw {url}"), "").ending(0);
        let written = Ran::of(Command::new(&program).arg(kind), &stored.out).ending(0);
        cluster.kubectl("replace --subresource status --filename -", &written.out).ending(0);
        let mut but_for_the_status = written.json();
        but_for_the_status.as_object_mut().unwrap().remove("status").unwrap();
        assert_eq!(but_for_the_status, stored.json());
    }
    let status = status();
    assert!(status.starts_with("Environment dev/shop-main: Ready (every member is Ready)"), "{status}");
}

#[test]
fn the_manuals_go_program_prints_what_the_manual_shows() {
    let page = testkit::read("docs/languages.md");
    let folder =
        Scratch::with(&[("go.mod", "module example.com/program\n"), ("main.go", blocks(&page, "go")[0])]);
    let set_up = blocks(&page, "sh")[0].replace("../blanketops-contract", &root().to_string_lossy());
    let mut shell = tool("bash -euc");
    // The modules were downloaded before, and their checksums compared with the public database then.
    shell.envs(testkit::GO_ENVIRONMENT).env("GOSUMDB", "off");
    Ran::of(shell.arg(set_up).current_dir(folder.path("")), "").ending(0);
    let unit =
        blanketops("convert - --format json", testkit::read("examples/shop/serviceunit.yaml")).ending(0).out;
    let ran = Ran::of(testkit::go("run .").unwrap().current_dir(folder.path("")), unit).ending(0);
    assert_eq!(ran.out, blocks(&page, "text")[0]);
}

#[test]
fn the_packed_package_works_in_node_and_in_typescript() {
    let project = node_project();
    Ran::of(&mut project.command("node --test package.test.mjs"), "").ending(0);

    let page = testkit::read("docs/languages.md");
    let type_check = |program: &str| {
        project.0.write("main.ts", program);
        let mut tsc = project.command("tsc --strict --module nodenext --target es2022 main.ts");
        Ran::of(&mut tsc, "")
    };
    let program = blocks(&page, "ts")[0];
    assert_ne!(type_check(&testkit::edited(program, &[("containerPort", "port")])).status, 0);
    type_check(program).ending(0);
    assert_eq!(Ran::of(&mut project.command("node main.js"), "").ending(0).out, blocks(&page, "text")[1]);

    let text = testkit::edited(
        &testkit::whole_shop(),
        &[("size: 2", "Size: 2"), ("name: shop-build", "name: other")],
    );
    project.0.write("shop.yaml", &text);
    let script = format!(
        "import {{ check }} from 'blanketops-contract'; console.log(JSON.stringify(check({{'shop.yaml': {}}})))",
        Value::from(text)
    );
    let of_the_package = Ran::of(&mut project.command("node --input-type=module"), script).ending(0).json();
    let mut command = project.0.command(built("blanketops"), "check shop.yaml --format json");
    assert_eq!(of_the_package, Ran::of(&mut command, "").ending(1).json());
}

#[test]
fn the_packed_package_works_in_chromium_with_and_without_a_bundler() {
    let project = node_project();
    let unit =
        blanketops("convert - --format json", testkit::shop("serviceunit", &[("size: 2", "size: 0")])).out;
    for build in ["vite build", "esbuild for-esbuild.js worker.js --bundle --outdir=out"] {
        let log = Ran::of(&mut project.command(build), "").ending(0).err;
        assert!(!log.to_lowercase().contains("warn"), "{log}");
    }
    // A bundle reports what it finds in the page and in a worker.
    for (folder, script, places) in
        [(".", "unbundled.js", 1), ("dist", "for-vite.js", 2), (".", "out/for-esbuild.js", 2)]
    {
        let mut browser = project.command("node browser.mjs");
        let ran =
            Ran::of(browser.arg(tool("chromium").get_program()).args([folder, script]), &unit).ending(0);
        assert_eq!(
            ran.out.matches(r#""path":"spec.contract.size""#).count(),
            places,
            "{script}: {}",
            ran.out
        );
    }
}

#[test]
fn the_packed_package_passes_the_linters_of_packages() {
    let project = node_project();
    let folder = "node_modules/blanketops-contract";
    assert!(project.0.path(folder).join("README.md").is_file());
    Ran::of(&mut project.command(&format!("publint --strict --pack false {folder}")), "").ending(0);
    let of_types = format!(
        "attw --pack {folder} --profile esm-only --exclude-entrypoints engine.wasm --no-definitely-typed"
    );
    Ran::of(&mut project.command(&of_types), "").ending(0);
}

#[test]
fn the_go_operator_works_beside_a_malformed_object_and_another_writer() {
    let folder = Scratch::empty();
    let mut build = testkit::go("build -o").unwrap();
    Ran::of(build.arg(folder.path("operator")).current_dir(root().join("examples/go-operator")), "")
        .ending(0);
    let mut cluster = Cluster::start();
    cluster.install_the_platforms();
    let unit = |name: &str, size: &str| {
        testkit::shop("serviceunit", &[("name: shop-api", &format!("name: {name}")), ("size: 2", size)])
    };
    for (name, size) in [("malformed", "size: two\n    later: [1]"), ("sound", "size: 2")] {
        cluster.kubectl("apply --filename -", unit(name, size)).ending(0);
    }
    let theirs = json!({"type": "Theirs", "status": "True", "reason": "Seen", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
    let status = json!({"status": {"conditions": [theirs], "contract": {"private": 1}}});
    cluster
        .kubectl(&format!("patch serviceunit sound --subresource status --type merge --patch {status}"), "")
        .ending(0);
    let stored = |cluster: &Cluster, name: &str| {
        cluster.kubectl(&format!("get serviceunit {name} --output json"), "").ending(0).json()
    };
    let spec = stored(&cluster, "malformed")["spec"].take();

    cluster.run(Command::new(folder.path("operator")));
    let reasons = || cluster.kubectl("get serviceunits --output jsonpath={..conditions[*].reason}", "").out;
    eventually("Invalid Seen Valid", reasons);
    let malformed = stored(&cluster, "malformed");
    assert_eq!(malformed["spec"], spec);
    assert!(
        malformed["status"]["conditions"][0]["message"].as_str().unwrap().starts_with("spec.contract.size")
    );
    let sound = stored(&cluster, "sound")["status"].take();
    assert_eq!([&sound["conditions"][0], &sound["contract"]], [&theirs, &status["status"]["contract"]]);

    cluster.kubectl("apply --filename -", unit("malformed", "size: 1")).ending(0);
    cluster.kubectl("apply --filename -", unit("watched", "size: []")).ending(0);
    eventually("Valid Seen Valid Invalid", reasons);
}
