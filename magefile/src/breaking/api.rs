//! Holds the Rust API to each release's: cargo-semver-checks compares the items, and the release's program the signatures.

use std::path::Path;

use anyhow::{Context, Result};

use crate::{checks::FEATURES, shell};

pub fn hold(release: &Path) -> Result<()> {
    let name = release.file_name().unwrap_or_default().to_string_lossy();
    let commit = released_commit(release)?;
    shell::output(&format!("git cat-file -e {commit}"))
        .with_context(|| format!("this clone lacks the commit of {name}: run `git fetch --unshallow`"))?;
    let changed =
        shell::output(&format!("git diff --name-only {commit} -- src build build.rs proto Cargo.toml"))?;
    if changed.is_empty() {
        println!("the library's source is that of {name}");
    } else {
        compare_items(&commit)?;
    }
    shell::run(&format!("cargo run --locked --package released-{}", name.replace('.', "-")))
}

fn compare_items(commit: &str) -> Result<()> {
    let manifest = shell::output(&format!("git show {commit}:Cargo.toml"))?;
    let was_released = |feature: &&str| feature.is_empty() || manifest.contains(&format!("\n{feature} = ["));
    for feature in FEATURES.into_iter().filter(was_released) {
        // Cargo's rules would let 0.2 break 0.1, and ours do not.
        let mut check = shell::command(&format!(
            "cargo-semver-checks semver-checks --package blanketops-contract --baseline-rev {commit}
             --release-type minor --only-explicit-features"
        ))?;
        check.args((!feature.is_empty()).then(|| format!("--features={feature}")));
        // The tool gives each side of each comparison a target folder of its own, and would build everything in each.
        check.env("CARGO_BUILD_BUILD_DIR", shell::target_folder()?.join("api"));
        shell::finish(check.env("K8S_OPENAPI_ENABLED_VERSION", "1.34"))?;
    }
    Ok(())
}

/// The commit that the release names, or else the one that added its folder.
fn released_commit(release: &Path) -> Result<String> {
    let name = release.file_name().unwrap_or_default().to_string_lossy();
    let commit = if release.join("commit").exists() {
        std::fs::read_to_string(release.join("commit"))?
    } else {
        shell::output(&format!("git log --diff-filter=A --format=%H -- compat/{name}/buf.yaml"))?
    };
    Ok(commit.lines().last().with_context(|| format!("commit compat/{name} first"))?.to_owned())
}
