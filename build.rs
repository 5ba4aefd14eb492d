//! Compiles `proto/` into Rust types and the tables that the library's walks read.

#[path = "build/accessors.rs"]
mod accessors;
#[path = "build/formats.rs"]
mod formats;
#[path = "build/kinds.rs"]
mod kinds;
#[path = "build/model.rs"]
mod model;
#[cfg(feature = "proto-json")]
#[path = "build/proto_json.rs"]
mod proto_json;
#[cfg(feature = "grpc")]
#[path = "build/service.rs"]
mod service;
#[path = "build/tables.rs"]
mod tables;
#[path = "build/types.rs"]
mod types;

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    println!("cargo::rerun-if-changed=proto");
    // A dependent's build script gets this as DEP_BLANKETOPS_CONTRACT_PROTO_DIR.
    println!(
        "cargo::metadata=proto_dir={}",
        Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("proto").display()
    );
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let mut files = Vec::new();
    find_protos(Path::new("proto"), &mut files)?;
    files.retain(|file| cfg!(feature = "strata") || !file.starts_with("proto/strata"));
    files.retain(|file| cfg!(feature = "grpc") || !file.starts_with("proto/blanketops/contract"));
    files.sort();
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).include_imports(true).open_files(files)?;
    fs::write(out.join("descriptors.binpb"), compiler.encode_file_descriptor_set())?;

    let pool = compiler.descriptor_pool();
    types::generate(&pool, &out)?;
    #[cfg(feature = "proto-json")]
    proto_json::generate(&pool, compiler.file_descriptor_set(), &out)?;
    fs::write(out.join("tables.rs"), tables::generate(&pool)?)?;
    fs::write(out.join("formats.rs"), formats::generate(&pool)?)?;
    fs::write(out.join("accessors.rs"), accessors::generate(&pool)?)?;
    fs::write(out.join("kinds.rs"), kinds::generate(&pool)?)?;
    #[cfg(feature = "grpc")]
    service::generate(compiler.file_descriptor_set())?;
    Ok(())
}

fn find_protos(folder: &Path, found: &mut Vec<PathBuf>) -> Result {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            find_protos(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension == "proto") {
            found.push(path);
        }
    }
    Ok(())
}
