//! One layer of a build, and the patches that it applies.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use serde_json::Value;

use super::{Body, Kustomization, kustomization::Patch};
use crate::{
    data::{kind_of, name_of},
    files::{File, Location},
};

/// A kustomization, a Component, or what an owner adds to a kustomization.
#[derive(Clone)]
pub struct Layer {
    /// Where its paths begin.
    pub folder: PathBuf,
    /// Where its settings are written.
    pub location: Location,
    /// The pointer of its namespace in those. A Kustomization of Flux calls it `targetNamespace`.
    pub namespace_key: &'static str,
    pub kustomization: Arc<Kustomization>,
    pub resources: Vec<Included>,
    /// The positions of its Components among the build's layers.
    pub components: Vec<usize>,
    /// Its own patches and its transformers', in the order in which they are applied.
    pub patches: Vec<ListedPatch>,
    pub replacements: Vec<(Location, Value)>,
    /// The positions of each patch and of each document in it, by the only name that it can apply to.
    patches_by_name: OnceLock<HashMap<Option<String>, Vec<[usize; 2]>>>,
}

#[derive(Clone)]
pub enum Included {
    File(File),
    Layer(usize),
}

#[derive(Clone)]
pub struct ListedPatch {
    pub patch: Arc<Patch>,
    /// The document that lists it.
    pub listed_in: Location,
    /// It is `None` for an inline patch, and for a path that is not there.
    pub file: Option<File>,
}

/// One document of a patch that is applied to a resource.
#[derive(Clone, Copy)]
pub struct Applied<'a> {
    pub listed: &'a ListedPatch,
    pub document: usize,
    pub data: &'a Value,
}

impl Layer {
    pub(super) fn new(folder: &Path, location: Location, kustomization: Arc<Kustomization>) -> Self {
        Self {
            folder: folder.to_owned(),
            location,
            namespace_key: "/namespace",
            kustomization,
            resources: Vec::new(),
            components: Vec::new(),
            patches: Vec::new(),
            replacements: Vec::new(),
            patches_by_name: OnceLock::new(),
        }
    }

    /// A layer of inline patches and images, such as a HelmRelease's post-renderer. It reads no file.
    pub fn of_settings(settings: &Value, location: Location) -> Self {
        let kustomization = Kustomization::of(settings);
        let listed = |patch| ListedPatch { patch, listed_in: location.clone(), file: None };
        let patches = kustomization.reads.patches.iter().cloned().map(listed).collect();
        Self { patches, ..Self::new(Path::new(""), location, Arc::new(kustomization)) }
    }

    /// The patches that it applies to a resource, in their order. `names` are all those that the resource has had.
    pub fn patches_for(&self, resource: &Value, names: &[String]) -> Vec<Applied<'_>> {
        let by_name = self.patches_by_name.get_or_init(|| self.index_patches());
        let keys = names.iter().cloned().map(Some).chain([None]);
        let mut positions: Vec<_> = keys.filter_map(|name| by_name.get(&name)).flatten().copied().collect();
        positions.sort_unstable();
        positions.dedup();
        let applied = positions.into_iter().filter_map(|[position, document]| {
            let listed = &self.patches[position];
            let data = listed.document(document)?;
            let target = listed.patch.target.as_ref();
            let is_meant =
                target.map_or(kind_of(data) == kind_of(resource), |target| target.selects(resource, names));
            is_meant.then_some(Applied { listed, document, data })
        });
        applied.collect()
    }

    /// Trying each of a thousand patches on each of a thousand resources would be slow.
    fn index_patches(&self) -> HashMap<Option<String>, Vec<[usize; 2]>> {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (position, listed) in self.patches.iter().enumerate() {
            for (document, data) in listed.documents().enumerate() {
                let name =
                    listed.patch.target.as_ref().map_or(Some(name_of(data)), |target| target.only_name());
                by_name.entry(name.map(str::to_owned)).or_default().push([position, document]);
            }
        }
        by_name
    }
}

impl ListedPatch {
    /// Each document is a merge patch, a list of JSON operations, or one such operation.
    pub fn documents(&self) -> impl Iterator<Item = &Value> {
        (0..).map_while(|index| self.document(index))
    }

    fn document(&self, index: usize) -> Option<&Value> {
        match &self.patch.body {
            Body::Inline { documents, .. } => documents.get(index),
            Body::File(_) => Some(&self.file.as_ref()?.outlines().get(index)?.data),
        }
    }

    /// The file that its text is written in.
    pub fn written_in(&self) -> &File {
        self.file.as_ref().unwrap_or(&self.listed_in.file)
    }

    pub fn target_location(&self) -> Location {
        self.listed_in.key(&format!("{}/target", self.patch.entry))
    }

    /// Where something in one of its documents is written. An inline patch is located only as a whole.
    pub fn location_of(&self, document: usize, pointer: &str, is_key: bool) -> Location {
        match (&self.patch.body, &self.file) {
            (Body::Inline { pointer, .. }, _) => self.listed_in.key(pointer),
            (Body::File(_), Some(file)) => Location::document(file, document).below(pointer, is_key),
            (Body::File(_), None) => self.listed_in.key(&self.patch.entry),
        }
    }
}
