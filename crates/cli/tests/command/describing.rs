//! `explain`, `crds`, `schema` and `completions`.

use testkit::Scratch;

use crate::{pipe, run};

#[test]
fn explain_shows_a_rule_or_a_field() {
    insta::assert_snapshot!("rule", pipe("", "explain retry-attempts").ending(0).out);
    insta::assert_snapshot!("field", pipe("", "explain builds.spec.contract.policy").ending(0).out);
    assert!(
        pipe("", "explain deployment-manifest.spec.stages[0].skip_reason")
            .ending(0)
            .out
            .contains("did not run")
    );
    assert!(pipe("", "explain").ending(0).out.contains("route-conflict"));
    for (topic, says) in
        [("requird", "`required`"), ("Buld", "`Build`"), ("Route.spec.host", "it has contract")]
    {
        assert!(pipe("", &format!("explain {topic}")).ending(2).err.contains(says), "{topic}");
    }
}

#[test]
fn crds_keep_unknown_fields_unless_they_are_strict() {
    let crds = |flags| pipe(pipe("", &format!("crds {flags}")).ending(0).out, "convert - --format json").out;
    for (flags, version, keeps) in [("", "v1alpha1", true), ("--strict --api-version v1", "v1", false)] {
        let crds = crds(flags);
        assert_eq!(crds.lines().count(), 9);
        for line in crds.lines() {
            let crd: serde_json::Value = serde_json::from_str(line).unwrap();
            let served = &crd["spec"]["versions"][0];
            let contract =
                &served["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["contract"];
            assert_eq!(
                (served["name"].as_str(), contract["x-kubernetes-preserve-unknown-fields"] == true),
                (Some(version), keeps)
            );
            // kubectl's client-side apply keeps a copy in an annotation.
            assert!(line.len() < 256 << 10);
            let keyed_lists = line.matches("x-kubernetes-list-map-keys").count();
            assert_eq!(line.matches("\"default\":").count(), keyed_lists, "only a list's key has a default");
        }
    }
}

#[test]
fn schema_writes_the_layout_that_kubeconform_reads() {
    let folder = Scratch::empty();
    run(&folder, "schema --out out --runtime nomad").ending(0);
    let read = |path| std::fs::read_to_string(folder.path("out").join(path)).unwrap();
    assert!(read("environments.blanketops.dev/deployment_v1beta1.json").contains("\"nomad\""));
    assert!(read("strata.huybrechts.xyz/deployment-manifest_v1.json").contains("started_at"));
    assert!(read("blanketops.json").contains("GitHubEvent"));
    insta::assert_snapshot!(read("kustomizeconfig.yaml"));
}

#[test]
fn completions_know_the_subcommands() {
    assert!(pipe("", "completions bash").ending(0).out.contains("--deny-warnings"));
}
