//! All that one build of kustomize reads: its layers, and their files.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use path_clean::PathClean;
use serde_json::Value;

use super::Tree;
use crate::{
    files::paths,
    sources::{Body, FileId, Kustomization, Patch, Sources, Spot, is_remote, values::documents_in},
};

#[derive(Clone, Default)]
pub struct Reach {
    /// The first is the one that is built.
    pub layers: Vec<Layer>,
    /// By the path at which the build finds each.
    pub files: BTreeMap<PathBuf, FileId>,
    /// The paths that are named and lead through a link, and where they lead.
    pub links: BTreeMap<PathBuf, PathBuf>,
    /// The paths that are named, and have neither a file nor a kustomization.
    pub missing: BTreeSet<PathBuf>,
    /// The first of those that may have held resources of ours, as it is written.
    pub missing_base: Option<String>,
    /// The files that become Secrets.
    pub secret_files: BTreeSet<FileId>,
    /// The first thing that needs the network.
    pub remote: Option<String>,
    by_folder: HashMap<PathBuf, usize>,
    /// The source that it is built from, which may lack some files.
    tree: Option<Tree>,
}

/// A kustomization, a Component, or what a deliverer adds to one.
#[derive(Clone)]
pub struct Layer {
    /// Where its paths begin.
    pub folder: PathBuf,
    /// Where its settings are written.
    pub spot: Spot,
    pub kustomization: Arc<Kustomization>,
    pub resources: Vec<Included>,
    /// Positions among the layers.
    pub components: Vec<usize>,
    /// Its own and its transformers', in the order in which they are applied.
    pub patches: Vec<ListedPatch>,
    /// Each replacement, after where it is written.
    pub replacements: Vec<(Spot, Value)>,
    plugins: Vec<Included>,
}

#[derive(Clone, Copy)]
pub enum Included {
    File(FileId),
    Layer(usize),
}

#[derive(Clone)]
pub struct ListedPatch {
    pub patch: Arc<Patch>,
    /// The document that lists it.
    pub holder: Spot,
    /// Its own file, if it has one.
    pub file: Option<FileId>,
}

impl Reach {
    /// There is none for a folder without a kustomization.
    pub fn of_folder(folder: &Path, sources: &mut Sources) -> Option<Self> {
        let mut reach = Self::default();
        reach.layer_at(folder, sources)?;
        Some(reach.completed(sources))
    }

    /// Of a layer that no file of its folder holds.
    pub fn of_layer(
        folder: &Path,
        tree: Option<&Tree>,
        spot: Spot,
        kustomization: Kustomization,
        sources: &mut Sources,
    ) -> Self {
        let layers = vec![Layer::new(folder, spot, Arc::new(kustomization))];
        Self { layers, tree: tree.cloned(), ..Self::default() }.completed(sources)
    }

    /// The list of layers grows while it is worked through, so a long chain needs no deep stack.
    fn completed(mut self, sources: &mut Sources) -> Self {
        let mut next = 0;
        while next < self.layers.len() {
            self.follow_paths(next, sources);
            next += 1;
        }
        for position in 0..self.layers.len() {
            let layer = &self.layers[position];
            let mut settings = vec![(layer.spot.clone(), Arc::clone(&layer.kustomization))];
            settings.extend(self.plugins_of(position, sources));
            for (holder, kustomization) in settings {
                self.add_patches_and_files(position, &holder, &kustomization, sources);
            }
        }
        self
    }

    fn follow_paths(&mut self, position: usize, sources: &mut Sources) {
        let folder = self.layers[position].folder.clone();
        let kustomization = Arc::clone(&self.layers[position].kustomization);
        for written in &kustomization.resources {
            let included = self.include(&folder, written, sources);
            let is_missing = included.is_none() && !is_remote(written) && !kustomization.settings.is_null();
            if is_missing
                && self.missing_base.is_none()
                && may_have_been_ours(&folder.join(written).clean(), sources)
            {
                self.missing_base = Some(written.clone());
            }
            self.layers[position].resources.extend(included);
        }
        for written in &kustomization.components {
            if let Some(Included::Layer(component)) = self.include(&folder, written, sources) {
                self.layers[position].components.push(component);
            }
        }
        for (_, written) in kustomization.plugins.iter().filter(|(_, entry)| !Body::is_inline(entry)) {
            let included = self.include(&folder, written, sources);
            self.layers[position].plugins.extend(included);
        }
    }

