//! How each resource gets from its file to a root, worked out from the kustomizations alone.
//!
//! kustomize can say where a resource came from, but that makes it cubic in the number of patches.

use std::{collections::HashMap, sync::Arc};

use serde_json::Value;

use super::{Included, Reach};
use crate::{
    render::Piece,
    sources::{
        FileId, Sources,
        values::{name_of, namespace_of, text},
    },
};

/// A layer can be included in many ways. Only so many are followed.
const MAX_WAYS: usize = 100_000;

/// One way in which a document gets from its file to the root.
#[derive(Clone)]
pub struct Passage {
    pub file: FileId,
    pub document: usize,
    /// The layers that it passes, in the order in which they are applied.
    pub layers: Arc<[usize]>,
    /// Every name that it has on the way.
    pub names: Vec<String>,
    namespace: String,
}

/// The passage of each piece of a root, as far as one can be told. A piece from a remote base or a generator has none.
pub fn of_pieces(pieces: &[Piece], reach: &Reach, sources: &Sources) -> Vec<Option<Passage>> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for passage in all_passages(reach, sources) {
        let kind = text(&passage.data(sources)["kind"]);
        by_name.entry((kind, passage.names.last().cloned().unwrap_or_default())).or_default().push(passage);
    }
    let mut found = Vec::new();
    for data in pieces.iter().map(Piece::data) {
        let namesakes = by_name.get_mut(&(text(&data["kind"]), name_of(data).to_owned()));
        found.push(namesakes.and_then(|namesakes| take_likeliest(namesakes, data, sources)));
    }

    // A patch or a replacement may have renamed what is left.
    let mut left_by_kind = HashMap::<_, Vec<_>>::new();
    for ((kind, _), passages) in by_name {
        left_by_kind.entry(kind).or_default().extend(passages);
    }
    for (passage, data) in found.iter_mut().zip(pieces.iter().map(Piece::data)) {
        if passage.is_none()
            && let Some(left) = left_by_kind.get_mut(text(&data["kind"]))
            && let Some(mut renamed) = take_likeliest(left, data, sources)
        {
            renamed.names.push(name_of(data).to_owned());
            *passage = Some(renamed);
        }
    }
    found
}

/// Each test that some candidate passes rules out the others. If several are left, the origin is not known.
fn take_likeliest(candidates: &mut Vec<Passage>, resource: &Value, sources: &Sources) -> Option<Passage> {
    let tests: [&dyn Fn(&Passage) -> bool; 3] = [
        &|passage| passage.data(sources)["apiVersion"] == resource["apiVersion"],
        &|passage| passage.namespace == namespace_of(resource),
        &|passage| passage.data(sources)["spec"] == resource["spec"],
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

pub fn all_passages(reach: &Reach, sources: &Sources) -> Vec<Passage> {
    let mut passages = Vec::new();
    // Each layer that is still to be entered, with the layers that are applied after it.
    let mut waiting = vec![(0, Vec::new())];
    for _ in 0..MAX_WAYS {
        let Some((position, later)) = waiting.pop() else { break };
        let layer = &reach.layers[position];
        let after = |first_component: usize| {
            let components =
                layer.components[first_component..].iter().flat_map(|&inner| applied_by(inner, reach));
            components.chain([position]).chain(later.iter().copied()).collect::<Vec<_>>()
        };
        let layers: Arc<[usize]> = after(0).into();
        for included in &layer.resources {
            match *included {
                Included::Layer(inner) => waiting.push((inner, layers.to_vec())),
                Included::File(file) => {
                    let documents = 0..sources[file].outlines().len();
                    passages.extend(
                        documents.map(|document| Passage::new(file, document, &layers, reach, sources)),
                    );
                }
            }
        }
        // A Component's own resources pass only the Components that come after it.
        for (index, &component) in layer.components.iter().enumerate() {
            waiting.push((component, after(index + 1)));
        }
    }
    passages
}

/// A layer's Components at any depth, and then the layer itself.
pub fn applied_by(position: usize, reach: &Reach) -> Vec<usize> {
    let mut last_first = Vec::new();
    let mut waiting = vec![position];
    while let Some(position) = waiting.pop().filter(|_| last_first.len() < MAX_WAYS) {
        last_first.push(position);
        waiting.extend(&reach.layers[position].components);
    }
    last_first.reverse();
    last_first
}

impl Passage {
    fn new(file: FileId, document: usize, layers: &Arc<[usize]>, reach: &Reach, sources: &Sources) -> Self {
        let data = &sources[file].outlines()[document].data;
        let mut names = vec![name_of(data).to_owned()];
        let mut namespace = namespace_of(data);
        for kustomization in layers.iter().map(|&position| &reach.layers[position].kustomization) {
            if !kustomization.prefix().is_empty() || !kustomization.suffix().is_empty() {
                names.push(format!(
                    "{}{}{}",
                    kustomization.prefix(),
                    names[names.len() - 1],
                    kustomization.suffix()
                ));
            }
            if let Some((_, own)) = kustomization.namespace() {
                namespace = own;
            }
        }
        Self { file, document, layers: Arc::clone(layers), names, namespace: namespace.to_owned() }
    }

    /// Its document, as it is written.
    pub fn data<'s>(&self, sources: &'s Sources) -> &'s Value {
        &sources[self.file].outlines()[self.document].data
    }
}
