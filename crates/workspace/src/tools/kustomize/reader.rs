//! Follows the paths in kustomizations to find all that a build reads.

use std::{
    collections::{BTreeSet, HashMap},
    iter,
    path::{Path, PathBuf},
    sync::Arc,
};

use blanketops_contract::manifest::Source;
use path_clean::PathClean;
use serde_json::Value;

use super::{
    Body, Build, Kustomization, Layer, ListedPatch,
    kustomization::{InFile, Reads, is_inline, is_remote},
    layer::Included,
};
use crate::{
    data::{documents_in, typed},
    files::{File, Location, paths},
    tools::Checkout,
};

pub struct Reader<'r> {
    pub build: Build,
    checkout: &'r Checkout,
    /// The position of each folder's layer.
    positions: HashMap<PathBuf, usize>,
}

impl<'r> Reader<'r> {
    pub fn new(checkout: &'r Checkout) -> Self {
        Self { build: Build::default(), checkout, positions: HashMap::new() }
    }

    /// The list of layers grows while it is worked through, so a long chain of bases needs no deep stack.
    pub fn finish(mut self) -> Build {
        let mut plugins_by_layer = Vec::new();
        while plugins_by_layer.len() < self.build.layers.len() {
            plugins_by_layer.push(self.add_resources(plugins_by_layer.len()));
        }
        for (position, plugins) in plugins_by_layer.into_iter().enumerate() {
            let Layer { location, kustomization, .. } = self.build.layers[position].clone();
            self.add_reads(position, &location, &kustomization.reads);
            for (location, settings) in self.plugin_settings(position, plugins) {
                self.add_reads(position, &location, &Reads::of_plugin(&settings));
            }
        }
        self.build
    }

    /// Follows a layer's resources and Components, and returns the files and folders of its plugins.
    fn add_resources(&mut self, position: usize) -> Vec<Included> {
        let Layer { folder, kustomization, .. } = self.build.layers[position].clone();
        for written in kustomization.resources() {
            let included = self.include(&folder, written);
            let is_missing = included.is_none()
                && !is_remote(written)
                && !kustomization.data.is_null()
                && self.build.absence.is_none();
            if is_missing
                && self.build.missing_base.is_none()
                && self.may_have_been_ours(&folder.join(written).clean())
            {
                self.build.missing_base = Some(written.clone());
            }
            self.build.layers[position].resources.extend(included);
        }
        for written in &kustomization.components {
            if let Some(Included::Layer(component)) = self.include(&folder, written) {
                self.build.layers[position].components.push(component);
            }
        }
        // kustomize takes an entry for a path if it is no plugin's settings, whatever it looks like.
        let files = &self.checkout.loader.files;
        let exists = |path: PathBuf| files.is_file(&path) || files.is_folder(&path);
        let paths = kustomization
            .plugins()
            .filter(|(_, entry)| !is_inline(entry) || exists(folder.join(entry).clean()));
        paths.filter_map(|(_, written)| self.include(&folder, written)).collect()
    }

    /// A missing folder may have held anything. A missing file was most likely of the same tool as those beside it.
    fn may_have_been_ours(&self, missing: &Path) -> bool {
        let loader = &self.checkout.loader;
        if !paths::is_manifest(missing) {
            return !self.checkout.has_folder(missing);
        }
        let folder = paths::folder_of(missing);
        let paths = loader.files.all_under(folder).into_iter().map(|entry| entry.path);
        let mut beside = paths.filter(|path| path.parent() == Some(folder) && paths::is_manifest(path));
        beside.any(|path| loader.load(&path).is_some_and(|file| file.mentions_ours))
    }

    /// A plugin's settings are inline, in a file, or among the resources of another kustomization.
    fn plugin_settings(&mut self, position: usize, mut waiting: Vec<Included>) -> Vec<(Location, Value)> {
        let layer = self.build.layers[position].clone();
        let mut found = Vec::new();
        for (pointer, text) in layer.kustomization.plugins().filter(|(_, entry)| is_inline(entry)) {
            let documents = documents_in(text);
            let is_unread = Source::new(text).documents().any(|document| document.to_value().is_err());
            if is_unread || text.contains("binary") {
                self.build.doubt.get_or_insert_with(|| "the settings of a plugin cannot be read".to_owned());
            }
            found.extend(iter::repeat(layer.location.key(&pointer)).zip(documents));
        }
        waiting.reverse();
        let mut seen = BTreeSet::new();
        while let Some(included) = waiting.pop() {
            match included {
                Included::Layer(inner) if seen.insert(inner) => {
                    if !self.build.layers[inner].kustomization.only_lists() {
                        self.build.doubt.get_or_insert_with(|| {
                            "a kustomization changes the settings of a plugin".to_owned()
                        });
                    }
                    waiting.extend(self.build.layers[inner].resources.iter().rev().cloned());
                }
                Included::Layer(_) => {}
                Included::File(file) => {
                    self.doubt_unless_plain(&file);
                    found.extend(Location::of_each(&file).zip(file.documents().cloned()));
                }
            }
        }
        found
    }

