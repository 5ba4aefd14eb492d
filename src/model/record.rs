//! A strata deployment manifest as a typed value, in either shape.

use crate::{
    diagnostic::text::{one_of, quoted},
    model::{
        generated::strata::manifest::v1::{DocumentedManifest, WrittenManifest},
        reflect::Reflect,
        resource::{DecodeError, EncodeError, encoding},
    },
};

pub const GROUP: &str = "strata.huybrechts.xyz";

/// A strata deployment manifest in one of its two shapes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Manifest {
    /// The shape of strata's schema page.
    Documented(Box<DocumentedManifest>),
    /// The shape that the strata command writes.
    Written(Box<WrittenManifest>),
}

macro_rules! either {
    ($manifest:expr, $message:ident => $result:expr) => {
        match $manifest {
            Manifest::Documented($message) => $result,
            Manifest::Written($message) => $result,
        }
    };
}

impl Manifest {
    /// The `apiVersion` of both shapes.
    pub const API_VERSION: &str = "strata.huybrechts.xyz/v1";
    /// The `kind` of both shapes.
    pub const KIND: &str = "deployment-manifest";

    /// An empty manifest of each shape.
    pub(crate) fn shapes() -> [Self; 2] {
        [Self::Documented(Box::default()), Self::Written(Box::default())]
    }

    pub(crate) fn message(&self) -> &dyn Reflect {
        either!(self, message => &**message)
    }

    pub(crate) fn message_mut(&mut self) -> &mut dyn Reflect {
        either!(self, message => &mut **message)
    }

    /// Returns the protobuf name of its type, such as `strata.manifest.v1.WrittenManifest`.
    pub fn type_name(&self) -> &'static str {
        self.message().table().full_name
    }

    /// Encodes the manifest as protobuf.
    pub fn to_protobuf(&self) -> Vec<u8> {
        either!(self, message => prost::Message::encode_to_vec(&**message))
    }

    /// Writes proto JSON, which is not the JSON that strata reads.
    ///
    /// # Errors
    ///
    /// Fails for an enum number that this release does not know, and for a time that is out of range.
    pub fn to_proto_json(&self) -> Result<String, EncodeError> {
        either!(self, message => serde_json::to_string_pretty(message))
            .map_err(|error| EncodeError(error.to_string()))
    }

    /// Decodes protobuf bytes of the named type, and refuses a field that this release does not know.
    ///
    /// # Errors
    ///
    /// Fails for a name that is no such type, and for bytes that are not a message of it or that hold an unknown
    /// field.
    pub fn from_protobuf(type_name: &str, bytes: &[u8]) -> Result<Self, DecodeError> {
        encoding::refuse_unknown(type_name, Self::from_protobuf_lossy(type_name, bytes)?)
    }

    /// Decodes protobuf bytes of the named type, and names the fields that it had to drop.
    ///
    /// # Errors
    ///
    /// Fails for a name that is no such type, and for bytes that are not a message of it.
    pub fn from_protobuf_lossy(type_name: &str, bytes: &[u8]) -> Result<(Self, Vec<String>), DecodeError> {
        let mut manifest = Self::named(type_name)?;
        encoding::read_protobuf(manifest.message().table(), bytes, |bytes| {
            either!(&mut manifest, message => prost::Message::merge(&mut **message, bytes)).map(|()| manifest)
        })
    }

    /// Reads proto JSON of the named type.
    ///
    /// # Errors
    ///
    /// Fails for a name that is no such type, and at the first value that is not proto JSON for it.
    pub fn from_proto_json(type_name: &str, text: &str) -> Result<Self, DecodeError> {
        let mut manifest = Self::named(type_name)?;
        super::resource::lenient_json::read_proto_json(manifest.message().table(), text, |text| {
            either!(&mut manifest, message => *message = serde_json::from_str(text)?);
            Ok(manifest)
        })
    }

    fn named(type_name: &str) -> Result<Self, DecodeError> {
        Self::shapes().into_iter().find(|shape| shape.type_name() == type_name).ok_or_else(|| {
            let names = one_of(Self::shapes().map(|shape| shape.type_name()));
            DecodeError(format!("{} is not a strata manifest's type: use {names}", quoted(type_name)))
        })
    }
}

impl From<DocumentedManifest> for Manifest {
    fn from(manifest: DocumentedManifest) -> Self {
        Self::Documented(Box::new(manifest))
    }
}

impl From<WrittenManifest> for Manifest {
    fn from(manifest: WrittenManifest) -> Self {
        Self::Written(Box::new(manifest))
    }
}
