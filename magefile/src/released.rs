//! Builds each release's manual and examples, as they were released, against today's crate.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use testkit::root;
use toml::{Table, Value};

use crate::shell::{self, command, finish};

/// The package whose doctests are the manual's Rust. It has every crate that a page may use.
const MANUAL: &str = r#"
[package]
name = "manual"
edition = "2024"

[lib]
path = "manual.rs"

[dependencies]
blanketops-contract = { workspace = true, features = ["cel", "grpc", "kube", "schemars", "strata", "testing"] }
futures = "0.3"
k8s-openapi.workspace = true
kube = { workspace = true, features = ["derive", "unstable-runtime"] }
schemars = "1"
serde = { workspace = true, features = ["derive"] }
serde_json.workspace = true
tokio.workspace = true
"#;

/// Leaves each release in `released/<version>` of the target folder, with its programs in `bin`.
pub fn run() -> Result<()> {
    let target = shell::target_folder()?;
    for release in testkit::releases() {
        let version = release.file_name().unwrap_or_default();
        let folder = target.join("released").join(version);
        extract(&released_commit(&release)?, &folder)?;
        let programs = make_workspace(&folder)?;

        for line in ["cargo test --workspace --doc", "cargo build --workspace"] {
            let mut cargo = command(line)?;
            // The programs must not replace today's of the same names, while the dependencies are shared.
            cargo
                .env("CARGO_TARGET_DIR", target.join("released/target"))
                .env("CARGO_BUILD_BUILD_DIR", &target);
            finish(cargo.current_dir(&folder))?;
        }
        fs::create_dir(folder.join("bin"))?;
        for program in programs {
            fs::copy(target.join("released/target/debug").join(&program), folder.join("bin").join(program))?;
        }
    }
    Ok(())
}

/// The commit that the release names, or else the one that added its folder.
fn released_commit(release: &Path) -> Result<String> {
    let version = release.file_name().unwrap_or_default().display();
    let commits = if release.join("commit").exists() {
        fs::read_to_string(release.join("commit"))?
    } else {
        shell::output(&format!("git log --diff-filter=A --format=%H -- compat/{version}/buf.yaml"))?
    };
    let commit = commits.lines().last().with_context(|| format!("commit compat/{version} first"))?;
    Ok(commit.to_owned())
}

fn extract(commit: &str, folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let archive = folder.join("release.tar");
    finish(
        command(&format!("git archive {commit} Cargo.toml README.md docs examples --output"))?.arg(&archive),
    )
    .context("this clone lacks the commit of a release: run `git fetch --unshallow`")?;
    finish(command("tar -xf")?.arg(&archive).current_dir(folder))
}

/// Puts today's crate in the place of the released one, and returns the names of the examples' programs.
fn make_workspace(folder: &Path) -> Result<Vec<String>> {
    let mut members = Vec::new();
    let mut programs = Vec::new();
    let mut pages = String::new();
    for file in testkit::files_under(folder) {
        if let Some(example) = file.strip_suffix("/Cargo.toml") {
            let manifest: Table = fs::read_to_string(folder.join(&file))?.parse()?;
            programs.extend(manifest["package"]["name"].as_str().map(str::to_owned));
            members.push(example.to_owned());
        } else if file.ends_with(".md") {
            let name = file.replace(['/', '.', '-'], "_").to_lowercase();
            pages += &format!("#[doc = include_str!(\"{file}\")]\npub mod {name} {{}}\n");
        }
    }
    fs::write(folder.join("manual.rs"), pages)?;

    let released: Table = fs::read_to_string(folder.join("Cargo.toml"))?.parse()?;
    let mut workspace = released["workspace"].clone();
    workspace["members"] = members.into();
    workspace["default-members"] = ["."].as_slice().to_vec().into();
    let todays_crate =
        Table::from_iter([("path".to_owned(), Value::from(root().to_string_lossy().as_ref()))]);
    workspace["dependencies"]["blanketops-contract"] = todays_crate.into();

    let mut manifest: Table = MANUAL.parse()?;
    manifest.insert("workspace".to_owned(), workspace);
    // Under another profile than today's, every dependency would be built again.
    let todays: Table = testkit::read("Cargo.toml").parse()?;
    let profiles = Table::from_iter([("dev".to_owned(), todays["profile"]["dev"].clone())]);
    manifest.insert("profile".to_owned(), profiles.into());
    fs::write(folder.join("Cargo.toml"), manifest.to_string())?;
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    Ok(programs)
}
