//! The apps/v1 Deployments that run the units of one of ours.

use std::collections::BTreeMap;

use blanketops_contract::{
    environments::v1alpha1::{Deployment, ServiceUnit},
    kube::Object,
};
use k8s_openapi::{
    api::{
        apps::v1 as apps,
        core::v1::{Container, ContainerPort, PodSpec, PodTemplateSpec},
    },
    apimachinery::pkg::apis::meta::v1::LabelSelector,
};
use kube::{
    Api, Client, Resource, ResourceExt,
    api::{DeleteParams, ListParams, ObjectMeta, Patch, PatchParams},
};

const MANAGER: &str = "example-operator";
const OWNER_LABEL: &str = "example.com/deployment-uid";
const UNIT_LABEL: &str = "example.com/unit";

pub struct Workloads<'a> {
    owner: &'a Object<Deployment>,
    api: Api<apps::Deployment>,
}

impl<'a> Workloads<'a> {
    pub fn of(owner: &'a Object<Deployment>, client: &Client) -> Self {
        Self { owner, api: Api::namespaced(client.clone(), &owner.namespace().unwrap_or_default()) }
    }

    /// Applies a unit's workload unless it is as it should be, and returns whether all its replicas are available.
    pub async fn run(&self, unit: &ServiceUnit, image: &str) -> kube::Result<bool> {
        let wanted = self.project(unit, image);
        let name = wanted.name_any();
        let workload = match self.api.get_opt(&name).await? {
            Some(stored) if essentials(&stored) == essentials(&wanted) => stored,
            _ => self.api.patch(&name, &PatchParams::apply(MANAGER).force(), &Patch::Apply(wanted)).await?,
        };
        Ok(workload.status.is_some_and(|status| {
            status.observed_generation == workload.metadata.generation
                && status.updated_replicas == unit.contract().size
                && status.available_replicas == unit.contract().size
        }))
    }

    /// Deletes the workload of every other unit.
    pub async fn keep_only(&self, units: &[String]) -> kube::Result<()> {
        let ours =
            ListParams::default().labels(&format!("{OWNER_LABEL}={}", self.owner.uid().unwrap_or_default()));
        for workload in self.api.list(&ours).await? {
            if !workload.labels().get(UNIT_LABEL).is_some_and(|unit| units.contains(unit)) {
                self.api.delete(&workload.name_any(), &DeleteParams::default()).await?;
            }
        }
        Ok(())
    }

    fn project(&self, unit: &ServiceUnit, image: &str) -> apps::Deployment {
        let name = &unit.metadata().name;
        let labels = [(OWNER_LABEL, self.owner.uid().unwrap_or_default()), (UNIT_LABEL, name.clone())];
        let labels = Some(BTreeMap::from(labels.map(|(key, value)| (key.to_owned(), value))));
        let container = Container {
            name: "unit".to_owned(),
            image: Some(image.to_owned()),
            ports: Some(vec![ContainerPort {
                container_port: unit.contract().container_port(),
                ..Default::default()
            }]),
            ..Default::default()
        };
        let metadata = ObjectMeta {
            name: Some(format!("{}-{name}", self.owner.name_any())),
            labels: labels.clone(),
            owner_references: Some(self.owner.controller_owner_ref(&()).into_iter().collect()),
            ..Default::default()
        };
        let spec = apps::DeploymentSpec {
            replicas: unit.contract().size,
            selector: LabelSelector { match_labels: labels.clone(), ..Default::default() },
            template: PodTemplateSpec {
                metadata: Some(ObjectMeta { labels, ..Default::default() }),
                spec: Some(PodSpec { containers: vec![container], ..Default::default() }),
            },
            ..Default::default()
        };
        apps::Deployment { metadata, spec: Some(spec), status: None }
    }
}

/// What a unit decides of its workload. The API server fills the rest in.
fn essentials(workload: &apps::Deployment) -> Option<(i32, &str, i32)> {
    let spec = workload.spec.as_ref()?;
    let container = spec.template.spec.as_ref()?.containers.first()?;
    Some((spec.replicas?, container.image.as_deref()?, container.ports.as_ref()?.first()?.container_port))
}
