//! The two ways to write a status, each in a manifest's spelling.

use kube_core::{Resource, params::Patch};
use serde_json::Value;

use super::Object;
use crate::{
    manifest::{self, WriteError},
    model::resource::ContractKind,
};

impl<K: ContractKind> Object<K> {
    /// Returns the server-side apply that makes this status the field manager's, for `Api::patch_status`.
    ///
    /// Give it only what your controller owns: the server keeps the other managers' fields, and removes those
    /// that you applied before and now leave unset. It names the object's `uid`, so it fails for a namesake.
    pub fn apply_status(&self, status: &K::Status) -> Result<Patch<Value>, WriteError> {
        let mut resource = K::default();
        resource.metadata_mut().name = self.meta().name.clone().unwrap_or_default();
        resource.metadata_mut().uid = self.meta().uid.clone().unwrap_or_default();
        resource.status_mut().clone_from(status);
        Ok(Patch::Apply(manifest::to_value(&resource)?))
    }

    /// Returns the merge patch that replaces the stored status, for `Api::patch_status`, unless nothing would change.
    ///
    /// It clears the fields that `status` leaves unset, and keeps the keys that this release does not know. As
    /// with [`patch_from`](Self::patch_from), the server refuses it if the object has changed since it was read.
    pub fn merge_status(&self, status: &K::Status) -> Result<Option<Patch<Value>>, WriteError> {
        let mut changed = self.clone();
        changed.modify(|resource| resource.status_mut().clone_from(status))?;
        Ok(changed.patch_from(self).map(Patch::Merge))
    }
}
