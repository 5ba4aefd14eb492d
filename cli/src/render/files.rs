//! The files that roots are made from, each loaded and parsed at most once.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    path::{Path, PathBuf},
};

use blanketops_contract::{
    FieldPath,
    check::{Input, Place},
    manifest::{Document, Source},
};
use serde_json::Value;

use super::layers::Layer;
use crate::inputs::{Naming, git, load, paths};

/// Every group of ours ends so.
pub const OUR_DOMAIN: &str = "blanketops.dev";

/// All its paths are [real](paths::real). What it loads lives as long as the process, as a report's places point into it.
pub struct Files {
    naming: Naming,
    git_root: git::Root,
    loaded: RefCell<HashMap<PathBuf, &'static SourceFile>>,
    layers: RefCell<HashMap<PathBuf, Option<&'static Layer>>>,
}

pub struct SourceFile {
    pub path: PathBuf,
    /// A file that cannot be read is empty here. The renderer will say what is wrong with it.
    pub input: &'static Input<'static>,
    pub is_missing: bool,
    pub mentions_ours: bool,
    documents: OnceCell<Vec<Written>>,
}

/// One document of a source file. Its value is null if it does not parse.
pub struct Written {
    pub input: &'static Input<'static>,
    document: Document<'static>,
    pub value: Value,
}

impl Files {
    pub fn new(naming: Naming) -> Self {
        Self {
            naming,
            git_root: git::Root::around_current_folder(),
            loaded: RefCell::default(),
            layers: RefCell::default(),
        }
    }

    pub fn get(&self, path: &Path) -> &'static SourceFile {
        let mut loaded = self.loaded.borrow_mut();
        loaded.entry(path.to_owned()).or_insert_with(|| {
            let source = path.is_file().then(|| load(path).ok()).flatten();
            let is_missing = source.is_none();
            let unchecked = |name| Input::unchecked(name, source.unwrap_or_else(|| Source::new("")));
            let input = Box::leak(Box::new(Naming::default().input(
                &self.naming.shown(path),
                &self.git_root,
                unchecked,
            )));
            let mentions_ours = input.text().contains(OUR_DOMAIN);
            Box::leak(Box::new(SourceFile {
                path: path.to_owned(),
                input,
                is_missing,
                mentions_ours,
                documents: OnceCell::new(),
            }))
        })
    }

    /// The kustomization of a folder.
    pub fn layer(&self, folder: &Path) -> Option<&'static Layer> {
        let mut layers = self.layers.borrow_mut();
        *layers.entry(folder.to_owned()).or_insert_with(|| {
            let file = self.get(&paths::real(&paths::kustomization_in(folder)?));
            Some(Box::leak(Box::new(Layer::of_kustomization(file, folder))))
        })
    }
}

impl SourceFile {
    pub fn documents(&self) -> &[Written] {
        self.documents.get_or_init(|| Written::all_of(self.input))
    }

    /// Line 1, column 1: the place of whatever has no known line.
    pub fn top(&self) -> Place<'static> {
        self.input.place_of_text(0..0)
    }
}

impl Written {
    pub fn all_of(input: &'static Input<'static>) -> Vec<Self> {
        input
            .documents()
            .map(|document| Self { input, value: document.to_value().unwrap_or_default(), document })
            .collect()
    }

    pub fn place(&self, pointer: &str, wants_key: bool) -> Place<'static> {
        let path = FieldPath::from_pointer(pointer);
        if wants_key {
            self.input.place_of_key(&self.document, &path)
        } else {
            self.input.place_of_value(&self.document, &path)
        }
    }
}

pub fn is_ours(resource: &Value) -> bool {
    text(&resource["apiVersion"]).split('/').next().is_some_and(|group| group.ends_with(OUR_DOMAIN))
}

/// What is not a text is an empty one.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// What is not a list is an empty one.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The values of the documents in a text.
pub fn values_of(text: &str) -> Vec<Value> {
    Source::new(text).documents().filter_map(|document| document.to_value().ok()).collect()
}

/// The pointer of every value at any depth, each parent before its children.
pub fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(entries) => entries.iter().map(|(key, child)| (token(key), child)).collect(),
        _ => items(value).iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
    };
    let below = children
        .into_iter()
        .flat_map(|(token, child)| pointers(child).into_iter().map(move |rest| format!("/{token}{rest}")));
    std::iter::once(String::new()).chain(below).collect()
}

/// A key as a JSON pointer spells it.
pub fn token(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}
