//! What may name a namespace.

use blanketops_contract::{Validate, networks::v1::Route};

/// Asks the library, so that a flag or a setting takes what a manifest's namespace does.
pub fn namespace(text: &str) -> Result<String, String> {
    let mut probe = Route::default();
    probe.metadata_mut().namespace = text.to_owned();
    match probe.violations().into_iter().find(|violation| violation.path == "metadata.namespace") {
        Some(violation) => Err(violation.message),
        None if text.is_empty() => Err("a namespace cannot be empty".to_owned()),
        None => Ok(text.to_owned()),
    }
}
