//! The language server, over its standard input and output.

use serde_json::{Value, json};
use testkit::{Editor, Scratch, shop};

use crate::BINARY;

/// With an empty PATH, no renderer and no git could run.
pub fn start(folder: &Scratch) -> Editor {
    Editor::start(
        folder.command(BINARY, "server --platform none").env("PATH", ""),
        &folder.path(""),
        json!({}),
    )
}

fn codes(diagnostics: Vec<Value>) -> Vec<String> {
    diagnostics.iter().map(|found| found["code"].as_str().unwrap().to_owned()).collect()
}

fn up_to<'t>(text: &'t str, word: &str) -> &'t str {
    &text[..text.find(word).unwrap() + 1]
}

#[test]
fn a_quick_fix_counts_its_columns_in_utf_16() {
    let folder = Scratch::shop();
    let mut editor = start(&folder);
    let text = shop("serviceunit", &[("namespace: dev", "namespace: dev\n  annotations: {a: 𝄞, b: 1}")]);
    assert_eq!(codes(editor.write("serviceunit.yaml", &text)), ["wrong-type"]);

    let action = &editor.ask("codeAction", "serviceunit.yaml", up_to(&text, "annotations"))[0];
    let range = json!({"start": {"line": 5, "character": 26}, "end": {"line": 5, "character": 27}});
    let document = json!({"uri": editor.uri("serviceunit.yaml"), "version": 2});
    assert_eq!(
        action["edit"]["documentChanges"],
        json!([{"textDocument": document, "edits": [{"range": range, "newText": "\"1\""}]}])
    );
    assert_eq!(editor.quit(), Some(0));
}

