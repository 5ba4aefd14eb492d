//! Conversion within a text.

use blanketops_contract::{Release, Version, manifest::Source};
use testkit::whole_shop;

fn respelled(text: &str, release: &str) -> Result<String, String> {
    let release: Release = release.parse().unwrap();
    Source::new(text)
        .rewritten(|document| assert!(document.respell(release).dropped.is_empty()))
        .map_err(|error| error.to_string())
}

fn data(text: &str, release: Option<Release>) -> Vec<serde_json::Value> {
    let source = Source::new(text);
    let documents = source.documents().map(|mut document| {
        release.into_iter().for_each(|release| _ = document.respell(release));
        document.to_value().unwrap()
    });
    documents.collect()
}

#[test]
fn every_style_gets_the_data_of_a_whole_conversion_and_keeps_its_comments() {
    let values = data(&whole_shop(), None);
    let list = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": values});
    let commented: String =
        whole_shop().lines().zip(0..).map(|(line, number)| format!("{line} # c{number}.\r\n")).collect();
    let flow: String = values
        .iter()
        .map(|value| {
            format!(
                "---\n{}\n",
                value.to_string().replace("{\"", "{ \"").replace("\":", "\": ").replace("\"kind\"", "kind")
            )
        })
        .collect();
    for style in [commented, flow, format!("{list}"), format!("{list:#}"), whole_shop().trim_end().to_owned()]
    {
        for (first, second) in [("0.8", "post-0.8"), ("post-0.8", "0.7")] {
            let mut text = style.clone();
            for release in [first, second] {
                let next = respelled(&text, release).unwrap();
                assert_eq!(data(&next, None), data(&text, release.parse().ok()));
                assert!(
                    text.split('#').skip(1).all(|comment| next
                        .matches(&format!("#{}.", comment.split('.').next().unwrap()))
                        .count()
                        == 1),
                    "{next}"
                );
                assert_eq!(next.replace("\r\n", "").contains('\n'), text.replace("\r\n", "").contains('\n'));
                text = next;
            }
        }
    }
}

#[test]
fn a_moved_entry_keeps_its_text_and_its_place() {
    let around = |store: &str| {
        format!(
            "apiVersion: environments.blanketops.dev/v1alpha1\nkind: Environment\nspec:\n    contract:\n{store}        branch: main\n"
        )
    };
    let nested = "        contract:\n            secretStore:  # ours\n                provider: 'aws'\n";
    let direct = "        secretStore:  # ours\n            provider: 'aws'\n";
    assert_eq!(respelled(&around(nested), "post-0.8"), Ok(around(direct)));
    assert_eq!(respelled(&around(direct), "0.8"), Ok(around(nested)));
}

#[test]
fn the_items_of_a_typed_list_change_with_it() {
    let list = "apiVersion: networks.blanketops.dev/v1alpha1\nkind: RouteList\nitems: [{metadata: {name: a}}, {metadata: {name: b}}]";
    let converted = Source::new(list).rewritten(|document| _ = document.convert_lossy(Version::V1));
    assert_eq!(converted, Ok(list.replace("v1alpha1", "v1")));
}

#[test]
fn a_shared_value_is_refused_with_its_line() {
    let text = "# a\napiVersion: environments.blanketops.dev/v1alpha1\nkind: Build\nspec:\n  contract:\n    policy: &p {allowedTriggers: [{type: push}]}\n    other: *p\n";
    assert!(
        respelled(text, "0.8").unwrap_err().starts_with("line 2: this document cannot be changed in place")
    );
}
