//! One run of `kustomize build`: its layers and their files.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use blanketops_contract_settings::Settings;
use path_clean::PathClean;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Kustomization, Layer, ListedPatch, kustomization::is_remote, layer::Included, reader::Reader};
use crate::{
    files::{File, Loader, Location, paths},
    render::{Document, Output},
    tools::{Checkout, Obstacle, RENDER_IT_YOURSELF},
};

#[derive(Clone, Default)]
pub struct Build {
    /// The first layer is the one that is built, and includes the others.
    pub layers: Vec<Layer>,
    /// Each file by the path at which kustomize looks for it.
    pub files: BTreeMap<PathBuf, File>,
    /// For each listed path that leads through a link, its real path.
    pub links: BTreeMap<PathBuf, PathBuf>,
    /// The listed folders that have no kustomization, which kustomize will complain of.
    pub bare_folders: BTreeSet<PathBuf>,
    /// The first entry of `resources` that does not exist and may have held something of ours.
    pub missing_base: Option<String>,
    /// Why this clone lacks a listed path, and the help for that.
    pub absence: Option<(String, String)>,
    /// The folder at which its source begins, if it has an owner.
    pub top: Option<PathBuf>,
    /// The files that become Secrets.
    pub secret_files: BTreeSet<File>,
    /// The first entry that leads out of bounds, and where it is written.
    pub outside: Option<(String, Location)>,
    /// The paths that it may name and that do not exist. They must not exist around its private copy either.
    pub absent: BTreeSet<PathBuf>,
    /// Why kustomize may read more than was found here.
    pub doubt: Option<String>,
    /// The first entry that is a URL.
    pub remote: Option<String>,
    /// The first URL that is not simply an entry of a kustomization's own list, and so cannot be left out.
    pub inner_remote: Option<String>,
    /// Whether the first layer is an owner's [`Additions`].
    pub has_additions: bool,
    /// Flux lets a kustomization read files outside its own folder.
    pub is_unrestricted: bool,
    /// Whether it is built without the entries that are URLs.
    pub leaves_out_remote: bool,
    /// Whether its files are applied as they are, without kustomize, as Argo CD applies a plain directory.
    pub is_plain: bool,
}

/// What Flux or Argo CD writes into a folder's kustomization before it builds that.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Additions {
    pub namespace: String,
    pub name_prefix: String,
    pub name_suffix: String,
    pub common_labels: Map<String, Value>,
    pub common_annotations: Map<String, Value>,
    pub patches: Vec<Value>,
    pub images: Vec<Value>,
    pub components: Vec<String>,
    #[serde(skip_serializing)]
    pub ignore_missing_components: bool,
}

impl Build {
    /// Returns `None` if the folder has no kustomization.
    pub fn of_folder(folder: &Path, loader: &Loader) -> Option<Self> {
        let checkout = Checkout::whole(Path::new(""), loader);
        let mut reader = Reader::new(&checkout);
        reader.layer_at(folder)?;
        Some(reader.finish())
    }

    /// The build of a folder for an owner, whose settings for it are written `at` a location.
    pub fn with_additions(folder: &Path, mut added: Additions, at: Location, checkout: &Checkout) -> Self {
        if added.ignore_missing_components {
            added
                .components
                .retain(|path| is_remote(path) || checkout.has_folder(&folder.join(path).clean()));
        }
        let mut settings = json!(added);
        settings["resources"] = match checkout.kustomization_in(folder) {
            Some(_) => json!(["."]),
            None => generated_resources(folder, checkout).into(),
        };
        Self { has_additions: true, ..Self::of_settings(folder, &settings, at, checkout) }
    }

    /// Files that are applied as they are, by their paths from the folder.
    pub fn of_plain_files(folder: &Path, files: &[String], location: Location, checkout: &Checkout) -> Self {
        Self { is_plain: true, ..Self::of_settings(folder, &json!({"resources": files}), location, checkout) }
    }

    fn of_settings(folder: &Path, settings: &Value, location: Location, checkout: &Checkout) -> Self {
        let mut reader = Reader::new(checkout);
        reader.build.layers.push(Layer::new(folder, location, Arc::new(Kustomization::of(settings))));
        reader.build.top = Some(checkout.top.clone());
        reader.finish()
    }