#[test]
fn findings_between_files_follow_the_editor_the_disk_and_the_settings() {
    let folder = Scratch::shop();
    let mut editor = start(&folder);
    assert_eq!(editor.write("route.yaml", &shop("route", &[])), [] as [Value; 0]);

    editor.write("serviceunit.yaml", &shop("serviceunit", &[("shop-api", "other")]));
    assert_eq!(codes(editor.diagnostics("route.yaml")), ["missing-reference"]);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("serviceunit.yaml")}}));
    assert_eq!(editor.diagnostics("route.yaml").len(), 0);

    let mut severities_with = |path: &str, text: &str| {
        folder.write(path, text);
        editor.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
        editor.diagnostics("route.yaml").iter().map(|found| found["severity"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(severities_with("serviceunit.yaml", ""), [2]);
    assert_eq!(severities_with("blanketops.toml", "complete = true"), [1]);
    assert_eq!(severities_with("blanketops.toml", "complet = true").len(), 0);
    assert!(editor.shown[0].contains("blanketops.toml:1:1"), "{:?}", editor.shown);
}

#[test]
fn a_folder_counts_while_it_is_in_the_workspace() {
    let folder = Scratch::shop();
    let mut editor = start(&folder);
    editor.write("route.yaml", &shop("route", &[]));
    let listed = json!([{"uri": editor.uri(""), "name": "shop"}]);
    let mut codes_after = |event: Value| {
        editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
        codes(editor.diagnostics("route.yaml"))
    };
    assert!(codes_after(json!({"added": [], "removed": listed})).contains(&"missing-reference".to_owned()));
    assert_eq!(codes_after(json!({"added": listed, "removed": []})), [""; 0]);
}

#[test]
fn a_file_of_a_root_gets_only_what_is_true_without_rendering() {
    let folder = Scratch::with(&[
        ("base/kustomization.yaml", "resources: [a b.yaml]"),
        ("base/a b.yaml", ""),
        ("chart/Chart.yaml", "name: a"),
    ]);
    let mut editor = start(&folder);
    let partial = shop("serviceunit", &[("    size: 2\n", ""), ("8080", "'8080'")]);
    assert_eq!(codes(editor.write("base/a b.yaml", &partial)), ["wrong-type"]);
    assert_eq!(codes(editor.write("plain.yaml", &partial)), ["required", "missing-reference", "wrong-type"]);
    assert_eq!(editor.write("chart/templates/a.yaml", &format!("{{{{ if a }}}}\n{partial}")).len(), 0);
}

#[test]
fn it_explains_and_follows_what_is_at_the_cursor() {
    let folder = Scratch::shop();
    let mut editor = start(&folder);
    let text = shop("environment", &[("development", "prod")]);
    editor.write("environment.yaml", &text);
    let hover =
        editor.ask("hover", "environment.yaml", up_to(&text, "prod"))["contents"]["value"].to_string();
    assert!(hover.contains("**environmentType**") && hover.contains("**unsupported-value**"), "{hover}");

    let target = &editor.ask("definition", "environment.yaml", up_to(&text, "shop-build"))[0];
    assert_eq!(
        (&target["uri"], &target["range"]["start"]),
        (&json!(editor.uri("build.yaml")), &json!({"line": 3, "character": 8}))
    );

    for typed in ["", "sho"] {
        let text = text.replace("name: shop-build", &format!("name: {typed}"));
        editor.write("environment.yaml", &text);
        let cursor = text.find("build:\n").unwrap() + "build:\n      name: ".len() + typed.len();
        let items = editor.ask("completion", "environment.yaml", &text[..cursor]);
        assert_eq!(
            items.as_array().unwrap().iter().map(|item| &item["label"]).collect::<Vec<_>>(),
            ["shop-build"]
        );
    }
}

#[test]
fn half_typed_text_never_ends_it() {
    let folder = Scratch::shop();
    let mut editor = start(&folder);
    let text = shop("gitrepository", &[("namespace: dev", "labels: {é: &a \"𝄞\", b: *a}\r\n\tname: |\n")]);
    for (end, _) in text.char_indices() {
        editor.write("gitrepository.yaml", &text[..end]);
        for what in ["hover", "definition", "completion", "codeAction", "prepareRename", "documentSymbol"] {
            editor.ask(what, "gitrepository.yaml", &text[..end]);
        }
    }
    editor.notify("textDocument/didChange", json!({"textDocument": 1}));
    assert_eq!(editor.quit(), Some(0));
}

#[test]
fn a_closed_file_gets_its_findings_less_those_of_the_baseline() {
    let folder = Scratch::shop();
    let unit = shop("serviceunit", &[("size: 2", "size: -1")]);
    folder.write("serviceunit.yaml", &unit);
    let mut editor = start(&folder);
    assert_eq!(editor.settled()[0]["file"], "serviceunit.yaml");

    testkit::Ran::of(&mut folder.command(BINARY, "check --platform none --write-baseline known.json"), "")
        .ending(0);
    folder.write("blanketops.toml", "baseline = 'known.json'");
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert_eq!(editor.settled().len(), 0);
    assert_eq!(start(&folder).write("serviceunit.yaml", &unit).len(), 0);
    assert_eq!(codes(editor.write("serviceunit.yaml", &unit.replace("8080", "-2"))), ["out-of-range"]);
}

#[test]
fn a_missing_renderer_is_named_once() {
    let folder = Scratch::with(&[("kustomization.yaml", "resources: [a.yaml]"), ("a.yaml", "")]);
    let mut editor = start(&folder);
    for size in ["size: '1'", "size: '2'"] {
        editor.write("a.yaml", &shop("serviceunit", &[("size: 2", size)]));
        assert_eq!(codes(editor.settled()), ["wrong-type"]);
    }
    assert!(editor.shown.len() == 1 && editor.shown[0].contains("needs kustomize"), "{:?}", editor.shown);
}

#[test]
fn random_edits_of_a_large_file_are_answered_as_a_new_server_would() {
    let unit =
        |number| shop("serviceunit", &[("shop-api", &format!("u{number}")), ("type: build", "type: Build")]);
    let mut lines: Vec<_> =
        Vec::from_iter((0..150).map(unit)).join("---\n").lines().map(str::to_owned).collect();
    let folder =
        Scratch::with(&[("blanketops.toml", "ignore = ['missing-reference', 'duplicate-resource']")]);
    let mut editor = start(&folder);
    editor.write("a.yaml", &lines.join("\n"));
    let mut dice = testkit::Seeded(1);
    for _ in 0..25 {
        let line = dice.below(lines.len());
        let new = ["---", "", "    size: é", "kind: Route", "    size: '3'"][dice.below(5)];
        let old = std::mem::replace(&mut lines[line], new.to_owned());
        let found = editor.type_over("a.yaml", line, 0..old.chars().count(), new);
        let sorted =
            |all: Vec<Value>| std::collections::BTreeSet::from_iter(all.iter().map(Value::to_string));
        assert_eq!(sorted(found), sorted(start(&folder).write("a.yaml", &lines.join("\n"))), "line {line}");
    }

    editor.settled();
    let last = lines.iter().rposition(|line| line.ends_with("Build")).unwrap();
    let action = &editor.ask("codeAction", "a.yaml", &lines[..=last].join("\n"))[0];
    assert_eq!(action["edit"]["documentChanges"][0]["edits"][0]["range"]["start"]["line"], last);
}

#[test]
fn of_too_many_findings_the_errors_are_shown_and_the_rest_is_counted() {
    let route = |number| {
        shop(
            "route",
            &[("name: shop", &format!("name: r{number}")), ("host: ", &format!("host: h{number}."))],
        )
    };
    let text = Vec::from_iter((0..600).map(route)).join("---\n") + "    hots: a\n";
    let found = start(&Scratch::empty()).write("a.yaml", &text);
    assert_eq!(
        found[0]["message"],
        "this file has 0 more errors and 101 more warnings, which `blanketops check` lists"
    );
    assert!(codes(found).contains(&"unknown-field".to_owned()));
}

#[test]
fn it_outlines_finds_references_and_fixes_all() {
    let folder = Scratch::shop();
    let mut editor = start(&folder);
    let name = "serviceunit.yaml";
    let text = shop("serviceunit", &[("size: 2", "size: '2'"), ("appType", "app_type")]);
    editor.write(name, &text);
    let symbol = &editor.ask("documentSymbol", name, "")[0];
    assert_eq!(
        [&symbol["name"], &symbol["detail"], &symbol["children"][0]["name"]],
        ["shop-api", "ServiceUnit", "type"]
    );

    let found = editor.ask("references", name, up_to(&text, "shop-api"));
    let uris: Vec<_> = found.as_array().unwrap().iter().map(|place| place["uri"].clone()).collect();
    assert_eq!(
        uris,
        ["deployment.yaml", "environment.yaml", "route.yaml", name].map(|file| editor.uri(file))
    );

    let on_save = editor.place(name, "", json!({"context": {"diagnostics": [], "only": ["source.fixAll"]}}));
    let action = &editor.call("textDocument/codeAction", on_save)[0];
    assert_eq!(action["edit"]["documentChanges"][0]["edits"].as_array().unwrap().len(), 2, "{action}");
}

#[test]
fn only_exit_follows_shutdown() {
    let folder = Scratch::empty();
    let mut editor = start(&folder);
    assert_eq!(editor.try_call("textDocument/hover", json!({}))["error"]["code"], -32602);
    editor.call("shutdown", Value::Null);
    assert_eq!(editor.try_call("textDocument/hover", json!({}))["error"]["code"], -32600);
}

#[cfg(unix)]
#[test]
fn a_linked_folder_keeps_the_spelling_of_the_editor() {
    let real = Scratch::shop();
    let outer = Scratch::empty();
    std::os::unix::fs::symlink(real.path(""), outer.path("link")).unwrap();
    let mut editor =
        Editor::start(&mut outer.command(BINARY, "server --platform none"), &outer.path("link"), json!({}));
    let route = shop("route", &[]);
    assert_eq!(editor.write("route.yaml", &route).len(), 0);
    let cursor = &route[..route.rfind("shop-api").unwrap() + 1];
    assert_eq!(editor.ask("definition", "route.yaml", cursor)[0]["uri"], editor.uri("serviceunit.yaml"));
}

#[test]
fn a_base_has_the_findings_of_the_release_that_no_overlay_touches() {
    let overlay = |patch: &str| {
        format!("resources: [../base]\npatches: [{{target: {{kind: Build}}, patch: '{patch}'}}]")
    };
    for (patch, is_found) in [("[]", true), ("[{op: remove, path: /spec/contract/timeout}]", false)] {
        let folder = Scratch::with(&[
            ("blanketops.toml", "platform = '0.8'"),
            ("base/build.yaml", ""),
            ("base/kustomization.yaml", "resources: [build.yaml]"),
            ("prod/kustomization.yaml", &overlay(patch)),
        ]);
        let mut editor = Editor::start(&mut folder.command(BINARY, "server"), &folder.path(""), json!({}));
        let found = editor.write("base/build.yaml", &shop("build", &[]));
        assert_eq!(
            found.iter().any(|found| found["message"].to_string().contains("timeout")),
            is_found,
            "{found:?}"
        );
    }
}

#[test]
fn in_a_folder_past_the_limit_only_the_open_files_are_judged() {
    let folder = Scratch::shop();
    let twin = shop("serviceunit", &[]);
    assert_eq!(codes(start(&folder).write("twin.yaml", &twin)), ["duplicate-resource"]);

    folder.write("many/0", "");
    for number in 1..=50_000 {
        std::fs::hard_link(folder.path("many/0"), folder.path(&format!("many/{number}"))).unwrap();
    }
    let mut editor = start(&folder);
    assert!(!codes(editor.write("twin.yaml", &twin)).contains(&"duplicate-resource".to_owned()));
    assert!(
        codes(editor.write("twin.yaml", &twin.replace("size: 2", "size: two")))
            .contains(&"wrong-type".to_owned())
    );
    assert!(editor.shown.len() == 1 && editor.shown[0].contains("only the open files"), "{:?}", editor.shown);
}
