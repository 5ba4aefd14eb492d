//! What each release of the platform does with a resource. Each case is one change to a shop that the release takes.

use std::io;

use blanketops_contract::{
    Release, Rule, Validator,
    check::{Checker, Role},
    delivery::{
        Completeness, ResourceSet, SecretsPlan,
        remote::{Commit, Entry, Target},
    },
    environments::v1alpha1::{Build, Deployment},
    manifest::{self, Source},
};
use serde_json::{Value, json};

use crate::support::found_by;

const ALL: &str = "0.7 0.8 post-0.8";
const UNTIL_0_8: &str = "0.7 0.8";
const NAME_LABEL: &str = "/metadata/labels/environments.blanketops.dev~1name";
const TYPE_LABEL: &str = "/metadata/labels/environments.blanketops.dev~1type";

/// A file of examples/shop in a release's spelling, without what that release ignores.
pub fn taken(release: Release, kind: &str) -> Value {
    let text = testkit::read(format!("examples/shop/{kind}.yaml"));
    let source = Source::new(&text);
    let mut document = source.documents().next().unwrap();
    assert!(document.respell(release).dropped.is_empty());
    let ignored =
        json!({"contract.secretStore.aws": REMOVE, "packageRepository.ref": REMOVE, "domain": REMOVE});
    changed(document.to_value().unwrap(), &ignored)
}

const REMOVE: &str = "<remove>";

/// Sets each path, which is a JSON pointer or begins at the contract.
pub fn changed(mut resource: Value, changes: &Value) -> Value {
    for (path, value) in changes.as_object().unwrap() {
        let pointer = if path.starts_with('/') {
            path.clone()
        } else {
            format!("/spec/contract/{}", path.replace('.', "/"))
        };
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match (resource.pointer_mut(parent).and_then(Value::as_object_mut), key.replace("~1", "/")) {
            (Some(parent), key) if value == REMOVE => drop(parent.remove(&key)),
            (Some(parent), key) => drop(parent.insert(key, value.clone())),
            (None, _) => assert_eq!(value, REMOVE, "there is no {parent}"),
        }
    }
    resource
}

fn releases(names: &str) -> impl Iterator<Item = Release> {
    names.split(' ').map(|name| name.parse().unwrap())
}

fn found_on(release: Release, text: String) -> Vec<String> {
    found_by(&Checker::new().platform(release).ignore([Rule::MissingReference]), text)
}

/// Each row has the releases, the file, its changes, and all that must be found, joined by commas.
#[track_caller]
fn hold(rows: &[(&str, &str, Value, &str)]) {
    for (names, kind, changes, expected) in rows {
        for release in releases(names) {
            let mut found = found_on(release, changed(taken(release, kind), changes).to_string());
            found.retain(|line| !line.starts_with("?deletes") || expected.contains("?deletes"));
            found.sort();
            assert_eq!(found.join(", "), *expected, "{release} {kind} {changes}");
        }
    }
}

/// The changes that give the Deployment a repository as the controller wants it, and then some more.
fn with_repository(more: Value) -> Value {
    let repository =
        json!({"url": "h:r", "cloneSecret": "git", "strategy": "kustomization", "path": "./overlays/dev"});
    let mut changes = json!({"manifestsRepo": repository, "reconciliationStrategy": "kustomize", "gitOwner": "org", TYPE_LABEL: "dev"});
    changes.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    changes
}

fn vault() -> Value {
    json!({"provider": "vault", "vault": {"address": "https://v", "path": "kv", "role": "r", "serviceAccountNamespace": "ns"}})
}

#[test]
fn the_shop_is_taken_as_it_is() {
    hold(&testkit::SHOP.map(|kind| (ALL, kind, json!({}), "")));
}

