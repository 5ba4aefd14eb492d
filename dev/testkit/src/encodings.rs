use blanketops_contract::{
    AnyResource,
    manifest::{Document, Source},
    strata::Manifest,
};

/// A resource or a strata manifest, to be written in each encoding and read back.
#[derive(Clone, Debug, PartialEq)]
pub enum Sample {
    /// One of the nine kinds.
    Resource(AnyResource),
    /// A strata manifest.
    Strata(Manifest),
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

impl Sample {
    /// The file extension of each encoding.
    pub const ENCODINGS: [&str; 4] = ["yaml", "json", "protojson", "binpb"];

    /// The protobuf name of its type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Resource(resource) => resource.type_name(),
            Self::Strata(manifest) => manifest.type_name(),
        }
    }

    /// Writes it in one of the [`ENCODINGS`](Self::ENCODINGS).
    pub fn write(&self, encoding: &str) -> Result<Vec<u8>> {
        let document = || match self.clone() {
            Self::Resource(resource) => Document::from_resource(resource),
            Self::Strata(manifest) => Document::from_strata(manifest),
        };
        Ok(match (encoding, self) {
            ("yaml", _) => document()?.to_yaml()?.into(),
            ("json", _) => (document()?.to_json()? + "\n").into(),
            ("protojson", Self::Resource(resource)) => (resource.to_proto_json()? + "\n").into(),
            ("protojson", Self::Strata(manifest)) => (manifest.to_proto_json()? + "\n").into(),
            (_, Self::Resource(resource)) => resource.to_protobuf(),
            (_, Self::Strata(manifest)) => manifest.to_protobuf(),
        })
    }

    /// Reads it whole, or fails.
    pub fn read(type_name: &str, encoding: &str, bytes: &[u8]) -> Result<Self> {
        Ok(match (encoding, type_name.starts_with("strata.")) {
            ("protojson", true) => {
                Self::Strata(Manifest::from_proto_json(type_name, str::from_utf8(bytes)?)?)
            }
            ("protojson", false) => {
                Self::Resource(AnyResource::from_proto_json(type_name, str::from_utf8(bytes)?)?)
            }
            ("binpb", true) => Self::Strata(Manifest::from_protobuf(type_name, bytes)?),
            ("binpb", false) => Self::Resource(AnyResource::from_protobuf(type_name, bytes)?),
            _ => {
                let source = Source::from_bytes(bytes.to_vec());
                let document = source.documents().next().ok_or("no document")?;
                if !document.clone().drop_unheld().is_empty() {
                    return Err(format!("not read whole: {:?}", document.problems()).into());
                }
                let strata = document.strata().cloned().map(Self::Strata);
                document.resource().cloned().map(Self::Resource).or(strata).ok_or("not a manifest")?
            }
        })
    }
}