    /// A plugin's paths begin at the layer that uses it, wherever its settings are.
    fn add_reads(&mut self, position: usize, listed_in: &Location, reads: &Reads) {
        let folder = self.build.layers[position].folder.clone();
        for patch in &reads.patches {
            let file =
                if let Body::File(written) = &patch.body { self.file_at(&folder, written) } else { None };
            let listed = ListedPatch { patch: Arc::clone(patch), listed_in: listed_in.clone(), file };
            self.build.layers[position].patches.push(listed);
        }
        for (pointer, written) in &reads.references {
            if is_remote(written) && !is_inline(written) {
                let layer = &self.build.layers[position];
                let is_own = *listed_in == layer.location && paths::is_kustomization(&listed_in.file.path);
                // An entry of one of its lists, as at `/resources/0`, can be left out of the copy that is rendered.
                let is_in_a_list =
                    pointer.split('/').nth(2).is_some_and(|index| index.parse::<usize>().is_ok());
                let is_written_there =
                    layer.kustomization.data.pointer(pointer).is_some_and(|entry| entry == written);
                let is_entry = is_in_a_list && pointer.matches('/').count() == 2 && is_written_there;
                if !is_own || !is_entry {
                    self.build.inner_remote.get_or_insert_with(|| written.clone());
                }
                self.build.remote.get_or_insert_with(|| written.clone());
            } else {
                self.add_reference(&folder, written, || listed_in.key(pointer));
            }
        }
        for written in &reads.secret_files {
            let file = self.file_at(&folder, written);
            self.build.secret_files.extend(file);
        }
        for (index, entry) in reads.replacements.iter().enumerate() {
            let replacements = match typed::<InFile>(entry).path {
                Some(written) => {
                    self.file_at(&folder, &written).map(|file| replacements_in(&file)).unwrap_or_default()
                }
                None => vec![(listed_in.key(&format!("/replacements/{index}")), entry.clone())],
            };
            self.build.layers[position].replacements.extend(replacements);
        }
    }

    /// Makes sure that a text which may be a path leads into the private copy, or else that the root is not built.
    fn add_reference(&mut self, folder: &Path, written: &str, location: impl FnOnce() -> Location) {
        let path = folder.join(written).clean();
        if self.build.files.contains_key(&path) && Path::new(written).is_relative() {
            return;
        }
        if self.checkout.loader.files.refuses(folder, written.as_ref()) {
            self.build.outside.get_or_insert_with(|| (written.to_owned(), location()));
        } else if self.checkout.loader.files.is_file(&path) && self.file_at(folder, written).is_some() {
            // It is now among the build's files.
        } else if !path.starts_with(folder) {
            self.build.absent.insert(path);
        }
    }

    /// Notes a file of settings that kustomize may read otherwise than we do.
    fn doubt_unless_plain(&mut self, file: &File) {
        let name = file.input.name();
        // kustomize also takes `ſ` for `s`, and only one of two keys that differ in their letter case.
        let keys: Vec<_> = file.data().as_object().into_iter().flat_map(|entries| entries.keys()).collect();
        let plain: BTreeSet<_> =
            keys.iter().filter(|key| key.is_ascii()).map(|key| key.to_ascii_lowercase()).collect();
        if plain.len() < keys.len() {
            self.build.doubt.get_or_insert_with(|| format!("{name} has a key that can be read in two ways"));
        } else if file.documents().any(Value::is_null) {
            self.build.doubt.get_or_insert_with(|| format!("{name} does not parse"));
        } else if file.text().contains('!') && file.text().contains("binary") {
            self.build.doubt.get_or_insert_with(|| format!("{name} may have an encoded value"));
        }
    }

    fn file_at(&mut self, folder: &Path, written: &str) -> Option<File> {
        if let Included::File(file) = self.include(folder, written)? { Some(file) } else { None }
    }

    fn include(&mut self, folder: &Path, written: &str) -> Option<Included> {
        if is_remote(written) {
            self.build.remote.get_or_insert_with(|| written.to_owned());
            return None;
        }
        let path = self.real(folder.join(written).clean());
        let included =
            self.add_file(&path).map(Included::File).or_else(|| self.layer_at(&path).map(Included::Layer));
        if included.is_none() && self.build.absence.is_none() {
            self.build.absence = self.checkout.absence_of(&path);
        }
        if included.is_none() && self.checkout.has_folder(&path) {
            self.build.bare_folders.insert(path);
        }
        included
    }

    /// The position of a folder's layer, which is added if it is new. Returns `None` if the folder has no kustomization.
    pub fn layer_at(&mut self, folder: &Path) -> Option<usize> {
        if !self.positions.contains_key(folder) {
            let path = self.real(self.checkout.kustomization_in(folder)?);
            let file = self.add_file(&path)?;
            self.doubt_unless_plain(&file);
            self.positions.insert(folder.to_owned(), self.build.layers.len());
            let location = Location::document(&file, 0);
            self.build.layers.push(Layer::new(folder, location, Kustomization::of_file(&file)));
        }
        self.positions.get(folder).copied()
    }

    fn add_file(&mut self, path: &Path) -> Option<File> {
        self.checkout
            .load(path)
            .inspect(|file| _ = self.build.files.insert(path.to_owned(), Arc::clone(file)))
    }

    fn real(&mut self, path: PathBuf) -> PathBuf {
        let real = self.checkout.loader.files.real(&path);
        if real != path {
            self.build.links.insert(path, real.clone());
        }
        real
    }
}

/// A file holds one replacement, or a list of them.
fn replacements_in(file: &File) -> Vec<(Location, Value)> {
    let location = Location::document(file, 0);
    match file.data() {
        Value::Array(listed) => {
            (0..).map(|index| location.key(&format!("/{index}"))).zip(listed.iter().cloned()).collect()
        }
        single => vec![(location, single.clone())],
    }
}
