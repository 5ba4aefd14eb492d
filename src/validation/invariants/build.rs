use super::{
    Forbidden, Invariants,
    Test::{Is, Set, UnsetOrZero},
};
use crate::diagnostic::Rule;

pub static POLICY: Invariants = Invariants::forbid(&[Forbidden {
    when: &[Set("triggers"), Set("allowedTriggers")],
    rule: Rule::ConflictingFields,
    at: "triggers",
    message: "`triggers` and `allowedTriggers` are both set",
    help: "keep the one that your release of the platform reads, or name that with `--platform` to keep both",
}]);

pub static RETRY: Invariants = Invariants::forbid(&[Forbidden {
    when: &[Is("onFailure", &["true"]), UnsetOrZero("maxAttempts")],
    rule: Rule::RetryAttempts,
    at: "maxAttempts",
    message: "`onFailure` is true, but no attempts are allowed",
    help: "set `maxAttempts` to 1 or more",
}]);
