//! The objects that tell Flux or Argo CD what to deliver.

use serde_json::Value;

use super::values::{group_of, text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deliverer {
    Kustomization,
    HelmRelease,
    Application,
    ApplicationSet,
}

impl Deliverer {
    pub fn of(document: &Value) -> Option<Self> {
        match (group_of(document), text(&document["kind"])) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some(Self::Kustomization),
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Some(Self::HelmRelease),
            ("argoproj.io", "Application") => Some(Self::Application),
            ("argoproj.io", "ApplicationSet") => Some(Self::ApplicationSet),
            _ => None,
        }
    }

    pub fn is_flux(self) -> bool {
        matches!(self, Self::Kustomization | Self::HelmRelease)
    }
}