    /// The settings of a layer's transformers and generators, each after where it is written.
    fn plugins_of(&self, position: usize, sources: &Sources) -> Vec<(Spot, Arc<Kustomization>)> {
        let layer = &self.layers[position];
        let mut plugins = Vec::new();
        for (pointer, text) in layer.kustomization.plugins.iter().filter(|(_, entry)| Body::is_inline(entry))
        {
            plugins.extend(
                documents_in(text)
                    .iter()
                    .map(|settings| (layer.spot.key(pointer), Kustomization::of_plugin(settings))),
            );
        }
        let mut waiting: Vec<_> = layer.plugins.iter().rev().copied().collect();
        let mut seen = BTreeSet::new();
        while let Some(included) = waiting.pop() {
            match included {
                Included::Layer(inner) if seen.insert(inner) => {
                    waiting.extend(self.layers[inner].resources.iter().rev())
                }
                Included::Layer(_) => {}
                Included::File(file) => {
                    for (document, settings) in sources[file].documents().enumerate() {
                        plugins.push((Spot::document(file, document), Kustomization::of_plugin(settings)));
                    }
                }
            }
        }
        plugins.into_iter().map(|(spot, plugin)| (spot, Arc::new(plugin))).collect()
    }

    /// A transformer's paths begin at the layer that uses it.
    fn add_patches_and_files(
        &mut self,
        position: usize,
        holder: &Spot,
        settings: &Kustomization,
        sources: &mut Sources,
    ) {
        let folder = self.layers[position].folder.clone();
        for patch in &settings.patches {
            let file = match &patch.body {
                Body::File(written) => self.file_at(&folder, written, sources),
                Body::Inline { .. } => None,
            };
            self.layers[position].patches.push(ListedPatch {
                patch: Arc::clone(patch),
                holder: holder.clone(),
                file,
            });
        }
        for written in &settings.other_files {
            self.file_at(&folder, written, sources);
        }
        for written in &settings.secret_files {
            let file = self.file_at(&folder, written, sources);
            self.secret_files.extend(file);
        }
        for (index, entry) in settings.settings["replacements"].as_array().into_iter().flatten().enumerate() {
            let replacements = match entry["path"].as_str() {
                Some(written) => {
                    self.file_at(&folder, written, sources).map(|file| replacements_in(file, sources))
                }
                None => Some(vec![(holder.key(&format!("/replacements/{index}")), entry.clone())]),
            };
            self.layers[position].replacements.extend(replacements.into_iter().flatten());
        }
    }

    fn file_at(&mut self, folder: &Path, written: &str, sources: &mut Sources) -> Option<FileId> {
        match self.include(folder, written, sources)? {
            Included::File(file) => Some(file),
            Included::Layer(_) => None,
        }
    }

    fn include(&mut self, folder: &Path, written: &str, sources: &mut Sources) -> Option<Included> {
        if is_remote(written) {
            self.remote.get_or_insert_with(|| written.to_owned());
            return None;
        }
        let path = self.resolved(folder.join(written).clean(), sources);
        if let Some(file) = self.load(&path, sources) {
            self.files.insert(path, file);
            return Some(Included::File(file));
        }
        let layer = self.layer_at(&path, sources);
        if layer.is_none() {
            self.missing.insert(path);
        }
        layer.map(Included::Layer)
    }

