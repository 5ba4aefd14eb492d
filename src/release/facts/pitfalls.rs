//! What a resolver takes, and the controller then does badly or not at all. None of this was run.

use super::{READ, State, fact};
use crate::{
    diagnostic::Rule,
    model::resource::Kind::{Build, Deployment, Domain, GitRepository, Package, Route, ServiceUnit},
    release::table::{
        Between, Fact,
        When::{Absent, InSet, Is, IsNot, IsNotTheOverlay, Set, Unset},
    },
};

pub(super) const fn pitfall(
    name: &'static str,
    state: State,
    outcome: &'static str,
    instead: &'static str,
) -> Fact {
    Fact { pitfall: Some(name), ..fact(Rule::PlatformPitfall, READ, state, outcome, instead) }
}

const fn fails(name: &'static str, state: State, outcome: &'static str, instead: &'static str) -> Fact {
    Fact { stops: true, ..pitfall(name, state, outcome, instead) }
}

pub const ALWAYS: &[Fact] = &[
    fails(
        "helm-not-implemented",
        State(&[Deployment], "reconciliationStrategy", &[Is("reconciliationStrategy", "helm")]),
        "`helm` is not implemented, so the Deployment fails",
        "use `kustomize`, or remove `manifestsRepo` to deploy imperatively",
    ),
    fails(
        "knative-not-implemented",
        State(&[Deployment], "runtime", &[Is("runtime", "knative"), Unset("manifestsRepo")]),
        "`knative` is not implemented without `manifestsRepo`, so the Deployment fails",
        "write `runtime: kubernetes`, or add `manifestsRepo`",
    ),
    fails(
        "canary-not-implemented",
        State(&[Deployment], "strategy", &[Is("strategy", "Canary"), Unset("manifestsRepo")]),
        "`Canary` is not implemented without `manifestsRepo`, so the Deployment fails",
        "write `strategy: Rolling`",
    ),
    pitfall(
        "blue-green-is-rolling",
        State(&[Deployment], "strategy", &[Is("strategy", "BlueGreen"), Unset("manifestsRepo")]),
        "`BlueGreen` acts as `Rolling` without `manifestsRepo`",
        "write `strategy: Rolling`, which is what happens",
    ),
    pitfall(
        "image-automation-has-no-effect",
        State(&[Deployment], "imageAutomation", &[Is("imageAutomation", "true")]),
        "`imageAutomation` has no effect, so no new image is rolled out by it",
        "remove it, and change the image yourself",
    ),
    pitfall(
        "manifests-ref-dropped",
        State(&[Deployment], "manifestsRepo.ref", &[IsNot("manifestsRepo.ref", "master")]),
        "`manifestsRepo.ref` is dropped, and Flux follows `master`",
        "write `ref: master`, and keep the manifests on that branch",
    ),
    pitfall(
        "overlay-path-differs",
        State(
            &[Deployment],
            "manifestsRepo.path",
            &[Is("reconciliationStrategy", "kustomize"), IsNotTheOverlay("manifestsRepo.path")],
        ),
        "the controller writes to `overlays/{type}`, after the type label, but Flux reads another `path`",
        "write `path: overlays/{type}`",
    ),
    pitfall(
        "namespaced-strategy",
        State(&[Build], "strategy.kind", &[Is("strategy.kind", "NamespacedBuildStrategy")]),
        "a `NamespacedBuildStrategy` is taken for the cluster's strategy of that name",
        "install the strategy for the cluster, and write `kind: ClusterBuildStrategy`",
    ),
    fails(
        "container-runtime-has-no-backend",
        State(&[Route], "runtime", &[Is("runtime", "kubernetes.io/container-runtime")]),
        "the runtime `kubernetes.io/container-runtime` has no backend for Routes, so the Route fails",
        "write `runtime: kubernetes-container`",
    ),
    fails(
        "gateway-api-has-no-backend",
        State(&[Route], "runtime", &[Is("runtime", "gateway-api")]),
        "the runtime `gateway-api` has no backend, so the Route fails",
        "write `runtime: kubernetes-container` or `knative-service`",
    ),
    pitfall(
        "ingress-targets-port-80",
        State(&[Route], "serviceUnitRef.name", &[InSet(Between::UnitOnAnotherPort)]),
        "the Ingress of a `kubernetes-container` Route targets port 80, whatever its unit's port is",
        "let the unit listen on port 80",
    ),
    pitfall(
        "routes-share-a-host",
        State(&[Route], "host", &[InSet(Between::SharedHost)]),
        "two Routes with one host in a namespace overwrite one Ingress",
        "give each Route its own host",
    ),
    pitfall(
        "knative-ignores-path",
        State(&[Route], "path", &[Is("runtime", "knative-service"), IsNot("path", "/")]),
        "a `knative-service` Route does not use its `path`",
        "remove `path`, and give the unit a host of its own",
    ),
    pitfall(
        "mtls-not-enforced",
        State(&[Domain], "mtls.enforced", &[Is("mtls.enforced", "true")]),
        "nothing enforces `mtls.enforced`, so clients need no certificate",
        "enforce client certificates in your ingress or mesh, and remove this",
    ),
    pitfall(
        "provider-taken-for-github",
        State(&[GitRepository], "provider", &[IsNot("provider", "github")]),
        "every `provider` is taken for GitHub",
        "use a repository on GitHub, with `provider: github`",
    ),
];

pub const UNTIL_0_8: &[Fact] = &[
    pitfall(
        "build-without-clone-secret",
        State(&[Build], "source.cloneSecret", &[Set("source"), Absent("source.cloneSecret")]),
        "a Build without `source.cloneSecret` gets an ExternalSecret with an empty name",
        "name a Secret, even for a public repository",
    ),
    pitfall(
        "manifests-without-clone-secret",
        State(
            &[Deployment],
            "manifestsRepo.cloneSecret",
            &[Set("manifestsRepo"), Absent("manifestsRepo.cloneSecret")],
        ),
        "a `manifestsRepo` without `cloneSecret` gets an ExternalSecret with an empty name",
        "name a Secret, even for a public repository",
    ),
    pitfall(
        "built-unit-gets-no-image",
        State(&[ServiceUnit], "type", &[Is("type", "build")]),
        "a unit of `type: build` never gets an image, until the controller 0.6.3",
        "write `type: static`, with the `image` that the Build pushes",
    ),
    fails(
        "disabled-package-fails",
        State(&[Package], "enabled", &[Is("enabled", "false")]),
        "a Package with `enabled: false` fails",
        "remove the Package from the Environment instead",
    ),
    fails(
        "package-without-state-repo",
        State(&[Package], "stateRepo", &[Set("packageName"), Unset("stateRepo")]),
        "a Package without `stateRepo` fails",
        "add `stateRepo`",
    ),
];
