//! The rule table. `explain`, SARIF and the rule reference are made from it.

use super::{Row, Scope};
use crate::diagnostic::Severity;

macro_rules! rules {
    ($($rule:ident = ($name:literal, $severity:ident, $scope:ident, $summary:literal, $reason:literal),)*) => {
        /// Something that can be wrong with a manifest, a resource or a set of them.
        ///
        /// ```
        /// use blanketops_contract::{Rule, Severity};
        ///
        /// let rule: Rule = "route-conflict".parse()?;
        /// assert_eq!((rule, rule.severity()), (Rule::RouteConflict, Severity::Error));
        /// # Ok::<(), Box<dyn std::error::Error>>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("`", $name, "`: ", $summary)] $rule,)*
            /// A [rule of the user's](crate::check::CustomRule), which [`Violation::rule_name`](crate::Violation::rule_name) names.
            Custom,
        }

        impl Rule {
            /// Every built-in rule.
            pub const ALL: &[Self] = &[$(Self::$rule,)*];

            pub(super) fn row(self) -> &'static Row {
                match self {$(
                    Self::$rule => &Row {
                        name: $name,
                        severity: Severity::$severity,
                        scope: Scope::$scope,
                        summary: $summary,
                        reason: $reason,
                        example: include_str!(concat!("examples/", $name, ".diff")),
                    },
                )*
                    Self::Custom => &Row {
                        name: "custom",
                        severity: Severity::Error,
                        scope: Scope::Resource,
                        summary: "A resource breaks a rule of the user's.",
                        reason: "Its author gives the reason.",
                        example: "",
                    },
                }
            }
        }
    };
}

