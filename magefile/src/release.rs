//! Freezes what a release promises, in `compat/<version>`.

use std::{fs, path::Path};

use anyhow::{Result, anyhow, ensure};
use blanketops_contract::Rule;
use testkit::{Sample, root};

use crate::{breaking, shell};

/// What buf needs to see the protos.
pub const CONTRACT: [&str; 2] = ["buf.yaml", "proto"];

pub fn run() -> Result<()> {
    let version = env!("CARGO_PKG_VERSION");
    let folder = root().join("compat").join(version);
    ensure!(
        !folder.exists(),
        "{version} is released already, and its copies never change: raise the version in Cargo.toml"
    );
    ensure!(
        testkit::read("CHANGELOG.md").contains(&format!("## {version}")),
        "CHANGELOG.md has no section for {version}"
    );
    breaking::run()?;

    let mut files = shell::read_files(root(), &CONTRACT)?;
    let earlier_copies = testkit::stored_copies(&folder);
    for sample in testkit::full_samples() {
        for encoding in Sample::ENCODINGS {
            let bytes = sample.write(encoding).map_err(|error| anyhow!("{}: {error}", sample.type_name()))?;
            let name = format!("{}.{encoding}", sample.type_name());
            let earlier_bytes = earlier_copies.get(&name).map(fs::read).transpose()?;
            if earlier_bytes.as_ref() != Some(&bytes) {
                files.insert(Path::new("stored").join(name), bytes);
            }
        }
    }
    let rule_names: String = Rule::ALL.iter().map(|rule| format!("{rule}\n")).collect();
    files.insert("rules.txt".into(), rule_names.into());
    shell::write_files(&folder, &files)?;
    println!("wrote {} files to compat/{version}: commit them, and never change them", files.len());
    Ok(())
}

pub fn record() -> Result<()> {
    let folder = root().join("compat").join(env!("CARGO_PKG_VERSION")).join("transcript");
    let answers = folder.join("answers.jsonl");
    ensure!(!answers.exists(), "{} is recorded already, and never changes", answers.display());
    shell::run("cargo build --locked")?;
    let binary = shell::target_folder()?.join("debug/blanketops");
    let lines: String =
        testkit::transcript::answers(&binary, &folder).iter().map(|answer| format!("{answer}\n")).collect();
    Ok(fs::write(answers, lines)?)
}
