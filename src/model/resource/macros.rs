//! Turns the list of kinds that `build.rs` writes into enums and impls that only forward.

macro_rules! kinds {
    ($(#[$doc:meta] $kind:ident = ($group:literal, $plural:literal),)*) => {
        /// One of the nine kinds, in whichever version.
        ///
        /// ```
        /// use blanketops_contract::Kind;
        ///
        /// let kind: Kind = "Route".parse()?;
        /// assert_eq!((kind.plural(), kind.group()), ("routes", "networks.blanketops.dev"));
        /// # Ok::<(), Box<dyn std::error::Error>>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[$doc] $kind,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Returns the name that a manifest's `kind` gives it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$kind => stringify!($kind),)* }
            }

            /// Returns its API group.
            pub const fn group(self) -> &'static str {
                match self { $(Self::$kind => $group,)* }
            }

            /// Returns the name of its collection in the Kubernetes API.
            pub const fn plural(self) -> &'static str {
                match self { $(Self::$kind => $plural,)* }
            }

            /// The name of its CustomResourceDefinition.
            pub(crate) const fn crd_name(self) -> &'static str {
                match self { $(Self::$kind => concat!($plural, ".", $group),)* }
            }
        }
    };
}

macro_rules! resources {
    ($(
        $variant:ident($resource:ty, $contract:ty, $status:ty) =
            ($kind:ident, $version:ident, $api_version:literal, $table:ident, $columns:expr),
    )*) => {
        use $crate::{
            diagnostic::Unread,
            model::{
                generated::common::v1::{Condition, ObjectMeta},
                reflect::Reflect,
                resource::{AsResource, AsResourceMut, ContractKind, KindStatus, Parts, ResourceType, Sealed, Version},
            },
        };

        /// A resource of any kind and version.
        ///
        /// To read one kind in whichever version it came, use [`AnyResource::to`].
        ///
        /// ```
        /// use blanketops_contract::{AnyResource, Kind, manifest, networks::v1alpha1::Route};
        ///
        /// let text = "{apiVersion: networks.blanketops.dev/v1, kind: Route, metadata: {name: shop}}";
        /// let resource: AnyResource = manifest::from_str(text)?;
        /// assert_eq!(resource.kind(), Kind::Route);
        /// assert_eq!(resource.to::<Route>()?.metadata().name, "shop");
        /// # Ok::<(), Box<dyn std::error::Error>>(())
        /// ```
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum AnyResource {
            $(#[doc = concat!("A `", $api_version, "` ", stringify!($kind), ".")] $variant(Box<$resource>),)*
        }

        impl AnyResource {
            pub(crate) fn message_mut(&mut self) -> &mut dyn Reflect {
                match self { $(Self::$variant(resource) => &mut **resource,)* }
            }

            /// Returns the metadata for changing.
            pub fn metadata_mut(&mut self) -> &mut ObjectMeta {
                match self { $(Self::$variant(resource) => resource.metadata_mut(),)* }
            }

            /// Encodes the resource as protobuf.
            pub fn to_protobuf(&self) -> Vec<u8> {
                match self { $(Self::$variant(resource) => prost::Message::encode_to_vec(&**resource),)* }
            }

            #[cfg(all(feature = "engine", feature = "proto-json"))]
            pub(crate) fn write_proto_json(&self) -> serde_json::Result<String> {
                match self { $(Self::$variant(resource) => serde_json::to_string_pretty(resource),)* }
            }
        }

        impl AsResource for AnyResource {
            fn parts(&self) -> Parts<'_> {
                match self { $(Self::$variant(resource) => resource.parts(),)* }
            }
        }

        impl ResourceType {
            pub(crate) fn of(kind: Kind, version: Version) -> &'static Self {
                match (kind, version) {$(
                    (Kind::$kind, Version::$version) => {
                        static TYPE: ResourceType = ResourceType {
                            kind: Kind::$kind,
                            version: Version::$version,
                            api_version: $api_version,
                            table: &$table,
                            columns: $columns,
                            new: || AnyResource::$variant(Box::default()),
                        };
                        &TYPE
                    }
                )*}
            }

            pub(crate) fn decode_protobuf(&self, bytes: &[u8]) -> Result<AnyResource, prost::DecodeError> {
                match (self.kind, self.version) {
                    $((Kind::$kind, Version::$version) => prost::Message::decode(bytes).map(AnyResource::$variant),)*
                }
            }

            #[cfg(all(feature = "engine", feature = "proto-json"))]
            pub(crate) fn decode_proto_json(&self, text: &str) -> serde_json::Result<AnyResource> {
                match (self.kind, self.version) {
                    $((Kind::$kind, Version::$version) => serde_json::from_str(text).map(AnyResource::$variant),)*
                }
            }
        }

        $(
            impl $resource {
                /// Makes a resource with a name and a contract.
                pub fn new(name: impl Into<String>, contract: $contract) -> Self {
                    let mut resource = Self::default();
                    resource.metadata_mut().name = name.into();
                    *resource.contract_mut() = contract;
                    resource
                }

                /// Returns `spec.contract`. If it is missing, which validation reports, every field is unset.
                pub fn contract(&self) -> &$contract {
                    self.spec().contract()
                }

                /// Returns `spec.contract` for changing, and adds it first if it is unset.
                pub fn contract_mut(&mut self) -> &mut $contract {
                    self.spec_mut().contract_mut()
                }
            }

            impl ContractKind for $resource {
                const KIND: Kind = Kind::$kind;
                const VERSION: Version = Version::$version;
                const API_VERSION: &'static str = $api_version;

                type Contract = $contract;
                type Status = $status;

                fn metadata(&self) -> &ObjectMeta {
                    self.metadata()
                }

                fn contract(&self) -> &$contract {
                    self.contract()
                }

                fn status(&self) -> Option<&$status> {
                    self.status()
                }

                fn metadata_mut(&mut self) -> &mut ObjectMeta {
                    self.metadata_mut()
                }

                fn contract_mut(&mut self) -> &mut $contract {
                    self.contract_mut()
                }

                fn status_mut(&mut self) -> &mut $status {
                    self.status_mut()
                }
            }

            impl KindStatus for $status {
                fn conditions(&self) -> &[Condition] {
                    &self.conditions
                }

                fn conditions_mut(&mut self) -> &mut Vec<Condition> {
                    &mut self.conditions
                }
            }

            impl Sealed for $resource {}

            impl AsResource for $resource {
                fn parts(&self) -> Parts<'_> {
                    let of_type = ResourceType::of(Self::KIND, Self::VERSION);
                    Parts {
                        of_type,
                        message: self,
                        unread: Unread::none(),
                        problems: &[],
                        #[cfg(feature = "engine")]
                        stored: None,
                        is_from_cluster: false,
                    }
                }
            }

            impl AsResourceMut for $resource {
                fn edit_metadata(&mut self, edit: &mut dyn FnMut(&mut ObjectMeta)) {
                    edit(self.metadata_mut());
                }
            }

            impl From<$resource> for AnyResource {
                fn from(resource: $resource) -> Self {
                    Self::$variant(Box::new(resource))
                }
            }

            /// Hands the resource back if it is of another kind or version.
            impl TryFrom<AnyResource> for $resource {
                type Error = AnyResource;

                fn try_from(resource: AnyResource) -> Result<Self, AnyResource> {
                    match resource {
                        AnyResource::$variant(resource) => Ok(*resource),
                        other => Err(other),
                    }
                }
            }
        )*
    };
}

pub(crate) use {kinds, resources};
