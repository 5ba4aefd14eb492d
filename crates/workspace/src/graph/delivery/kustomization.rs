//! Flux's Kustomization: the folder that it builds, and its variables.

use std::{collections::BTreeMap, path::Path};

use serde_json::{Map, Value};

use super::{
    Delivery, Object,
    expansion::{Expansion, Opened, Opening, Patience},
    site::{Need, Site, SiteId, need},
};
use crate::{
    files::Files,
    graph::{Build, ClusterId, Obstacle, Reach, Recipe, Tree},
    render::{Mode, Substitution},
    scope::Project,
    sources::{
        Deliverer, FileId, Kustomization, Sources, Spot,
        values::{items, namespace_of, scalar, text},
    },
};

/// The keys of its `spec` that change the build.
const BUILD_KEYS: [&str; 7] = [
    "targetNamespace",
    "namePrefix",
    "nameSuffix",
    "patches",
    "components",
    "ignoreMissingComponents",
    "images",
];

impl Expansion<'_> {
    pub fn open_kustomization(&mut self, home: SiteId, object: &Object, patience: Patience) -> Opening {
        let spec = object.spec();
        let path = text(&spec["path"]);
        let site = self.flux_target_of(home, object);
        let Some(source) = self.flux_source(home, object, &spec["sourceRef"], path, patience)? else {
            return Ok((site, Vec::new()));
        };
        let prunes = spec["prune"] == true;
        let cascades = match text(&spec["deletionPolicy"]) {
            "Delete" | "WaitForTermination" => true,
            "Orphan" => false,
            _ => prunes,
        };
        let delivery =
            Delivery { object: object.clone(), top: source.top, namespace: None, prunes, cascades };
        let spot = object.spot.key("/spec");
        let folder = source.tree.path(path, &self.sources.files);
        if let Some(cause) = why_not_a_folder(&folder, path, &source.tree, &self.sources.files) {
            return Ok((
                site,
                Opened::misdirected(&folder, delivery, cause, spot.key("/path"), self.sources),
            ));
        }
        let mut build =
            Build::with_additions(&folder, &source.tree, spot.clone(), only(&BUILD_KEYS, spec), self.sources);
        build.is_unrestricted = true;
        let obstacle =
            leaves(&build.reach, &source.tree).map(|cause| (Obstacle::Broken(cause), spot.key("/path")));
        Ok((site, vec![Opened { folder, recipe: Recipe::Kustomize(build), delivery, obstacle }]))
    }

    /// With a `kubeConfig`, Flux applies to another cluster than its own.
    pub fn flux_target_of(&mut self, home: SiteId, object: &Object) -> SiteId {
        let config = &object.spec()["kubeConfig"];
        let Some(name) = ["secretRef", "configMapRef"].iter().find_map(|key| config[key]["name"].as_str())
        else {
            return home;
        };
        let own = &self.sites[home];
        self.site(
            own.seed,
            ClusterId { name: format!("{} ({name})", own.cluster.name), base: own.cluster.base.clone() },
        )
    }
}

impl Opened {
    /// The root for a path that leads nowhere. One with a variable that could not be seen may lead anywhere, and has none.
    pub fn misdirected(
        folder: &Path,
        delivery: Delivery,
        cause: String,
        spot: Spot,
        sources: &mut Sources,
    ) -> Vec<Self> {
        if folder.to_string_lossy().contains("${") {
            return Vec::new();
        }
        let nothing = Reach::of_layer(folder, None, spot.clone(), Kustomization::default(), sources);
        let obstacle = Some((Obstacle::Misdirected(cause), spot));
        vec![Self { folder: folder.to_owned(), recipe: Recipe::Directory(nothing), delivery, obstacle }]
    }
}

pub fn why_not_a_folder(folder: &Path, written: &str, tree: &Tree, files: &Files) -> Option<String> {
    tree.objection_to(folder)
        .or_else(|| (!files.is_folder(folder)).then(|| format!("there is no folder `{written}`")))
}

/// Why a build cannot be done within its source, if it cannot.
pub fn leaves(reach: &Reach, tree: &Tree) -> Option<String> {
    reach.files.keys().find_map(|path| tree.objection_to(path))
}

/// A mapping of those of these keys that another has.
pub fn only(keys: &[&str], mapping: &Value) -> Value {
    let entries = keys.iter().filter_map(|&key| Some((key.to_owned(), mapping.get(key)?.clone())));
    Value::Object(entries.collect::<Map<_, _>>())
}

fn references_of(object: &Object) -> &[Value] {
    let is_kustomization = object.kind == Some(Deliverer::Kustomization);
    if is_kustomization { items(&object.spec()["postBuild"]["substituteFrom"]) } else { &[] }
}

/// The ConfigMap that an entry of `substituteFrom` or `valuesFrom` names.
pub fn config_map<'s>(reference: &Value, object: &Object, site: &'s Site) -> Option<&'s Object> {
    site.find("ConfigMap", text(&reference["name"]), namespace_of(&object.data))
        .filter(|_| reference["kind"] == "ConfigMap")
}

/// Each with whether it is optional.
pub fn missing_config_maps(object: &Object, site: &Site) -> Vec<(Need, bool)> {
    let references = references_of(object).iter().filter(|reference| reference["kind"] == "ConfigMap");
    let missing = references.filter(|reference| config_map(reference, object, site).is_none());
    missing
        .map(|reference| (need("ConfigMap", text(&reference["name"])), reference["optional"] == true))
        .collect()
}

/// Its variables and the files that they are from, if it substitutes any.
pub fn substitution(object: &Object, site: &Site, project: &Project) -> Option<(Substitution, Vec<FileId>)> {
    let post_build =
        object.spec().get("postBuild").filter(|_| object.kind == Some(Deliverer::Kustomization))?;
    let mut values = BTreeMap::new();
    let mut add = |mapping: &Value| {
        let entries = mapping.as_object().into_iter().flatten();
        values.extend(entries.map(|(name, value)| (name.clone(), scalar(value).replace('\n', ""))));
    };
    let mut files = Vec::new();
    let mut unseen = Vec::new();
    for reference in references_of(object) {
        let name = text(&reference["name"]);
        match config_map(reference, object, site) {
            Some(found) if found.data["sops"].is_null() => {
                add(&found.data["data"]);
                files.push(found.spot.file());
            }
            Some(_) => unseen.push(format!("the encrypted ConfigMap `{name}`")),
            None if reference["kind"] == "Secret" => unseen.push(format!("the Secret `{name}`")),
            None if reference["optional"] == true => {}
            None if site.has_hashed_config_map(name) => {
                unseen
                    .push(format!("the ConfigMap `{name}`, which is generated only with a hash in its name"));
            }
            None => unseen
                .push(format!("the ConfigMap `{name}`, which this cluster does not get from the repository")),
        }
    }
    add(&post_build["substitute"]);
    if values.is_empty() && unseen.is_empty() && post_build["substituteStrategy"] != "Always" {
        return None;
    }
    for (name, stand_in) in project.settings.file.variables.iter().filter(|_| !unseen.is_empty()) {
        values.entry(name.clone()).or_insert_with(|| stand_in.clone());
    }
    Some((Substitution { values, mode: Mode::On { unseen } }, files))
}
