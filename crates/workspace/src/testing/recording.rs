//! Answers a job with what the real kustomize or helm once printed for it.

use std::{fs, path::PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    files::paths,
    process::Cancellation,
    render::{Job, Output, Program, Staged},
};

/// Where `cargo mage generate` wants new recordings. With it, the real programs run.
pub fn new_folder() -> Option<PathBuf> {
    std::env::var_os("BLANKETOPS_RECORD").map(PathBuf::from)
}

pub fn answer(job: &Job, cancellation: &Cancellation) -> Result<Output> {
    let folder = new_folder().unwrap_or_else(|| testkit::root().join("crates/workspace/recordings"));
    // As `.yaml`, the owners in a recording would count as this repository's own in a check of its examples.
    let [printed, complaint] =
        ["out", "err"].map(|extension| folder.join(name_of(job)).with_extension(extension));
    if new_folder().is_some() {
        let output = job.run(cancellation).expect("recording needs kustomize and helm");
        match &output {
            Ok(text) => fs::write(printed, &**text)?,
            Err(text) => fs::write(complaint, text)?,
        }
        return Ok(output);
    }
    let recorded = fs::read_to_string(printed)
        .map(|text| Ok(text.into()))
        .or_else(|_| fs::read_to_string(complaint).map(Err));
    Ok(recorded.expect("this job has no recording: run `cargo mage generate`"))
}

/// A digest of all that the program gets.
fn name_of(job: &Job) -> String {
    let files = job.files.iter().map(|(path, staged)| match staged {
        Staged::File(bytes) => json!([paths::portable(path), String::from_utf8_lossy(bytes)]),
        Staged::Folder => json!([paths::portable(path)]),
        Staged::Link(target) => json!([paths::portable(path), "link", paths::portable(target)]),
    });
    let program = match &job.program {
        Program::Kustomize { folder, is_unrestricted } => json!([paths::portable(folder), is_unrestricted]),
        Program::Helm { release, flags, post_renderers } => json!([release, flags, post_renderers]),
    };
    let whole = json!([files.collect::<Value>(), program]).to_string();
    Sha256::digest(whole)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
