use blanketops_contract::{
    AnyResource, Validate, Version,
    common::v1::{BuildStrategyKind, ReconciliationStrategy},
    environments::v1::{Build, Deployment},
    manifest,
};
use proptest::{collection::vec, prelude::*, sample::select};
use testkit::{Dice, SHOP, Sample, shop};

use crate::support::seeded;

#[test]
fn manifest_and_proto_json_of_each_kind() {
    for kind in SHOP {
        let resource: AnyResource = manifest::from_str(&shop(kind, &[])).unwrap();
        let yaml = manifest::to_yaml(&resource).unwrap();
        let proto_json = resource.to_proto_json().unwrap();
        insta::assert_snapshot!(kind, format!("{yaml}\n{proto_json}"));
    }
}

/// Any text, and those that a YAML writer gets wrong.
fn texts() -> impl Strategy<Value = String> {
    let awkward = "no|~|1_000|0o17|1.|.5|<<|=|- a|a: b|a #b| a|a |a\n|\na|a\n b\n\n|\t|'|\"|%a|@a|`a|*a|&a|!a|{a}|[a]|---|...|\
        a\n---\nb|2001-01-01|1:20|.inf|\u{85}|\u{a0}|\u{2028}|\u{feff}|\u{7f}|\0|\r|a\r\nb|\u{fffe}";
    prop_oneof![
        select(awkward.split('|').collect::<Vec<_>>()).prop_map(str::to_owned),
        "(?s).{1,12}",
        "[ a\n#:-]{1,120}"
    ]
}

/// Resources whose fields are each valid. Some break an invariant, and must survive too.
fn resources(version: Option<Version>) -> impl Strategy<Value = AnyResource> {
    let mut types = testkit::resource_types();
    types.retain(|name| version.is_none_or(|version| name.contains(&format!(".{version}."))));
    (select(types), vec(any::<u32>(), 40..80), vec(texts(), 1..6)).prop_map(|(name, rolls, texts)| {
        AnyResource::from_protobuf(&name, &testkit::populate(&name, &mut Dice::new(rolls, texts))).unwrap()
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_resource_survives_every_encoding(resource in resources(None)) {
        // A `Value` sorts the keys of free-form JSON, so this one is compared as data.
        let value = manifest::to_value(&resource)?;
        prop_assert_eq!(manifest::to_value(&manifest::from_value::<AnyResource>(&value)?)?, value);
        let sample = Sample::Resource(resource);
        for encoding in Sample::ENCODINGS {
            let written = sample.write(encoding).unwrap();
            let read = Sample::read(sample.type_name(), encoding, &written).map_err(|error| error.to_string());
            prop_assert_eq!(read.as_ref(), Ok(&sample), "{}", String::from_utf8_lossy(&written));
        }
    }

    #[test]
    fn v1_survives_the_other_versions(resource in resources(Some(Version::V1))) {
        for &version in Version::ALL {
            let there = resource.to_version(version)?;
            prop_assert_eq!(there.violations(), resource.violations());
            prop_assert_eq!(&there.to_version(Version::V1)?, &resource);
        }
    }
}

#[test]
fn the_generator_reaches_valid_resources_of_every_kind() {
    use proptest::strategy::ValueTree;

    let mut runner = proptest::test_runner::TestRunner::new(seeded(0));
    let strategy = resources(None);
    let drawn = (0..400).map(|_| strategy.new_tree(&mut runner).unwrap().current());
    let valid: std::collections::BTreeSet<_> =
        drawn.filter(|resource| resource.validate().is_ok()).map(|valid| valid.kind()).collect();
    assert_eq!(valid.len(), SHOP.len(), "{valid:?}");
}

#[test]
fn a_writer_adds_no_default_and_keeps_a_written_zero() {
    let text = shop(
        "build",
        &[("      kind: ClusterBuildStrategy\n", ""), ("      contextDir: .", "      depth: 0")],
    );
    let build: Build = manifest::from_str(&text).unwrap();
    let source = build.contract().source();
    let strategy = build.contract().strategy();
    assert_eq!(
        (source.context_dir(), source.ssl_verify(), strategy.kind()),
        (".", true, BuildStrategyKind::Cluster)
    );

    let written = manifest::to_yaml(&build).unwrap();
    assert!(written.contains("depth: 0"));
    assert!(
        !["contextDir", "sslVerify", "ClusterBuildStrategy"].iter().any(|default| written.contains(default))
    );
}

#[test]
fn enums_parse_and_show_in_manifest_spelling() {
    assert_eq!("helm".parse(), Ok(ReconciliationStrategy::Helm));
    assert_eq!(BuildStrategyKind::Cluster.to_string(), "ClusterBuildStrategy");
    assert!(
        "Helm".parse::<ReconciliationStrategy>().unwrap_err().to_string().contains("did you mean `helm`")
    );
}

#[test]
fn an_unknown_enum_number_is_not_written_as_something_else() {
    let mut deployment: Deployment = manifest::from_str(&shop("deployment", &[])).unwrap();
    deployment.contract_mut().strategy = blanketops_contract::OpenEnum::from_number(99);
    assert!(manifest::to_yaml(&deployment).unwrap_err().to_string().starts_with("spec.contract.strategy: "));
    assert!(AnyResource::from(deployment).to_proto_json().is_err());
}

#[test]
fn proto_json_takes_null_and_protobuf_names_unknown_fields() {
    let name = "blanketops.networks.v1.Route";
    let route =
        AnyResource::from_proto_json(name, r#"{"metadata": {"name": "a", "uid": null, "labels": null}}"#)
            .unwrap();
    assert_eq!(route.metadata().name, "a");

    let alpha = testkit::full("blanketops.environments.v1alpha1.Deployment").to_protobuf();
    let error = AnyResource::from_protobuf("blanketops.environments.v1.Deployment", &alpha).unwrap_err();
    assert!(error.to_string().ends_with("spec.contract[field 7]"), "{error}");
}

#[test]
fn serde_on_a_manifest_names_the_right_call() {
    use blanketops_contract::{environments::v1, networks::v1::DomainContract, testing};
    use serde_json::{from_value, json};

    let whole = blanketops_contract::manifest::to_value(&testing::sample::<v1::Deployment>()).unwrap();
    for error in [
        from_value::<v1::Deployment>(whole).unwrap_err(),
        from_value::<v1::DeploymentStatus>(json!({"phase": "Ready"})).unwrap_err(),
        from_value::<DomainContract>(json!({"renewBefore": "720h"})).unwrap_err(),
    ] {
        assert!(error.to_string().contains("`manifest::from_value`"), "{error}");
    }
    let of_proto_json = from_value::<v1::DeploymentStatus>(json!({"phase": "DEPLOYMENT_PHASE_NEW"}));
    assert!(!of_proto_json.unwrap_err().to_string().contains("manifest"));
}
