//! Runs the units of each imperative Deployment, and writes its status.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use blanketops_contract::{
    ContractKind, KindStatus, Validate,
    common::v1::{Condition, DeploymentPhase, ServiceUnitPhase},
    delivery::{Catalog, Health, ImageError, Reference, ResourceId, references},
    environments::v1alpha1::{Build, DeployedUnit, Deployment, DeploymentStatus, ServiceUnit},
    kube::Object,
};
use futures::StreamExt;
use k8s_openapi::api::apps::v1 as apps;
use kube::{
    Api, Client, Resource, ResourceExt,
    api::PatchParams,
    runtime::{
        Controller,
        controller::Action,
        finalizer::{self, Event, finalizer},
        reflector::ObjectRef,
        watcher,
    },
};

use crate::{Error, workloads::Workloads};

pub const MANAGER: &str = "example-operator";
const FINALIZER: &str = "example.com/remove-workloads";

pub async fn run(client: Client) {
    let controller =
        Controller::new(Api::<Object<Deployment>>::all(client.clone()), watcher::Config::default());
    let (by_unit, by_build) = (controller.store(), controller.store());
    let reference = |deployment: &Arc<Object<Deployment>>| ObjectRef::from_obj(&**deployment);
    let results = controller
        .owns(Api::<apps::Deployment>::all(client.clone()), watcher::Config::default())
        .watches(Api::<Object<ServiceUnit>>::all(client.clone()), watcher::Config::default(), move |unit| {
            let id = ResourceId::of(&unit);
            let runs_it = |deployment: &&Arc<_>| references(*deployment).iter().any(|unit| unit.target == id);
            by_unit.state().iter().filter(runs_it).map(reference).collect::<Vec<_>>()
        })
        // A unit may name a Build in any namespace, and a reconciliation that changes nothing only reads.
        .watches(Api::<Object<Build>>::all(client.clone()), watcher::Config::default(), move |_| {
            by_build.state().iter().map(reference).collect::<Vec<_>>()
        })
        .shutdown_on_signal()
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(1)), Arc::new(client));
    results
        .filter_map(|result| async { result.err() })
        .for_each(|error| async move { eprintln!("{error:?}") })
        .await;
}

async fn reconcile(
    deployment: Arc<Object<Deployment>>,
    client: Arc<Client>,
) -> Result<Action, finalizer::Error<Error>> {
    // Flux applies a Deployment that has a repository.
    let is_ours = deployment.partial().contract().manifests_repo().is_none();
    if !is_ours && !deployment.finalizers().iter().any(|name| name == FINALIZER) {
        return Ok(Action::await_change());
    }
    let api = Api::namespaced(Client::clone(&client), &deployment.namespace().unwrap_or_default());
    finalizer(&api, FINALIZER, deployment, async |event| {
        match event {
            Event::Apply(deployment) if is_ours => roll_out(&deployment, &api, &client).await?,
            Event::Apply(deployment) | Event::Cleanup(deployment) => {
                Workloads::of(&deployment, &client).keep_only(&[]).await?
            }
        }
        Ok(Action::await_change())
    })
    .await
}

async fn roll_out(
    deployment: &Object<Deployment>,
    api: &Api<Object<Deployment>>,
    client: &Client,
) -> Result<(), Error> {
    let mut status = DeploymentStatus::default();
    if let Err(violations) = deployment.validate() {
        status.set_phase(DeploymentPhase::Failed);
        status.message = violations.to_string();
    } else {
        let workloads = Workloads::of(deployment, client);
        for unit in references(deployment) {
            status.service_unit_statuses.push(run_unit(&unit, &workloads, client).await?);
        }
        workloads.keep_only(&deployment.partial().contract().service_units).await?;
        summarise(&mut status);
    }

    // Starting from the stored condition keeps its time while its status stays the same.
    let stored = deployment.partial().status();
    status.conditions.extend(stored.and_then(|stored| stored.condition("Ready")).cloned());
    let ready = Condition::new(
        "Ready",
        status.phase() == DeploymentPhase::Ready,
        status.phase().to_string(),
        &status.message,
    );
    status.set_condition(ready.observed_at(deployment.meta().generation), SystemTime::now().into());

    let ours = |status: &DeploymentStatus| {
        (
            status.phase,
            status.message.clone(),
            status.service_unit_statuses.clone(),
            status.condition("Ready").cloned(),
        )
    };
    if stored.map(ours) != Some(ours(&status)) {
        api.patch_status(
            &deployment.name_any(),
            &PatchParams::apply(MANAGER).force(),
            &deployment.apply_status(&status)?,
        )
        .await?;
    }
    Ok(())
}

async fn run_unit(
    reference: &Reference,
    workloads: &Workloads<'_>,
    client: &Client,
) -> Result<DeployedUnit, Error> {
    let state = |phase: ServiceUnitPhase, image: String, message: String| DeployedUnit {
        name: reference.target.name().to_owned(),
        phase: phase.into(),
        image,
        message,
        ..DeployedUnit::default()
    };
    let Some(unit) = fetch::<ServiceUnit>(reference, client).await? else {
        return Ok(state(
            ServiceUnitPhase::Pending,
            String::new(),
            format!("{} does not exist", reference.target),
        ));
    };
    if let Err(violations) = unit.validate() {
        return Ok(state(ServiceUnitPhase::Failed, String::new(), violations.to_string()));
    }
    let mut builds = Catalog::new();
    for build in references(&unit).iter().filter(|reference| reference.target.kind() == Build::KIND) {
        builds.extend(fetch::<Build>(build, client).await?);
    }
    Ok(match builds.image_of(&unit) {
        Ok(image) if workloads.run(unit.partial(), &image).await? => {
            state(ServiceUnitPhase::Ready, image, String::new())
        }
        Ok(image) => {
            state(ServiceUnitPhase::Deploying, image, format!("{} is rolling out", reference.target))
        }
        Err(why @ ImageError::NotBuilt { health: Health::Failed, .. }) => {
            state(ServiceUnitPhase::Failed, String::new(), why.to_string())
        }
        Err(why) => state(ServiceUnitPhase::Pending, String::new(), why.to_string()),
    })
}

async fn fetch<K: ContractKind>(reference: &Reference, client: &Client) -> kube::Result<Option<Object<K>>> {
    Api::namespaced(client.clone(), reference.target.namespace()).get_opt(reference.target.name()).await
}

/// The unit that is furthest from Ready gives the phase and the message.
fn summarise(status: &mut DeploymentStatus) {
    let worst_first = [
        (ServiceUnitPhase::Failed, DeploymentPhase::Failed),
        (ServiceUnitPhase::Pending, DeploymentPhase::Pending),
        (ServiceUnitPhase::Deploying, DeploymentPhase::Deploying),
    ];
    let worst = worst_first.into_iter().find_map(|(of_unit, phase)| {
        Some((
            phase,
            status.service_unit_statuses.iter().find(|unit| unit.phase() == of_unit)?.message.clone(),
        ))
    });
    let (phase, message) = worst.unwrap_or((DeploymentPhase::Ready, "every unit is Ready".to_owned()));
    status.set_phase(phase);
    status.message = message;
}