#[test]
fn refusals() {
    hold(&[
        (ALL, "route", json!({"/apiVersion": "networks.blanketops.dev/v1"}), "platform-refuses apiVersion"),
        (ALL, "build", json!({"source.cloneSecret": ""}), "platform-refuses source.cloneSecret"),
        (ALL, "build", json!({"source.cloneSecret": null}), "platform-refuses source.cloneSecret"),
        (ALL, "build", json!({"strategy.kind": ""}), "platform-refuses strategy.kind"),
        (ALL, "build", json!({"strategy.kind": null}), ""),
        (ALL, "deployment", json!({"strategy": REMOVE}), "platform-refuses strategy"),
        (ALL, "deployment", json!({"strategy": ""}), "platform-refuses strategy"),
        (ALL, "deployment", json!({"runtime": "knative.dev/service-runtime"}), "platform-refuses runtime"),
        (ALL, "deployment", json!({"gitOwner": null}), "platform-refuses gitOwner"),
        (
            ALL,
            "deployment",
            with_repository(json!({"manifestsRepo.cloneSecret": ""})),
            "platform-refuses manifestsRepo.cloneSecret",
        ),
        (
            ALL,
            "deployment",
            json!({"reconciliationStrategy": null}),
            "platform-refuses reconciliationStrategy",
        ),
        (ALL, "environment", json!({"version": REMOVE}), "platform-refuses version"),
        (
            UNTIL_0_8,
            "environment",
            json!({"contract.secretStore.provider": "vault"}),
            "platform-refuses contract.secretStore.vault",
        ),
        ("post-0.8", "environment", json!({"secretStore": REMOVE}), "platform-refuses secretStore"),
        (
            "post-0.8",
            "environment",
            json!({"secretStore": {"provider": "aws"}}),
            "platform-refuses secretStore.aws",
        ),
        (
            "post-0.8",
            "environment",
            json!({"secretStore": {"provider": "gcp"}}),
            "platform-refuses secretStore.gcp",
        ),
        (
            "post-0.8",
            "environment",
            json!({"secretStore": {"provider": "azure"}}),
            "platform-refuses secretStore.azure",
        ),
        (
            "post-0.8",
            "environment",
            json!({"secretStore": {"provider": "vault"}}),
            "platform-refuses secretStore.vault",
        ),
        (
            UNTIL_0_8,
            "package",
            json!({"packageVersion": REMOVE, "version": "v1"}),
            "platform-refuses version",
        ),
        (
            UNTIL_0_8,
            "package",
            json!({"/spec/contract": {"name": "a", "version": "v1", "repository": {"url": "h:r"}}}),
            "platform-refuses name",
        ),
        ("post-0.8", "package", json!({"name": REMOVE, "packageName": "a"}), "platform-refuses packageName"),
        ("post-0.8", "package", json!({"repository.ref": ""}), "platform-refuses repository.ref"),
        ("post-0.8", "package", json!({"maintainers": null}), "platform-refuses maintainers"),
        ("post-0.8", "package", json!({"stateRepository": null}), "platform-refuses stateRepository"),
        (ALL, "gitrepository", json!({"hookUrl": REMOVE}), "platform-refuses hookUrl"),
        (ALL, "githubevent", json!({"webhook": null}), "platform-refuses webhook"),
        (ALL, "githubevent", json!({"webhook.secretRef": null}), "platform-refuses webhook.secretRef"),
        (ALL, "domain", json!({"mtls": null}), "platform-refuses mtls"),
        (ALL, "deployment", json!({"/spec/contract": 7}), "wrong-type spec.contract"),
    ]);
}

