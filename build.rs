//! Compiles `proto/` into Rust types and the tables that the library's walks read.

#[path = "build/accessors.rs"]
mod accessors;
#[path = "build/formats.rs"]
mod formats;
#[path = "build/kinds.rs"]
mod kinds;
#[path = "build/messages.rs"]
mod messages;
#[path = "build/model.rs"]
mod model;
#[path = "build/tables.rs"]
mod tables;

use std::{env, error::Error, fs, path::Path, path::PathBuf};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    println!("cargo::rerun-if-changed=proto");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let mut files = Vec::new();
    find_protos(Path::new("proto"), &mut files)?;
    files.sort();
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).include_imports(true).open_files(files)?;
    fs::write(out.join("descriptors.binpb"), compiler.encode_file_descriptor_set())?;

    let pool = compiler.descriptor_pool();
    messages::generate(&pool, compiler.file_descriptor_set())?;
    fs::write(out.join("tables.rs"), tables::generate(&pool)?)?;
    fs::write(out.join("formats.rs"), formats::generate(&pool)?)?;
    fs::write(out.join("accessors.rs"), accessors::generate(&pool)?)?;
    fs::write(out.join("kinds.rs"), kinds::generate(&pool)?)?;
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
