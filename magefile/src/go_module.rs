//! The path under which the Go modules are published.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use testkit::root;

use crate::{generate, shell};

/// The module of the Kubernetes types. Go finds a module in the folder that its path ends with.
pub const FOLDER: &str = "bindings/go";

/// What the path of every module begins with.
pub fn prefix() -> Result<String> {
    let file = testkit::read(format!("{FOLDER}/go.mod"));
    let path = file.lines().find_map(|line| line.strip_prefix("module "));
    let prefix = path.and_then(|path| path.strip_suffix(FOLDER)?.strip_suffix('/'));
    Ok(prefix.with_context(|| format!("the module's path does not end in /{FOLDER}"))?.to_owned())
}

pub fn run(arguments: &[String]) -> Result<()> {
    let [new] = arguments else {
        bail!("usage: cargo mage go-module PREFIX, such as example.com/team/repository")
    };
    ensure!(
        is_well_formed(new),
        "Go takes no module path that begins with `{new}`: write a host and a repository's path"
    );
    let old = prefix()?;
    // The changelog and the releases' copies say what the path was at their time.
    for file in shell::output(&format!("git grep -lF {old}/ -- :!CHANGELOG.md :!compat"))?.lines() {
        let text = testkit::read(file).replace(&format!("{old}/"), &format!("{new}/"));
        fs::write(root().join(file), text)?;
    }
    shell::run("gofmt -w bindings/go dev/e2e examples/go-operator")?;
    generate::run(&[])
}

fn is_well_formed(prefix: &str) -> bool {
    let is_element = |element: &str| {
        let has_its_characters = element.chars().all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c));
        has_its_characters && !element.is_empty() && element.trim_matches('.') == element
    };
    let host = prefix.split('/').next().unwrap_or_default();
    host.contains('.') && host == host.to_lowercase() && prefix.split('/').all(is_element)
}
