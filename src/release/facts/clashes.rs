//! The pitfalls that show only in the objects which the controller generates. None of this was run.

use super::{State, pitfalls::pitfall};
use crate::{
    model::resource::Kind::{Deployment, Domain, GitHubEvent, GitRepository, Route, ServiceUnit},
    release::table::{
        Between, Fact, FactPlace,
        When::{Has, InSet, Is, IsNotTheName, LongerThan, NameBeginsWithADigit, NameIsNoLabel, Set, Unless},
    },
};

const fn of_name(name: &'static str, state: State, outcome: &'static str, instead: &'static str) -> Fact {
    Fact { at: FactPlace::Name, ..pitfall(name, state, outcome, instead) }
}

pub const ALWAYS: &[Fact] = &[
    of_name(
        "unit-name-is-no-service-name",
        State(&[ServiceUnit], "", &[NameIsNoLabel]),
        "a unit's Service has the unit's name, and is refused if that has a dot or more than 63 characters",
        "give the unit a shorter name without dots",
    ),
    of_name(
        "unit-name-begins-with-digit",
        State(&[ServiceUnit], "", &[NameBeginsWithADigit]),
        "a unit's Service has the unit's name, and is refused before Kubernetes 1.36 if that begins with a digit",
        "begin the name with a letter",
    ),
    pitfall(
        "wildcard-route-host",
        State(&[Route], "host", &[Has("host", '*'), Unless("enabled", "false")]),
        "a Route's Ingress or DomainMapping is named after its host, and is refused if that has a `*`",
        "write a Route for each host",
    ),
    pitfall(
        "long-route-host",
        State(
            &[Route],
            "host",
            &[LongerThan("host", 223), Is("runtime", "kubernetes-container"), Unless("enabled", "false")],
        ),
        "a Route's Ingress is named after its host, and is refused if that has more than 223 characters",
        "use a shorter host",
    ),
    pitfall(
        "wildcard-domain-host",
        State(&[Domain], "host", &[Has("host", '*')]),
        "a Domain's ClusterDomainClaim is named after its host, and is refused if that has a `*`",
        "write a Domain for each host",
    ),
    pitfall(
        "long-domain-host",
        State(&[Domain], "host", &[LongerThan("host", 237), Is("tlsStrategy", "custom")]),
        "a Domain's Certificate is named after its host, and is refused if that has more than 237 characters",
        "use a shorter host",
    ),
    pitfall(
        "routes-share-an-ingress",
        State(&[Route], "host", &[InSet(Between::SharedIngress)]),
        "two Routes of a namespace overwrite one Ingress if their hosts differ only in dots and dashes",
        "change one of the hosts",
    ),
    pitfall(
        "domains-share-a-claim",
        State(&[Domain], "host", &[InSet(Between::SharedClaim)]),
        "Domains in two namespaces with one host fight over one ClusterDomainClaim",
        "give each namespace its own host",
    ),
    pitfall(
        "tls-without-certificate",
        State(&[Route], "host", &[InSet(Between::NoCertificate)]),
        "only the Certificate of a `custom` Domain makes the Secret of a Route with TLS, so without one only a default certificate can serve",
        "add a Domain for the host with `tlsStrategy: custom`, or write `tlsEnabled: false`",
    ),
    pitfall(
        "unit-not-deployed",
        State(&[Route], "serviceUnitRef.name", &[InSet(Between::UnitNotDeployed)]),
        "a Route points at no Service unless a Deployment lists its unit",
        "add the unit to the `serviceUnits` of a Deployment",
    ),
    pitfall(
        "unit-in-two-deployments",
        State(&[Deployment], "serviceUnits", &[InSet(Between::SharedUnit)]),
        "two Deployments that list one unit share its Deployment and its Service, and removing either deletes those",
        "list each unit in one Deployment",
    ),
    of_name(
        "repositories-share-a-name",
        State(&[GitRepository], "", &[InSet(Between::SharedRepository)]),
        "GitRepositories in two namespaces with one name share one Repository",
        "keep one GitRepository for each repository in the whole cluster",
    ),
    pitfall(
        "events-share-a-source",
        State(&[GitHubEvent], "repository", &[InSet(Between::SharedEventSource)]),
        "all GitHubEvents of a cluster overwrite one EventSource, so only one `repository` and `eventType` is heard",
        "keep one GitHubEvent in the cluster, or make them agree",
    ),
];

pub const UNTIL_0_8: &[Fact] = &[of_name(
    "webhook-on-another-repository",
    State(&[GitRepository], "", &[Set("webhooks"), IsNotTheName("repository.name")]),
    "the RepositoryWebhook goes to the repository that has the GitRepository's own name, so with another `repository.name` the webhook is on the wrong one",
    "name the GitRepository after its repository",
)];
