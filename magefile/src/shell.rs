//! Programs and folders.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, anyhow, ensure};

/// Files by their path in a folder.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Makes the command for a line of words, to run at the repository's root.
pub fn command(line: &str) -> Result<Command> {
    let mut words = line.split_whitespace();
    let mut command = testkit::tool(words.next().unwrap_or_default()).map_err(|missing| anyhow!(missing))?;
    // `cargo run` describes this crate in variables that some build scripts watch, so they would run again.
    let is_ours = |name: &String| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_ours) {
        command.env_remove(name);
    }
    command.args(words);
    Ok(command)
}

pub fn run(line: &str) -> Result<()> {
    finish(&mut command(line)?)
}

pub fn finish(command: &mut Command) -> Result<()> {
    eprintln!("$ {}", shown(command));
    let status = command.status()?;
    ensure!(status.success(), "`{}` ended with {status}", shown(command));
    Ok(())
}

pub fn output(line: &str) -> Result<String> {
    let output = command(line)?.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "`{line}` ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn shown(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    std::iter::once(program)
        .chain(command.get_args())
        .map(|word| word.to_string_lossy())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Cargo's output folder, wherever the user has put it.
pub fn target_folder() -> Result<PathBuf> {
    let metadata: serde_json::Value =
        serde_json::from_str(&output("cargo metadata --no-deps --format-version 1")?)?;
    Ok(metadata["target_directory"].as_str().context("cargo names no target folder")?.into())
}

/// Reads all that is at or under some paths of a folder. A path that does not exist holds nothing.
pub fn read_files(folder: &Path, paths: &[&str]) -> Result<Files> {
    let mut files = Files::new();
    for entry in paths
        .iter()
        .map(|path| folder.join(path))
        .filter(|path| path.exists())
        .flat_map(walkdir::WalkDir::new)
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.insert(entry.path().strip_prefix(folder)?.to_owned(), fs::read(entry.path())?);
        }
    }
    Ok(files)
}

pub fn write_files(folder: &Path, files: &Files) -> Result<()> {
    for (path, bytes) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
