//! Writes a status beside other writers.

use kube_client::{Api, api::PatchParams};
use kube_core::{Resource, ResourceExt};

use crate::{kube::Object, manifest::WriteError, model::resource::ContractKind};

/// Why [`update_status`] wrote nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum UpdateError {
    /// The changed status is not one that an API server would take.
    #[error(transparent)]
    Invalid(#[from] WriteError),
    /// The object was deleted, and another now has its name.
    #[error("the object was deleted, and another now has its name")]
    Replaced,
    /// The API server refused, or did not answer.
    #[error(transparent)]
    Cluster(#[from] kube_client::Error),
}

/// Changes an object's status in the cluster, and returns the object as it then is.
///
/// `change` gets the stored status, and what it leaves alone stays. If another writer came first, it is called again
/// with the status that this one left. If it changes nothing, no request is made.
///
/// The platform's CRDs store only `conditions` and `contract`. The server drops any other field, such as `phase`.
///
/// ```no_run
/// use blanketops_contract::{KindStatus, common::v1::Condition, kube::{Object, update_status}, networks::v1alpha1::Route};
///
/// # async fn scan(api: kube_client::Api<Object<Route>>) -> Result<(), Box<dyn std::error::Error>> {
/// let route = api.get("shop").await?;
/// let now = std::time::SystemTime::now().into();
/// update_status(&api, &route, |status| {
///     status.set_condition(Condition::new("example.com/Scanned", true, "Clean", ""), now);
/// })
/// .await?;
/// # Ok(()) }
/// ```
///
/// # Errors
///
/// Fails for a condition that the API server would refuse, if the object is gone or replaced, and if a request fails.
pub async fn update_status<K: ContractKind>(
    api: &Api<Object<K>>,
    object: &Object<K>,
    mut change: impl FnMut(&mut K::Status),
) -> Result<Object<K>, UpdateError> {
    let name = object.name_any();
    // The fields that the platform's CRDs drop would each get a warning in every answer.
    let parameters = PatchParams::default().validation_ignore();
    let mut stored = object.clone();
    // A patch can name the version that it rests on only if the object came from the server.
    if stored.meta().resource_version.is_none() {
        stored = api.get(&name).await?;
    }
    loop {
        if object.meta().uid.is_some() && stored.meta().uid != object.meta().uid {
            return Err(UpdateError::Replaced);
        }
        let Some(patch) = stored.status_patch(&mut change)? else { return Ok(stored) };
        let conflict = match api.patch_status(&name, &parameters, &patch).await {
            Err(kube_client::Error::Api(refusal)) if refusal.is_conflict() => refusal,
            outcome => return Ok(outcome?),
        };
        // Each round follows a write that succeeded, so the writers together always get on.
        let latest = api.get(&name).await?;
        if latest.meta().resource_version == stored.meta().resource_version {
            return Err(kube_client::Error::Api(conflict).into());
        }
        stored = latest;
    }
}
