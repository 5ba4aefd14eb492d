//! What holds between resources: references, an Environment's phase, ownership, secrets and what the platform generates.
//!
//! Everything takes resources in any mix of versions, and does no I/O.
//!
//! ```
//! use blanketops_contract::{
//!     common::v1::{BuildPhase, EnvironmentPhase},
//!     delivery::ResourceSet,
//!     environments::v1::{Build, Environment, EnvironmentStatus},
//! };
//!
//! let mut environment = Environment::new("shop", Default::default());
//! environment.contract_mut().build = Some("image".into());
//! let mut build = Build::new("image", Default::default());
//! build.status_mut().set_phase(BuildPhase::Failed);
//!
//! let members = ResourceSet::from_iter([&build]);
//! let now = std::time::SystemTime::now().into();
//! let status: EnvironmentStatus = members.compose(&environment).status(environment.status(), now);
//!
//! assert_eq!(status.phase(), EnvironmentPhase::Failed);
//! assert_eq!(status.message, "Build image is Failed");
//! ```

mod catalog;
mod composition;
mod deletion;
mod effects;
mod external_secret;
mod footprint;
mod health;
mod id;
mod images;
mod index;
mod neighbours;
mod ownership;
mod references;
mod rules;
mod secret_request;
mod secrets;
mod serialize;
mod set;
pub(crate) mod status;
mod stored;
mod summary;
mod verdicts;

pub use catalog::Catalog;
pub use composition::{AsEnvironment, Composition, Member};
pub use effects::{Action, Effect, Effects};
pub use external_secret::ExternalSecret;
pub use footprint::{Footprint, GeneratedObject};
pub use health::{Health, health};
pub use id::ResourceId;
pub use images::{ImageError, UnitImage};
pub use ownership::{AdoptError, ServedEnvironment, adopt, adopt_as};
pub use references::{Reference, references};
pub use rules::{Completeness, Finding, Related};
pub use secrets::{DerivedSecret, RemoteKey, SecretsPlan};
pub use set::ResourceSet;
pub use status::EnvironmentStatusKind;
pub use stored::Stored;
pub(crate) use summary::{ResourceSummary, Sound};

pub use crate::release::{ENVIRONMENT_LABEL, TYPE_LABEL};
