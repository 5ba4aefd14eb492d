//! Flux's HelmRelease: its chart, its values and its post-renderers.

use std::path::Path;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{
    Delivery, Object,
    expansion::{Expansion, Opened, Opening, Patience},
    kustomization::{config_map, only, why_not_a_folder},
    site::{Need, SiteId, need},
};
use crate::{
    graph::{Depth, Install, Obstacle, Reach, Recipe, Tree, Values, standalone::listed_installs},
    sources::{
        Kustomization, Sources, Spot,
        values::{items, name_of, namespace_of, text, texts},
    },
};

impl Expansion<'_> {
    pub fn open_helm_release(&mut self, home: SiteId, object: &Object, patience: Patience) -> Opening {
        let site = self.flux_target_of(home, object);
        let (chart, chart_spot) = self.chart_of(home, object, patience)?;
        let path = text(&chart["chart"]);
        let Some(source) = self.flux_source(home, object, &chart["sourceRef"], path, patience)? else {
            return Ok((site, Vec::new()));
        };
        let delivery = Delivery {
            object: object.clone(),
            top: source.top,
            namespace: None,
            prunes: true,
            cascades: true,
        };
        let folder = source.tree.path(path, &self.sources.files);
        // A packed chart is another's, as a remote one is.
        if self.sources.files.is_file(&folder) {
            return Ok((site, Vec::new()));
        }
        let mut install = match chart_in(&folder, path, &source.tree, self.sources) {
            Ok(install) => install,
            Err(cause) => {
                return Ok((
                    site,
                    Opened::misdirected(&folder, delivery, cause, chart_spot.key("/chart"), self.sources),
                ));
            }
        };

        let spec = object.spec();
        let target = spec["targetNamespace"].as_str().filter(|target| !target.is_empty());
        let name = name_of(&object.data);
        let generated_name = target.map_or_else(|| name.to_owned(), |target| format!("{target}-{name}"));
        install.release =
            Some(spec["releaseName"].as_str().map_or_else(|| shortened(generated_name), str::to_owned));
        install.namespace =
            Some(target.unwrap_or(namespace_of(&object.data)).to_owned()).filter(|own| !own.is_empty());
        install.post_renderers = post_renderers(object, &folder, self.sources);

        let mut obstacle =
            leaves(&install, &source.tree).map(|cause| (Obstacle::Broken(cause), chart_spot.key("/chart")));
        for (index, written) in texts(&chart["valuesFiles"]).enumerate() {
            install.replaces_own_values = true;
            match values_file(
                &source.tree.path(written, &self.sources.files),
                written,
                &source.tree,
                self.sources,
            ) {
                Ok(values) => install.values.push(values),
                Err(_) if chart["ignoreMissingValuesFiles"] == true => {}
                Err(cause) => {
                    obstacle =
                        Some((Obstacle::Broken(cause), chart_spot.key(&format!("/valuesFiles/{index}"))))
                }
            }
        }
        self.add_values_of_cluster(home, object, &mut install, patience)?;
        if install.unseen_values.is_some() {
            self.add_stand_ins(&folder, &mut install);
        }
        if spec["values"].is_object() {
            install.values.push(Values::Inline {
                text: spec["values"].to_string(),
                spot: object.spot.key("/spec/values"),
            });
        }
        // Single values beat all the others, wherever they are listed.
        install.values.sort_by_key(|values| matches!(values, Values::Single { .. }));
        Ok((site, vec![Opened { folder, recipe: Recipe::Helm(install), delivery, obstacle }]))
    }

    /// What a HelmChart's `spec` would say, and where that is written.
    fn chart_of(&self, home: SiteId, object: &Object, patience: Patience) -> Result<(Value, Spot), Need> {
        let reference = &object.spec()["chartRef"];
        if reference.is_null() {
            return Ok((object.spec()["chart"]["spec"].clone(), object.spot.key("/spec/chart/spec")));
        }
        if reference["kind"] != "HelmChart" {
            return Ok((
                Value::from_iter([("sourceRef", reference.clone())]),
                object.spot.key("/spec/chartRef"),
            ));
        }
        let name = text(&reference["name"]);
        let namespace = reference["namespace"].as_str().unwrap_or(namespace_of(&object.data));
        match self.sites[home].find("HelmChart", name, namespace) {
            Some(chart) => {
                let mut spec = chart.spec().clone();
                if spec["sourceRef"].is_object() {
                    spec["sourceRef"]["namespace"] = namespace.into();
                }
                Ok((spec, chart.spot.key("/spec")))
            }
            None if patience == Patience::Wait => Err(need("HelmChart", name)),
            None => Ok((Value::Null, object.spot.clone())),
        }
    }

    fn add_values_of_cluster(
        &self,
        home: SiteId,
        object: &Object,
        install: &mut Install,
        patience: Patience,
    ) -> Result<(), Need> {
        for reference in items(&object.spec()["valuesFrom"]) {
            let name = text(&reference["name"]);
            let key = reference["valuesKey"].as_str().unwrap_or("values.yaml");
            let found = config_map(reference, object, &self.sites[home]);
            if found.is_none() && reference["kind"] == "ConfigMap" && patience == Patience::Wait {
                return Err(need("ConfigMap", name));
            }
            let Some((found, written)) =
                found.and_then(|found| Some((found, found.data["data"][key].as_str()?)))
            else {
                if reference["kind"] == "Secret" || reference["optional"] != true {
                    install.unseen_values = Some(format!("the {} `{name}`", text(&reference["kind"])));
                }
                continue;
            };
            let spot = found.spot.key(&format!("/data/{key}"));
            install.values.push(match reference["targetPath"].as_str() {
                Some(target) => single_value(target, written, spot),
                None => self
                    .file_with(written, found)
                    .map_or(Values::Inline { text: written.to_owned(), spot }, Values::File),
            });
        }
        Ok(())
    }

    /// The values of a `[[chart]]` stand in for those that cannot be seen.
    fn add_stand_ins(&mut self, folder: &Path, install: &mut Install) {
        let Ok(project) = self.context.projects.of(folder) else { return };
        let listed = listed_installs(install, folder, &project, self.sources);
        let is_meant = |entry: &Install| {
            (entry.release.is_none() || entry.release == install.release)
                && (entry.namespace.is_none() || entry.namespace == install.namespace)
        };
        if let Some(entry) = listed.into_iter().find(is_meant) {
            install.values.extend(entry.values);
            install.unseen_values = None;
            install.is_listed = true;
        }
    }
}

