//! What the real kustomize and helm print for each job of the workspace's tests, so that `cargo test` needs neither.

use anyhow::{Result, ensure};

use crate::shell::{self, Files};

pub const FOLDER: &str = "crates/workspace/recordings";

/// Other versions may word a complaint differently. `.ci/install` has these.
const VERSIONS: [(&str, &str); 2] = [("kustomize version", "v5.8.1"), ("helm version --short", "v4.2.0")];

pub fn files() -> Result<Files> {
    for (command, version) in VERSIONS {
        let found = shell::output(command)?;
        ensure!(
            found.starts_with(version),
            "`{command}` gives {}, not {version}: run `.ci/install`",
            found.trim()
        );
    }
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join(FOLDER);
    std::fs::create_dir_all(&folder)?;
    shell::finish(shell::command("cargo test --locked --quiet --lib")?.env("BLANKETOPS_RECORD", folder))?;
    shell::read_files(scratch.path(), &[FOLDER])
}
