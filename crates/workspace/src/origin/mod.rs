//! From a field of a rendered resource to the line that set it. Nothing is worked out until a finding asks.

mod chart;
mod field;
mod help;
mod idle;
mod patch_index;
mod setters;

use std::{collections::HashMap, sync::OnceLock};

use blanketops_contract::{FieldPath, check::Place};
use field::Field;
pub use patch_index::Applied;
use patch_index::PatchIndex;

use crate::{
    graph::{
        Build, Delivery, Graph, PieceId, Reach, Recipe, Root, RootId,
        passage::{self, Passage},
    },
    sources::{FileId, Sources, Spot, values::name_of},
};

/// What has been worked out so far, for each root of a graph.
pub struct Traces(Vec<OnceLock<Trace>>);

struct Trace {
    /// For each piece.
    passages: Vec<Option<Passage>>,
    /// For each layer.
    patches: Vec<PatchIndex>,
    /// For each name that a resource has had and lost, the position of its piece.
    former_names: HashMap<String, usize>,
}

#[derive(Clone, Copy)]
pub struct Origins<'w> {
    pub graph: &'w Graph,
    pub sources: &'w Sources,
    pub traces: &'w Traces,
}

impl Traces {
    pub fn for_graph(graph: &Graph) -> Self {
        Self(graph.roots.iter().map(|_| OnceLock::new()).collect())
    }
}

impl<'w> Origins<'w> {
    /// Leads from a place in a piece's text, which is that of `path`, to what a person must change.
    pub fn source_of(self, id: PieceId, place: &Place<'_>, path: &FieldPath) -> Spot {
        let pointer = path.to_pointer();
        let rendered = place.input.text();
        let marked = rendered.get(place.location.bytes.clone()).unwrap_or_default().trim_matches('"');
        let is_key = pointer.ends_with(&format!("/{marked}"));
        // Only a chart's template is told by the line, and a long one would be gone through for each finding.
        let is_of_a_chart = matches!(self.graph.roots[id.root].recipe, Recipe::Helm(_));
        let line = if is_of_a_chart { line_around(rendered, place.location.bytes.start) } else { "" };
        self.source_of_field(id, &Field { resource: self.graph.piece(id).data(), is_key, pointer }, line)
    }

    /// `line` is that of the piece's text which has the field, if that is known.
    fn source_of_field(self, id: PieceId, field: &Field<'_>, line: &str) -> Spot {
        let root = &self.graph.roots[id.root];
        let spot = by_common_metadata(root, field).or_else(|| match &root.recipe {
            Recipe::Helm(install) => {
                chart::source_of(install, self.graph.piece(id), field, line, self.sources)
            }
            Recipe::Kustomize(Build { reach, .. }) | Recipe::Directory(reach) => {
                self.in_layers(id, reach, field)
            }
        });
        self.behind(id.root, spot.unwrap_or_else(|| root.spot.clone()))
    }

    /// A place in the object that delivers a root may have been set by a patch of the root above.
    pub fn behind(self, root: RootId, spot: Spot) -> Spot {
        let Some(Delivery { object, .. }) = &self.graph.roots[root].delivery else { return spot };
        let (
            Spot::Field { file, document, pointer, is_key },
            Spot::Field { file: own_file, document: own_document, .. },
        ) = (&spot, &object.spot)
        else {
            return spot;
        };
        let Some(piece) = object.piece.filter(|_| file == own_file && document == own_document) else {
            return spot;
        };
        let field =
            Field { resource: self.graph.piece(piece).data(), pointer: pointer.clone(), is_key: *is_key };
        // What lies within a text, such as a key of inline values, was set with that text.
        let field = if field.value().is_some() { field } else { field.parent() };
        self.source_of_field(piece, &field, "")
    }

