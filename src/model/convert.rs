//! Moves a resource between API versions.

use std::collections::BTreeSet;

use crate::{
    diagnostic::{FieldPath, Trail},
    model::{
        reflect::{Edit, Field, Reflect, Slot, Value, View},
        resource::{AnyResource, AsResource, ContractKind, Kind, Version},
    },
};

/// A conversion that cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConvertError {
    /// Fields are set that the target version lacks, or a `kube::Object` has some that no version can hold.
    #[error("{} has no place for {}", if *.is_unread { "the typed value" } else { .version.name() }, list(.fields))]
    #[non_exhaustive]
    WouldDrop {
        /// The target version.
        version: Version,
        /// Every such field.
        fields: Vec<FieldPath>,
        /// Whether none of them could be read in the first place, so that the version is not to blame.
        is_unread: bool,
    },
    /// The resource is of another kind than the one asked for.
    #[error("the resource is of kind {found}, not {wanted}")]
    #[non_exhaustive]
    OtherKind {
        /// The kind asked for.
        wanted: Kind,
        /// The resource's kind.
        found: Kind,
    },
}

fn list(fields: &[FieldPath]) -> String {
    fields.iter().map(FieldPath::to_string).collect::<Vec<_>>().join(", ")
}

/// Converts a resource to its kind's type in another version, or names every field that would be lost.
///
/// What a `kube::Object`'s status holds beyond its type is no such loss: other controllers write there, and the object keeps it.
///
/// ```
/// use blanketops_contract::{convert, environments::{v1, v1alpha1}};
///
/// let mut alpha = v1alpha1::Deployment::new("shop", Default::default());
/// let stable: v1::Deployment = convert(&alpha)?;
/// assert_eq!(stable.metadata().name, "shop");
///
/// alpha.contract_mut().git_owner = "example-org".into();
/// let error = convert::<v1::Deployment>(&alpha).unwrap_err();
/// assert_eq!(error.to_string(), "v1 has no place for spec.contract.gitOwner");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Fails for a resource of another kind, and names every field that the target has no place for.
pub fn convert<K: ContractKind>(resource: &impl AsResource) -> Result<K, ConvertError> {
    let (converted, mut dropped) = convert_lossy(resource)?;
    let unread: BTreeSet<_> = resource.parts().problems.iter().map(|problem| &problem.path).collect();
    dropped.retain(|path| !(path.is_in_status() && unread.contains(path)));
    let is_unread = dropped.iter().all(|path| unread.contains(path));
    refuse_loss(converted, K::VERSION, dropped, is_unread)
}

/// Like [`convert`], but drops the fields that the target lacks, and returns their paths.
///
/// ```
/// use blanketops_contract::{convert_lossy, environments::{v1, v1alpha1}};
///
/// let mut alpha = v1alpha1::Deployment::new("shop", Default::default());
/// alpha.contract_mut().git_owner = "example-org".into();
/// let (_, dropped) = convert_lossy::<v1::Deployment>(&alpha)?;
/// assert_eq!(dropped[0], "spec.contract.gitOwner");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Fails for a resource of another kind.
pub fn convert_lossy<K: ContractKind>(
    resource: &impl AsResource,
) -> Result<(K, Vec<FieldPath>), ConvertError> {
    let source = resource.parts();
    if source.of_type.kind != K::KIND {
        return Err(ConvertError::OtherKind { wanted: K::KIND, found: source.of_type.kind });
    }
    let mut converted = K::default();
    let changes = copy(source.message, &mut converted);
    let unheld = source.problems.iter().map(|problem| problem.path.clone());
    Ok((converted, unheld.chain(changes.dropped).collect()))
}

fn refuse_loss<T>(
    converted: T,
    version: Version,
    fields: Vec<FieldPath>,
    is_unread: bool,
) -> Result<T, ConvertError> {
    if fields.is_empty() {
        Ok(converted)
    } else {
        Err(ConvertError::WouldDrop { version, fields, is_unread })
    }
}

