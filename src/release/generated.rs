//! The objects that the controller generates for each resource. All of this was read in the source of 0.8.2, and not run.
//!
//! Paths begin at `spec.contract`, in the contract's spelling. In a name, `{name}` and `{namespace}` are the resource's,
//! `{unit}` is each of a Deployment's units, `{dashed}` is the host with dashes for dots, and any other is a field.

use self::Input::{Events, Field, Namespace, OfUnit, TurningOn};
use super::table::When::{self, Is, Set, Unset};
use crate::model::resource::Kind::{
    self, Build, Deployment, Domain, GitHubEvent, GitRepository, Package, Route,
};

/// One object of one kind of resource.
#[derive(Clone, Copy, Debug)]
pub struct Generates {
    pub source: Kind,
    pub when: &'static [When],
    pub kind: &'static str,
    /// It is `*` where the source does not show it.
    pub name: &'static str,
    pub home: Home,
    pub inputs: &'static [Input],
    pub end: End,
    /// What makes it, if that is not the resource's own resolver.
    pub via: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    OwnNamespace,
    Namespace(&'static str),
    /// It is cluster-wide, or outside the cluster.
    Nowhere,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Field(&'static str),
    /// A field of the unit that the object is named after.
    OfUnit(&'static str),
    /// A switch that is never taken back.
    TurningOn(&'static str),
    Namespace,
    /// Those of all its `webhooks`.
    Events,
}

/// What becomes of an object that is no longer generated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Left,
    DeletedWithItsResource,
    /// Also when its resource has `enabled: false`.
    DeletedOrDisabled,
    /// As soon as its `when` fails. It is left when its resource is removed.
    DeletedWhenDropped,
    /// A run: a new input makes another, and all go with their resource.
    OneOfMany,
}

/// What a plan says once, if it has an effect on one of these objects or sources.
pub struct Caveat {
    pub about: About,
    pub text: &'static str,
}

pub enum About {
    /// Any object of these kinds is left.
    Leaving(&'static [&'static str]),
    /// Any is created or updated.
    Writing(&'static str),
    /// An object is updated because a unit has changed.
    ChangedUnit,
    /// An object of a resource of this kind is created, deleted or left. One that is updated is known to exist.
    LifeOf(Kind),
    /// The release does nothing for resources of this kind, so none of their effects is listed.
    Idle(Kind),
    Anything,
}

const fn object(source: Kind, kind: &'static str, name: &'static str, inputs: &'static [Input]) -> Generates {
    Generates {
        source,
        when: &[],
        kind,
        name,
        home: Home::OwnNamespace,
        inputs,
        end: End::DeletedWithItsResource,
        via: None,
    }
}

/// Made once for all resources of its kind, and never deleted.
const fn shared(source: Kind, kind: &'static str, name: &'static str, home: Home) -> Generates {
    Generates { home, end: End::Left, via: Some("shared"), ..object(source, kind, name, &[]) }
}

const ARGO_EVENTS: Home = Home::Namespace("argo-events");
const DIRECT: &[When] = &[Unset("manifestsRepo")];
const BY_FLUX: &[When] = &[Set("manifestsRepo")];
const CUSTOM: &[When] = &[Is("tlsStrategy", "custom")];
const WORKLOAD: Generates =
    object(Deployment, "Deployment", "{unit}", &[OfUnit("image"), OfUnit("size"), OfUnit("containerPort")]);
const SERVICE: Generates = object(Deployment, "Service", "{unit}", &[OfUnit("containerPort")]);
const REPOSITORY: Generates = Generates {
    home: Home::Nowhere,
    end: End::Left,
    ..object(GitRepository, "Repository", "{name}", &[Field("provider"), Field("repository.name")])
};
const APP: Generates = object(Package, "App", "{name}", &[Field("repository.url")]);
const WEBHOOK: Generates = Generates {
    when: &[Set("webhooks")],
    kind: "RepositoryWebhook",
    name: "{name}-webhook",
    inputs: &[Field("provider"), Events, Namespace],
    ..REPOSITORY
};

macro_rules! inputs_of_a_build {
    ($($more:literal),*) => {
        &[
            Field("image"),
            Field("strategy.name"),
            Field("source.url"),
            Field("source.revision"),
            Field("source.contextDir"),
            Field("source.cloneSecret"),
            Field("serviceAccount.secret"),
            $(Field($more)),*
        ]
    };
}

/// The Secrets and ExternalSecrets are not here, since a secrets plan knows those.
pub const ALWAYS: &[Generates] = &[
    object(Build, "Build", "{name}", inputs_of_a_build!()),
    Generates {
        end: End::OneOfMany,
        ..object(
            Build,
            "BuildRun",
            "{name}-*",
            inputs_of_a_build!("serviceAccount.name", "policy.retry", "githubEvent"),
        )
    },
    Generates {
        when: &[Set("serviceAccount.name")],
        via: Some("controller"),
        ..object(Build, "ServiceAccount", "{serviceAccount.name}", &[])
    },
    Generates {
        when: &[Unset("serviceAccount.name")],
        via: Some("controller"),
        ..object(Build, "ServiceAccount", "{name}-build", &[])
    },
    Generates { when: DIRECT, ..WORKLOAD },
    Generates { when: DIRECT, ..SERVICE },
    Generates { when: BY_FLUX, via: Some("flux"), ..WORKLOAD },
    Generates { when: BY_FLUX, via: Some("flux"), ..SERVICE },
    Generates {
        when: BY_FLUX,
        ..object(Deployment, "GitRepository", "{name}-source", &[Field("manifestsRepo.url")])
    },
    Generates {
        when: BY_FLUX,
        ..object(Deployment, "Kustomization", "{name}-kustomize", &[Field("manifestsRepo.path")])
    },
    Generates {
        when: BY_FLUX,
        home: Home::Nowhere,
        via: Some("controller"),
        ..object(Deployment, "GitHub repository", "{gitOwner}/{name}-manifests", &[])
    },
    Generates {
        when: &[Is("runtime", "kubernetes-container")],
        end: End::DeletedOrDisabled,
        ..object(
            Route,
            "Ingress",
            "blanketops--environment-route-{dashed}",
            &[Field("host"), Field("path"), Field("serviceUnitRef"), TurningOn("tlsEnabled")],
        )
    },
    Generates {
        when: &[Is("runtime", "knative-service")],
        end: End::DeletedOrDisabled,
        ..object(Route, "DomainMapping", "{host}", &[Field("serviceUnitRef"), Field("tlsEnabled")])
    },
    Generates { home: Home::Nowhere, ..object(Domain, "ClusterDomainClaim", "{host}", &[Namespace]) },
    Generates {
        when: CUSTOM,
        ..object(Domain, "Certificate", "blanketops-cert-{dashed}", &[Field("host"), Field("renewBefore")])
    },
    Generates {
        when: CUSTOM,
        ..shared(Domain, "Issuer", "blanketops-http01-{namespace}", Home::OwnNamespace)
    },
    REPOSITORY,
    Generates { kind: "GitHub repository", via: Some("crossplane"), ..REPOSITORY },
    shared(GitRepository, "ProviderConfig", "*", Home::Nowhere),
    Generates {
        home: ARGO_EVENTS,
        end: End::Left,
        ..object(GitHubEvent, "EventSource", "github", &[Field("repository"), Field("eventType")])
    },
    Generates {
        home: ARGO_EVENTS,
        end: End::Left,
        ..object(GitHubEvent, "Sensor", "github-sensor-{name}", &[Field("eventType")])
    },
    shared(GitHubEvent, "EventBus", "*", ARGO_EVENTS),
    shared(GitHubEvent, "ServiceAccount", "*", ARGO_EVENTS),
    shared(GitHubEvent, "Role", "*", ARGO_EVENTS),
    shared(GitHubEvent, "RoleBinding", "*", ARGO_EVENTS),
];

pub const UNTIL_0_8: &[Generates] = &[Generates { end: End::Left, ..APP }, WEBHOOK];
pub const AFTER_0_8: &[Generates] = &[APP, Generates { end: End::DeletedWhenDropped, ..WEBHOOK }];

pub const CAVEATS_ALWAYS: &[Caveat] = &[Caveat {
    about: About::Leaving(&["Repository", "RepositoryWebhook", "Sensor"]),
    text: "The library can delete a Repository, a RepositoryWebhook and a Sensor, but no known controller asks it to.",
}];

pub const CAVEATS_UNTIL_0_8: &[Caveat] = &[
    Caveat {
        about: About::ChangedUnit,
        text: "A changed unit takes effect only when its Deployment is next reconciled.",
    },
    Caveat {
        about: About::LifeOf(Deployment),
        text: "By the controller's changelog, Deployments first reconcile and first remove their workloads in 0.6.3, so an earlier image may do none of that.",
    },
    Caveat {
        about: About::Writing("RepositoryWebhook"),
        text: "A RepositoryWebhook reads the Secret `hookurl`, which nothing creates.",
    },
];

pub const CAVEATS_IN_0_7: &[Caveat] = &[
    Caveat { about: About::Idle(Route), text: "Routes have no effects until the controller 0.5.0." },
    Caveat { about: About::Idle(Domain), text: "Domains have no effects until the controller 0.6.0." },
];

pub const CAVEATS_AFTER_0_8: &[Caveat] = &[Caveat {
    about: About::Anything,
    text: "After 0.8, removing a Package deletes its App, and emptying `webhooks` deletes the RepositoryWebhook. Other effects are taken from 0.8.",
}];