    fn layer_at(&mut self, folder: &Path, sources: &mut Sources) -> Option<usize> {
        if let Some(&known) = self.by_folder.get(folder) {
            return Some(known);
        }
        let path = self.resolved(sources.files.kustomization_in(folder)?, sources);
        let file = self.load(&path, sources)?;
        self.files.insert(path, file);
        self.by_folder.insert(folder.to_owned(), self.layers.len());
        self.layers.push(Layer::new(
            folder,
            Spot::document(file, 0),
            Arc::clone(sources[file].kustomization()),
        ));
        Some(self.layers.len() - 1)
    }

    fn load(&self, path: &Path, sources: &mut Sources) -> Option<FileId> {
        sources.load(path).filter(|_| self.tree.as_ref().is_none_or(|tree| tree.keeps(path)))
    }

    fn resolved(&mut self, path: PathBuf, sources: &Sources) -> PathBuf {
        let real = sources.files.real(&path);
        if real != path {
            self.links.insert(path, real.clone());
        }
        real
    }

    pub fn patches(&self) -> impl Iterator<Item = &ListedPatch> {
        self.layers.iter().flat_map(|layer| &layer.patches)
    }

    /// The files that are listed as resources.
    pub fn resource_files(&self) -> impl Iterator<Item = FileId> {
        let included = self.layers.iter().flat_map(|layer| &layer.resources);
        included.filter_map(|included| if let Included::File(file) = included { Some(*file) } else { None })
    }
}

/// A folder may have held anything. A file was most likely of the same tool as those beside it.
fn may_have_been_ours(missing: &Path, sources: &mut Sources) -> bool {
    if !paths::is_manifest(missing) {
        return !sources.files.is_folder(missing);
    }
    let folder = paths::folder_of(missing);
    let beside = sources
        .files
        .all_under(folder)
        .into_iter()
        .filter(|met| met.path.parent() == Some(folder) && paths::is_manifest(&met.path));
    beside.into_iter().any(|met| sources.load(&met.path).is_some_and(|file| sources[file].words.ours))
}

/// A file holds one replacement, or a list of them.
fn replacements_in(file: FileId, sources: &Sources) -> Vec<(Spot, Value)> {
    let spot = Spot::document(file, 0);
    match sources[file].documents().next() {
        Some(Value::Array(listed)) => listed
            .iter()
            .enumerate()
            .map(|(index, entry)| (spot.key(&format!("/{index}")), entry.clone()))
            .collect(),
        single => single.map(|entry| (spot, entry.clone())).into_iter().collect(),
    }
}

impl Layer {
    fn new(folder: &Path, spot: Spot, kustomization: Arc<Kustomization>) -> Self {
        Self {
            folder: folder.to_owned(),
            spot,
            kustomization,
            resources: Vec::new(),
            components: Vec::new(),
            patches: Vec::new(),
            replacements: Vec::new(),
            plugins: Vec::new(),
        }
    }
}

impl ListedPatch {
    /// Its documents: a merge patch, a list of JSON operations, or one such operation.
    pub fn documents<'p>(&'p self, sources: &'p Sources) -> Vec<&'p Value> {
        match (&self.patch.body, self.file) {
            (Body::Inline { documents, .. }, _) => documents.iter().collect(),
            (Body::File(_), Some(file)) => sources[file].documents().collect(),
            (Body::File(_), None) => Vec::new(),
        }
    }

    pub fn document<'p>(&'p self, index: usize, sources: &'p Sources) -> Option<&'p Value> {
        match &self.patch.body {
            Body::Inline { documents, .. } => documents.get(index),
            Body::File(_) => Some(&sources[self.file?].outlines().get(index)?.data),
        }
    }

    /// Where something in one of its documents is written. Of an inline patch, only the whole is known.
    pub fn spot_of(&self, document: usize, pointer: &str, is_key: bool) -> Spot {
        match (&self.patch.body, self.file) {
            (Body::Inline { pointer, .. }, _) => self.holder.key(pointer),
            (Body::File(_), Some(file)) => Spot::document(file, document).below(pointer, is_key),
            (Body::File(_), None) => self.holder.key(&self.patch.entry),
        }
    }
}
