//! The `helm` block of an Application's source.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use serde::Deserialize;
use serde_json::Value;

use super::{
    application,
    source::{Local, Source, first_of},
};
use crate::{
    data::typed,
    files::paths,
    tools::{
        Checkout, Delivery, Obstacle, Recipe, Unknown,
        helm::{Install, Values},
    },
};

#[derive(Default, Deserialize)]
pub struct Helm {
    release_name: String,
    namespace: String,
    kube_version: String,
    api_versions: Vec<String>,
    /// Value files are the weakest, and parameters the strongest. An entry may be a glob.
    value_files: Vec<String>,
    ignore_missing_value_files: bool,
    /// YAML as text. It is ignored if there is a `valuesObject`.
    values: String,
    values_object: Value,
    parameters: Vec<Parameter>,
    /// Each has the text of the file at its `path` for a value.
    file_parameters: Vec<Parameter>,
}

#[derive(Default, Deserialize)]
struct Parameter {
    name: String,
    value: String,
    force_string: bool,
    path: String,
}

impl Local<'_> {
    pub(super) fn add_helm_settings(&self, root: &mut Delivery) {
        let Recipe::Helm(Install { release, .. }) = &mut root.recipe else { return };
        let defaults = Helm::default();
        let helm = self.source.helm.as_ref().unwrap_or(&defaults);
        let location = self.location.key("/helm");
        release.name = first_of([&helm.release_name, self.application.name()]);
        release.namespace = first_of([&helm.namespace]).or(root.namespace.clone());
        release.kube_version = first_of([&helm.kube_version]);
        release.api_versions.clone_from(&helm.api_versions);
        for (index, written) in helm.value_files.iter().enumerate() {
            match self.value_files(written, &root.folder) {
                Ok(values) => release.values.extend(values),
                Err(Obstacle::Broken(_)) if helm.ignore_missing_value_files => {}
                Err(obstacle) => {
                    root.obstacle = Some((obstacle, location.key(&format!("/valueFiles/{index}"))))
                }
            }
        }
        if helm.values_object.is_object() {
            release.values.push(Values::inline(&helm.values_object, location.key("/valuesObject")));
        } else if !helm.values.is_empty() {
            let text = helm.values.clone();
            release.values.push(Values::Inline { text, location: location.key("/values") });
        }
        for (index, Parameter { name, value, force_string, .. }) in helm.parameters.iter().enumerate() {
            // Argo CD escapes the commas in a value, unless that is a list such as `{a,b}`.
            let value = self.with_variables(value);
            let is_list = value.starts_with('{') && value.ends_with('}');
            let value = if is_list { value } else { value.replace("\\,", ",").replace(',', "\\,") };
            let location = location.below(&format!("/parameters/{index}/value"), false);
            release.values.push(Values::Single {
                key: name.clone(),
                value,
                is_string: *force_string,
                location,
            });
        }
        for (index, Parameter { name, path, .. }) in helm.file_parameters.iter().enumerate() {
            match self.value_files(path, &root.folder).map(|all| all.first().and_then(Values::file).cloned())
            {
                Ok(file) => {
                    release.values.extend(file.map(|file| Values::TextOf { key: name.clone(), file }))
                }
                Err(obstacle) => {
                    root.obstacle = Some((obstacle, location.key(&format!("/fileParameters/{index}/path"))))
                }
            }
        }
    }

    /// The file that an entry names, or those that its glob matches in lexical order.
    fn value_files(&self, written: &str, folder: &Path) -> Result<Vec<Values>, Obstacle> {
        let (checkout, start, rest) = self.start_of(written, folder)?;
        let rest = self.with_variables(rest);
        let rest = rest.trim_start_matches('/');
        let fixed = crate::tools::checkout::fixed_start(rest);
        let path = checkout.loader.files.real(&start.join(fixed));
        if fixed == rest {
            return Ok(vec![Values::in_file(&path, written, &checkout).map_err(Obstacle::Broken)?]);
        }
        checkout.confine(&path).map_err(Obstacle::Broken)?;
        let glob =
            GlobBuilder::new(rest[fixed.len()..].trim_start_matches('/')).literal_separator(true).build();
        let glob =
            glob.map_err(|_| Obstacle::Broken(format!("`{written}` is no valid glob")))?.compile_matcher();
        let matching =
            checkout.files_under(&path).filter(|entry| glob.is_match(paths::relative(&path, &entry.path)));
        let values: Result<Vec<_>, _> =
            matching.map(|entry| Values::in_file(entry.real_path(), written, &checkout)).collect();
        let values = values.map_err(Obstacle::Broken)?;
        if values.is_empty() {
            Err(Obstacle::Broken(format!("no file matches `{written}`")))
        } else {
            Ok(values)
        }
    }

    /// The checkout that a path is in, the folder at which it begins, and the rest of it.
    fn start_of<'w>(
        &self,
        written: &'w str,
        folder: &Path,
    ) -> Result<(Checkout, PathBuf, &'w str), Obstacle> {
        let elsewhere = || Obstacle::Skipped {
            cause: format!("its values `{written}` are not in this repository"),
            help: "if they are, name that URL in a `[[source]]` in blanketops.toml",
        };
        let reference = written.strip_prefix('$').and_then(|rest| rest.split_once('/'));
        let Some((name, rest)) = reference.filter(|(name, _)| !name.contains("ARGOCD_")) else {
            let start = if written.starts_with('/') { &self.checkout.top } else { folder };
            return if written.contains("://") {
                Err(elsewhere())
            } else {
                Ok((self.checkout.clone(), start.to_owned(), written))
            };
        };
        let spec: application::Spec = self.application.spec();
        let mut sources = spec.sources().into_iter().map(|(pointer, data)| (pointer, typed::<Source>(data)));
        let other = sources.find(|(_, other)| other.r#ref.as_deref() == Some(name));
        let (pointer, other) =
            other.ok_or_else(|| Obstacle::Broken(format!("no source has the `ref` `{name}`")))?;
        // With the same URL it is this repository, even if the file is missing.
        let shown_by = if other.repo_url == self.source.repo_url {
            self.source.path.as_deref().unwrap_or_default()
        } else {
            rest
        };
        match other.checkout(shown_by, &self.application.location.key(&pointer), self.known) {
            Ok(checkout) => Ok((checkout.clone(), checkout.top, rest)),
            Err(Unknown::Skipped(skip)) => Err(Obstacle::Incomplete { cause: skip.cause, help: skip.help }),
            Err(_) => Err(elsewhere()),
        }
    }
}
