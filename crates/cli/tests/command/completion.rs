//! What the language server offers at `§`.

use serde_json::{Value, json};
use testkit::{Editor, Scratch};

use crate::{BINARY, server::start};

const UNIT: &str = "apiVersion: environments.blanketops.dev/v1alpha1\nkind: ServiceUnit\n";

fn items(editor: &mut Editor, name: &str, text: &str) -> Vec<Value> {
    editor.write(name, &text.replace('§', ""));
    let items = editor.ask("completion", name, &text[..text.find('§').unwrap()]);
    items.as_array().cloned().unwrap_or_default()
}

/// What each item inserts, in their order.
fn offered(editor: &mut Editor, name: &str, text: &str) -> Vec<String> {
    items(editor, name, text)
        .iter()
        .map(|item| item["textEdit"]["newText"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn keys_and_values_complete_in_half_typed_text() {
    let folder = Scratch::shop();
    let mut editor = start(&folder);
    let deployment = UNIT.replace("ServiceUnit", "Deployment");
    let environment = UNIT.replace("ServiceUnit", "Environment");
    for (text, start) in [
        (format!("{UNIT}spec:\n  contract:\n    §"), &["type: ", "containerPort: ", "size: ", "image: "][..]),
        (format!("{UNIT}spec:\r\n  contract:\r\n    type: [\r\n    siz§\r\n  \"a"), &[]),
        (format!("{UNIT}spec:\n  contract:\n    type: \"st\n    §\n    size: 1\n"), &["containerPort: ", "image: "]),
        (format!("{UNIT}spec:\n  contract:\n    ty§: static"), &["type", "containerPort"]),
        (format!("{UNIT}spec:\n  contract:\n    type: §  # why"), &["static", "build"]),
        (format!("{UNIT}spec: {{contract: {{size: 1, type: b§}}}}"), &["static", "build"]),
        (format!("a: 1\n---\n{UNIT}spec:\n  contract:\n    buildRef:\n      name: §\n---\nb"), &["shop-build"]),
        (format!("{deployment}spec:\n  contract:\n    serviceUnits:\n    - §"), &["shop-api"]),
        (format!("{deployment}spec:\n  contract:\n    serviceUnits:\n      §"), &["- shop-api"]),
        (format!("{deployment}spec:\n  contract:\n    imageAutomation: §"), &["true", "false"]),
        (format!("{environment}spec:\n  contract:\n    serviceUnits:\n      - name: a\n      - §"), &["name: "]),
        (format!("{UNIT}metadata:\n  labels:\n    environments.blanketops.dev/name: §"), &["shop-main"]),
        (format!("{UNIT}§"), &["metadata:", "spec:"]),
        ("kind: Route\napiVersion: §".to_owned(), &["networks.blanketops.dev/v1alpha1"]),
        ("apiVersion: networks.blanketops.dev/v1\nkind: §".to_owned(), &["Domain", "Route"]),
        ("{\"apiVersion\": \"environments.blanketops.dev/v1\", \"kind\": \"ServiceUnit\",\n \"spec\": {\"§\"".to_owned(), &["contract"]),
    ] {
        let offered = offered(&mut editor, "new.yaml", &text);
        assert!(!offered.is_empty() && offered.iter().take(start.len()).eq(start), "{text}\n{offered:?}");
    }
    let types = items(&mut editor, "new.yaml", &format!("{UNIT}spec:\n  contract:\n    type: §"));
    assert!(types[0]["detail"].as_str().unwrap().contains("image"), "{types:?}");
}

#[test]
fn nothing_is_offered_in_another_tools_document_or_in_a_comment() {
    let folder = Scratch::empty();
    let mut editor = start(&folder);
    for text in [
        "apiVersion: apps/v1\nkind: Deployment\nspec:\n  §",
        "apiVersion: apps/v1\nkind: §",
        "on: push\n§",
        "patches:\n- target: {kind: Deployment}\n  patch: |\n    spec:\n      §",
        &format!("{UNIT}# §"),
        &format!("{UNIT}spec:\n  contract:\n    appType: two §"),
    ] {
        assert_eq!(offered(&mut editor, "a.yaml", text), [""; 0], "{text}");
    }
}

#[test]
fn a_patch_completes_by_its_target() {
    let kustomization = "patches:\n- path: patch.yaml\n  target: {kind: ServiceUnit}\n";
    let folder = Scratch::with(&[("kustomization.yaml", kustomization), ("patch.yaml", "")]);
    let mut editor = start(&folder);
    let inline = |patch: &str| {
        format!(
            "patches:\n  - patch: |-\n      {}\n    target:\n      kind: ServiceUnit\n",
            patch.replace('\n', "\n      ")
        )
    };
    for (patch, expected) in [
        ("spec:\n  contract:\n    §", "size: "),
        ("- op: add\n  path: /spec/§", "/spec/contract/size"),
        ("- op: add\n  path: /spec/contract/type\n  value: §", "static"),
        ("- op: add\n  value:\n    §\n  path: /spec/contract/buildRef", "name: "),
    ] {
        for (name, text) in [("patch.yaml", patch), ("other/kustomization.yaml", &inline(patch))] {
            assert!(offered(&mut editor, name, text).contains(&expected.to_owned()), "{text}");
        }
    }
}

#[test]
fn keys_and_snippets_have_the_spelling_of_the_named_release() {
    for (platform, key, other) in [("0.8", "packageName: ", "name: "), ("none", "name: ", "packageName: ")] {
        let folder = Scratch::with(&[("blanketops.toml", format!("platform = '{platform}'"))]);
        let mut editor = Editor::start(&mut folder.command(BINARY, "server"), &folder.path(""), json!({}));
        let package = UNIT.replace("ServiceUnit", "Package") + "spec:\n  contract:\n    §";
        let keys = offered(&mut editor, "a.yaml", &package);
        assert!(keys.contains(&key.to_owned()) && !keys.contains(&other.to_owned()), "{keys:?}");

        let snippets = offered(&mut editor, "a.yaml", "§");
        assert!(snippets.iter().any(|snippet| snippet.contains(&format!("\n    {key}"))), "{snippets:?}");
        for snippet in snippets.iter().filter(|snippet| snippet.contains("spec:")) {
            let found = Value::from(editor.write("a.yaml", snippet)).to_string();
            assert!(!found.contains("unknown-") && !found.contains("syntax"), "{snippet}\n{found}");
        }
    }
}
