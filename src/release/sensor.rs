//! The GitHubEvents that the platform writes itself.
//!
//! For each delivery from GitHub, its sensor creates or patches one in its own namespace, with one label of its own.
//! No team can change how that looks, and refusing it stops every Build.

/// Where the sensor writes.
pub const NAMESPACE: &str = "argo-events";
/// The label that it gives.
pub const LABEL: &str = "events.blanketops.dev/githubevent";

/// The test for such an event, in CEL.
#[cfg(feature = "cel")]
pub fn in_cel() -> String {
    let label = format!("object.metadata.?labels[?'{LABEL}'].orValue('')");
    format!(
        "(object.kind == 'GitHubEvent' && object.metadata.?namespace.orValue('') == '{NAMESPACE}' && {label} != '')"
    )
}
