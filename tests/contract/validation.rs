use blanketops_contract::{
    AnyResource, OpenEnum, Rule, Validate, Version,
    common::v1::RolloutStrategy,
    environments::{
        Artifact, Reconciliation,
        v1::{Deployment, ServiceUnit},
    },
    manifest, validate_update,
};
use testkit::shop;

use crate::support::{found, resources};

#[test]
fn one_mistake_gives_one_violation() {
    let long = "x".repeat(2049);
    let many = (0..257).map(|n| format!("- u{n}\n      ")).collect::<String>();
    let repository = "    manifestsRepo:\n      url: git@git.example.com:example-org/shop-manifests.git\n      ref: main\n      \
        cloneSecret: shop-git\n      strategy: kustomization\n      path: ./overlays/dev\n";
    let cases: &[(&str, &str, &str, &str)] = &[
        ("deployment", repository, "    manifestsRepo: 7\n", "wrong-type manifestsRepo"),
        ("deployment", repository, "", "reconciliation-strategy reconciliationStrategy"),
        ("deployment", "kustomize\n", "Kustomize\n", "unsupported-value reconciliationStrategy"),
        ("deployment", "kustomize\n", "\"\"\n", "reconciliation-strategy reconciliationStrategy"),
        ("deployment", "- shop-api", "- null", "wrong-type serviceUnits[0]"),
        ("deployment", "- shop-api", "- \"\"", "required serviceUnits[0]"),
        ("deployment", "- shop-api", &many, "out-of-range serviceUnits"),
        ("deployment", "kubernetes.io/container-runtime", "null", "required runtime"),
        ("deployment", "git@git.example.com:", "https://a:b@h/", "inline-credentials manifestsRepo.url"),
        ("environment", "v1.4.0", &long, "out-of-range version"),
        ("environment", "- name: shop-api", "- name: a\n      - name: a", "duplicate-entry serviceUnits[1]"),
        ("environment", "provider: aws", "provider: 7", "wrong-type contract.secretStore.provider"),
        (
            "environment",
            "provider: aws",
            "{provider: aws, gcp: {projectId: p}}",
            "conflicting-fields contract.secretStore.gcp",
        ),
        (
            "environment",
            "    version:",
            "    secretStore: {provider: gcp}\n    version:",
            "conflicting-fields secretStore",
        ),
        ("environment", "  namespace: dev", "  labels: {app: a b}", "invalid-format metadata.labels[app]"),
        ("environment", "  name: shop-main\n", "", "required metadata.name"),
        ("serviceunit", "type: build", "type: Build", "unsupported-value type"),
        ("serviceunit", "8080", "80.5", "wrong-type containerPort"),
        ("serviceunit", "8080", "0", "out-of-range containerPort"),
        ("build", "maxAttempts: 3", "maxAttempts: 0", "retry-attempts policy.retry.maxAttempts"),
        ("build", "maxAttempts: 3", "maxAttempts: -1", "out-of-range policy.retry.maxAttempts"),
        ("build", "maxAttempts: 3", "maxAttempts: many", "wrong-type policy.retry.maxAttempts"),
        ("build", "15m", "0s", "invalid-format timeout"),
        (
            "githubevent",
            "    webhook:",
            "    webhookSecretRef: a\n    webhook:",
            "conflicting-fields webhookSecretRef",
        ),
        ("githubevent", "    ref:", "    occurredAt: 2026-03-01\n    ref:", "invalid-format occurredAt"),
        ("gitrepository", "[push, pull_request]", "[]", "required webhooks[0].events"),
        ("route", "  namespace: dev", "status: {phase: Draining}", "?unknown-status status.phase"),
    ];
    for (kind, old, new, expected) in cases {
        assert_eq!(found(shop(kind, &[(old, new)])), [*expected], "{new}");
    }
}

