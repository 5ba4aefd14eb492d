//! The private copy in which helm runs, and its flags.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use blanketops_contract::{Kind, Version};
use blanketops_contract_settings::Settings;
use serde_json::Value;

use super::{Install, Values, install::VALUES_FILE};
use crate::{
    files::paths::CHART_FILE,
    render::{Program, Staged},
};

/// What helm calls a release without a name.
const UNNAMED: &str = "release-name";

impl Install {
    pub fn staged(&self, settings: &Settings) -> (BTreeMap<PathBuf, Staged>, Program) {
        let release = &self.release;

        let chart = Path::new("chart");
        let mut files = Staged::all(self.files.iter().map(|(path, file)| (chart.join(path), file)));
        if release.replaces_own_values {
            files.remove(&chart.join(VALUES_FILE));
        }
        let mut flags = self.flags_of_the_cluster(settings);
        for (index, values) in release.values.iter().enumerate() {
            let staged = match values {
                Values::File(file) | Values::TextOf { file, .. } => file.bytes.clone().map(Staged::File),
                Values::Inline { text, .. } => Some(Staged::text(text)),
                Values::Single { key, value, is_string, .. } => {
                    flags.push(format!("--set{}={key}={value}", if *is_string { "-string" } else { "" }));
                    continue;
                }
            };
            let name = format!("values-{index}.yaml");
            flags.push(match values {
                Values::TextOf { key, .. } => format!("--set-file={key}={name}"),
                _ => format!("--values={name}"),
            });
            files.extend(staged.map(|staged| (name.into(), staged)));
        }
        if !self.remote_dependencies.is_empty() && settings.is_remote() {
            flags.push("--dependency-update".to_owned());
        } else if !self.remote_dependencies.is_empty() {
            files.insert(chart.join(CHART_FILE), Staged::text(&self.chart_without_remote().to_string()));
        }
        let post_renderers =
            release.post_renderers.iter().map(|layer| layer.kustomization.data.clone()).collect();
        let release = release.name.as_deref().unwrap_or(UNNAMED).to_owned();
        (files, Program::Helm { release, flags, post_renderers })
    }

    /// A chart may ask `.Capabilities` whether the cluster has our kinds, and a cluster that gets it does.
    fn flags_of_the_cluster(&self, settings: &Settings) -> Vec<String> {
        let mut versions = BTreeSet::from_iter(self.release.api_versions.iter().cloned());
        for kind in Kind::ALL {
            for version in Version::ALL {
                let api_version = format!("{}/{version}", kind.group());
                versions.extend([format!("{api_version}/{kind}"), api_version]);
            }
        }
        let mut flags: Vec<_> = versions.iter().map(|version| format!("--api-versions={version}")).collect();
        let namespace = self.release.namespace.as_deref().unwrap_or(settings.namespace());
        flags.push(format!("--namespace={namespace}"));
        let kube_version = self.release.kube_version.as_ref().or(settings.file.kube_version.as_ref());
        flags.extend(kube_version.map(|version| format!("--kube-version={version}")));
        flags
    }

    fn chart_without_remote(&self) -> Value {
        let mut chart = self.chart_file.data().clone();
        if let Some(dependencies) = chart.get_mut("dependencies").and_then(Value::as_array_mut) {
            dependencies
                .retain(|entry| self.remote_dependencies.iter().all(|remote| entry["name"] != remote.name));
        }
        chart
    }
}
