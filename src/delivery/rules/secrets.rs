use foldhash::{HashMap, HashMapExt};

use super::{Audit, environments::Composers};
use crate::{
    delivery::{ResourceSummary, secret_request::SecretRequest, summary::EnvironmentFacts},
    diagnostic::{FieldPath, Rule, Violation, text::quoted},
    model::resource::Kind,
};

/// One resource's request for a Secret.
#[derive(Clone, Copy)]
struct Claim<'a> {
    position: usize,
    request: &'a SecretRequest,
    /// The Environment whose store fills the Secret, if that is known.
    store: Option<&'a EnvironmentFacts>,
}

/// The claims on one name with which every later one must agree.
struct Precedent<'a> {
    first: Claim<'a>,
    first_with_store: Option<Claim<'a>>,
}

pub fn conflicts(audit: &mut Audit<'_>, composers: &Composers) {
    // Growing the table would read every name again, from all over the memory.
    let mut precedents = HashMap::with_capacity(audit.set.summaries.len());
    for (position, consumer) in audit.resources() {
        let environment =
            composers[position].and_then(|composer| audit.set.summaries[composer].environment());
        let known_store = environment.filter(|facts| !facts.names_store || !facts.provider.is_empty());
        for request in consumer.secrets.iter().filter(|request| request.is_named_by_consumer()) {
            let claim =
                Claim { position, request, store: known_store.filter(|_| request.content.is_from_store()) };
            let precedent = precedents
                .entry((consumer.id.namespace(), &request.name))
                .or_insert(Precedent { first: claim, first_with_store: None });
            if precedent.first_with_store.is_none() && claim.store.is_some() {
                precedent.first_with_store = Some(claim);
            }

            if precedent.first.request.content != request.content {
                report_conflict(audit, claim, precedent.first, |claim| claim.request.content.describe());
            } else if let Some(earlier) = precedent.first_with_store
                && claim.store.zip(earlier.store).is_some_and(|(ours, theirs)| !same_store(ours, theirs))
            {
                report_conflict(audit, claim, earlier, |claim| {
                    format!(
                        "filled from {}",
                        quoted(&claim.store.map(EnvironmentFacts::store).unwrap_or_default())
                    )
                });
            }
        }
    }
}

fn report_conflict(
    audit: &mut Audit<'_>,
    claim: Claim<'_>,
    earlier: Claim<'_>,
    describe: fn(Claim<'_>) -> String,
) {
    let name = quoted(&claim.request.name);
    let here = describe(claim);
    let there = describe(earlier);
    let message = format!("the Secret {name} is {here} here, but {there} for {}", audit.id(earlier.position));
    let violation = Violation::new(Rule::SecretConflict, claim.request.path(), message)
        .with_help("give one of them another name");
    audit.report(claim.position, violation, Some((earlier.position, earlier.request.path())));
}

fn same_store(a: &EnvironmentFacts, b: &EnvironmentFacts) -> bool {
    (&a.provider, &a.store_name) == (&b.provider, &b.store_name) || a.store() == b.store()
}

pub fn fake_stores(audit: &mut Audit<'_>) {
    let needs_store =
        |member: &ResourceSummary| member.secrets.iter().any(|request| request.content.is_from_store());
    for (position, environment) in audit.of_kind(Kind::Environment) {
        let Some(facts) = environment.environment() else { continue };
        if facts.names_store || !matches!(&*facts.environment_type, "production" | "staging") {
            continue;
        }
        let named = audit.referred_to(position).map(|(_, member)| member);
        if let Some(member) =
            named.chain(audit.set.labelled(&environment.id)).find(|member| needs_store(member))
        {
            let message = format!(
                "this {} Environment has no secret store, but {} needs a secret",
                facts.environment_type, member.id
            );
            let violation =
                Violation::new(Rule::FakeSecretStore, FieldPath::in_contract("environmentType"), message)
                    .with_help("set `contract.secretStore.provider`, or the platform uses its fake store");
            audit.report(position, violation, None);
        }
    }
}