#[test]
fn an_unknown_enum_number_is_a_violation_and_no_default() {
    let mut deployment: Deployment = manifest::from_str(&shop("deployment", &[])).unwrap();
    deployment.contract_mut().strategy = OpenEnum::from_number(99);
    deployment.contract_mut().reconciliation_strategy = OpenEnum::from_number(99);
    assert_eq!(deployment.contract().strategy(), RolloutStrategy::Unspecified);
    assert_eq!(deployment.contract().reconciliation().unwrap_err()[0].rule, Rule::UnsupportedValue);
    assert_eq!(
        deployment.validate().unwrap_err().iter().map(|found| found.rule).collect::<Vec<_>>(),
        [Rule::UnsupportedValue; 2]
    );
}

#[test]
fn invariants_are_sum_types() {
    let mut deployment: Deployment = manifest::from_str(&shop("deployment", &[])).unwrap();
    assert!(
        matches!(deployment.contract().reconciliation(), Ok(Reconciliation::Kustomize(repo)) if repo.r#ref == "main")
    );
    deployment.contract_mut().manifests_repo = None;
    assert_eq!(deployment.contract().reconciliation().unwrap_err()[0].rule, Rule::ReconciliationStrategy);
    deployment.contract_mut().reconciliation_strategy = OpenEnum::from_number(0);
    assert_eq!(deployment.contract().reconciliation(), Ok(Reconciliation::Imperative));

    let mut unit: ServiceUnit = manifest::from_str(&shop("serviceunit", &[])).unwrap();
    assert_eq!(unit.contract().artifact(), Ok(Artifact::Build(&"shop-build".into())));
    unit.contract_mut().image = "nginx".into();
    assert_eq!(unit.contract().artifact().unwrap_err()[0].path, "spec.contract.image");
}

#[test]
fn updates_keep_what_is_immutable() {
    let changes = |kind, status: &str, edit| {
        let old = shop(kind, &[]) + status;
        let [old, new] = [old.clone(), testkit::edited(&old, &[edit, ("v1alpha1", "v1")])]
            .map(|text| resources(&text).remove(0));
        validate_update(&old, &new)
            .err()
            .into_iter()
            .flatten()
            .map(|found| found.path.to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(changes("githubevent", "", ("hmac", "other")), ["spec.contract.webhook.secretRef.key"]);
    assert_eq!(changes("package", "", ("name: shop\n", "name: store\n")), ["spec.contract.name"]);
    assert_eq!(
        changes("build", "status: {phase: Succeeded, image: a}", ("image: a", "image: b")),
        ["status.image"]
    );
    assert!(changes("build", "status: {phase: Running, image: a}", ("image: a", "image: b")).is_empty());
    for rebuild in [
        "Running, image: ''",
        "Succeeded, image: b, executionRef: second",
        "Succeeded, image: b, startTime: '2026-03-01T10:00:00Z'",
    ] {
        assert!(
            changes("build", "status: {phase: Succeeded, image: a}", ("Succeeded, image: a", rebuild))
                .is_empty(),
            "{rebuild}"
        );
    }
    assert!(changes("package", "", ("v1.4.0", "v1.5.0")).is_empty());
}

#[test]
fn a_valid_resource_costs_no_allocation() {
    let exported = testkit::resource_types()
        .into_iter()
        .map(|name| testkit::full(&name))
        .filter(|full| full.violations().is_empty());
    let shop = Version::ALL.iter().flat_map(|&version| blanketops_contract::testing::application(version));
    let valid: Vec<AnyResource> = shop.chain(exported).collect();
    assert!(valid.len() > 27);
    assert_eq!(
        allocation_counter::measure(|| assert!(valid.iter().all(|resource| resource.validate().is_ok())))
            .count_total,
        0
    );
}

#[test]
fn debug_shows_no_credentials() {
    for url in ["https://bot:hunter2@h/", "bot:hunter2 too@h:"] {
        let deployment = resources(&shop("deployment", &[("git@git.example.com:", url)]));
        assert!(!format!("{deployment:?} {:?}", deployment[0].violations()).contains("hunter2"), "{url}");
    }
}