#[test]
fn ignored_fields() {
    let (push, store) = (json!([{"type": "push"}]), json!({"provider": "aws", "aws": {"region": "r"}}));
    hold(&[
        (
            ALL,
            "build",
            json!({"timeout": "1m", "timeToLive": "1h"}),
            "?platform-ignores timeToLive, ?platform-ignores timeout",
        ),
        (
            ALL,
            "build",
            json!({"params": [{"name": "a"}], "githubEvent": "e"}),
            "?platform-ignores githubEvent, ?platform-ignores params",
        ),
        (
            ALL,
            "build",
            json!({"source.depth": 0, "source.sslVerify": false}),
            "?platform-ignores source.depth, ?platform-ignores source.sslVerify",
        ),
        (ALL, "build", json!({"timeout": "", "params": [], "githubEvent": null}), ""),
        (
            UNTIL_0_8,
            "build",
            json!({"policy": {"allowedTriggers": push}}),
            "?platform-ignores policy.allowedTriggers",
        ),
        ("post-0.8", "build", json!({"policy": {"triggers": push}}), "?platform-ignores policy.triggers"),
        (
            UNTIL_0_8,
            "environment",
            json!({"contract": REMOVE, "secretStore": store}),
            "?platform-ignores secretStore",
        ),
        (
            UNTIL_0_8,
            "environment",
            json!({"contract.secretStore": store}),
            "?platform-ignores contract.secretStore.aws",
        ),
        (
            UNTIL_0_8,
            "environment",
            json!({"contract.secretStore.storeName": "a"}),
            "?platform-ignores contract.secretStore.storeName",
        ),
        (
            UNTIL_0_8,
            "environment",
            json!({"contract.secretStore": {"provider": "gcp", "gcp": {"projectId": "p"}}}),
            "?platform-ignores contract.secretStore.gcp",
        ),
        (
            UNTIL_0_8,
            "environment",
            json!({"contract.secretStore": {"provider": "azure", "azure": {"vaultUrl": "https://v"}}}),
            "?platform-ignores contract.secretStore.azure",
        ),
        (
            "post-0.8",
            "environment",
            json!({"secretStore": REMOVE, "contract": {"secretStore": store}}),
            "?platform-ignores contract, platform-refuses secretStore",
        ),
        (
            UNTIL_0_8,
            "environment",
            json!({"contract.secretStore": vault()}),
            "?platform-ignores contract.secretStore.vault.serviceAccountNamespace",
        ),
        (
            "post-0.8",
            "environment",
            json!({"secretStore": vault()}),
            "?platform-ignores secretStore.vault.serviceAccountNamespace",
        ),
        ("0.7", "environment", json!({"domain": {"name": "d"}}), "?platform-ignores route"),
        ("0.8 post-0.8", "environment", json!({"domain": {"name": "d"}}), ""),
        ("post-0.8", "package", json!({"enabled": false}), "?platform-ignores enabled"),
        (
            UNTIL_0_8,
            "package",
            json!({"packageRepository.ref": "a", "packageRepository.path": "b"}),
            "?platform-ignores packageRepository.path, ?platform-ignores packageRepository.ref",
        ),
        (UNTIL_0_8, "package", json!({"diffEnabled": true}), "?platform-ignores diffEnabled"),
        (ALL, "gitrepository", json!({"credentialsSecret": "a"}), "?platform-ignores credentialsSecret"),
        (
            ALL,
            "githubevent",
            json!({"occurredAt": "2026-03-01T10:00:00Z", "githubEventRef": "a"}),
            "?platform-ignores githubEventRef, ?platform-ignores occurredAt",
        ),
        (
            ALL,
            "githubevent",
            json!({"webhook": REMOVE, "webhookSecretRef": "a"}),
            "?platform-ignores webhookSecretRef",
        ),
    ]);
}

#[test]
fn a_spelling_gets_every_rule_under_the_key_that_was_written() {
    hold(&[
        (ALL, "build", json!({"githubevent": "Bad"}), "invalid-format githubevent"),
        (UNTIL_0_8, "build", json!({"policy.triggers": [{}]}), "required policy.triggers[0].type"),
        (
            UNTIL_0_8,
            "package",
            json!({"packageName": REMOVE, "packageKappDiff": "yes"}),
            "required packageName, wrong-type packageKappDiff",
        ),
        (
            UNTIL_0_8,
            "package",
            json!({"packageDescription": 1, "packageMaintainers": [{"name": "a", "email": "b"}]}),
            "invalid-format packageMaintainers[0].email, wrong-type packageDescription",
        ),
        (UNTIL_0_8, "package", json!({"packageRepository.urk": "a"}), "unknown-field packageRepository.urk"),
        (UNTIL_0_8, "package", json!({"stateRepo.ref": {"tag": "a b"}}), "invalid-format stateRepo.ref.tag"),
        (UNTIL_0_8, "package", json!({"stateRepo.ref": "main"}), "wrong-type stateRepo.ref"),
        (UNTIL_0_8, "package", json!({"stateRepo.ref": {}}), "required stateRepo.ref"),
        (
            UNTIL_0_8,
            "package",
            json!({"stateRepo.ref": {"brunch": "a"}}),
            "unknown-field stateRepo.ref.brunch",
        ),
        (
            UNTIL_0_8,
            "package",
            json!({"stateRepo.ref": {"tag": "a", "branch": "b"}}),
            "conflicting-fields stateRepo.ref",
        ),
        (
            UNTIL_0_8,
            "package",
            json!({"stateRepo.cloneSecret": "shop-package-registry"}),
            "secret-conflict stateRepo.cloneSecret",
        ),
    ]);
}

