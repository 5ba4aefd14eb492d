use super::{
    Forbidden, Invariants,
    Test::{Is, Set},
};
use crate::diagnostic::Rule;

pub static CONTRACT: Invariants = Invariants::forbid(&[Forbidden {
    when: &[Is("tlsStrategy", &["platform"]), Set("renewBefore")],
    rule: Rule::RenewBeforeIgnored,
    at: "renewBefore",
    message: "`renewBefore` has no effect with `tlsStrategy: platform`",
    help: "remove it, or use `tlsStrategy: custom`",
}]);