impl AnyResource {
    /// Returns the resource as one kind's type, from whichever version it is in. See [`convert`].
    ///
    /// # Errors
    ///
    /// Fails for a resource of another kind, and names every field that the target has no place for.
    pub fn to<K: ContractKind>(&self) -> Result<K, ConvertError> {
        convert(self)
    }

    /// Converts the resource to a version, or names every field that would be lost.
    ///
    /// # Errors
    ///
    /// Fails with every field that the version has no place for.
    pub fn to_version(&self, version: Version) -> Result<Self, ConvertError> {
        let (converted, dropped) = self.to_version_lossy(version);
        refuse_loss(converted, version, dropped, false)
    }

    /// Converts the resource to a version, and returns the paths of the fields that it dropped.
    pub fn to_version_lossy(&self, version: Version) -> (Self, Vec<FieldPath>) {
        let mut converted = (self.kind().in_version(version).new)();
        let changes = copy(self.parts().message, converted.message_mut());
        (converted, changes.dropped)
    }
}

/// What became of the fields that the target lacks.
#[derive(Default)]
pub(crate) struct Changes {
    pub moved: Vec<(FieldPath, FieldPath)>,
    pub dropped: Vec<FieldPath>,
    /// Those that were unset. A manifest may still hold their keys.
    pub vacant: Vec<FieldPath>,
}

/// Copies a message into the same message of any version.
pub(crate) fn copy(source: &dyn Reflect, target: &mut dyn Reflect) -> Changes {
    let mut changes = Changes::default();
    changes.message(source, target, &Trail::Root);
    changes
}

impl Changes {
    fn message(&mut self, source: &dyn Reflect, target: &mut dyn Reflect, trail: &Trail<'_>) {
        let target_table = target.table();
        let (kept, lacking): (Vec<&Field>, Vec<&Field>) =
            source.table().fields.iter().partition(|field| target_table.numbered(field.number).is_some());
        for field in kept {
            if let (value, Some(slot)) = (source.get(field), target.slot_mut(field.number))
                && value.is_set()
            {
                self.value(value, slot, &trail.field(field.key));
            }
        }
        for field in lacking {
            let value = source.get(field);
            let here = trail.field(field.key);
            let free_place = field.replaced_by.filter(|place| !View::of(source).at(place).is_set());
            if !value.is_set() {
                self.vacant.push(here.to_path());
            } else if let Some(place) = free_place
                && let Some(slot) = slot_at(target, place)
            {
                self.value(value, slot, &here);
                self.moved.push((here.to_path(), trail.to_path().join(place)));
            } else {
                self.dropped.push(here.to_path());
            }
        }
    }

    fn value(&mut self, value: Value<'_>, slot: &mut dyn Slot, trail: &Trail<'_>) {
        match (value, slot.edit()) {
            (Value::Unset, _) => {}
            (Value::Text(text), Edit::Text(place)) => text.clone_into(place),
            (Value::Bool(flag), Edit::Bool(place)) => *place = flag,
            (Value::Integer(integer), Edit::Int32(place)) if let Ok(integer) = integer.try_into() => {
                *place = integer
            }
            (Value::Integer(integer), Edit::Int64(place)) => *place = integer,
            (Value::Enum(number), Edit::Enum(place)) => *place = number,
            (Value::Timestamp(time), Edit::Timestamp(place)) => *place = time,
            (Value::Duration(duration), Edit::Duration(place)) => *place = duration,
            (Value::Message(source), Edit::Message(target)) => self.message(source, target, trail),
            (Value::List(_), Edit::List(list)) => {
                for (index, item) in value.items().enumerate() {
                    self.value(item, list.append(), &trail.index(index));
                }
            }
            (Value::Map(source), Edit::Map(map)) => {
                source.each(&mut |key, item| self.value(item, map.add(key), &trail.key(key)));
            }
            _ => self.dropped.push(trail.to_path()),
        }
    }
}

fn slot_at<'a>(message: &'a mut dyn Reflect, path: &str) -> Option<&'a mut dyn Slot> {
    let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
    let slot = message.slot_mut(message.table().field(key)?.number)?;
    match rest {
        None => Some(slot),
        Some(rest) if let Edit::Message(inner) = slot.edit() => slot_at(inner, rest),
        Some(_) => None,
    }
}
