//! The task that keeps one kind in a live catalog.

use std::{pin::pin, sync::Arc};

use futures_util::StreamExt;
use kube_client::{Api, Client};
use kube_core::{ApiResource, DynamicObject};
use kube_runtime::{utils::Backoff, watcher, watcher::DefaultBackoff};

use super::shared::{Shared, WatchError, WatchState};
use crate::{
    kube::{Event, Follower, Object},
    model::{
        generated::{environments::v1alpha1 as environments, events, networks, sources},
        resource::{ContractKind, Kind, Version},
    },
};

const NOT_FOUND: u16 = 404;

pub struct Watcher {
    pub shared: Arc<Shared>,
    pub client: Client,
    pub namespace: Option<String>,
}

impl Watcher {
    /// Reads whichever version is served into the type of `v1alpha1`, which has every field of the others.
    pub async fn run(self, kind: Kind) {
        match kind {
            Kind::Environment => self.follow::<environments::Environment>().await,
            Kind::GitRepository => self.follow::<sources::v1alpha1::GitRepository>().await,
            Kind::GitHubEvent => self.follow::<events::v1alpha1::GitHubEvent>().await,
            Kind::Build => self.follow::<environments::Build>().await,
            Kind::Package => self.follow::<environments::Package>().await,
            Kind::ServiceUnit => self.follow::<environments::ServiceUnit>().await,
            Kind::Deployment => self.follow::<environments::Deployment>().await,
            Kind::Route => self.follow::<networks::v1alpha1::Route>().await,
            Kind::Domain => self.follow::<networks::v1alpha1::Domain>().await,
        }
    }

    async fn follow<K: ContractKind>(&self) {
        let mut follower = self.namespace.as_ref().map_or_else(Follower::<K>::all, Follower::namespaced);
        let mut apply = |event| self.shared.change(|catalog| follower.apply(catalog, typed(event)));
        let mut backoff = DefaultBackoff::default();
        loop {
            let mut state = WatchState::NotServed;
            for &version in Version::ALL {
                let Ended { error, had_listed } = self.watch(K::KIND, version, &mut apply).await;
                if had_listed {
                    backoff.reset();
                }
                // A version that has just gone may have given way to one that this round has already tried.
                if had_listed || error.code() != Some(NOT_FOUND) {
                    state = WatchState::Failing(error);
                    break;
                }
            }
            if matches!(state, WatchState::NotServed) {
                apply(watcher::Event::Init);
                apply(watcher::Event::InitDone);
            }
            self.shared.report(K::KIND, state);
            tokio::time::sleep(backoff.next().unwrap_or_default()).await;
        }
    }

    /// Lists and watches one version, until a request fails.
    ///
    /// kube's watcher would go on by itself, but it does not say when it has recovered. A new list shows that.
    async fn watch(
        &self,
        kind: Kind,
        version: Version,
        apply: &mut (dyn FnMut(watcher::Event<DynamicObject>) + Send),
    ) -> Ended {
        let resource = ApiResource {
            group: kind.group().to_owned(),
            version: version.name().to_owned(),
            api_version: kind.in_version(version).api_version.to_owned(),
            kind: kind.name().to_owned(),
            plural: kind.plural().to_owned(),
        };
        let api = match &self.namespace {
            Some(namespace) => Api::namespaced_with(self.client.clone(), namespace, &resource),
            None => Api::all_with(self.client.clone(), &resource),
        };
        let mut events = pin!(watcher(api, watcher::Config::default()));
        let mut had_listed = false;
        loop {
            match events.next().await.expect("a watcher's stream has no end") {
                Ok(event) => {
                    let is_listed = matches!(event, watcher::Event::InitDone);
                    apply(event);
                    if is_listed {
                        had_listed = true;
                        self.shared.report(kind, WatchState::Following);
                    }
                }
                Err(cause) => {
                    return Ended { error: WatchError { kind, cause: Arc::new(cause) }, had_listed };
                }
            }
        }
    }
}

struct Ended {
    error: WatchError,
    had_listed: bool,
}

fn typed<K: ContractKind>(event: watcher::Event<DynamicObject>) -> Event<K> {
    let object = |mut untyped: DynamicObject| {
        // No rule reads them, and they are often the larger part of an object.
        untyped.metadata.managed_fields = None;
        Object::holding(serde_json::json!(untyped))
    };
    match event {
        watcher::Event::Apply(untyped) => Event::Apply(object(untyped)),
        watcher::Event::Delete(untyped) => Event::Delete(object(untyped)),
        watcher::Event::Init => Event::Init,
        watcher::Event::InitApply(untyped) => Event::InitApply(object(untyped)),
        watcher::Event::InitDone => Event::InitDone,
    }
}
