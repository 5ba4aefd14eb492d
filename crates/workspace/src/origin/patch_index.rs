//! The patches that a layer applies to a resource, found without trying each on it.

use std::collections::HashMap;

use serde_json::Value;

use crate::{
    graph::{Layer, ListedPatch},
    sources::{Sources, values::name_of},
};

/// One document of a patch, by its positions among a layer's patches and in that patch.
type Position = (usize, usize);

#[derive(Default)]
pub struct PatchIndex {
    by_name: HashMap<String, Vec<Position>>,
    /// Those whose target may take any name.
    general: Vec<Position>,
}

/// One document of a patch that is applied to a resource.
#[derive(Clone, Copy)]
pub struct Applied<'a> {
    pub listed: &'a ListedPatch,
    pub document: usize,
    pub data: &'a Value,
}

impl PatchIndex {
    pub fn of(layer: &Layer, sources: &Sources) -> Self {
        let mut index = Self::default();
        for (position, listed) in layer.patches.iter().enumerate() {
            for (document, data) in listed.documents(sources).into_iter().enumerate() {
                let name =
                    listed.patch.target.as_ref().map_or(Some(name_of(data)), |target| target.only_name());
                match name {
                    Some(name) => {
                        index.by_name.entry(name.to_owned()).or_default().push((position, document))
                    }
                    None => index.general.push((position, document)),
                }
            }
        }
        index
    }

    /// In the order in which they are applied. `names` are all those that the resource has had.
    pub fn applied_to<'a>(
        &self,
        resource: &Value,
        names: &[String],
        layer: &'a Layer,
        sources: &'a Sources,
    ) -> Vec<Applied<'a>> {
        let named = names.iter().filter_map(|name| self.by_name.get(name)).flatten();
        let mut positions: Vec<_> = named.chain(&self.general).copied().collect();
        positions.sort_unstable();
        positions.dedup();
        let mut applied = Vec::new();
        for (position, document) in positions {
            let listed = &layer.patches[position];
            let Some(data) = listed.document(document, sources) else { continue };
            let is_meant = match &listed.patch.target {
                Some(target) => target.selects(resource, names),
                None => data["kind"] == resource["kind"],
            };
            if is_meant {
                applied.push(Applied { listed, document, data });
            }
        }
        applied
    }
}