#[test]
fn both_spellings_survive_an_upgrade_if_they_agree() {
    let [old, new] = ["0.8", "post-0.8"].map(|name| name.parse::<Release>().unwrap());
    for kind in testkit::SHOP {
        let text = testkit::read(format!("examples/shop/{kind}.yaml"));
        let source = Source::new(&text);
        let [mut both, later] = [old, new].map(|release| {
            let mut document = source.documents().next().unwrap();
            _ = document.respell(release);
            document.to_value().unwrap()
        });
        for (key, value) in later["spec"]["contract"].as_object().unwrap() {
            match key.as_str() {
                "policy" => {
                    both["spec"]["contract"][key]["allowedTriggers"] = value["allowedTriggers"].clone()
                }
                _ => both["spec"]["contract"][key] = value.clone(),
            }
        }
        assert_eq!(
            [old, new].map(|release| found_on(release, both.to_string()).join(", ")),
            ["", ""],
            "{both}"
        );
    }
    hold(&[
        (
            ALL,
            "githubevent",
            json!({"webhookSecretRef": "shop-webhook", "webhook.secretRef.key": "secret"}),
            "",
        ),
        (
            ALL,
            "githubevent",
            json!({"webhookSecretRef": "shop-webhook"}),
            "conflicting-fields webhookSecretRef",
        ),
        (UNTIL_0_8, "package", json!({"name": "other"}), "conflicting-fields name"),
        ("post-0.8", "package", json!({"packageName": "other"}), "conflicting-fields packageName"),
        (
            UNTIL_0_8,
            "build",
            json!({"policy.allowedTriggers": [{"type": "manual"}]}),
            "conflicting-fields policy.allowedTriggers",
        ),
    ]);
}

#[test]
fn without_a_release_the_help_for_its_keys_names_the_flag() {
    for kind in ["package", "build"] {
        let (checker, text) = (Checker::new(), taken(Release::ALL[1], kind).to_string());
        let inputs = [checker.read("input", Source::new(&text), Role::Named)];
        let mut found = checker
            .report(&inputs)
            .entries
            .into_iter()
            .map(|entry| entry.violation)
            .filter(|found| found.rule != Rule::Required)
            .peekable();
        assert!(
            found.peek().is_some() && found.all(|found| found.help.unwrap().contains("--platform")),
            "{kind}"
        );
    }
}

#[test]
fn labels() {
    let (name, missing) =
        ("environment-label metadata.labels[environments.blanketops.dev/name]", json!({NAME_LABEL: REMOVE}));
    hold(
        &["build", "deployment", "package", "gitrepository", "githubevent"]
            .map(|kind| (ALL, kind, missing.clone(), name)),
    );
    let warning = format!("?{name}");
    hold(&["serviceunit", "route", "environment"].map(|kind| (ALL, kind, missing.clone(), &*warning)));
    hold(&[
        (ALL, "domain", missing.clone(), ""),
        (ALL, "deployment", with_repository(json!({TYPE_LABEL: REMOVE})), &name.replace("/name", "/type")),
    ]);

    for release in releases(ALL) {
        let found = |completeness, changes: Value, route: Value| {
            let [environment, route] = [("environment", changes), ("route", route)]
                .map(|(kind, changes)| changed(taken(release, kind), &changes));
            let checker =
                Checker::new().platform(release).completeness(completeness).ignore([Rule::MissingReference]);
            found_by(&checker, format!("{environment}{route}")).join(", ")
        };
        let (unnamed, elsewhere) = (json!({"route": REMOVE}), json!({NAME_LABEL: "other"}));
        assert_eq!(found(Completeness::Partial, json!({}), elsewhere.clone()), name);
        assert_eq!(found(Completeness::Partial, unnamed.clone(), elsewhere.clone()), "");
        assert_eq!(found(Completeness::Complete, unnamed.clone(), elsewhere), name);
        assert_eq!(found(Completeness::Complete, unnamed.clone(), json!({})), "");
        assert!(found(Completeness::Complete, unnamed, missing.clone()).contains("orphan-resource"));
    }
}

