//! Sample data and tool lookup for the tests, benchmarks and tasks.

mod bindings;
mod editor;
mod encodings;
mod populate;
mod scratch;
mod seeded;
mod tools;
pub mod transcript;
#[cfg(feature = "webhook")]
pub mod webhook;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

pub use bindings::{NodeProject, go_program};
use blanketops_contract::Rule;
pub use editor::Editor;
pub use encodings::Sample;
pub use populate::{Dice, descriptors, full, full_samples, populate, resource_types, rule};
pub use scratch::{Ran, Scratch};
pub use seeded::Seeded;
pub use tools::{GO_ENVIRONMENT, go, tool};

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("testkit is in the repository")
}

/// The text of a file in the repository.
pub fn read(path: impl AsRef<Path>) -> String {
    let path = root().join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The path from a folder of each file at any depth under it, in order and with forward slashes.
pub fn files_under(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths =
        entries.map(|entry| entry.expect("a readable folder").into_path()).filter(|path| path.is_file());
    paths.filter_map(|path| Some(path.strip_prefix(folder).ok()?.to_str()?.replace('\\', "/"))).collect()
}

/// The folder of each release in `compat/`, oldest first.
pub fn releases() -> Vec<PathBuf> {
    let entries = root().join("compat").read_dir().expect("compat/ is in the repository");
    let mut folders: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty(), "compat/ holds no release");
    folders.sort();
    folders
}

/// The stored copies that a release wrote, by their file names.
///
/// A release's folder holds only the copies that differ from those of the releases before it.
pub fn stored_copies(release: &Path) -> BTreeMap<String, PathBuf> {
    let mut copies = BTreeMap::new();
    for earlier in releases().iter().take_while(|earlier| earlier.as_path() <= release) {
        let folder = earlier.join("stored");
        if folder.exists() {
            copies.extend(files_under(&folder).into_iter().map(|name| (name.clone(), folder.join(name))));
        }
    }
    copies
}

/// The name of each file of the test shop, without `.yaml`.
///
/// It is the one that the feature `testing` hands out. Unlike `examples/shop`, it has only the fields of `v1`, and is written for the contract and not for a platform.
pub const SHOP: [&str; 9] = [
    "build",
    "deployment",
    "domain",
    "environment",
    "githubevent",
    "gitrepository",
    "package",
    "route",
    "serviceunit",
];

/// One file of the test shop, edited.
pub fn shop(kind: &str, edits: &[(&str, &str)]) -> String {
    edited(&read(format!("src/testing/shop/{kind}.yaml")), edits)
}

/// All of the test shop as one stream.
pub fn whole_shop() -> String {
    SHOP.map(|kind| format!("---\n{}", shop(kind, &[]))).concat()
}

/// The code blocks of one language in a page of Markdown.
pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n")).skip(1).filter_map(|rest| rest.split("```").next()).collect()
}

/// Replaces the first of each old text, which must be there.
#[track_caller]
pub fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    let mut text = text.to_owned();
    for (old, new) in edits {
        assert!(text.contains(old), "there is no {old:?} to edit in:\n{text}");
        text = text.replacen(old, new, 1);
    }
    text
}

/// A rule's example as it breaks the rule, and as it keeps it. `\xE9` stands for that byte.
pub fn example(rule: Rule) -> [Vec<u8>; 2] {
    ['+', '-'].map(|other_side| {
        let lines = rule.example().lines().filter(|line| !line.starts_with(other_side));
        let text: String = lines.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())).collect();
        text.split("\\xE9").map(str::as_bytes).collect::<Vec<_>>().join(&0xe9)
    })
}
