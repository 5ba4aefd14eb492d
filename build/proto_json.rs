//! Runs pbjson, which gives each message and enum a serde implementation for proto JSON.

use std::{collections::BTreeSet, fs, path::Path};

use prost_reflect::DescriptorPool;
use prost_types::FileDescriptorSet;

use crate::model;

/// pbjson takes an enum field for an `i32`, where ours is an `OpenEnum`. Its errors do not know of manifests.
const ADAPTATIONS: [(&str, &str); 5] = [
    (" != 0 {", ".number() != 0 {"),
    ("? as i32)", "?.into())"),
    ("|x| x as i32", "Into::into"),
    ("serde::de::Error::unknown_field", "crate::model::proto_json::unknown_field"),
    ("serde::de::Error::unknown_variant", "crate::model::proto_json::unknown_variant"),
];

pub fn generate(pool: &DescriptorPool, set: FileDescriptorSet, out: &Path) -> crate::Result {
    let messages = model::messages(pool).map(|message| format!(".{}", message.full_name()));
    let enums = model::enums(pool).map(|enumeration| format!(".{}", enumeration.full_name()));
    let mut builder = pbjson_build::Builder::new();
    builder.extern_path(".google.protobuf.Timestamp", "crate::Timestamp");
    builder.extern_path(".google.protobuf.Duration", "crate::Duration");
    for file in set.file {
        builder.register_file_descriptor(file);
    }
    builder.btree_map(["."]).build(&messages.chain(enums).collect::<Vec<_>>())?;

    let packages: BTreeSet<_> =
        model::messages(pool).map(|message| message.package_name().to_owned()).collect();
    for package in packages {
        let file = out.join(format!("{package}.serde.rs"));
        let mut code = fs::read_to_string(&file)?;
        for (theirs, ours) in ADAPTATIONS {
            code = code.replace(theirs, ours);
        }
        fs::write(file, code)?;
    }
    Ok(())
}