#[test]
fn the_repository_that_would_be_deleted_is_named() {
    for (owner, says) in
        [(json!("org"), "`org/shop-rollout-manifests`"), (json!(REMOVE), "`gitOwner` is missing")]
    {
        for release in releases(ALL) {
            let deployment: Deployment = manifest::from_value(&changed(
                taken(release, "deployment"),
                &with_repository(json!({"gitOwner": owner})),
            ))
            .unwrap();
            let found = Validator::new().platform(release).violations(&deployment);
            assert!(
                matches!(&found[..], [only] if only.rule == Rule::DeletesRepository && only.message.contains(says)),
                "{found:?}"
            );
        }
    }
}

#[test]
fn pitfalls() {
    let built = json!({"type": "build", "image": REMOVE, "buildRef": {"name": "b"}});
    hold(&[
        (
            ALL,
            "deployment",
            with_repository(json!({"reconciliationStrategy": "helm", "manifestsRepo.strategy": "helm"})),
            "?platform-pitfall reconciliationStrategy",
        ),
        (ALL, "deployment", json!({"runtime": "knative"}), "?platform-pitfall runtime"),
        (ALL, "deployment", json!({"strategy": "Canary"}), "?platform-pitfall strategy"),
        (ALL, "deployment", json!({"strategy": "BlueGreen"}), "?platform-pitfall strategy"),
        (
            ALL,
            "deployment",
            with_repository(
                json!({"strategy": "Canary", "runtime": "knative", "manifestsRepo.ref": "master"}),
            ),
            "",
        ),
        (ALL, "deployment", json!({"imageAutomation": true}), "?platform-pitfall imageAutomation"),
        (
            ALL,
            "deployment",
            with_repository(json!({"manifestsRepo.ref": "main"})),
            "?platform-pitfall manifestsRepo.ref",
        ),
        (
            ALL,
            "deployment",
            with_repository(json!({"manifestsRepo.path": "overlays/prod"})),
            "?platform-pitfall manifestsRepo.path",
        ),
        (
            UNTIL_0_8,
            "deployment",
            with_repository(json!({"manifestsRepo.cloneSecret": REMOVE})),
            "?platform-pitfall manifestsRepo.cloneSecret",
        ),
        (UNTIL_0_8, "build", json!({"source.cloneSecret": REMOVE}), "?platform-pitfall source.cloneSecret"),
        ("post-0.8", "build", json!({"source.cloneSecret": REMOVE}), ""),
        (
            ALL,
            "build",
            json!({"strategy.kind": "NamespacedBuildStrategy"}),
            "?platform-pitfall strategy.kind",
        ),
        (UNTIL_0_8, "serviceunit", built.clone(), "?platform-pitfall type"),
        ("post-0.8", "serviceunit", built, ""),
        (ALL, "route", json!({"runtime": "kubernetes.io/container-runtime"}), "?platform-pitfall runtime"),
        (ALL, "route", json!({"runtime": "gateway-api"}), "?platform-pitfall runtime"),
        (ALL, "route", json!({"runtime": "knative-service", "path": "/a"}), "?platform-pitfall path"),
        (ALL, "domain", json!({"mtls.enforced": true}), "?platform-pitfall mtls.enforced"),
        (UNTIL_0_8, "package", json!({"enabled": false}), "?platform-pitfall enabled"),
        (UNTIL_0_8, "package", json!({"stateRepo": REMOVE}), "?platform-pitfall stateRepo"),
        (ALL, "gitrepository", json!({"provider": "gitlab"}), "?platform-pitfall provider"),
    ]);
    for release in releases(ALL) {
        let beside_the_route = |kind, changes| {
            found_on(
                release,
                format!("{}{}", taken(release, "route"), changed(taken(release, kind), &changes)),
            )
        };
        assert_eq!(
            beside_the_route("serviceunit", json!({"containerPort": 8080})),
            ["?platform-pitfall serviceUnitRef.name"]
        );
        assert_eq!(
            beside_the_route("route", json!({"/metadata/name": "second", "path": "/a"})),
            ["?platform-pitfall host"]
        );
    }
}

