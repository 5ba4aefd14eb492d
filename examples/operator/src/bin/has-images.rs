//! Says on each Deployment whether all its units have an image.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use blanketops_contract::{
    KindStatus,
    common::v1::Condition,
    environments::v1alpha1::Deployment,
    kube::{LiveCatalog, Object, UpdateError, update_status},
};
use futures::StreamExt;
use kube::{
    Api, Client, Resource, ResourceExt,
    runtime::{Controller, controller::Action, watcher},
};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = Client::try_default().await?;
    let catalog = LiveCatalog::start(&client);
    catalog.ready().await?;
    Controller::new(Api::all(client.clone()), watcher::Config::default())
        .reconcile_on(catalog.triggers())
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(5)), Arc::new((client, catalog)))
        .for_each(async |outcome| println!("{outcome:?}"))
        .await;
    Ok(())
}

async fn reconcile(
    deployment: Arc<Object<Deployment>>,
    context: Arc<(Client, LiveCatalog)>,
) -> Result<Action, UpdateError> {
    let (client, catalog) = &*context;
    let waiting: Vec<String> = match catalog.read().images_of(&deployment) {
        Ok(units) => {
            units.into_iter().filter_map(|unit| unit.image.err()).map(|why| why.to_string()).collect()
        }
        Err(violations) => vec![violations.to_string()],
    };
    let reason = if waiting.is_empty() { "Found" } else { "Waiting" };
    let condition = Condition::new("example.com/HasImages", waiting.is_empty(), reason, waiting.join("; "))
        .observed_at(deployment.meta().generation);

    let api = Api::namespaced(client.clone(), &deployment.namespace().unwrap_or_default());
    update_status(&api, &deployment, |status| {
        status.set_condition(condition.clone(), SystemTime::now().into());
    })
    .await?;
    Ok(Action::await_change())
}
