//! A catalog that follows a cluster.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::{Arc, PoisonError, RwLockReadGuard},
};

use futures_util::{Stream, stream};
use kube_client::Client;
use kube_runtime::reflector::ObjectRef;
use tokio::task::JoinSet;

use super::{
    shared::{Progress, Shared, WatchError, WatchState},
    watch::Watcher,
};
use crate::{
    delivery::Catalog,
    kube::Object,
    model::resource::{ContractKind, Kind},
};

/// The statuses Unauthorized and Forbidden, which waiting does not mend.
const DENIED: [u16; 2] = [401, 403];

/// A [`Catalog`] that a watch of each kind keeps equal to the cluster. A clone shares it.
///
/// The watches relist when they must, outlast a restart of the API server, and wait for a CRD that is missing. They
/// end when the last clone and the last stream of triggers are dropped.
///
/// ```no_run
/// use blanketops_contract::{environments::v1alpha1::Deployment, kube::{LiveCatalog, Object}};
/// use kube_runtime::{Controller, watcher};
///
/// # async fn run(client: kube_client::Client) -> Result<(), Box<dyn std::error::Error>> {
/// let catalog = LiveCatalog::start(&client);
/// catalog.ready().await?;
/// println!("{} resources", catalog.read().ids().count());
///
/// let deployments = kube_client::Api::<Object<Deployment>>::all(client);
/// let controller = Controller::new(deployments, watcher::Config::default()).reconcile_on(catalog.triggers());
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct LiveCatalog {
    shared: Arc<Shared>,
    /// Dropping the set ends its tasks.
    _watches: Arc<JoinSet<()>>,
}

impl LiveCatalog {
    /// Begins to watch the nine kinds in every namespace. [`Watch`] can watch less.
    ///
    /// # Panics
    ///
    /// Panics outside a Tokio runtime.
    pub fn start(client: &Client) -> Self {
        Watch::all().start(client)
    }

    /// Waits until every kind has been listed, or found not to be served. Before that, what exists may seem missing.
    ///
    /// # Errors
    ///
    /// Fails if the client may not list a kind. While the API server cannot be reached, it keeps waiting.
    pub async fn ready(&self) -> Result<(), WatchError> {
        let mut progress = self.shared.progress.subscribe();
        loop {
            if let Some(outcome) = readiness(&progress.borrow_and_update()) {
                return outcome;
            }
            // The sender lives as long as `self`, so this cannot fail.
            _ = progress.changed().await;
        }
    }

    /// Returns how the watch of each kind is doing, for a log or a health probe.
    pub fn states(&self) -> BTreeMap<Kind, WatchState> {
        self.shared.progress.borrow().iter().map(|(&kind, progress)| (kind, progress.state.clone())).collect()
    }

    /// Locks the catalog for reading. The watches wait meanwhile, so drop the guard before an `await` or a second `read`.
    pub fn read(&self) -> RwLockReadGuard<'_, Catalog> {
        self.shared.read()
    }

    /// Returns the objects of one kind that later changes [affect](crate::delivery::ResourceSet::affected_by), for
    /// `Controller::reconcile_on`. The catalog has a change before the stream tells of it.
    pub fn triggers<K: ContractKind>(&self) -> impl Stream<Item = ObjectRef<Object<K>>> + Send + use<K> {
        let inbox = self.shared.subscribe(K::KIND);
        stream::unfold((inbox, self.clone()), async |(inbox, catalog)| {
            loop {
                let next = inbox.waiting.lock().unwrap_or_else(PoisonError::into_inner).pop_first();
                match next {
                    Some(id) => {
                        return Some((ObjectRef::new(id.name()).within(id.namespace()), (inbox, catalog)));
                    }
                    None => inbox.arrived.notified().await,
                }
            }
        })
    }
}

fn readiness(progress: &BTreeMap<Kind, Progress>) -> Option<Result<(), WatchError>> {
    let mut is_ready = true;
    for unlisted in progress.values().filter(|progress| !progress.has_listed) {
        match &unlisted.state {
            WatchState::Failing(error) if error.code().is_some_and(|code| DENIED.contains(&code)) => {
                return Some(Err(error.clone()));
            }
            _ => is_ready = false,
        }
    }
    is_ready.then_some(Ok(()))
}

impl fmt::Debug for LiveCatalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LiveCatalog").field(&self.states()).finish()
    }
}

/// What a [`LiveCatalog`] watches, and how it reads it.
///
/// ```no_run
/// use blanketops_contract::{Kind, kube::Watch};
///
/// # fn run(client: kube_client::Client) {
/// let catalog = Watch::namespaced("shop").kinds([Kind::Route, Kind::Domain]).start(&client);
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Watch {
    namespace: Option<String>,
    kinds: BTreeSet<Kind>,
    catalog: Catalog,
}

impl Watch {
    /// Watches the nine kinds in every namespace.
    pub fn all() -> Self {
        Self { namespace: None, kinds: Kind::ALL.iter().copied().collect(), catalog: Catalog::new() }
    }

    /// Watches the nine kinds in one namespace.
    pub fn namespaced(namespace: impl Into<String>) -> Self {
        Self { namespace: Some(namespace.into()), ..Self::all() }
    }

    /// Watches only these kinds. A reference to another kind then leads nowhere.
    #[must_use]
    pub fn kinds(self, kinds: impl IntoIterator<Item = Kind>) -> Self {
        Self { kinds: kinds.into_iter().collect(), ..self }
    }

    /// Fills this catalog, such as one from [`Catalog::for_platform`], which reads a release's spellings.
    #[must_use]
    pub fn catalog(self, catalog: Catalog) -> Self {
        Self { catalog, ..self }
    }

    /// Begins to watch.
    ///
    /// # Panics
    ///
    /// Panics outside a Tokio runtime.
    pub fn start(self, client: &Client) -> LiveCatalog {
        let shared = Arc::new(Shared::new(self.catalog, &self.kinds));
        let mut watches = JoinSet::new();
        for kind in self.kinds {
            let watcher = Watcher {
                shared: Arc::clone(&shared),
                client: client.clone(),
                namespace: self.namespace.clone(),
            };
            watches.spawn(watcher.run(kind));
        }
        LiveCatalog { shared, _watches: Arc::new(watches) }
    }
}