/// The chart in a folder of a source, or else why there is none.
pub fn chart_in(folder: &Path, written: &str, tree: &Tree, sources: &mut Sources) -> Result<Install, String> {
    if let Some(cause) = why_not_a_folder(folder, written, tree, &sources.files) {
        return Err(cause);
    }
    let mut install = Install::of_folder(folder, Depth::FirstLevel, sources)
        .ok_or_else(|| format!("`{written}` has no Chart.yaml"))?;
    install.files.retain(|_, file| tree.keeps(&sources[*file].path));
    Ok(install)
}

/// Why a chart cannot be rendered within its source, if it cannot.
pub fn leaves(install: &Install, tree: &Tree) -> Option<String> {
    install.local_dependencies.iter().find_map(|folder| tree.objection_to(folder))
}

pub fn values_file(path: &Path, written: &str, tree: &Tree, sources: &mut Sources) -> Result<Values, String> {
    if let Some(cause) = tree.objection_to(path) {
        return Err(cause);
    }
    let file = sources.load(path).filter(|_| tree.keeps(path));
    file.map(Values::File).ok_or_else(|| format!("there is no file `{written}`"))
}

/// Quotes around a value make it a string.
fn single_value(key: &str, written: &str, spot: Spot) -> Values {
    let unquoted = ['\'', '"'].into_iter().find_map(|quote| written.strip_prefix(quote)?.strip_suffix(quote));
    Values::Single {
        key: key.to_owned(),
        value: unquoted.unwrap_or(written).to_owned(),
        is_string: unquoted.is_some(),
        spot,
    }
}

/// Flux cuts a name that is too long for helm, and ends it with a hash.
fn shortened(name: String) -> String {
    if name.len() <= 53 {
        return name;
    }
    let hash: String = Sha256::digest(&name)[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{}-{hash}", &name[..name.floor_char_boundary(40)])
}

/// A post-renderer reads no file.
fn post_renderers(object: &Object, folder: &Path, sources: &mut Sources) -> Vec<Reach> {
    let mut layers = Vec::new();
    for (index, renderer) in items(&object.spec()["postRenderers"]).iter().enumerate() {
        let mut settings = only(&["images"], &renderer["kustomize"]);
        let patches = items(&renderer["kustomize"]["patches"]).iter();
        settings["patches"] = patches.map(|patch| only(&["patch", "target"], patch)).collect();
        let spot = object.spot.key(&format!("/spec/postRenderers/{index}/kustomize"));
        layers.push(Reach::of_layer(folder, None, spot, Kustomization::of(&settings), sources));
    }
    layers
}
