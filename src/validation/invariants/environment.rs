use super::{
    Forbidden, Invariants,
    Test::{self, IsNot, Set, Unset},
};
use crate::{
    diagnostic::{FieldPath, Rule, Violation},
    model::resource::{Kind, Parts},
};

pub static CONTRACT: Invariants = Invariants::forbid(&[Forbidden {
    when: &[Set("secretStore"), Set("contract.secretStore")],
    rule: Rule::ConflictingFields,
    at: "secretStore",
    message: "`secretStore` and `contract.secretStore` are both set",
    help: "keep the one that your release of the platform reads, or name that with `--platform` to keep both",
}]);

pub static BINDINGS: Invariants = Invariants::forbid(&[Forbidden {
    when: &[Unset("secretStore")],
    rule: Rule::SecretStoreProvider,
    at: "secretStore",
    message: "the inner `contract` needs a `secretStore`",
    help: "add `secretStore` with a `provider`, or remove the inner `contract`",
}]);

macro_rules! block_of_another_provider {
    ($provider:literal) => {
        Forbidden {
            when: &[Set($provider), IsNot("provider", $provider)],
            rule: Rule::ConflictingFields,
            at: $provider,
            message: concat!("the `", $provider, "` block is for another provider"),
            help: concat!("remove it, or set `provider: ", $provider, "`"),
        }
    };
}

pub static SECRET_STORE: Invariants = Invariants::forbid(&[
    Forbidden {
        when: &[Unset("provider")],
        rule: Rule::SecretStoreProvider,
        at: "provider",
        message: "a `secretStore` needs a `provider`",
        help: "name the backend that holds the secrets, such as `provider: vault`",
    },
    block_of_another_provider!("vault"),
    block_of_another_provider!("aws"),
    block_of_another_provider!("gcp"),
    block_of_another_provider!("azure"),
]);

/// Holds for a manifest only: a value in memory may be a controller's, and the API server drops an applied status.
pub static PHASE_SET_BY_HAND: Forbidden = Forbidden {
    when: &[Set("status.phase"), Unset("metadata.uid"), Unset("metadata.resourceVersion")],
    rule: Rule::PhaseSetByHand,
    at: "status.phase",
    message: "an Environment's phase is never set by hand",
    help: "remove `status`: the phase is derived from the members",
};

pub fn phase_set_by_hand(resource: Parts<'_>) -> Option<Violation> {
    let Forbidden { when, rule, at, message, help } = PHASE_SET_BY_HAND;
    let holds = |test: &Test| match *test {
        // A phase that this release does not know was written by hand all the same.
        Set(path) => resource.view().at(path).is_set(),
        _ => test.holds(resource.view()) && !resource.unread.covers(&FieldPath::dotted(test.path())),
    };
    (resource.of_type.kind == Kind::Environment && when.iter().all(holds))
        .then(|| Violation::new(rule, FieldPath::dotted(at), message).with_help(help))
}
