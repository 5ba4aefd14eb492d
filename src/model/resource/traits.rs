use std::{fmt::Debug, hash::Hash, rc::Rc, sync::Arc};

use super::{AnyResource, Kind, KindStatus, ResourceType, Version};
use crate::{
    diagnostic::{Unread, Violation},
    model::{
        generated::common::v1::ObjectMeta,
        reflect::{Reflect, Reflected, View},
    },
};

pub trait Sealed {}

/// One of the nine kinds in one version, such as [`environments::v1::Build`](crate::environments::v1::Build).
///
/// ```
/// use blanketops_contract::{ContractKind, networks::v1::Route};
///
/// fn collection<K: ContractKind>() -> String {
///     format!("/apis/{}/{}/{}", K::GROUP, K::VERSION, K::PLURAL)
/// }
/// assert_eq!(collection::<Route>(), "/apis/networks.blanketops.dev/v1/routes");
/// ```
pub trait ContractKind:
    AsResourceMut
    + Reflected
    + prost::Message
    + prost::Name
    + Eq
    + Hash
    + Into<AnyResource>
    + TryFrom<AnyResource, Error = AnyResource>
{
    /// The kind.
    const KIND: Kind;
    /// The API version.
    const VERSION: Version;
    /// The API group.
    const GROUP: &'static str = Self::KIND.group();
    /// The name of the collection in the Kubernetes API.
    const PLURAL: &'static str = Self::KIND.plural();
    /// The group and version, as a manifest's `apiVersion` has them.
    const API_VERSION: &'static str;

    /// The type of `spec.contract`.
    type Contract: prost::Name + Clone + Debug + Default + Eq + Hash + 'static;
    /// The type of `status`.
    type Status: KindStatus;

    /// Returns the metadata.
    fn metadata(&self) -> &ObjectMeta;
    /// Returns `spec.contract`.
    fn contract(&self) -> &Self::Contract;
    /// Returns the status, if there is one.
    fn status(&self) -> Option<&Self::Status>;

    /// Returns the metadata for changing.
    fn metadata_mut(&mut self) -> &mut ObjectMeta;
    /// Returns `spec.contract` for changing, and adds it first if it is unset.
    fn contract_mut(&mut self) -> &mut Self::Contract;
    /// Returns the status for changing, and adds it first if it is unset.
    fn status_mut(&mut self) -> &mut Self::Status;
}

/// Whatever holds a resource: a kind, an [`AnyResource`], a `kube::Object`, or a pointer to one of these.
pub trait AsResource: Sealed {
    #[doc(hidden)]
    fn parts(&self) -> Parts<'_>;
}

/// An [`AsResource`] whose metadata can be changed.
pub trait AsResourceMut: AsResource {
    #[doc(hidden)]
    fn edit_metadata(&mut self, edit: &mut dyn FnMut(&mut ObjectMeta));
}

/// A resource as the library's walks take it.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub(crate) of_type: &'static ResourceType,
    pub(crate) message: &'a dyn Reflect,
    /// What its manifest held that could not be read, and why.
    pub(crate) unread: &'a Unread,
    pub(crate) problems: &'a [Violation],
    /// The JSON that it was read from, if it keeps that.
    #[cfg(feature = "engine")]
    pub(crate) stored: Option<&'a serde_json::Value>,
    /// Whether it is a cluster's object, whose status others write too. Nothing in that status is then an error.
    pub(crate) is_from_cluster: bool,
}

impl<'a> Parts<'a> {
    pub(crate) fn view(self) -> View<'a> {
        View::of(self.message)
    }

    pub(crate) fn metadata(self) -> &'a ObjectMeta {
        self.view().child("metadata").message().unwrap_or_else(|| ObjectMeta::empty())
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T: AsResource + ?Sized> Sealed for $pointer {}

        impl<T: AsResource + ?Sized> AsResource for $pointer {
            fn parts(&self) -> Parts<'_> {
                (**self).parts()
            }
        }
    )*};
}

pointers!(&T, Box<T>, Rc<T>, Arc<T>);
