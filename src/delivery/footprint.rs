//! The objects that a release of the platform generates for some resources.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    ResourceId, ResourceSummary,
    secret_request::{Content, SecretRequest},
};
use crate::{
    diagnostic::{Listing, Rule, text::printable},
    manifest::Document,
    model::resource::{AsResource, Kind},
    release::{
        Release, Releases,
        generated::{End, Generates, Home, Input},
    },
    validation::Validator,
};

/// What a release of the platform makes of the resources of one cluster. Two of them give the [effects](Self::effects_since) of a change.
///
/// All that it knows was read in the platform's source. No controller was run.
///
/// ```
/// use blanketops_contract::{delivery::{Action, Footprint}, networks::v1alpha1::Route};
///
/// let mut route = Route::new("web", Default::default());
/// route.contract_mut().host = "shop.example.com".into();
/// route.contract_mut().runtime = "kubernetes-container".into();
/// route.contract_mut().service_unit_ref = Some("api".into());
/// let mut before = Footprint::new("0.8".parse()?, "prod");
/// before.insert(&route);
///
/// route.contract_mut().enabled = Some(false);
/// let mut after = Footprint::new("0.8".parse()?, "prod");
/// after.insert(&route);
///
/// let effect = &after.effects_since(&before).effects[0];
/// assert_eq!((effect.action, effect.object.kind), (Action::Delete, "Ingress"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Footprint {
    pub(super) release: Release,
    default_namespace: String,
    pub(super) resources: BTreeMap<ResourceId, Resolved>,
}

/// An object that the platform generates.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct GeneratedObject {
    /// Its kind, such as `Ingress`, or `GitHub repository`.
    pub kind: &'static str,
    /// There is none for a cluster-wide object, or one outside the cluster.
    pub namespace: Option<String>,
    /// A `*` stands for what is not known of it.
    pub name: String,
    /// What makes it, unless the resource's own resolver does: `controller`, `flux`, `crossplane` or `shared`.
    pub via: Option<&'static str>,
}

/// One resource, as the release reads it.
#[derive(Clone, Debug)]
pub(super) struct Resolved {
    contract: Value,
    /// Why nothing is generated for it, if that shows in itself.
    obstacle: Option<String>,
    rows: Vec<&'static Generates>,
    secrets: Vec<Generation>,
}

/// One object, as one resource wants it.
#[derive(Clone, Debug)]
pub(super) struct Generation {
    pub object: GeneratedObject,
    pub source: ResourceId,
    pub end: End,
    /// The values of its inputs, as text.
    pub inputs: String,
    /// Whether a switch is on that is never taken back.
    pub is_turned_on: bool,
    /// Whether its inputs are a unit's.
    pub is_of_unit: bool,
    /// Whether its resource is disabled, and so deletes it.
    pub is_disabled: bool,
}

impl Footprint {
    /// Makes an empty one, which puts a resource without a namespace in this one.
    pub fn new(release: Release, default_namespace: impl Into<String>) -> Self {
        Self { release, default_namespace: default_namespace.into(), resources: BTreeMap::new() }
    }

    /// Adds a resource, valid or not, in place of any with its identity.
    pub fn insert(&mut self, resource: &impl AsResource) {
        self.add(Releases::from(self.release).read_typed(resource.parts()), None);
    }

    /// Like [`insert`](Self::insert), for a manifest as it is written. Without a namespace, it is in this one.
    pub fn insert_document(&mut self, document: &Document<'_>, namespace: &str) {
        self.add(
            Releases::from(self.release).read(document.tree.clone(), Listing::limited()),
            Some(namespace),
        );
    }

    /// Returns each object that the resources generate, once.
    pub fn objects(&self) -> Vec<GeneratedObject> {
        let wanted = self.generations().into_iter().filter(|generation| !generation.is_disabled);
        let mut objects: Vec<_> = wanted.map(|generation| generation.object).collect();
        objects.sort();
        objects.dedup();
        objects
    }

    /// Returns why the release generates nothing for a resource, if it refuses it or fails on it.
    pub fn obstacle_to(&self, id: &ResourceId) -> Option<String> {
        let resolved = self.resources.get(id)?;
        let unit_obstacle = |unit: ResourceId| match self.resources.get(&unit) {
            None => Some(format!("{unit} does not exist")),
            Some(own) if own.contract["type"] == "build" => {
                Some(format!("{unit} is of the type `build`, and gets no image"))
            }
            Some(own) => own.obstacle.as_ref().map(|obstacle| format!("in {unit}, {obstacle}")),
        };
        resolved.obstacle.clone().or_else(|| units_of(id, resolved).find_map(unit_obstacle))
    }

