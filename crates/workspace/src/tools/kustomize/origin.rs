//! The document that each rendered resource comes from, worked out from the kustomizations alone.
//!
//! kustomize can annotate each resource with its origin, but that makes it cubic in the number of patches.

use std::{collections::HashMap, sync::Arc};

use serde_json::Value;

use super::{Build, layer::Included};
use crate::{
    data::{kind_of, name_of, namespace_of},
    files::{File, Location},
    render::Document,
};

/// Bases that include each other many times over give a vast number of paths through the layers.
const MAX_PATHS: usize = 100_000;

/// A written document, and one path by which it gets into a build's output.
#[derive(Clone)]
pub struct Origin {
    pub file: File,
    /// Its position in the file.
    pub document: usize,
    /// The positions of the layers that it passes, in the order in which they are applied.
    pub layers: Arc<[usize]>,
    /// Its written name, and each that a prefix or a suffix gives it.
    pub names: Vec<String>,
    /// Its namespace in the end.
    namespace: String,
}

/// The origins of the documents of one build.
#[derive(Clone, Default)]
pub struct Origins {
    /// One for each document. It is `None` for one from a remote base or a generator, and if several are possible.
    by_document: Vec<Option<Origin>>,
    /// The position of the document that has had each name, and has another in the end.
    by_former_name: HashMap<String, usize>,
}

impl Origins {
    pub fn of(documents: &[Document], build: &Build) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for origin in build.all_origins() {
            let name = origin.names.last().cloned().unwrap_or_default();
            by_name.entry((kind_of(origin.data()).to_owned(), name)).or_default().push(origin);
        }
        let namesake_of = |data: &Value| {
            take_likeliest(by_name.get_mut(&(kind_of(data).to_owned(), name_of(data).to_owned()))?, data)
        };
        let mut by_document: Vec<_> = documents.iter().map(Document::data).map(namesake_of).collect();

        // A patch or a replacement may have renamed what is left.
        let mut left_by_kind = HashMap::<_, Vec<_>>::new();
        for ((kind, _), origins) in by_name {
            left_by_kind.entry(kind).or_default().extend(origins);
        }
        let mut by_former_name = HashMap::new();
        for (index, (origin, data)) in
            by_document.iter_mut().zip(documents.iter().map(Document::data)).enumerate()
        {
            if origin.is_none() {
                *origin = left_by_kind.get_mut(kind_of(data)).and_then(|left| take_likeliest(left, data));
                origin.iter_mut().for_each(|renamed| renamed.names.push(name_of(data).to_owned()));
            }
            let former_names = origin.iter().flat_map(|origin| origin.names.iter().rev().skip(1));
            by_former_name.extend(former_names.map(|name| (name.clone(), index)));
        }
        Self { by_document, by_former_name }
    }

    pub fn of_document(&self, index: usize) -> Option<&Origin> {
        self.by_document.get(index)?.as_ref()
    }

    pub fn by_former_name(&self, name: &str) -> Option<&Origin> {
        self.of_document(*self.by_former_name.get(name)?)
    }
}

/// Each test that some candidate passes rules out the others. If several are left, the origin is not known.
fn take_likeliest(candidates: &mut Vec<Origin>, resource: &Value) -> Option<Origin> {
    let tests: [&dyn Fn(&Origin) -> bool; 3] = [
        &|origin| origin.data()["apiVersion"] == resource["apiVersion"],
        &|origin| origin.namespace == namespace_of(resource),
        &|origin| origin.data()["spec"] == resource["spec"],
    ];
    let mut likely: Vec<_> = (0..candidates.len()).collect();
    for passes in tests {
        if likely.len() > 1 && likely.iter().any(|&index| passes(&candidates[index])) {
            likely.retain(|&index| passes(&candidates[index]));
        }
    }
    let [only] = likely[..] else { return None };
    Some(candidates.swap_remove(only))
}

impl Build {
    /// Each written document, once for each path by which it is included.
    pub fn all_origins(&self) -> Vec<Origin> {
        let mut origins = Vec::new();
        // The position of each layer that is still to be entered, with the layers that are applied after it.
        let mut waiting = vec![(0, Vec::new())];
        for _ in 0..MAX_PATHS {
            let Some((position, later)) = waiting.pop() else { break };
            let layer = &self.layers[position];
            let from_component = |first: usize| {
                let components =
                    layer.components[first..].iter().flat_map(|&inner| self.with_components(inner));
                components.chain([position]).chain(later.iter().copied()).collect::<Vec<_>>()
            };
            let layers: Arc<[usize]> = from_component(0).into();
            for included in &layer.resources {
                match included {
                    Included::Layer(inner) => waiting.push((*inner, layers.to_vec())),
                    Included::File(file) => origins
                        .extend((0..file.outlines().len()).map(|index| self.origin(file, index, &layers))),
                }
            }
            // A Component's own resources pass only the Components that are listed after it.
            for (index, &component) in layer.components.iter().enumerate() {
                waiting.push((component, from_component(index + 1)));
            }
        }
        origins
    }

    /// The positions of a layer's Components at any depth, and then its own: the order in which they are applied.
    pub(super) fn with_components(&self, position: usize) -> Vec<usize> {
        let mut last_first = Vec::new();
        let mut waiting = vec![position];
        while let Some(position) = waiting.pop().filter(|_| last_first.len() < MAX_PATHS) {
            last_first.push(position);
            waiting.extend(&self.layers[position].components);
        }
        last_first.reverse();
        last_first
    }

    fn origin(&self, file: &File, document: usize, layers: &Arc<[usize]>) -> Origin {
        let data = &file.outlines()[document].data;
        let mut names = vec![name_of(data).to_owned()];
        let mut namespace = namespace_of(data);
        for kustomization in layers.iter().map(|&position| &self.layers[position].kustomization) {
            if kustomization.renames() {
                let name = &names[names.len() - 1];
                names.push(format!("{}{name}{}", kustomization.name_prefix, kustomization.name_suffix));
            }
            if !kustomization.namespace.is_empty() {
                namespace = &kustomization.namespace;
            }
        }
        Origin { file: file.clone(), document, layers: layers.clone(), names, namespace: namespace.into() }
    }
}

impl Origin {
    /// The document as it is written.
    pub fn data(&self) -> &Value {
        &self.file.outlines()[self.document].data
    }

    pub fn location(&self) -> Location {
        Location::document(&self.file, self.document)
    }
}
