//! The variables of a Kustomization's `postBuild`, and where their values come from.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{ConfigMap, Reference};
use crate::{
    data::{scalar, typed},
    discover::Project,
    files::File,
    tools::{Inputs, Name, Object},
};

#[derive(Clone, Default)]
pub struct Variables {
    pub values: BTreeMap<String, String>,
    pub mode: Mode,
    /// Names a Secret or an encrypted ConfigMap that may define more.
    pub secret: Option<String>,
    /// The files of the ConfigMaps that the values come from.
    pub files: Vec<File>,
    /// The ConfigMaps that are referred to and have not turned up, each with whether it is optional.
    pub missing: Vec<(Name, bool)>,
}

#[derive(Clone, Default, PartialEq)]
pub enum Mode {
    /// The root has no owner, so the stand-ins of the settings may well be what the cluster gets.
    #[default]
    Unknown,
    /// The root's owner substitutes nothing, and the values are only the stand-ins of the settings.
    Off,
    /// Flux substitutes. `unseen` names the Secrets and ConfigMaps that may define more.
    On { unseen: Vec<String> },
}

#[derive(Default, Deserialize)]
struct Spec {
    post_build: PostBuild,
}

#[derive(Default, Deserialize)]
struct PostBuild {
    /// ConfigMaps and Secrets, of which a later one overrides an earlier one.
    substitute_from: Vec<Reference>,
    /// These override all of those.
    substitute: Map<String, Value>,
    /// Without a variable, Flux substitutes nothing, unless this is `Always`.
    substitute_strategy: String,
}

impl Variables {
    pub fn stand_ins(project: &Project, mode: Mode) -> Self {
        Self { values: project.settings.file.variables.clone(), mode, ..Self::default() }
    }

    pub(super) fn of(kustomization: &Object, inputs: &Inputs, project: &Project) -> Self {
        let Spec { post_build } = kustomization.spec();
        let mut own = Self::default();
        let mut written = Map::new();
        let mut unseen = Vec::new();
        for Reference { kind, name, optional, .. } in post_build.substitute_from {
            let found = inputs.find(&kind, &name, kustomization.namespace());
            let is_missing = found.is_none() && kind == "ConfigMap";
            own.missing.extend(is_missing.then(|| (Name::new(&kind, &name), optional)));
            let absent = |why: &str| format!("the ConfigMap `{name}`, which {why}");
            match found.map(|found| (found, typed::<ConfigMap>(&found.data))) {
                Some((found, ConfigMap { data, sops: Value::Null })) => {
                    written.extend(data);
                    own.files.push(found.location.file.clone());
                }
                Some(_) => own.secret = Some(format!("the encrypted ConfigMap `{name}`")),
                None if kind == "Secret" => own.secret = Some(format!("the Secret `{name}`")),
                None if optional => {}
                None if inputs.names().any(|other| is_hashed(other, &name)) => {
                    unseen.push(absent("is generated only with a hash in its name"));
                }
                None => unseen.push(absent("this cluster does not get from the repository")),
            }
        }
        unseen.extend(own.secret.clone());
        written.extend(post_build.substitute);
        if written.is_empty() && unseen.is_empty() && post_build.substitute_strategy != "Always" {
            return Self { missing: own.missing, ..Self::stand_ins(project, Mode::Off) };
        }
        if !unseen.is_empty() {
            own.values.clone_from(&project.settings.file.variables);
        }
        own.values.extend(written.into_iter().map(|(name, value)| (name, scalar(&value).replace('\n', ""))));
        Self { mode: Mode::On { unseen }, ..own }
    }
}

/// Whether a ConfigMap's name is another with the ten characters that kustomize's generator adds.
fn is_hashed(generated: &Name, name: &str) -> bool {
    generated.kind == "ConfigMap"
        && generated.name.rsplit_once('-').is_some_and(|(start, hash)| start == name && hash.len() == 10)
}
