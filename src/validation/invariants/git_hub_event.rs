use super::{Forbidden, Invariants, Test::Set};
use crate::diagnostic::Rule;

pub static CONTRACT: Invariants = Invariants::forbid(&[Forbidden {
    when: &[Set("webhookSecretRef"), Set("webhook.secretRef")],
    rule: Rule::ConflictingFields,
    at: "webhookSecretRef",
    message: "`webhookSecretRef` and `webhook.secretRef` are both set",
    help: "keep `webhook.secretRef`, which is the one that the platform reads",
}]);
