//! What the watches write, and the users of a live catalog read.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, Weak},
};

use tokio::sync::{Notify, watch};

use crate::{
    delivery::{Catalog, ResourceId},
    model::resource::Kind,
};

/// How the watch of one kind is doing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum WatchState {
    /// It is reading its first list of objects.
    Listing,
    /// It has listed the objects, and no request has failed since.
    Following,
    /// The cluster serves no version of the kind, so the catalog has none of it. The watch keeps looking for its CRD.
    NotServed,
    /// Its last request failed, so the catalog may be behind. It will list the objects again.
    Failing(WatchError),
}

/// A request of a watch that failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot watch {}: {cause}", kind.crd_name())]
pub struct WatchError {
    pub(super) kind: Kind,
    pub(super) cause: Arc<kube_runtime::watcher::Error>,
}

impl WatchError {
    /// Returns the kind that was being watched.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Returns the HTTP status with which the API server refused, if it answered.
    pub fn code(&self) -> Option<u16> {
        use kube_client::Error::Api;
        use kube_runtime::watcher::Error::{InitialListFailed, WatchError, WatchFailed, WatchStartFailed};

        match &*self.cause {
            InitialListFailed(Api(status)) | WatchStartFailed(Api(status)) | WatchFailed(Api(status)) => {
                Some(status.code)
            }
            WatchError(status) => Some(status.code),
            _ => None,
        }
    }
}

pub struct Progress {
    pub state: WatchState,
    pub has_listed: bool,
}

/// The resources that one controller has yet to be told of. As a set, it never outgrows the cluster.
pub struct Inbox {
    pub kind: Kind,
    pub waiting: Mutex<BTreeSet<ResourceId>>,
    pub arrived: Notify,
}

pub struct Shared {
    catalog: RwLock<Catalog>,
    pub progress: watch::Sender<BTreeMap<Kind, Progress>>,
    inboxes: Mutex<Vec<Weak<Inbox>>>,
}

impl Shared {
    pub fn new(catalog: Catalog, kinds: &BTreeSet<Kind>) -> Self {
        let progress =
            kinds.iter().map(|&kind| (kind, Progress { state: WatchState::Listing, has_listed: false }));
        Self {
            catalog: RwLock::new(catalog),
            progress: watch::Sender::new(progress.collect()),
            inboxes: Mutex::default(),
        }
    }

    pub fn read(&self) -> RwLockReadGuard<'_, Catalog> {
        self.catalog.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn subscribe(&self, kind: Kind) -> Arc<Inbox> {
        let inbox = Arc::new(Inbox { kind, waiting: Mutex::default(), arrived: Notify::new() });
        let mut inboxes = self.inboxes.lock().unwrap_or_else(PoisonError::into_inner);
        inboxes.retain(|inbox| inbox.strong_count() > 0);
        inboxes.push(Arc::downgrade(&inbox));
        inbox
    }

    /// Changes the catalog, and tells the controllers of the resources that `change` returns.
    pub fn change(&self, change: impl FnOnce(&mut Catalog) -> BTreeSet<ResourceId>) {
        let mut catalog = self.catalog.write().unwrap_or_else(PoisonError::into_inner);
        let mut to_wake = change(&mut catalog);
        // A controller reports a trigger for an object that does not exist as an error.
        to_wake.retain(|id| catalog.contains(id) || !self.progress.borrow().contains_key(&id.kind()));
        drop(catalog);

        let inboxes = self.inboxes.lock().unwrap_or_else(PoisonError::into_inner);
        for inbox in inboxes.iter().filter_map(Weak::upgrade) {
            let of_its_kind = to_wake.iter().filter(|id| id.kind() == inbox.kind).cloned();
            inbox.waiting.lock().unwrap_or_else(PoisonError::into_inner).extend(of_its_kind);
            inbox.arrived.notify_one();
        }
    }

    pub fn report(&self, kind: Kind, state: WatchState) {
        self.progress.send_modify(|all| {
            all.entry(kind).and_modify(|progress| {
                progress.has_listed |= matches!(state, WatchState::Following | WatchState::NotServed);
                progress.state = state;
            });
        });
    }
}
