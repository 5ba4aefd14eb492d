use super::{
    Forbidden, Invariants,
    Test::{Is, Set, Unset},
};
use crate::diagnostic::Rule;

pub static CONTRACT: Invariants = Invariants {
    runtimes: Some(&[
        "kubernetes.io/container-runtime",
        "kubernetes",
        "knative",
        "knative.dev/service-runtime",
    ]),
    ..Invariants::forbid(&[
        Forbidden {
            when: &[Set("reconciliationStrategy"), Unset("manifestsRepo")],
            rule: Rule::ReconciliationStrategy,
            at: "reconciliationStrategy",
            message: "`reconciliationStrategy` is set without `manifestsRepo`",
            help: "add `manifestsRepo`, or remove the strategy to deploy imperatively",
        },
        Forbidden {
            when: &[Set("manifestsRepo"), Unset("reconciliationStrategy")],
            rule: Rule::ReconciliationStrategy,
            at: "reconciliationStrategy",
            message: "`manifestsRepo` needs a `reconciliationStrategy`",
            help: "add `reconciliationStrategy: kustomize` or `helm`",
        },
        Forbidden {
            when: &[
                Is("reconciliationStrategy", &["helm"]),
                Is("manifestsRepo.strategy", &["kustomization", "kustomize"]),
            ],
            rule: Rule::StrategyMismatch,
            at: "manifestsRepo.strategy",
            message: "the repository holds a kustomization, but Helm reconciles it",
            help: "set `reconciliationStrategy: kustomize`, or `strategy: helm` for a chart",
        },
        Forbidden {
            when: &[Is("reconciliationStrategy", &["kustomize"]), Is("manifestsRepo.strategy", &["helm"])],
            rule: Rule::StrategyMismatch,
            at: "manifestsRepo.strategy",
            message: "the repository holds a chart, but kustomize reconciles it",
            help: "set `reconciliationStrategy: helm`, or `strategy: kustomization`",
        },
    ])
};
