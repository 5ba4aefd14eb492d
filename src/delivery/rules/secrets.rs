use foldhash::HashMap;

use super::{Audit, environments::Composers};
use crate::{
    delivery::{
        Summary,
        secret_request::{Content, SecretRequest},
        summary::{EnvironmentFacts, contract_path},
    },
    diagnostic::{Rule, Violation, text::quoted},
    model::resource::Kind,
};

/// The first request for a name, and the first whose store is known.
struct Claim<'a> {
    first: (usize, &'a SecretRequest),
    stored: Option<(usize, &'a SecretRequest, &'a EnvironmentFacts)>,
}

pub fn conflicts(audit: &mut Audit<'_>, composers: &Composers) {
    let mut claims = HashMap::default();
    for (position, consumer) in audit.resources() {
        let environment =
            composers[position].and_then(|composer| audit.set.summaries[composer].environment());
        let environment = environment.filter(|facts| !facts.names_store || !facts.provider.is_empty());
        // Crossplane's Secret is the whole cluster's, and no consumer chooses its name.
        for request in consumer.secrets.iter().filter(|request| request.content != Content::CrossplaneToken) {
            let new_claim = Claim { first: (position, request), stored: None };
            let claim = claims.entry((consumer.id.namespace(), &request.name)).or_insert(new_claim);
            let stored = environment
                .filter(|_| request.content.is_from_store())
                .map(|facts| (position, request, facts));
            claim.stored = claim.stored.or(stored);
            let (earlier, earlier_request, theirs, ours) = match (claim.first, claim.stored, stored) {
                ((first, theirs), ..) if theirs.content != request.content => {
                    (first, theirs, theirs.content.describe(), request.content.describe())
                }
                (_, Some((first, earlier_request, theirs)), Some((_, _, ours)))
                    if !same_store(theirs, ours) =>
                {
                    let from = |facts: &EnvironmentFacts| format!("filled from {}", quoted(&facts.store()));
                    (first, earlier_request, from(theirs), from(ours))
                }
                _ => continue,
            };
            let message = format!(
                "the Secret {} is {ours} here, but {theirs} for {}",
                quoted(&request.name),
                audit.id(earlier)
            );
            let violation = Violation::new(Rule::SecretConflict, request.path(), message)
                .with_help("give one of them another name");
            audit.report(position, violation, Some((earlier, earlier_request.path())));
        }
    }
}

fn same_store(a: &EnvironmentFacts, b: &EnvironmentFacts) -> bool {
    (&a.provider, &a.store_name) == (&b.provider, &b.store_name) || a.store() == b.store()
}

pub fn fake_stores(audit: &mut Audit<'_>) {
    let needs_store = |member: &Summary| member.secrets.iter().any(|request| request.content.is_from_store());
    for (position, environment) in audit.of_kind(Kind::Environment) {
        let Some(facts) = environment.environment() else { continue };
        if facts.names_store || !matches!(&*facts.environment_type, "production" | "staging") {
            continue;
        }
        let mut members = environment.references.iter().filter_map(|member| audit.set.find(&member.target));
        if let Some((_, member)) = members.find(|(_, member)| needs_store(member)) {
            let message = format!(
                "this {} Environment has no secret store, but {} needs a secret",
                facts.environment_type, member.id
            );
            let violation = Violation::new(Rule::FakeSecretStore, contract_path("environmentType"), message)
                .with_help("set `contract.secretStore.provider`, or the platform uses its fake store");
            audit.report(position, violation, None);
        }
    }
}