    fn add(&mut self, mut document: Document<'_>, namespace: Option<&str>) {
        let namespace = namespace.unwrap_or(&self.default_namespace);
        let Some(summary) = ResourceSummary::of_document(&document, namespace, self.release.into()) else {
            return;
        };
        let kind = summary.id.kind();
        let contract = document.meaning_to(self.release).unwrap_or_default()["spec"]["contract"].clone();
        let rows = self.release.generates(kind, &document.tree);
        let obstacle = self.release.why_it_stops(kind, &document.tree).or_else(|| {
            // A resolver passes over an unknown key, and takes most values that only the contract calls invalid.
            let violations = Validator::new().platform(self.release).judge(&mut document, Listing::limited());
            let is_fatal = |rule| {
                matches!(
                    rule,
                    Rule::Required | Rule::WrongType | Rule::UnsupportedValue | Rule::UnsupportedRuntime
                )
            };
            let mut in_spec = violations.iter().filter(|found| found.path.to_pointer().starts_with("/spec"));
            in_spec
                .find(|found| found.is_error() && is_fatal(found.rule))
                .map(|found| format!("{} is not valid", found.path))
        });
        let resolved = Resolved { contract, obstacle, rows, secrets: secrets_of(&summary) };
        self.resources.insert(summary.id, resolved);
    }

    pub(super) fn generations(&self) -> Vec<Generation> {
        let mut generations = Vec::new();
        for (id, resolved) in self.resources.iter().filter(|(id, _)| self.obstacle_to(id).is_none()) {
            generations.extend(resolved.secrets.iter().cloned());
            for row in &resolved.rows {
                if row.name.contains("{unit}") {
                    generations
                        .extend(units_of(id, resolved).map(|unit| self.generation(row, id, Some(&unit))));
                } else {
                    generations.push(self.generation(row, id, None));
                }
            }
        }
        generations
    }

    fn generation(&self, row: &Generates, source: &ResourceId, unit: Option<&ResourceId>) -> Generation {
        let contract = &self.resources[source].contract;
        let mut inputs = Vec::new();
        let mut is_turned_on = false;
        for &input in row.inputs {
            match input {
                Input::Field(path) => inputs.push(at(contract, path).clone()),
                Input::OfUnit(path) => {
                    inputs.extend(unit.map(|unit| at(&self.resources[unit].contract, path).clone()))
                }
                Input::TurningOn(path) => is_turned_on = *at(contract, path) == true,
                Input::Namespace => inputs.push(source.namespace().into()),
                Input::Events => inputs.extend(
                    items(&contract["webhooks"])
                        .iter()
                        .flat_map(|webhook| items(&webhook["events"]))
                        .cloned(),
                ),
            }
        }
        let mut inputs = Value::from(inputs);
        inputs.sort_all_objects();
        let namespace = match row.home {
            Home::OwnNamespace => Some(source.namespace().to_owned()),
            Home::Namespace(name) => Some(name.to_owned()),
            Home::Nowhere => None,
        };
        Generation {
            object: GeneratedObject {
                kind: row.kind,
                namespace,
                name: name_of(row.name, source, unit, contract),
                via: row.via,
            },
            source: source.clone(),
            end: row.end,
            inputs: inputs.to_string(),
            is_turned_on,
            is_of_unit: unit.is_some(),
            is_disabled: row.end == End::DeletedOrDisabled && contract["enabled"] == false,
        }
    }
}

fn secrets_of(summary: &ResourceSummary) -> Vec<Generation> {
    let generation = |request: &SecretRequest| {
        let is_shared = request.content == Content::CrossplaneToken;
        Generation {
            object: GeneratedObject {
                kind: if request.content.is_from_store() { "ExternalSecret" } else { "Secret" },
                namespace: Some(request.namespace(summary.id.namespace()).to_owned()),
                name: request.name.to_string(),
                via: Some(if is_shared { "shared" } else { "controller" }),
            },
            source: summary.id.clone(),
            end: if is_shared { End::Left } else { End::DeletedWithItsResource },
            inputs: request.content.describe(),
            is_turned_on: false,
            is_of_unit: false,
            is_disabled: false,
        }
    };
    summary.secrets.iter().map(generation).collect()
}

fn units_of(id: &ResourceId, resolved: &Resolved) -> impl Iterator<Item = ResourceId> {
    let listed = if id.kind() == Kind::Deployment { items(&resolved.contract["serviceUnits"]) } else { &[] };
    listed
        .iter()
        .filter_map(Value::as_str)
        .map(|name| ResourceId::new(Kind::ServiceUnit, id.namespace(), name))
}

fn name_of(pattern: &str, source: &ResourceId, unit: Option<&ResourceId>, contract: &Value) -> String {
    let text = |path: &str| at(contract, path).as_str().map_or_else(|| format!("<{path}>"), str::to_owned);
    // The parts at odd positions were in braces.
    let parts = pattern.split(['{', '}']).enumerate().map(|(position, part)| match part {
        _ if position % 2 == 0 => part.to_owned(),
        "name" => source.name().to_owned(),
        "namespace" => source.namespace().to_owned(),
        "unit" => unit.map(ResourceId::name).unwrap_or_default().to_owned(),
        "dashed" => text("host").replace('.', "-"),
        path => text(path),
    });
    printable(&parts.collect::<String>()).into_owned()
}

fn at<'v>(value: &'v Value, path: &str) -> &'v Value {
    path.split('.').fold(value, |outer, key| &outer[key])
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