rules! {
    Syntax = ("syntax", Error, Reading,
        "A document is not YAML or JSON, or kubectl would read it otherwise.",
        "kubectl stops at it, leaves it out or sends other values, so nothing in it can be checked. \
         The documents after it still are."),
    Encoding = ("encoding", Error, Reading,
        "A document is neither UTF-8 nor UTF-16 with a byte order mark.",
        "Any guess at another encoding could change a name or a value unnoticed."),
    Limit = ("limit", Error, Reading,
        "An input is too large, too deep or too dense to read, or has more findings than a report lists.",
        "No real manifest comes near these limits, and reading on could take all the machine's memory."),
    DuplicateKey = ("duplicate-key", Error, Reading,
        "A mapping has the same key twice.",
        "Only the last value counts. Two resources without a `---` between them look like this too."),
    WrongType = ("wrong-type", Error, Reading,
        "A value is of another type than its field.",
        "YAML reads an unquoted `no` as a boolean and `1.10` as the number 1.1, and a controller cannot use those."),
    UnknownField = ("unknown-field", Error, Reading,
        "A key is not a field of this kind and version. In a strata manifest this is a warning.",
        "A controller ignores a misspelled or misplaced key, so the setting has no effect."),
    UnknownKind = ("unknown-kind", Error, Reading,
        "A document is meant for this contract, but its `kind` or `apiVersion` is wrong.",
        "The API server refuses it, and skipping it as another tool's kind would pass a file that was not read."),
    UnknownStatus = ("unknown-status", Warning, Resource,
        "A status has a key or a value that this release does not know.",
        "A newer controller may have written it. An unknown phase counts as Pending."),
    Required = ("required", Error, Resource,
        "A required field is missing or empty.",
        "The controller has no default for it. `null`, an empty string and an empty list all count as missing."),
    UnsupportedValue = ("unsupported-value", Error, Resource,
        "A value is not one of those that its field lists.",
        "Values are case-sensitive, and a controller may take an unknown one for its default."),
    InvalidFormat = ("invalid-format", Error, Resource,
        "A string does not have its field's format.",
        "Kubernetes, git or the registry would refuse it later, far from its cause."),
    OutOfRange = ("out-of-range", Error, Resource,
        "A number is too small or too large, or a string or list is too long.",
        "Such a number cannot work, and bounded lengths keep the API server's rules within their cost budget."),
    DuplicateEntry = ("duplicate-entry", Error, Resource,
        "A list names the same thing twice.",
        "The second entry does nothing, and usually stands where another name was meant."),
    DeprecatedField = ("deprecated-field", Warning, Resource,
        "A field is deprecated.",
        "`v1` lacks it. A release of the platform may still read only the deprecated field, so check with \
         `--platform` before you move it."),
    ReconciliationStrategy = ("reconciliation-strategy", Error, Resource,
        "A Deployment has only one of `reconciliationStrategy` and `manifestsRepo`.",
        "The strategy is the tool that applies the repository, so neither means anything alone."),
    StrategyMismatch = ("strategy-mismatch", Warning, Resource,
        "`reconciliationStrategy` and `manifestsRepo.strategy` name different tools.",
        "Helm cannot apply a kustomization, nor kustomize a chart."),
    SecretStoreProvider = ("secret-store-provider", Error, Resource,
        "An Environment has the inner `contract` or a `secretStore`, but no provider.",
        "The platform would fall back to its fake store, and every member that needs a credential would fail."),
    ArtifactSource = ("artifact-source", Error, Resource,
        "A ServiceUnit's `image` and `buildRef` do not fit its `type`.",
        "A static unit runs its `image`, and a built one runs what its `buildRef` makes. The other is ignored."),
    RetryAttempts = ("retry-attempts", Error, Resource,
        "A Build retries on failure, but allows no attempts.",
        "It would never be retried."),
    RenewBeforeIgnored = ("renew-before-ignored", Warning, Resource,
        "A Domain sets `renewBefore` with the `platform` strategy.",
        "The platform renews its own certificate, so the field has no effect."),
    ConflictingFields = ("conflicting-fields", Error, Resource,
        "Two fields are set that exclude each other.",
        "Only one takes effect, and which one depends on the controller."),
    UnsupportedRuntime = ("unsupported-runtime", Error, Resource,
        "A Deployment or Route names a runtime that the controller does not support.",
        "Nothing would run it. If your controller has other runtimes, name them with `--runtime`."),
    InlineCredentials = ("inline-credentials", Error, Resource,
        "A URL holds a password or a token.",
        "Whoever can read the manifest or the resource can read the credential. It belongs in the secret store."),
    PhaseSetByHand = ("phase-set-by-hand", Error, Resource,
        "A manifest that did not come from a cluster sets an Environment's `status.phase`.",
        "The phase is derived from the members, so what a person writes there is never true for long."),
    Immutable = ("immutable", Error, Update,
        "An update changes a GitHubEvent's contract, a Package's `name`, or the `status.image` of a run that has succeeded.",
        "These record what happened or identify what is installed, and other resources rely on them."),
    MissingReference = ("missing-reference", Error, Set,
        "A resource names another that is not in the set.",
        "It would wait for ever. This is a warning unless the set is complete, and always for a GitHubEvent, \
         as those arise in the cluster."),
    DuplicateResource = ("duplicate-resource", Error, Set,
        "Two resources have the same kind, namespace and name.",
        "They are one object in the cluster, whatever their versions, and the last one applied wins."),
    IdentityCollision = ("identity-collision", Error, Set,
        "Two Environments in a namespace have the same application, branch, owner and type.",
        "Those identify an Environment, so the platform cannot tell which of them a push is for."),
    SharedIdentity = ("shared-identity", Warning, Set,
        "Two Environments in a namespace have the same application, branch and owner, and differ in type.",
        "The platform's pages both forbid and allow this, so a controller may take them for one."),
    SharedResource = ("shared-resource", Error, Set,
        "Two Environments compose the same resource.",
        "A member has one owner, and is deleted with it."),
    OrphanResource = ("orphan-resource", Warning, Set,
        "No Environment in a complete set composes a resource.",
        "It gets no secret store, counts toward no phase and outlives its application."),
    PinnedImage = ("pinned-image", Error, Set,
        "A Deployment automates the image of a static unit that is pinned to a digest.",
        "Automation would override the unit's contract, which asks for exactly that image."),
    StaticImage = ("static-image", Warning, Set,
        "A Deployment automates the image of a static unit.",
        "What runs may drift away from the tag that the unit declares."),
    RouteConflict = ("route-conflict", Error, Set,
        "Two enabled Routes in a namespace have the same host and path.",
        "Only one of them can get the traffic."),
    DomainHostMismatch = ("domain-host-mismatch", Warning, Set,
        "A Domain's host does not cover its Route's.",
        "Clients would get a certificate for another name."),
    EventNotSubscribed = ("event-not-subscribed", Warning, Set,
        "A GitHubEvent's type is not among its GitRepository's webhook events.",
        "The repository never sends such an event."),
    SecretConflict = ("secret-conflict", Error, Set,
        "Two consumers in a namespace ask for different Secrets under one name.",
        "Their ExternalSecrets would overwrite each other, and one consumer would find the wrong keys."),
    FakeSecretStore = ("fake-secret-store", Warning, Set,
        "A production or staging Environment needs secrets, but has no provider.",
        "The platform falls back to a fake store, which holds no real credentials."),
    UnreachableRepository = ("unreachable-repository", Error, Remote,
        "A `manifestsRepo` or `stateRepository` cannot be fetched, or lacks its `ref`.",
        "The controller would have nothing to apply."),
    InvalidManifests = ("invalid-manifests", Error, Remote,
        "A repository's `path` is missing, or does not hold what the strategy needs.",
        "The controller would fetch the commit and then fail to apply it."),
    UnverifiableDigest = ("unverifiable-digest", Warning, Strata,
        "A hash is not `sha256:` and 64 hex digits, or a commit is not 40 or 64 hex digits.",
        "A shortened or missing hash is no evidence of what was built."),
    SectionNotForAction = ("section-not-for-action", Warning, Strata,
        "A build record has a field of deploys, or the reverse.",
        "Either the action or the section is wrong, and an auditor cannot tell which."),
    InconsistentOutcome = ("inconsistent-outcome", Warning, Strata,
        "A record's outcome contradicts its stages or its policy results.",
        "A record that contradicts itself proves neither of the things that it says."),
    PlatformRefuses = ("platform-refuses", Error, Platform,
        "The platform's release refuses a resource that the contract allows.",
        "The API server stores it, and the refusal shows only in the controller's log."),
    PlatformIgnores = ("platform-ignores", Warning, Platform,
        "A field is set that has no effect in the platform's release.",
        "Nothing reports this, so the cluster quietly does something other than the manifest says."),
    EnvironmentLabel = ("environment-label", Error, Platform,
        "A resource lacks a label that the controller needs, or its label names the wrong Environment.",
        "The controller finds members by label, and not by the Environment's references. A missing label is only \
         a warning on a ServiceUnit, a Route or an Environment."),
    DeletesRepository = ("deletes-repository", Warning, Repository,
        "A change gives a Deployment a `manifestsRepo`, so the controller will own a GitHub repository for it.",
        "The controller deletes that repository when the Deployment is deleted, even one that it only adopted. This was \
         read in the source of a controller of an unknown release. Only `check --against` reports it."),
    PlatformPitfall = ("platform-pitfall", Warning, Platform,
        "The platform's release takes a value, and then fails on it or does something else.",
        "The documentation describes more than the controller implements. These were read in its source, and not run. \
         Each pitfall has a name of its own, which its help gives, and which `--ignore` and `explain` take."),
    RenderFailed = ("render-failed", Error, Repository,
        "A kustomization or a chart does not build.",
        "The cluster would get nothing from it, and nothing in it could be checked."),
    RenderSkipped = ("render-skipped", Error, Repository,
        "A resource was not checked as its cluster gets it. That is a warning if it was checked as it is written.",
        "A pass would say nothing about it, or more than is known."),
    UndefinedVariable = ("undefined-variable", Error, Repository,
        "A resource uses a Flux variable that neither its cluster nor the settings define.",
        "Flux fails on it or puts an empty text in its place, or it has a value that the check could not see."),
    NoEffect = ("no-effect", Error, Repository,
        "An entry of `images`, a patch, or an edit of a chart is meant for a resource of ours and changes nothing.",
        "No tool says so, and a promotion seems to have happened while the old image runs on."),
    Undelivered = ("undelivered", Warning, Repository,
        "The repository has clusters of Flux or Argo CD, and a resource reaches none of them.",
        "Changing it changes nothing. Most often it is missing from a list of resources."),
    ForcedApply = ("forced-apply", Warning, Repository,
        "Flux or Argo CD applies an Environment or a Deployment with `force`.",
        "If a CRD's schema or another tool's policy refuses a change as invalid, the owner deletes the resource in order \
         to create it anew. An Environment takes its members with it, and a Deployment its GitHub repository."),
    DestructiveChange = ("destructive-change", Error, Repository,
        "A change makes a cluster delete an Environment, or a Deployment with a `manifestsRepo`.",
        "Even if it is created again, an Environment takes its members with it, and a Deployment its GitHub repository."),
}
