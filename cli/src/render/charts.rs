//! A Helm chart as one root: its values, its dependencies, and which file a rendered resource came from.

use std::path::{Path, PathBuf};

use super::files::{Files, items, text};
use crate::inputs::paths::real;

pub const CHART_FILE: &str = "Chart.yaml";

/// One way in which a chart is installed.
#[derive(Clone, Default)]
pub struct Chart {
    pub folder: PathBuf,
    pub values: Vec<PathBuf>,
    pub namespace: Option<String>,
    pub release: Option<String>,
    /// The name and folder of each dependency that is elsewhere in the repository.
    pub local_dependencies: Vec<(String, PathBuf)>,
    /// A dependency that is not in the repository.
    pub remote_dependency: Option<String>,
    pub is_library: bool,
}

impl Chart {
    pub fn at(folder: &Path, files: &Files) -> Self {
        let mut chart = Self { folder: folder.to_owned(), ..Self::default() };
        let Some(written) = files.get(&folder.join(CHART_FILE)).documents().first() else { return chart };
        chart.is_library = written.value["type"] == "library";
        for dependency in items(&written.value["dependencies"]) {
            let (name, repository) = (text(&dependency["name"]), text(&dependency["repository"]));
            // The name becomes that of a folder. Helm refuses any other, and one without a repository, by itself.
            if chart.has_vendored(name)
                || repository.is_empty()
                || Path::new(name).file_name() != Some(name.as_ref())
            {
                continue;
            }
            match repository.strip_prefix("file://") {
                Some(path) => chart.local_dependencies.push((name.to_owned(), real(&folder.join(path)))),
                None => _ = chart.remote_dependency.get_or_insert_with(|| format!("{repository}/{name}")),
            }
        }
        chart
    }

    fn has_vendored(&self, name: &str) -> bool {
        let is_it = |file: &str| {
            file == name
                || file.strip_prefix(name).is_some_and(|rest| rest.starts_with('-') && rest.ends_with(".tgz"))
        };
        let mut entries = self.folder.join("charts").read_dir().into_iter().flatten().flatten();
        entries.any(|entry| is_it(&entry.file_name().to_string_lossy()))
    }

    /// Its own, and those of its dependencies in the repository.
    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.local_dependencies.iter().map(|(_, folder)| folder).chain([&self.folder])
    }

    pub fn all_files(&self) -> Vec<PathBuf> {
        let walked = self.folders().flat_map(|folder| {
            walkdir::WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".git")
        });
        let own = walked.flatten().map(walkdir::DirEntry::into_path).filter(|path| path.is_file());
        own.chain(self.values.iter().cloned()).collect()
    }

    /// What helm would fetch: a dependency, or a schema that the one for its values refers to.
    pub fn remote(&self, files: &Files) -> Option<String> {
        let schema = files.get(&self.folder.join("values.schema.json")).input.text();
        let mut references = schema.split("\"$ref\"").skip(1).filter_map(|rest| rest.split('"').nth(1));
        self.remote_dependency
            .clone()
            .or_else(|| references.find(|url| url.starts_with("http")).map(str::to_owned))
    }

    /// The file that helm's `# Source:` comment names. A packed dependency has none.
    pub fn template(&self, source: &str) -> Option<PathBuf> {
        let (_, below) = source.split_once('/')?;
        let in_dependency = self
            .local_dependencies
            .iter()
            .find_map(|(name, folder)| Some(folder.join(below.strip_prefix(&format!("charts/{name}/"))?)));
        Some(in_dependency.unwrap_or_else(|| self.folder.join(below))).filter(|path| path.is_file())
    }
}
