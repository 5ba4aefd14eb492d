//! A resource whose kind and version are known only at run time, and its two proto encodings.

use super::{
    AnyResource, AsResource, AsResourceMut, DecodeError, Kind, ResourceType, Sealed, Version, encoding,
};
use crate::{
    diagnostic::text::{closest, quoted},
    model::generated::common::v1::ObjectMeta,
};

impl AnyResource {
    /// Returns the kind.
    pub fn kind(&self) -> Kind {
        self.parts().of_type.kind
    }

    /// Returns the API version.
    pub fn version(&self) -> Version {
        self.parts().of_type.version
    }

    /// Returns the metadata.
    pub fn metadata(&self) -> &ObjectMeta {
        self.parts().metadata()
    }

    /// Returns the protobuf name of its type, such as `blanketops.environments.v1.Deployment`.
    pub fn type_name(&self) -> &'static str {
        self.parts().of_type.table.full_name
    }

    /// Decodes protobuf bytes of the named type.
    ///
    /// Unlike `prost::Message::decode`, this refuses a field that this release does not know.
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
        let of_type = named(type_name)?;
        encoding::read_protobuf(of_type.table, bytes, |bytes| of_type.decode_protobuf(bytes))
    }

    /// Reads proto JSON of the named type.
    ///
    /// Unlike a message's `Deserialize`, this takes `null` for any field, as the protobuf specification asks.
    ///
    /// # Errors
    ///
    /// Fails for a name that is no such type, and at the first value that is not proto JSON for it.
    #[cfg(all(feature = "engine", feature = "proto-json"))]
    pub fn from_proto_json(type_name: &str, text: &str) -> Result<Self, DecodeError> {
        let of_type = named(type_name)?;
        super::lenient_json::read_proto_json(of_type.table, text, |text| of_type.decode_proto_json(text))
    }

    /// Writes proto JSON, which is for generated code in other languages and never for a cluster.
    ///
    /// # Errors
    ///
    /// Fails for an enum number that this release does not know, and for a time that is out of range.
    #[cfg(all(feature = "engine", feature = "proto-json"))]
    pub fn to_proto_json(&self) -> Result<String, super::EncodeError> {
        self.write_proto_json().map_err(|error| super::EncodeError(error.to_string()))
    }
}

fn named(type_name: &str) -> Result<&'static ResourceType, DecodeError> {
    ResourceType::all().find(|of_type| of_type.table.full_name == type_name).ok_or_else(|| {
        let example = closest(type_name, ResourceType::all().map(|of_type| of_type.table.full_name));
        let example = example.unwrap_or(Kind::Deployment.in_version(Version::V1).table.full_name);
        DecodeError(format!("{} is not a resource's type, as `{example}` is", quoted(type_name)))
    })
}

impl Sealed for AnyResource {}

impl AsResourceMut for AnyResource {
    fn edit_metadata(&mut self, edit: &mut dyn FnMut(&mut ObjectMeta)) {
        edit(self.metadata_mut());
    }
}
