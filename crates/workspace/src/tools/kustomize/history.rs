//! The layers that a rendered resource has passed, and which of them set one of its fields.

use serde_json::Value;

use super::{Applied, Build, Field, Layer, Origin, setters};
use crate::{data::name_of, files::Location};

/// Every patch has these mappings, so a finding about one of them is no patch's fault.
const OUTER_MAPPINGS: [&str; 4] = ["", "/metadata", "/spec", "/spec/contract"];

pub struct History<'h> {
    resource: &'h Value,
    origin: Option<&'h Origin>,
    /// The layers, in the order in which they were applied.
    layers: Vec<&'h Layer>,
    /// Each name that the resource has had.
    names: Vec<String>,
}

impl<'h> History<'h> {
    /// Without an origin, only the built kustomization and its Components are known to have touched the resource.
    pub fn in_build(resource: &'h Value, origin: Option<&'h Origin>, build: &'h Build) -> Self {
        let positions = origin.map_or_else(|| build.with_components(0), |origin| origin.layers.to_vec());
        let names = origin.map_or_else(|| vec![name_of(resource).to_owned()], |origin| origin.names.clone());
        let layers = positions.into_iter().map(|position| &build.layers[position]).collect();
        Self { resource, origin, names, layers }
    }

    /// The history of a chart's resource, which passes each post-renderer.
    pub fn through(resource: &'h Value, layers: &'h [Layer]) -> Self {
        let names = vec![name_of(resource).to_owned()];
        Self { resource, origin: None, layers: layers.iter().collect(), names }
    }

    /// Every patch that is applied to the resource, in their order.
    pub fn patches(&self) -> Vec<Applied<'h>> {
        self.layers.iter().flat_map(|layer| layer.patches_for(self.resource, &self.names)).collect()
    }

    fn setter_among(&self, layers: &[&Layer], field: &Field<'_>) -> Option<Location> {
        layers.iter().rev().find_map(|layer| {
            setters::in_layer(layer, &layer.patches_for(self.resource, &self.names), field, &self.names)
        })
    }

    /// The patch or other setting that last set or removed a field.
    pub fn last_setter(&self, field: &Field<'_>) -> Option<Location> {
        self.setter_among(&self.layers, field)
    }

    /// Whether the resource passes a layer, and nothing sets the field after that layer's patches.
    pub fn is_untouched_after(&self, layer: &Layer, field: &Field<'_>) -> bool {
        let Some(at) = self.layers.iter().position(|passed| passed.location == layer.location) else {
            return false;
        };
        self.setter_among(&self.layers[at + 1..], field).is_none()
            && setters::in_layer(layer, &[], field, &self.names).is_none()
    }

    /// What a person must change to change a field.
    pub fn source_of(&self, field: &Field<'_>) -> Option<Location> {
        let as_written = |field: &Field<'_>| {
            let origin = self.origin?;
            let has_it = origin.data().pointer(&field.pointer).is_some_and(|value| field.fits(value));
            has_it.then(|| origin.location().below(&field.pointer, field.is_key))
        };
        let found = if field.value().is_none() {
            // A missing field is located at its parent, unless a patch has removed it. A patch replaces a list whole.
            let parent = field.parent();
            let by_patch =
                self.last_setter(field).or_else(|| parent.is_in_list().then(|| self.last_setter(&parent))?);
            by_patch.or_else(|| as_written(&parent)).or_else(|| self.last_setter(&parent))
        } else if OUTER_MAPPINGS.contains(&field.pointer.as_str()) {
            as_written(field)
        } else {
            self.last_setter(field).or_else(|| as_written(field))
        };
        let opaque = self.layers.iter().rfind(|layer| layer.kustomization.is_opaque());
        let likeliest_file =
            opaque.map(|layer| &layer.location.file).or(self.origin.map(|origin| &origin.file));
        found.or(likeliest_file.map(Location::start))
    }
}
