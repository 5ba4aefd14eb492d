//! The language server with the real kustomize and helm.

use std::{fs, path::Path, process::Command};

use serde_json::{Value, json};
use testkit::{Editor, Ran, Scratch};

use crate::{
    programs::{built, eventually, tool},
    repository::{example, run},
};

fn blanketops(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(built("blanketops"));
    let helm = tool("helm");
    command.envs(helm.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.args(arguments.split(' ')).current_dir(folder).env("BLANKETOPS_CACHE_DIR", "");
    command
}

fn start(folder: &Path) -> Editor {
    Editor::start(&mut blanketops(folder, "server"), folder, json!({}))
}

/// The repositories of the workspace's own tests, which write a copy of each if they are given a folder.
fn repositories_of_the_rendering_tests() -> Scratch {
    let copies = Scratch::empty();
    let mut tests = Command::new(env!("CARGO"));
    tests.args("test --locked --quiet --lib -- --skip generated_tests".split(' '));
    Ran::of(tests.current_dir(testkit::root()).env("BLANKETOPS_FIXTURES", copies.path("")), "").ending(0);
    copies
}

#[test]
fn once_settled_it_has_the_findings_of_check_in_each_repository_of_the_rendering_tests() {
    let copies = repositories_of_the_rendering_tests();
    let folders: Vec<_> = fs::read_dir(copies.path("")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(folders.len() > 100, "{}", folders.len());
    // Most of the time goes to the server's pause.
    std::thread::scope(|scope| {
        for share in folders.chunks(folders.len() / 4) {
            scope.spawn(|| share.iter().for_each(|folder| compare_with_check(folder)));
        }
    });
}

fn compare_with_check(folder: &Path) {
    let mut editor = start(folder);
    let names = testkit::files_under(folder);
    for name in names.iter().filter(|name| name.ends_with(".yaml")) {
        editor.write(name, &fs::read_to_string(folder.join(name)).unwrap());
    }
    let report = Ran::of(&mut blanketops(folder, "check --format json --allow-empty"), "").json();
    let mut expected = Vec::new();
    let shown = editor.settled();
    for found in report["diagnostics"].as_array().unwrap() {
        let file = found["file"].as_str().unwrap();
        // A pinned revision has no file, so an error in it is a message.
        if !names.iter().any(|name| name == file) {
            assert!(
                found["severity"] != "error" || editor.shown.iter().any(|text| text.contains(file)),
                "{found}"
            );
            continue;
        }
        let [line, column] = ["line", "column"].map(|key| found[key].as_u64().unwrap() - 1);
        expected.push(
            json!([file, line, column, found["rule"], found["severity"] == "error", found["message"]])
                .to_string(),
        );
    }
    let described = shown.iter().map(|found| {
        let start = &found["range"]["start"];
        let message = found["message"].as_str().unwrap().lines().next();
        json!([
            found["file"],
            start["line"],
            start["character"],
            found["code"],
            found["severity"] == 1,
            message
        ])
        .to_string()
    });
    let mut actual: Vec<_> = described.collect();
    actual.sort();
    expected.sort();
    assert_eq!(actual, expected, "{names:?}");
}

#[test]
fn an_unsaved_patch_is_rendered_and_its_finding_follows_the_typing() {
    let folder = example();
    let mut editor = start(&folder.path(""));
    let name = "overlays/prod/production.yaml";
    let text = fs::read_to_string(folder.path(name)).unwrap().replace("shop.${DOMAIN}", "null");
    assert_eq!(editor.write(name, &text), [] as [Value; 0]);
    let found = editor.settled().remove(0);
    assert_eq!([&found["file"], &found["code"]], [name, "required"]);
    assert!(
        found["message"]
            .as_str()
            .unwrap()
            .ends_with("rendered in overlays/prod, for the cluster clusters/prod"),
        "{found}"
    );

    let moved = &editor.type_over(name, 0, 0..0, "# a note\n")[0];
    assert_eq!(moved["range"]["start"]["line"], found["range"]["start"]["line"].as_u64().unwrap() + 1);
}

#[test]
fn it_shows_what_each_cluster_gets_from_a_file() {
    let folder = example();
    let mut editor = start(&folder.path(""));
    editor.write("base/route.yaml", &fs::read_to_string(folder.path("base/route.yaml")).unwrap());
    let command = editor.ask("codeAction", "base/route.yaml", "")[0]["command"].take();
    let shown = editor.call("workspace/executeCommand", command);
    let whole = run(&folder, "render").ending(0).out;
    let routes = whole.split("---\n").filter(|text| text.contains("kind: Route") && !text.contains("notes"));
    assert_eq!(shown, String::from_iter(routes.map(|text| format!("---\n{text}"))));
}

/// The stand-in for kustomize never ends if the unit has the size 7.
#[test]
fn a_stale_render_is_ended_and_holds_nothing_up() {
    let unit = |size: &str| testkit::shop("serviceunit", &[("size: 2", size)]);
    let script = "#!/bin/sh\nif grep -q 'size: 7' a.yaml; then exec sleep 1000; fi\ncat a.yaml\n";
    let folder =
        Scratch::with(&[("app/kustomization.yaml", "resources: [a.yaml]"), ("bin/kustomize", script)]);
    Ran::of(&mut folder.command("chmod", "+x bin/kustomize"), "").ending(0);
    let path = format!("{}:/usr/bin:/bin", folder.path("bin").display());
    let mut server = blanketops(&folder.path(""), "server --platform none");
    let mut editor = Editor::start(server.env("PATH", path), &folder.path(""), json!({}));
    let server = editor.process_id();
    let renderers =
        || Ran::of(&mut folder.command("pgrep", &format!("-P {server} sleep")), "").out.lines().count();

    editor.write("app/a.yaml", &unit("size: 7"));
    eventually(1, renderers);
    assert_eq!(editor.write("app/a.yaml", &unit("size: two"))[0]["code"], "wrong-type");
    assert!(editor.settled().iter().any(|found| found["message"].to_string().contains("rendered in app")));
    assert_eq!(renderers(), 0);
}
