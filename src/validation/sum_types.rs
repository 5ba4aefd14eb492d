//! The invariants that a controller branches on, as enums.

use crate::{
    diagnostic::{FieldPath, Listing, Rule, Trail, Unread, Violations},
    model::{
        generated::{
            common::v1::{NamespacedRef, SecretProvider},
            environments::{v1, v1alpha1, v1beta1},
        },
        reflect::{Reflect, Section, View},
    },
    validation::Validator,
};

/// How a Deployment reaches its runtime. `R` is its version's `ManifestsRepo`.
///
/// This enum is exhaustive, so that a controller handles each case. A strategy that a later release adds
/// will be an error from `reconciliation()`, as it is to this one.
#[derive(Debug, PartialEq)]
pub enum Reconciliation<'a, R> {
    /// The controller applies the workloads itself.
    Imperative,
    /// Kustomize applies the repository.
    Kustomize(&'a R),
    /// Helm installs the repository's chart.
    Helm(&'a R),
}

/// Where a ServiceUnit's image comes from. Exhaustive, as [`Reconciliation`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Artifact<'a> {
    /// This image, as it is.
    Static(&'a str),
    /// The image that this Build makes.
    Build(&'a NamespacedRef),
}

fn reconciliation<R: Reflect>(contract: &dyn Reflect) -> Result<Reconciliation<'_, R>, Violations> {
    let strategy = View::of(contract).at("reconciliationStrategy");
    match (strategy.text(), View::of(contract).at("manifestsRepo").message()) {
        (_, None) if !strategy.is_set() => Ok(Reconciliation::Imperative),
        ("kustomize", Some(repository)) => Ok(Reconciliation::Kustomize(repository)),
        ("helm", Some(repository)) => Ok(Reconciliation::Helm(repository)),
        _ => Err(why_not(contract, Rule::ReconciliationStrategy, "spec.contract.reconciliationStrategy")),
    }
}

fn artifact(contract: &dyn Reflect) -> Result<Artifact<'_>, Violations> {
    let unit = View::of(contract);
    match (unit.at("type").text(), unit.at("image").text(), unit.at("buildRef").message()) {
        ("static", image, None) if !image.is_empty() => Ok(Artifact::Static(image)),
        ("build", "", Some(build)) => Ok(Artifact::Build(build)),
        _ => Err(why_not(contract, Rule::ArtifactSource, "spec.contract.type")),
    }
}

/// An Environment's secret store, which `v1alpha1` also takes one level up.
pub(crate) fn secret_store(contract: View<'_>) -> View<'_> {
    Some(contract.at("contract.secretStore"))
        .filter(|store| store.is_set())
        .unwrap_or(contract.at("secretStore"))
}

/// The violations of a sum type's rule, and those of the field that selects its case.
fn why_not(contract: &dyn Reflect, rule: Rule, selector: &'static str) -> Violations {
    let validator = Validator::new();
    let mut walk = validator.walk(Unread::none(), Listing::unlimited());
    walk.message(contract, Section::Contract, &Trail::Root.field("spec").field("contract"));
    walk.listing
        .found
        .retain(|violation| violation.rule == rule || violation.path == FieldPath::dotted(selector));
    Violations::of(walk.listing.found)
}

macro_rules! typed_views {
    ($($version:ident),*) => {$(
        impl $version::DeploymentContract {
            /// Returns `reconciliationStrategy` with its `manifestsRepo`, or why they do not fit together.
            ///
            /// # Errors
            ///
            /// Fails if the strategy is unknown, or the repository is missing or out of place for it.
            pub fn reconciliation(&self) -> Result<Reconciliation<'_, $version::ManifestsRepo>, Violations> {
                reconciliation(self)
            }
        }

        impl $version::EnvironmentContract {
            /// Returns the secret store's provider, from whichever of its two places has the store.
            pub fn secret_provider(&self) -> Option<SecretProvider> {
                secret_store(View::of(self)).at("provider").text().parse().ok()
            }
        }

        impl $version::ServiceUnitContract {
            /// Returns `type` with its `image` or `buildRef`, or why they do not fit together.
            ///
            /// # Errors
            ///
            /// Fails if the type is unset or unknown, or the fields do not fit it.
            pub fn artifact(&self) -> Result<Artifact<'_>, Violations> {
                artifact(self)
            }
        }
    )*};
}

typed_views!(v1alpha1, v1beta1, v1);
