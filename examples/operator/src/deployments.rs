//! Runs the units of each imperative Deployment, and writes its status.

use std::{
    borrow::Cow,
    sync::Arc,
    time::{Duration, SystemTime},
};

use blanketops_contract::{
    KindStatus, Validate,
    common::v1::{Condition, DeploymentPhase, ServiceUnitPhase},
    delivery::{Health, ImageError, ResourceId, UnitImage},
    environments::v1alpha1::{DeployedUnit, Deployment, DeploymentStatus, ServiceUnit},
    kube::{Object, update_status},
};
use futures::StreamExt;
use k8s_openapi::api::apps::v1 as apps;
use kube::{
    Api, Resource, ResourceExt,
    runtime::{
        Controller,
        controller::Action,
        finalizer::{self, Event, finalizer},
        watcher,
    },
};

use crate::{Context, Error, workloads::Workloads};

const FINALIZER: &str = "example.com/remove-workloads";

pub async fn run(context: Arc<Context>) {
    let client = &context.client;
    let results = Controller::new(Api::<Object<Deployment>>::all(client.clone()), watcher::Config::default())
        .owns(Api::<apps::Deployment>::all(client.clone()), watcher::Config::default())
        .reconcile_on(context.catalog.triggers())
        .shutdown_on_signal()
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(1)), context);
    results
        .filter_map(|result| async { result.err() })
        .for_each(|error| async move { eprintln!("{error:?}") })
        .await;
}

async fn reconcile(
    deployment: Arc<Object<Deployment>>,
    context: Arc<Context>,
) -> Result<Action, finalizer::Error<Error>> {
    println!("reconciling {}", ResourceId::of(&deployment));
    // Flux applies a Deployment that has a repository. One that cannot be read only gets a status.
    let is_ours = deployment.partial().contract().manifests_repo().is_none();
    if !is_ours && !deployment.finalizers().iter().any(|name| name == FINALIZER) {
        return Ok(Action::await_change());
    }
    let api = Api::namespaced(context.client.clone(), &deployment.namespace().unwrap_or_default());
    finalizer(&api, FINALIZER, deployment, async |event| {
        match event {
            Event::Apply(deployment) if is_ours => roll_out(&deployment, &api, &context).await?,
            Event::Apply(deployment) | Event::Cleanup(deployment) => {
                Workloads::of(&deployment, &context.client).keep_only(&[]).await?
            }
        }
        Ok(Action::await_change())
    })
    .await
}

async fn roll_out(
    deployment: &Object<Deployment>,
    api: &Api<Object<Deployment>>,
    context: &Context,
) -> Result<(), Error> {
    let mut status = DeploymentStatus::default();
    let images = deployment.validate().and_then(|()| context.catalog.read().images_of(deployment));
    match images {
        Err(violations) => {
            status.set_phase(DeploymentPhase::Failed);
            status.message = violations.to_string();
        }
        Ok(images) => {
            let workloads = Workloads::of(deployment, &context.client);
            for image in images {
                status.service_unit_statuses.push(run_unit(image, &workloads, context).await?);
            }
            workloads.keep_only(&deployment.partial().contract().service_units).await?;
            summarise(&mut status);
        }
    }

    // The platform's CRDs drop every field but the conditions, so `Ready` has the phase as its reason.
    let phase = status.phase();
    let ready = Condition::new("Ready", phase == DeploymentPhase::Ready, phase.to_string(), &status.message);
    let ready = ready.observed_at(deployment.meta().generation);
    update_status(api, deployment, |stored| {
        stored.set_phase(phase);
        stored.message.clone_from(&status.message);
        stored.service_unit_statuses.clone_from(&status.service_unit_statuses);
        stored.set_condition(ready.clone(), SystemTime::now().into());
    })
    .await?;
    Ok(())
}

async fn run_unit(
    UnitImage { unit: id, image, .. }: UnitImage,
    workloads: &Workloads<'_>,
    context: &Context,
) -> Result<DeployedUnit, Error> {
    let state = |phase: ServiceUnitPhase, image: String, message: String| DeployedUnit {
        name: id.name().to_owned(),
        phase: phase.into(),
        image,
        message,
        ..DeployedUnit::default()
    };
    let image = match image {
        Ok(image) => image,
        Err(why @ (ImageError::Invalid { .. } | ImageError::NotBuilt { health: Health::Failed, .. })) => {
            return Ok(state(ServiceUnitPhase::Failed, String::new(), why.to_string()));
        }
        Err(why) => return Ok(state(ServiceUnitPhase::Pending, String::new(), why.to_string())),
    };
    // If the unit has changed since its image was read, that change wakes this Deployment again.
    let unit = context.catalog.read().get::<ServiceUnit>(&id).map(Cow::into_owned);
    Ok(match unit.filter(|unit| unit.validate().is_ok()) {
        Some(unit) if workloads.run(&unit, &image).await? => {
            state(ServiceUnitPhase::Ready, image, String::new())
        }
        _ => state(ServiceUnitPhase::Deploying, image, format!("{id} is rolling out")),
    })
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
