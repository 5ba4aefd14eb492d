//! The nine kinds for `kube::Api`, `watcher` and `Controller`, and the answers of admission and conversion webhooks.
//!
//! Use `Api<Object<Build>>`. **Never send a bare message to a cluster**: its serde is proto JSON, which spells
//! enums, durations and large integers differently from a manifest.
//!
//! ```
//! use blanketops_contract::{kube::Object, networks::v1::Route};
//! use serde_json::json;
//!
//! let stored: Object<Route> = serde_json::from_value(json!({
//!     "metadata": {"name": "shop", "resourceVersion": "7"},
//!     "spec": {"contract": {"host": "shop.example.com", "unheardOf": 3}},
//! }))?;
//! let mut changed = stored.clone();
//! changed.modify(|route| route.contract_mut().enabled = Some(false))?;
//!
//! assert_eq!(changed.to_value()["spec"]["contract"]["unheardOf"], 3);
//! assert_eq!(
//!     changed.patch_from(&stored),
//!     Some(json!({"metadata": {"resourceVersion": "7"}, "spec": {"contract": {"enabled": false}}})),
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod admission;
mod conversion;
mod follower;
mod foreign;
mod object;
mod patch;
#[cfg(feature = "runtime")]
mod runtime;
mod status;

pub use admission::{review, review_json, review_with};
pub use conversion::{CONVERSION_ANNOTATION, convert_stored};
pub use follower::{Event, Follower};
pub use object::Object;
#[cfg(feature = "runtime")]
pub use runtime::{LiveCatalog, UpdateError, Watch, WatchError, WatchState, update_status};
