//! Validates Environments, adopts their members and writes the derived status.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use blanketops_contract::{
    ContractKind, Kind, Validate,
    delivery::{AsEnvironment, ResourceId, ResourceSet, adopt},
    environments::v1alpha1::{Build, Deployment, Environment, Package, ServiceUnit},
    events::v1alpha1::GitHubEvent,
    kube::Object,
    networks::v1alpha1::{Domain, Route},
    sources::v1alpha1::GitRepository,
};
use futures::StreamExt;
use kube::{
    Api, Client, ResourceExt,
    api::{Patch, PatchParams},
    runtime::{Controller, controller::Action, reflector::ObjectRef, watcher},
};

use crate::Error;

type Environments = Controller<Object<Environment>>;

pub async fn run(client: Client) {
    let watches = [
        watch::<GitRepository>,
        watch::<GitHubEvent>,
        watch::<Build>,
        watch::<Package>,
        watch::<ServiceUnit>,
        watch::<Deployment>,
        watch::<Route>,
        watch::<Domain>,
    ];
    let controller = Controller::new(Api::all(client.clone()), watcher::Config::default());
    let controller = watches.iter().fold(controller, |controller, watch| watch(controller, &client));
    let retry = |_, _: &_, _| Action::requeue(Duration::from_secs(1));
    let results = controller.shutdown_on_signal().run(reconcile, retry, Arc::new(client));
    results
        .filter_map(|result| async { result.err() })
        .for_each(|error| async move { eprintln!("{error:?}") })
        .await;
}

/// Reconciles an Environment whenever a resource that it names changes, adopted or not.
fn watch<K: ContractKind>(controller: Environments, client: &Client) -> Environments {
    let environments = controller.store();
    controller.watches(Api::<Object<K>>::all(client.clone()), watcher::Config::default(), move |member| {
        let composers = environments.state().into_iter().filter(|environment| environment.composes(&member));
        composers.map(|environment| ObjectRef::from_obj(&*environment)).collect::<Vec<_>>()
    })
}

async fn reconcile(environment: Arc<Object<Environment>>, client: Arc<Client>) -> Result<Action, Error> {
    let name = environment.name_any();
    if let Err(violations) = environment.validate() {
        eprintln!("Environment {name} is not valid:\n{violations}");
        return Ok(Action::await_change());
    }

    let mut members = ResourceSet::new();
    for id in environment.members() {
        let member = Member { id, environment: &environment, client: &client };
        match member.id.kind() {
            Kind::GitRepository => member.gather::<GitRepository>(&mut members).await,
            Kind::GitHubEvent => member.gather::<GitHubEvent>(&mut members).await,
            Kind::Build => member.gather::<Build>(&mut members).await,
            Kind::Package => member.gather::<Package>(&mut members).await,
            Kind::ServiceUnit => member.gather::<ServiceUnit>(&mut members).await,
            Kind::Deployment => member.gather::<Deployment>(&mut members).await,
            Kind::Route => member.gather::<Route>(&mut members).await,
            Kind::Domain => member.gather::<Domain>(&mut members).await,
            _ => Ok(()),
        }?;
    }

    let status =
        members.compose(&environment).status(environment.partial().status(), SystemTime::now().into());
    if let Some(patch) = environment.merge_status(&status)? {
        let api: Api<Object<Environment>> =
            Api::namespaced(Client::clone(&client), &environment.namespace().unwrap_or_default());
        api.patch_status(&name, &PatchParams::default(), &patch).await?;
    }
    Ok(Action::await_change())
}

struct Member<'a> {
    id: ResourceId,
    environment: &'a Object<Environment>,
    client: &'a Client,
}

impl Member<'_> {
    /// Adopts the member if it exists, and adds it to the set.
    async fn gather<K: ContractKind>(&self, members: &mut ResourceSet) -> Result<(), kube::Error> {
        let api: Api<Object<K>> = Api::namespaced(self.client.clone(), self.id.namespace());
        let Some(stored) = api.get_opt(self.id.name()).await? else { return Ok(()) };
        members.insert(&stored);

        let mut adopted = stored.clone();
        // The garbage collector takes an orphaned member's owner away, and must not find it put back.
        if self.environment.partial().metadata().deletion_timestamp.is_some() {
            return Ok(());
        }
        if let Err(refusal) = adopt(self.environment, &mut adopted) {
            eprintln!("{} is not adopted: {refusal}", self.id);
        } else if let Some(patch) = adopted.patch_from(&stored) {
            api.patch(self.id.name(), &PatchParams::default(), &Patch::Merge(patch)).await?;
        }
        Ok(())
    }
}
