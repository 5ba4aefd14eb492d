//! Validates Environments, adopts their members and writes the derived status.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use blanketops_contract::{
    AnyResource, ContractKind, Kind, KindStatus, Validate,
    common::v1::{Condition, EnvironmentPhase},
    delivery::{AsEnvironment, ResourceId, adopt},
    environments::v1alpha1::{Build, Deployment, Environment, Package, ServiceUnit},
    events::v1alpha1::GitHubEvent,
    kube::{Object, update_status},
    networks::v1alpha1::{Domain, Route},
    sources::v1alpha1::GitRepository,
};
use futures::StreamExt;
use kube::{
    Api, Client, Resource,
    api::{Patch, PatchParams},
    runtime::{Controller, controller::Action, watcher},
};

use crate::{Context, Error};

pub async fn run(context: Arc<Context>) {
    let results = Controller::new(Api::all(context.client.clone()), watcher::Config::default())
        .reconcile_on(context.catalog.triggers())
        .shutdown_on_signal()
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(1)), context);
    results
        .filter_map(|result| async { result.err() })
        .for_each(|error| async move { eprintln!("{error:?}") })
        .await;
}

async fn reconcile(environment: Arc<Object<Environment>>, context: Arc<Context>) -> Result<Action, Error> {
    let id = ResourceId::of(&environment);
    println!("reconciling {id}");
    if let Err(violations) = environment.validate() {
        eprintln!("{id} is not valid:\n{violations}");
        return Ok(Action::await_change());
    }
    // The garbage collector takes an orphaned member's owner away, and must not find it put back.
    if environment.partial().metadata().deletion_timestamp.is_none() {
        for id in environment.members() {
            Member { id, environment: &environment, client: &context.client }
                .adopt_if_needed(&context)
                .await?;
        }
    }

    let api = Api::namespaced(context.client.clone(), id.namespace());
    let now = SystemTime::now().into();
    update_status(&api, &environment, |status| {
        *status = context.catalog.read().compose(&environment).status(Some(&*status), now);
        // The platform's CRDs drop the phase, so a condition says it too.
        let phase = status.phase();
        let ready =
            Condition::new("Ready", phase == EnvironmentPhase::Ready, phase.to_string(), &status.message);
        status.set_condition(ready.observed_at(environment.meta().generation), now);
    })
    .await?;
    Ok(Action::await_change())
}

struct Member<'a> {
    id: ResourceId,
    environment: &'a Object<Environment>,
    client: &'a Client,
}

impl Member<'_> {
    /// Tries the adoption on the catalog's copy first, so that an adopted member costs no request.
    async fn adopt_if_needed(&self, context: &Context) -> kube::Result<()> {
        let known: Option<AnyResource> =
            context.catalog.read().stored(&self.id).map(|stored| stored.partial().clone());
        let Some(known) = known else { return Ok(()) };
        let mut adopted = known.clone();
        if let Err(refusal) = adopt(self.environment, &mut adopted) {
            eprintln!("{} is not adopted: {refusal}", self.id);
        }
        if adopted == known {
            return Ok(());
        }
        match self.id.kind() {
            Kind::GitRepository => self.adopt::<GitRepository>().await,
            Kind::GitHubEvent => self.adopt::<GitHubEvent>().await,
            Kind::Build => self.adopt::<Build>().await,
            Kind::Package => self.adopt::<Package>().await,
            Kind::ServiceUnit => self.adopt::<ServiceUnit>().await,
            Kind::Deployment => self.adopt::<Deployment>().await,
            Kind::Route => self.adopt::<Route>().await,
            Kind::Domain => self.adopt::<Domain>().await,
            _ => Ok(()),
        }
    }

    async fn adopt<K: ContractKind>(&self) -> kube::Result<()> {
        let api: Api<Object<K>> = Api::namespaced(self.client.clone(), self.id.namespace());
        let Some(stored) = api.get_opt(self.id.name()).await? else { return Ok(()) };
        let mut adopted = stored.clone();
        if adopt(self.environment, &mut adopted).is_ok()
            && let Some(patch) = adopted.patch_from(&stored)
        {
            api.patch(self.id.name(), &PatchParams::default(), &Patch::Merge(patch)).await?;
        }
        Ok(())
    }
}
