//! No report shows a secret, whichever finding brings its line into view.

use blanketops_contract::{
    Rule,
    check::{Checker, Role},
    manifest::Source,
};
use testkit::shop;

use crate::reading::as_json;

/// Every format of the report, and every excerpt.
fn all_that_is_shown(checker: &Checker, name: &str, text: &str) -> String {
    let inputs = [checker.read(name, Source::new(text), Role::Named)];
    let report = checker.report(&inputs);
    let mut shown = Vec::new();
    assert!(report.summary.errors > 0, "{text}");
    report
        .write_json(&mut shown)
        .and(report.write_sarif(&mut shown))
        .and(report.write_github(&mut shown))
        .unwrap();
    let places =
        report.entries.iter().flat_map(|entry| entry.related.as_deref().into_iter().chain([&entry.place]));
    places.fold(String::from_utf8(shown).unwrap(), |shown, place| shown + &place.excerpt().text)
}

#[test]
fn a_credential_is_masked_for_every_finding() {
    let head = shop("build", &[]).split("    source:").next().unwrap().to_owned();
    for source in [
        r#"{url: "bot: SEKRET too@h:x", pth: a}"#,
        r#"{url: "https://bot\x3aSEKRET\x40h/x", pth: a}"#,
        r#"{url: "bot:SEKRET too@h:x", url: "h:x"}"#,
        r#"{url: "https://h/x?access_token=SEKRET", pth: a}"#,
        "\n      url: https://bot:SEKRET #x@h/x",
        "\n      url: https://bot:SEKRET@h/x: [",
    ] {
        for checker in [Checker::new(), Checker::new().ignore([Rule::InlineCredentials])] {
            let shown = all_that_is_shown(&checker, "input", &format!("{head}    source: {source}\n"));
            assert!(!shown.contains("SEKRET"), "{source}: {shown}");
        }
    }
}

#[test]
fn another_tools_document_is_never_quoted() {
    let route = shop("route", &[]);
    let wrong = as_json(&shop("route", &[("path", "pth")]));
    let secret = r#"{"apiVersion":"v1","kind":"Secret","stringData":{"a":"SEKRET"}}"#;
    let head = "apiVersion: v1\nkind: Secret\nstringData:";
    for text in [
        format!("{secret}{wrong}{secret}"),
        format!(r#"{{"apiVersion":"v1","kind":"List","items":[{secret},{wrong},{secret}]}}"#),
        format!(r#"{{"apiVersion":"v1","kind":"List","items":[{wrong},{secret}"#),
        format!("{route}---\n{head}\n  a: @SEKRET\n"),
        format!("{route}---\n{head}\n  a: !!int SEKRET\n"),
        format!("{route}---\n{head} {{a: SEKRET?}}\n"),
        format!("{head} {{a: SEKRET}}\n{route}"),
    ] {
        let shown = all_that_is_shown(&Checker::new(), "input", &text);
        assert!(!shown.contains("SEKRET"), "{text}: {shown}");
    }
    assert!(
        all_that_is_shown(&Checker::new(), "input", &format!("{secret}{wrong}")).contains(r#""pth":"/""#)
    );
}

#[test]
fn a_files_name_and_a_value_stay_text() {
    let shown = all_that_is_shown(
        &Checker::new(),
        "a\u{202e}\u{9b}.yaml",
        &shop("route", &[("path: /", "path: '{0}'")]),
    );
    assert!(!shown.contains(['\u{202e}', '\u{9b}']) && shown.contains("a\\u202e\\u009b.yaml"), "{shown}");
    assert!(shown.contains("`{{0}}` is not"), "{shown}");
}
