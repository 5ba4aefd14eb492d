//! What a chart's `Chart.yaml` says.

use std::{fmt, path::Path};

use serde_json::Value;

use super::values::{items, text};

pub struct Chart {
    pub is_library: bool,
    pub dependencies: Vec<Dependency>,
}

#[derive(Clone)]
pub struct Dependency {
    pub name: String,
    /// The key of its values.
    pub alias: String,
    pub repository: String,
}

impl Chart {
    pub fn of(document: &Value) -> Self {
        let mut dependencies = Vec::new();
        for dependency in items(&document["dependencies"]) {
            let name = text(&dependency["name"]);
            let repository = text(&dependency["repository"]);
            // The name becomes that of a folder. Helm refuses any other, and one without a repository, by itself.
            if !repository.is_empty() && Path::new(name).file_name() == Some(name.as_ref()) {
                let alias = dependency["alias"].as_str().unwrap_or(name).to_owned();
                dependencies.push(Dependency {
                    name: name.to_owned(),
                    alias,
                    repository: repository.to_owned(),
                });
            }
        }
        Self { is_library: document["type"] == "library", dependencies }
    }
}

impl Dependency {
    /// Its path from the chart, if it is in the repository.
    pub fn local_path(&self) -> Option<&str> {
        self.repository.strip_prefix("file://")
    }

    /// Whether an entry of the folder `charts` is a copy of it.
    pub fn is_vendored_as(&self, entry: &str) -> bool {
        let is_archive = |rest: &str| rest.starts_with('-') && rest.ends_with(".tgz");
        entry == self.name || entry.strip_prefix(&self.name).is_some_and(is_archive)
    }
}

impl fmt::Display for Dependency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.repository, self.name)
    }
}