#[test]
fn each_finding_says_what_to_write_and_what_it_rests_on() {
    let build: Build = manifest::from_value(&changed(
        taken(Release::ALL[1], "build"),
        &json!({"timeout": "1m", "source.cloneSecret": REMOVE}),
    ))
    .unwrap();
    let helps: Vec<_> = Validator::new()
        .platform(Release::ALL[1])
        .violations(&build)
        .into_iter()
        .map(|found| found.help.unwrap())
        .collect();
    assert!(helps[0].starts_with("remove it") && helps[0].ends_with("by running the resolver"), "{helps:?}");
    assert!(
        helps[1].starts_with("name a Secret") && helps[1].ends_with("source of 0.8.2, and not run"),
        "{helps:?}"
    );
}

#[test]
fn the_overlay_that_the_controller_writes_need_not_exist() {
    struct Empty;
    impl Commit for Empty {
        fn open(&mut self, _: &str) -> io::Result<Entry> {
            Ok(Entry::Missing)
        }
    }
    let release = Release::ALL[1];
    for (checker, path, errors) in [
        (Checker::new().platform(release), "overlays/dev", 0),
        (Checker::new().platform(release), "other", 1),
        (Checker::new(), "overlays/dev", 1),
    ] {
        let text =
            changed(taken(release, "deployment"), &with_repository(json!({"manifestsRepo.path": path})))
                .to_string();
        let inputs = [checker.read("input", Source::new(&text), Role::Named)];
        let judge =
            |targets: &[Target]| Ok::<_, ()>(targets.iter().map(|target| target.judge(&mut Empty)).collect());
        assert_eq!(checker.report_with_remote(&inputs, judge).unwrap().summary.errors, errors, "{path}");
    }
}

/// The plan of an Environment that names nothing, beside a Build that has its label.
fn plan(release: &str, store: Value) -> SecretsPlan {
    let release = release.parse().unwrap();
    let changes = json!({"/spec/contract": {"secretStore": store, "contract": {"secretStore": store}}});
    let mut set = ResourceSet::for_platform(release, "default");
    set.extend(crate::support::resources(&format!(
        "{}{}",
        changed(taken(release, "environment"), &changes),
        taken(release, "build")
    )));
    set.environments().next().unwrap().secrets()
}

#[test]
fn a_plan_has_the_releases_names() {
    for (release, provider, name, warnings) in [
        ("0.7", "aws", "/blanketops/git/ssh-privatekey", 0),
        ("0.8", "gcp", "blanketops_git_ssh-privatekey", 1),
        ("0.8", "azure", "blanketops--git--ssh-privatekey", 1),
        ("post-0.8", "vault", "blanketops/environments/git/ssh-privatekey", 0),
        ("post-0.8", "gcp", "blanketops_environments_git_ssh-privatekey", 0),
        ("post-0.8", "azure", "blanketops-environments--environments--git--ssh-privatekey", 0),
    ] {
        let plan = plan(release, json!({"provider": provider, "storeName": "ours"}));
        let (first, is_later) =
            (&plan.external_secrets[0].manifest["spec"]["data"][0]["remoteRef"], release == "post-0.8");
        assert_eq!(
            (&*plan.keys[0].remote_name, plan.warnings.len(), plan.keys[0].consumers.len()),
            (name, warnings, 1)
        );
        assert_eq!(
            (first["key"] == name, first["property"] == "value", plan.store == "ours"),
            (true, is_later, is_later)
        );
    }
}

#[test]
fn vault_takes_a_property_and_either_form_of_a_name() {
    for release in ["0.8", "post-0.8"] {
        let plan = plan(release, vault()).with_property("pem");
        assert_eq!(plan.external_secrets[0].manifest["spec"]["data"][0]["remoteRef"]["property"], "pem");
        assert_eq!(
            [
                plan.missing(|name| name.starts_with('/')).count(),
                plan.missing(|name| !name.starts_with('/')).count()
            ],
            [0, 0]
        );
    }
    assert_eq!(plan("0.8", json!({"provider": "aws"})).missing(|name| !name.starts_with('/')).count(), 6);
}