    /// The layer of the built folder's own kustomization file, if the folder has one.
    pub fn own_layer(&self) -> Option<&Layer> {
        let of_files = &self.layers[usize::from(self.has_additions || self.is_plain)..];
        of_files.iter().find(|layer| layer.folder == self.layers[0].folder)
    }

    /// The folder's own kustomization, or else the owner's `path`.
    pub fn location(&self) -> Location {
        self.own_layer()
            .map_or_else(|| self.layers[0].location.key("/path"), |own| Location::start(&own.location.file))
    }

    pub fn kustomizations(&self) -> impl Iterator<Item = &Kustomization> {
        self.layers.iter().map(|layer| &*layer.kustomization)
    }

    pub fn patches(&self) -> impl Iterator<Item = &ListedPatch> {
        self.layers.iter().flat_map(|layer| &layer.patches)
    }

    /// The files that are listed as resources.
    pub fn resource_files(&self) -> impl Iterator<Item = &File> {
        let included = self.layers.iter().flat_map(|layer| &layer.resources);
        included.filter_map(|included| if let Included::File(file) = included { Some(file) } else { None })
    }

    pub fn obstacle(&self, settings: &Settings) -> Option<Obstacle> {
        if let Some((path, location)) = self.outside.clone() {
            return Some(Obstacle::Outside(path, location));
        }
        if let Some(base) = &self.missing_base {
            let cause = format!("`{base}` is listed under `resources`, and does not exist");
            return Some(Obstacle::Missing(cause));
        }
        if let Some((cause, help)) = self.absence.clone() {
            return Some(Obstacle::Incomplete { cause, help });
        }
        let needed = self.remote.as_ref().filter(|_| !self.leaves_out_remote && !settings.is_remote());
        needed.map(Obstacle::needs_network)
    }

    pub fn doubt(&self) -> Option<String> {
        let kept = self.inner_remote.as_ref().filter(|_| self.leaves_out_remote);
        self.doubt.clone().or(kept.map(|url| format!("`{url}` needs the network")))
    }

    /// What it is built without, if there is anything.
    pub fn left_out(&self) -> Option<String> {
        if self.kustomizations().any(Kustomization::inflates_charts) {
            return Some("its `helmCharts`".to_owned());
        }
        self.remote.as_ref().filter(|_| self.leaves_out_remote).map(|remote| format!("`{remote}`"))
    }

    pub fn documents(&self, output: Output) -> Result<Vec<Document>, Obstacle> {
        output.map(|text| Document::all_in(&text)).map_err(|complaint| match self.left_out() {
            Some(part) => Obstacle::fails_without(&part, &complaint, RENDER_IT_YOURSELF),
            None => Obstacle::Broken(complaint),
        })
    }

    /// Argo CD passes over a file that does not parse, unless it has the keys of a manifest.
    pub fn documents_as_written(&self) -> Result<Vec<Document>, Obstacle> {
        let mut documents = Vec::new();
        for file in self.resource_files() {
            let is_manifest = ["apiVersion", "kind", "metadata"].iter().all(|key| file.text().contains(key));
            if file.documents().any(Value::is_null) && (is_manifest || file.mentions_ours) {
                return Err(Obstacle::Broken(format!("{} does not parse", file.input.name())));
            }
            let objects = file.documents().filter(|data| data.is_object());
            documents.extend(objects.map(|data| Document::of(data.to_string())));
        }
        Ok(documents)
    }
}

/// For a folder without a kustomization, Flux generates one. That lists each YAML file at any depth, but a
/// subfolder with a kustomization is listed in place of its files.
fn generated_resources(folder: &Path, checkout: &Checkout) -> Vec<String> {
    let mut resources = Vec::new();
    for entry in checkout.files_under(folder) {
        let path = paths::relative(folder, &entry.path);
        let above = path.ancestors().skip(1).filter(|part| *part != "");
        let kustomized = above.filter(|part| checkout.kustomization_in(&folder.join(part)).is_some()).last();
        let is_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
        if kustomized.is_some() || is_yaml {
            resources.push(format!("./{}", paths::portable(kustomized.unwrap_or(&path))));
        }
    }
    resources.dedup();
    resources
}
