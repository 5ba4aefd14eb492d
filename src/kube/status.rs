//! Patches that write a status, on our CRDs and on the platform's.
//!
//! The platform's CRDs store only `conditions` and `contract`, and treat the conditions as one value. So a patch
//! must carry every writer's conditions, and must fail if one of them has changed since they were read.

use kube_core::{Resource, params::Patch};
use serde_json::Value;

use super::Object;
use crate::{
    delivery::status::is_derived_condition,
    diagnostic::text::quoted,
    manifest::{self, Embedded, WriteError, carry::entry},
    model::{
        generated::common::v1::Condition,
        reflect::{Edit, Reflect, View},
        resource::{ContractKind, Kind, KindStatus},
    },
    validation::Validate,
};

impl<K: ContractKind> Object<K> {
    /// Changes a copy of the stored status, and returns the merge patch for `Api::patch_status`, unless nothing changed.
    ///
    /// What `change` leaves alone stays, other writers' conditions too. The server refuses the patch with a conflict
    /// if the object has changed since it was read. With the feature `runtime`, `update_status` sends it and tries again.
    ///
    /// ```
    /// use blanketops_contract::{KindStatus, common::v1::Condition, kube::Object, networks::v1alpha1::Route, testing};
    ///
    /// let route = Object::new(&testing::sample::<Route>())?;
    /// let now = std::time::SystemTime::now().into();
    /// let patch = route.status_patch(|status| {
    ///     status.set_condition(Condition::new("example.com/Scanned", true, "Clean", ""), now);
    /// })?;
    /// assert!(patch.is_some());
    /// assert!(route.status_patch(|_| {})?.is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails for a new or changed condition that the API server would refuse, and for a value that a manifest cannot spell.
    pub fn status_patch(
        &self,
        change: impl FnOnce(&mut K::Status),
    ) -> Result<Option<Patch<Value>>, WriteError> {
        let stored = self.stored_status();
        let mut status = stored.clone();
        change(&mut status);
        status.conditions().iter().filter(|new| !stored.conditions().contains(new)).try_for_each(validate)?;
        let mut changed = self.clone();
        changed.modify(|resource| {
            if status != stored {
                *resource.status_mut() = status;
            }
        })?;
        Ok(changed.patch_from(self).map(Patch::Merge))
    }

    /// Like [`status_patch`](Self::status_patch), for a status that is already made.
    ///
    /// It clears the fields that `status` leaves unset, but for what other writers own: `contract`, and the conditions
    /// of other types. With an Environment's phase go the conditions about its members, which make that phase.
    ///
    /// # Errors
    ///
    /// Fails as [`status_patch`](Self::status_patch) does.
    pub fn merge_status(&self, status: &K::Status) -> Result<Option<Patch<Value>>, WriteError> {
        let is_derived = K::KIND == Kind::Environment && View::of(status).child("phase").is_set();
        self.status_patch(|merged| {
            let stored = std::mem::replace(merged, status.clone());
            // The stored order stays, or two controllers would swap their conditions for ever.
            let kept = stored.conditions().iter().filter_map(|old| {
                let is_obsolete = is_derived && is_derived_condition(&old.r#type);
                status.condition(&old.r#type).or((!is_obsolete).then_some(old))
            });
            let added = status.conditions().iter().filter(|new| stored.condition(&new.r#type).is_none());
            *merged.conditions_mut() = kept.chain(added).cloned().collect();
            keep_contract(&stored, merged);
        })
    }

    /// Returns the server-side apply that makes this status the field manager's, for `Api::patch_status`.
    ///
    /// Prefer [`status_patch`](Self::status_patch): the platform's CRDs refuse an apply that has any field but
    /// `conditions` and `contract`.
    ///
    /// Give it only what your controller owns. Where the server might take the conditions for one value, the apply
    /// carries the other stored ones along, and is refused with a conflict if the object has changed since it was read.
    ///
    /// # Errors
    ///
    /// Fails as [`status_patch`](Self::status_patch) does.
    pub fn apply_status(&self, status: &K::Status) -> Result<Patch<Value>, WriteError> {
        status.conditions().iter().try_for_each(validate)?;
        let mut resource = K::default();
        resource.metadata_mut().name = self.meta().name.clone().unwrap_or_default();
        resource.metadata_mut().uid = self.meta().uid.clone().unwrap_or_default();
        resource.status_mut().clone_from(status);
        let mut apply = manifest::to_value(&resource)?;
        if self.merges_conditions_of(&apply["status"]) {
            return Ok(Patch::Apply(apply));
        }

        let as_list = |json: &Value| json["status"]["conditions"].as_array().cloned().unwrap_or_default();
        let mut conditions = as_list(&self.to_value());
        for ours in as_list(&apply) {
            match conditions.iter_mut().find(|stored| stored["type"] == ours["type"]) {
                Some(stored) => *stored = ours,
                None => conditions.push(ours),
            }
        }
        if !conditions.is_empty() {
            *entry(entry(&mut apply, "status"), "conditions") = conditions.into();
        }
        if let Some(version) = &self.meta().resource_version {
            apply["metadata"]["resourceVersion"] = version.as_str().into();
        }
        Ok(Patch::Apply(apply))
    }

    /// Whether a server that takes this status is certain to merge its conditions by type.
    ///
    /// `managedFields` shows that the CRD had a keyed list at the last write. If the platform's CRD has replaced it
    /// since, a field that this one lacks makes the server refuse the apply.
    fn merges_conditions_of(&self, status: &Value) -> bool {
        let mut managed =
            self.meta().managed_fields.iter().flatten().filter_map(|entry| entry.fields_v1.as_ref());
        let was_keyed = managed.any(|fields| {
            let conditions = fields.0["f:status"]["f:conditions"].as_object();
            conditions.is_some_and(|entries| entries.keys().any(|key| key.starts_with("k:")))
        });
        let mut keys = status.as_object().into_iter().flat_map(|fields| fields.keys());
        was_keyed && keys.any(|key| key != "conditions" && key != "contract")
    }

    fn stored_status(&self) -> K::Status {
        self.partial().status().cloned().unwrap_or_default()
    }
}

fn validate(condition: &Condition) -> Result<(), WriteError> {
    let refuse = |violations| {
        WriteError(format!("the condition {} is not valid: {violations}", quoted(&condition.r#type)))
    };
    Embedded::new(condition.clone()).validate().map_err(refuse)
}

/// `status.contract` is the private state of the platform's controller.
fn keep_contract(stored: &dyn Reflect, merged: &mut dyn Reflect) {
    let slot = merged.table().field("contract").and_then(|field| merged.slot_mut(field.number));
    if let Some(Edit::Text(contract)) = slot.map(|slot| slot.edit())
        && contract.is_empty()
    {
        View::of(stored).child("contract").text().clone_into(contract);
    }
}
