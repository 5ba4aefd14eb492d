use super::Invariants;

pub static CONTRACT: Invariants = Invariants {
    runtimes: Some(&[
        "kubernetes.io/container-runtime",
        "kubernetes-container",
        "knative-service",
        "gateway-api",
    ]),
    ..Invariants::NONE
};
