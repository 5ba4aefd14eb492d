//! Makes a resource a member of an Environment.

use std::{rc::Rc, sync::Arc};

use super::AsEnvironment;
use crate::{
    diagnostic::text::quoted,
    model::{
        generated::common::v1::{ObjectMeta, OwnerReference},
        reflect::Format,
        resource::{AsResourceMut, Kind, Version},
    },
    release::ENVIRONMENT_LABEL,
    validation::format,
};

/// Why an Environment cannot adopt a resource.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AdoptError {
    /// The resource is in this namespace, which is not the Environment's.
    #[error("the resource is in the namespace {}, and the Environment is not", quoted(.0))]
    OtherNamespace(String),
    /// The Environment has not been stored yet.
    #[error("the Environment has no `uid`: read it from the cluster first")]
    NoUid,
    /// The Environment has this name, which cannot be a label's value.
    #[error("the Environment's name {} does not fit in a label, which holds 1 to 63 characters", quoted(.0))]
    NameUnfitForLabel(String),
    /// The Environment of this name owns the resource.
    #[error("another Environment, {}, owns the resource", quoted(.0))]
    OwnedByAnother(String),
    /// The resource is an Environment itself.
    #[error("an Environment cannot be a member")]
    NotAMember,
}

/// An Environment as a cluster has served it: a `kube::Object`, or a pointer to one.
pub trait ServedEnvironment: AsEnvironment {
    /// Returns the API version that it came in.
    fn served_version(&self) -> Version;
}

macro_rules! served_behind {
    ($($pointer:ty),*) => {$(
        impl<T: ServedEnvironment + ?Sized> ServedEnvironment for $pointer {
            fn served_version(&self) -> Version {
                (**self).served_version()
            }
        }
    )*};
}

served_behind!(&T, Box<T>, Rc<T>, Arc<T>);

/// Gives a member an owner reference to its Environment and the [`ENVIRONMENT_LABEL`].
///
/// Returns whether that changed the member. A refusal changes nothing.
///
/// The garbage collector follows only a reference whose API version the cluster serves, so this takes a `kube::Object`,
/// which knows the version that it was served in. For a bare value, use [`adopt_as`].
///
/// ```
/// # #[cfg(feature = "kube")] {
/// use blanketops_contract::{delivery::adopt, environments::v1alpha1::{Build, Environment}, kube::Object};
///
/// let environment: Object<Environment> = serde_json::from_str(r#"{"metadata": {"name": "shop", "uid": "6f1c"}}"#)?;
/// let mut build = Build::new("image", Default::default());
/// assert!(adopt(&environment, &mut build)?);
/// assert_eq!(build.metadata().owner_references[0].name, "shop");
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Fails across namespaces, without the Environment's `uid`, for a name over 63 characters, and if the member is an
/// Environment or has another.
pub fn adopt(
    environment: &impl ServedEnvironment,
    member: &mut impl AsResourceMut,
) -> Result<bool, AdoptError> {
    adopt_as(environment, environment.served_version(), member)
}

/// Like [`adopt`], for a bare value. The owner reference names this version, which must be one that the cluster serves.
///
/// ```
/// use blanketops_contract::{Version, delivery::adopt_as, environments::v1::{Build, Environment}};
///
/// let mut environment = Environment::new("shop", Default::default());
/// environment.metadata_mut().uid = "6f1c".into();
/// let mut build = Build::new("image", Default::default());
///
/// assert_eq!(adopt_as(&environment, Version::V1alpha1, &mut build), Ok(true));
/// assert_eq!(adopt_as(&environment, Version::V1alpha1, &mut build), Ok(false));
/// assert_eq!(build.metadata().owner_references[0].api_version, "environments.blanketops.dev/v1alpha1");
/// ```
///
/// # Errors
///
/// Fails as [`adopt`] does.
pub fn adopt_as(
    environment: &impl AsEnvironment,
    served: Version,
    member: &mut impl AsResourceMut,
) -> Result<bool, AdoptError> {
    let owner = environment.parts().metadata();
    let api_version = Kind::Environment.in_version(served).api_version;
    if member.parts().of_type.kind == Kind::Environment {
        return Err(AdoptError::NotAMember);
    }
    let mut metadata = member.parts().metadata().clone();
    refuse(owner, &metadata)?;

    let owners = &mut metadata.owner_references;
    let has_other_controller = owners.iter().any(|other| other.uid != owner.uid && other.controller());
    if !owners.iter().any(|other| other.uid == owner.uid) {
        owners.push(OwnerReference {
            api_version: api_version.to_owned(),
            kind: Kind::Environment.to_string(),
            name: owner.name.clone(),
            uid: owner.uid.clone(),
            ..OwnerReference::default()
        });
    }
    for reference in owners.iter_mut().filter(|reference| reference.uid == owner.uid) {
        api_version.clone_into(&mut reference.api_version);
        reference.block_owner_deletion = Some(true);
        reference.controller = (!has_other_controller).then_some(true).or(reference.controller);
    }
    metadata.labels.insert(ENVIRONMENT_LABEL.to_owned(), owner.name.clone());

    let changes = metadata != *member.parts().metadata();
    if changes {
        member.edit_metadata(&mut |place| place.clone_from(&metadata));
    }
    Ok(changes)
}

fn refuse(environment: &ObjectMeta, member: &ObjectMeta) -> Result<(), AdoptError> {
    let is_rival = |owner: &&OwnerReference| {
        let group = owner.api_version.split('/').next();
        owner.kind == Kind::Environment.name()
            && group == Some(Kind::Environment.group())
            && owner.uid != environment.uid
    };
    if member.namespace != environment.namespace {
        Err(AdoptError::OtherNamespace(member.namespace.clone()))
    } else if environment.uid.is_empty() {
        Err(AdoptError::NoUid)
    } else if !format::accepts(Format::LabelValue, &environment.name) {
        Err(AdoptError::NameUnfitForLabel(environment.name.clone()))
    } else if let Some(rival) = member.owner_references.iter().find(is_rival) {
        Err(AdoptError::OwnedByAnother(rival.name.clone()))
    } else {
        Ok(())
    }
}
