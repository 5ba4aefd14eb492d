//! Strata's deployment manifests: the audit record of one build, deploy or destroy.
//!
//! Strata documents one shape and writes another. A [`Record`] reads either, and writes it back as it came.
//!
//! ```
//! use blanketops_contract::{Validate, strata::{Outcome, Record, v1}};
//!
//! let mut manifest = v1::WrittenManifest::default();
//! manifest.meta_mut().name = "shop".into();
//! let spec = manifest.spec_mut();
//! (spec.deployment_name, spec.workspace_name) = ("shop".into(), "main".into());
//! spec.started_at = "2026-03-01T10:00:00Z".into();
//! spec.set_action(v1::Action::Destroy);
//! spec.set_status(v1::WrittenStatus::Failed);
//! spec.artifacts_mut().platform_mut().hash = "unknown".into();
//!
//! let record: Record = Record::new(manifest)?.to_json().parse()?;
//! record.validate()?;
//! assert_eq!(record.overview().outcome, Some(Outcome::Failure));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod diff;
mod overview;
mod record;
mod verify;
mod workspace;

pub use diff::Change;
pub use overview::{Image, Outcome, Overview, Policy, Provider, Stage};
pub use record::Record;
pub use verify::{Check, Verdict, Verification};
pub use workspace::{OpenError, Workspace};

pub use crate::model::{generated::strata::manifest::v1, record::Manifest};
