//! A chart's `Chart.yaml`.

use std::{fmt, path::Path};

use serde::Deserialize;

use crate::{data::typed, files::File};

#[derive(Default, Deserialize)]
pub struct Chart {
    /// `application` or `library`.
    pub r#type: String,
    pub dependencies: Vec<Dependency>,
}

#[derive(Clone, Default, Deserialize)]
pub struct Dependency {
    pub name: String,
    /// The key of its values, if that is not its name.
    pub alias: Option<String>,
    /// A URL, which begins with `file://` for a folder of the same repository.
    pub repository: String,
}

impl Chart {
    pub fn of(file: &File) -> Self {
        let mut chart: Self = typed(file.data());
        // A dependency's name becomes that of a folder. Helm itself refuses any other, and one without a repository.
        chart.dependencies.retain(|own| {
            !own.repository.is_empty() && Path::new(&own.name).file_name() == Some(own.name.as_ref())
        });
        chart
    }
}

impl Dependency {
    /// Whether an entry of the folder `charts`, such as `redis` or `redis-1.2.0.tgz`, is a copy of it.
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
