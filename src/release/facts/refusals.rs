//! What a resolver refuses, though the contract allows it.

use super::{READ, State, fact};
use crate::{
    diagnostic::Rule,
    model::resource::Kind::{
        self, Build, Deployment, Domain, Environment, GitHubEvent, GitRepository, Package,
    },
    release::table::{
        Evidence, Fact, FactPlace,
        When::{Blank, Is, Null, Present, Set, Unset, VersionIsNot},
    },
};

const fn refuses(state: State, outcome: &'static str, instead: &'static str) -> Fact {
    fact(Rule::PlatformRefuses, Evidence::Run, state, outcome, instead)
}

/// The contract takes such a value for unset, and the resolver does not.
macro_rules! must_not_be {
    ($test:ident, $what:literal, $kind:ident, $path:literal) => {
        refuses(
            State(&[$kind], $path, &[$test($path)]),
            concat!("`", $path, "` is ", $what, ", so the ", stringify!($kind), " is refused"),
            "give it a value, or remove the key",
        )
    };
}

pub const ALWAYS: &[Fact] = &[
    Fact {
        pitfall: None,
        kinds: Kind::ALL,
        rule: Rule::PlatformRefuses,
        severity: None,
        at: FactPlace::ApiVersion,
        when: &[VersionIsNot("v1alpha1")],
        stops: true,
        evidence: Evidence::Read("the platform's CRDs"),
        outcome: "only `v1alpha1` is served, so the API server refuses any other version",
        instead: "write `v1alpha1`, as `blanketops convert --platform` does",
    },
    must_not_be!(Blank, "there but blank", Build, "source.cloneSecret"),
    refuses(
        State(&[Build], "strategy.kind", &[Is("strategy.kind", "")]),
        "`strategy.kind` is an empty string, so the Build is refused",
        "write `kind: ClusterBuildStrategy`, or remove the key",
    ),
    refuses(
        State(&[Deployment], "strategy", &[Unset("strategy")]),
        "`strategy` has no default there, so a Deployment without one is refused",
        "write `strategy: Rolling`",
    ),
    refuses(
        State(&[Deployment], "runtime", &[Is("runtime", "knative.dev/service-runtime")]),
        "the runtime `knative.dev/service-runtime` is unknown there, so the Deployment is refused",
        "write `runtime: knative`",
    ),
    must_not_be!(Blank, "there but blank", Deployment, "gitOwner"),
    must_not_be!(Blank, "there but blank", Deployment, "manifestsRepo.cloneSecret"),
    refuses(
        State(
            &[Deployment],
            "reconciliationStrategy",
            &[Present("reconciliationStrategy"), Unset("manifestsRepo")],
        ),
        "a Deployment with the key `reconciliationStrategy`, even a blank one, is refused without `manifestsRepo`",
        "remove the key, or add `manifestsRepo`",
    ),
    refuses(
        State(&[Environment], "version", &[Unset("version")]),
        "an Environment without a `version` is refused",
        "add `version`, with the application's version",
    ),
    refuses(
        State(&[GitRepository], "hookUrl", &[Unset("hookUrl")]),
        "a GitRepository without a `hookUrl` is refused",
        "add `hookUrl`, with the URL that is to get the webhooks",
    ),
    must_not_be!(Null, "`null`", GitHubEvent, "webhook"),
    must_not_be!(Null, "`null`", GitHubEvent, "webhook.secretRef"),
    must_not_be!(Null, "`null`", Domain, "mtls"),
];

/// All three required keys have the same words, and so give one finding.
macro_rules! package_lacks {
    ($read:literal, has $written:literal, $outcome:expr) => {
        refuses(
            State(&[Package], $written, &[Set($written), Unset($read)]),
            $outcome,
            "rename the keys, as `blanketops convert --platform` does, or write both spellings",
        )
    };
}

const OLD_KEYS: &str = "a Package is refused without `packageName`, `packageVersion` and `packageRepository`";
const NEW_KEYS: &str = "a Package is refused without `name`, `version` and `repository`";

pub const UNTIL_0_8: &[Fact] = &[
    refuses(
        State(
            &[Environment],
            "contract.secretStore.vault",
            &[Is("contract.secretStore.provider", "vault"), Unset("contract.secretStore.vault")],
        ),
        "an Environment with the provider `vault` is refused without a `vault` block",
        "add `vault`, with its `address`, `path` and `role`",
    ),
    Fact { evidence: READ, ..must_not_be!(Null, "`null`", Package, "packageMaintainers") },
    Fact { evidence: READ, ..must_not_be!(Null, "`null`", Package, "stateRepo") },
    package_lacks!("packageName", has "name", OLD_KEYS),
    package_lacks!("packageVersion", has "version", OLD_KEYS),
    package_lacks!("packageRepository", has "repository", OLD_KEYS),
];

macro_rules! provider_needs_its_block {
    ($provider:literal, $needs:literal) => {
        refuses(
            State(
                &[Environment],
                concat!("secretStore.", $provider),
                &[Is("secretStore.provider", $provider), Unset(concat!("secretStore.", $provider))],
            ),
            concat!(
                "an Environment with the provider `",
                $provider,
                "` is refused without the block of that name"
            ),
            concat!("add `", $provider, "`, with its ", $needs),
        )
    };
}

pub const AFTER_0_8: &[Fact] = &[
    refuses(
        State(&[Environment], "secretStore", &[Unset("secretStore")]),
        "an Environment is refused without a `secretStore` directly in `spec.contract`",
        "write the store there, or move it as `blanketops convert --platform` does",
    ),
    provider_needs_its_block!("aws", "`region`"),
    provider_needs_its_block!("gcp", "`projectId`"),
    provider_needs_its_block!("azure", "`vaultUrl`"),
    provider_needs_its_block!("vault", "`address`, `path` and `role`"),
    package_lacks!("name", has "packageName", NEW_KEYS),
    package_lacks!("version", has "packageVersion", NEW_KEYS),
    package_lacks!("repository", has "packageRepository", NEW_KEYS),
    refuses(
        State(&[Package], "repository.ref", &[Set("repository"), Unset("repository.ref")]),
        "a Package without `repository.ref` is refused",
        "add `ref`, with the branch, tag or commit to use",
    ),
    must_not_be!(Null, "`null`", Package, "maintainers"),
    must_not_be!(Null, "`null`", Package, "stateRepository"),
];
