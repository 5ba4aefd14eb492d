use testkit::shop;

use crate::pipe;

#[test]
fn every_encoding_leads_back_to_the_manifest() {
    let strata = testkit::read("tests/fixtures/strata/written-build.json")
        .replace(",\n        \"violations\": []", "");
    let route = shop("route", &[]);
    for (text, type_name) in
        [(route, "blanketops.networks.v1alpha1.Route"), (strata, "strata.manifest.v1.WrittenManifest")]
    {
        let expected = pipe(&text, "convert - --format json").ending(0).json();
        assert_eq!(pipe(pipe(&text, "convert -").bytes, "convert - --format json").json(), expected);
        for format in ["proto", "proto-json"] {
            let encoded = pipe(&text, &format!("convert - --format {format}")).ending(0).bytes;
            assert_eq!(
                pipe(encoded, &format!("convert - --from {format} --type {type_name} --format json")).json(),
                expected
            );
        }
    }
}

#[test]
fn other_documents_pass_through() {
    let out = pipe(
        format!("{}---\nreplicas: 0x10\nname: 'no'\n", shop("route", &[])),
        "convert - --to v1 --format json",
    )
    .ending(0)
    .out;
    let lines: Vec<_> = out.lines().collect();
    assert!(lines[0].starts_with(r#"{"apiVersion":"networks.blanketops.dev/v1","#));
    assert_eq!(lines[1..], [r#"{"replicas":16,"name":"no"}"#]);
}

#[test]
fn nothing_is_dropped_without_lossy() {
    for (added, arguments, field) in [
        ("    gitOwner: a\n", "--to v1beta1", "spec.contract.gitOwner"),
        ("    gitOwner: [a]\n", "--to v1", "spec.contract.gitOwner"),
        ("    runtime: knative\n", "", "spec.contract.runtime"),
        ("    unheardOf: 1\n", "--format proto", "spec.contract.unheardOf"),
        ("status: {conditions: [7, {type: a}]}\n", "--format proto", "status.conditions[0]"),
        ("status: {phase: Paused}\n", "--format proto-json", "status.phase"),
    ] {
        let text = shop("deployment", &[]) + added;
        let refused = pipe(&text, &format!("convert - {arguments}")).ending(1);
        assert!(refused.out.is_empty() && refused.err.contains(field), "{refused:?}");
        let allowed = pipe(&text, &format!("convert - {arguments} --lossy")).ending(0);
        assert!(!allowed.out.is_empty() && allowed.err.contains(field), "{allowed:?}");
    }
}

#[test]
fn what_cannot_be_converted_writes_nothing() {
    let route = shop("route", &[]);
    for (text, arguments, status) in [
        (format!("{route}---\n["), "--lossy", 1),
        (route.replace("v1alpha1", "v2"), "", 1),
        ("\u{7f}".to_owned(), "--from proto --type blanketops.networks.v1.Route", 1),
        (format!("{route}---\n{route}"), "--format proto", 2),
        ("a: b".to_owned(), "--format proto-json", 2),
        ("{}".to_owned(), "--from proto-json --type Route", 2),
        (String::new(), "", 2),
    ] {
        assert_eq!(pipe(text, &format!("convert - {arguments}")).ending(status).out, "");
    }
}