    /// The way by which kustomize came to a piece, if that can be told.
    pub fn passage(self, id: PieceId) -> Option<&'w Passage> {
        self.trace(id.root)?.passages[id.index].as_ref()
    }

    /// The pieces that each document of a source has become, by its file and its position in that.
    pub fn pieces_by_document(self) -> HashMap<(FileId, usize), Vec<PieceId>> {
        let mut pieces = HashMap::<_, Vec<_>>::new();
        for (root, own) in self.graph.roots.iter().enumerate() {
            for id in (0..own.pieces().len()).map(|index| PieceId { root, index }) {
                if let Some(passage) = self.passage(id) {
                    pieces.entry((passage.file, passage.document)).or_default().push(id);
                }
            }
        }
        pieces
    }

    /// Every patch that is applied to a piece, in their order.
    pub fn patches_of(self, id: PieceId) -> Vec<Applied<'w>> {
        let Some(reach) = self.graph.roots[id.root].reach() else { return Vec::new() };
        let (layers, names) = self.way(id, reach);
        layers.into_iter().flat_map(|layer| self.patches_in(id, reach, layer, &names)).collect()
    }

    fn trace(self, root: usize) -> Option<&'w Trace> {
        let own: &Root = &self.graph.roots[root];
        let reach = own.reach()?;
        Some(self.traces.0[root].get_or_init(|| {
            let passages = passage::of_pieces(own.pieces(), reach, self.sources);
            let mut former_names = HashMap::new();
            for (index, passage) in passages.iter().enumerate() {
                let former = passage.iter().flat_map(|passage| passage.names.iter().rev().skip(1));
                former_names.extend(former.map(|name| (name.clone(), index)));
            }
            let patches = reach.layers.iter().map(|layer| PatchIndex::of(layer, self.sources)).collect();
            Trace { passages, patches, former_names }
        }))
    }

    /// The passage of a resource of a root that has had a name, and has another in the end.
    fn renamed(self, root: RootId, name: &str) -> Option<&'w Passage> {
        let trace = self.trace(root)?;
        trace.passages[*trace.former_names.get(name)?].as_ref()
    }

    /// The layers that a piece has passed, and its names. Without a passage, only the root is known to have touched it.
    fn way(self, id: PieceId, reach: &Reach) -> (Vec<usize>, Vec<String>) {
        match self.passage(id) {
            Some(passage) => (passage.layers.to_vec(), passage.names.clone()),
            None => (passage::applied_by(0, reach), vec![name_of(self.graph.piece(id).data()).to_owned()]),
        }
    }

    fn patches_in(self, id: PieceId, reach: &'w Reach, layer: usize, names: &[String]) -> Vec<Applied<'w>> {
        let Some(trace) = self.trace(id.root) else { return Vec::new() };
        trace.patches[layer].applied_to(
            self.graph.piece(id).data(),
            names,
            &reach.layers[layer],
            self.sources,
        )
    }

    fn in_layers(self, id: PieceId, reach: &'w Reach, field: &Field<'_>) -> Option<Spot> {
        let (layers, names) = self.way(id, reach);
        let passage = self.passage(id);
        let last_setter = |field: &Field<'_>| {
            layers.iter().rev().find_map(|&layer| {
                setters::in_layer(
                    &reach.layers[layer],
                    &self.patches_in(id, reach, layer, &names),
                    field,
                    &names,
                )
            })
        };
        let in_own_file = |field: &Field<'_>| {
            let passage = passage?;
            let has_it =
                passage.data(self.sources).pointer(&field.pointer).is_some_and(|value| field.fits(value));
            has_it.then(|| Spot::document(passage.file, passage.document).below(&field.pointer, field.is_key))
        };

        let found = if field.value().is_none() {
            // Unless a patch has removed it, it is missing from its parent. A patch replaces a list whole.
            let parent = field.parent();
            let by_patch =
                last_setter(field).or_else(|| parent.is_in_list().then(|| last_setter(&parent)).flatten());
            by_patch.or_else(|| in_own_file(&parent)).or_else(|| last_setter(&parent))
        } else if ["", "/metadata", "/spec", "/spec/contract"].contains(&field.pointer.as_str()) {
            // A finding about a whole resource belongs to its file, though every patch has these mappings.
            in_own_file(field)
        } else {
            last_setter(field).or_else(|| in_own_file(field))
        };
        let opaque =
            layers.iter().map(|&layer| &reach.layers[layer]).rfind(|layer| layer.kustomization.is_opaque());
        found.or(opaque.map(|layer| layer.spot.file()).or(passage.map(|passage| passage.file)).map(Spot::Top))
    }
}

/// Flux adds these after the build.
fn by_common_metadata(root: &Root, field: &Field<'_>) -> Option<Spot> {
    let object = &root.delivery.as_ref()?.object;
    let below = field.pointer.strip_prefix("/metadata").filter(|below| below.matches('/').count() == 2)?;
    let pointer = format!("/spec/commonMetadata{below}");
    object.data.pointer(&pointer).map(|_| object.spot.below(&pointer, field.is_key))
}

fn line_around(text: &str, offset: usize) -> &str {
    let start = text[..offset].rfind('\n').map_or(0, |line_end| line_end + 1);
    text[start..].lines().next().unwrap_or_default()
}
