//! The entries of `images` and the patches that are meant for a resource of ours, and change nothing.

use std::collections::{HashMap, HashSet};

use blanketops_contract::{FieldPath, Kind, Rule, Severity, Violation, text::printable};
use serde_json::Value;

use super::{Field, Origins, setters};
use crate::{
    graph::{Layer, ListedPatch, PieceId, Recipe, Root, RootId, passage},
    sources::{
        Spot, Target,
        values::{is_ours, items, leaves, name_of, text},
    },
};

const IMAGE: &str = "/spec/contract/image";

impl Origins<'_> {
    /// The violations of `no-effect` in a rendered root.
    pub fn idle_settings(self, id: RootId) -> Vec<(Spot, Violation)> {
        let root = &self.graph.roots[id];
        let mut found = self.idle_patches(id);
        for (position, layer) in layers_of(root).into_iter().enumerate() {
            for (index, entry) in items(&layer.kustomization.settings["images"]).iter().enumerate() {
                if let Some(image) = self.image_left_by(entry, id, position) {
                    found.push((
                        layer.spot.key(&format!("/images/{index}")),
                        image_is_left(entry, image, root),
                    ));
                }
            }
        }
        found
    }

    /// An image of ours that an entry of a layer names and leaves as it was, unless the entry is for another tool's document.
    fn image_left_by(self, entry: &Value, root: RootId, layer: usize) -> Option<String> {
        let pieces = self.graph.roots[root].pieces();
        let name = text(&entry["name"]);
        let with_name = || pieces.iter().enumerate().filter(|(_, piece)| piece.rendered.contains(name));
        let image = with_name().find_map(|(index, piece)| {
            let image = piece.data().pointer(IMAGE)?.as_str().filter(|_| is_ours(piece.data()))?;
            let is_named =
                image.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '@']));
            let is_left = is_named
                && !setters::gives(entry, image)
                && self.is_last_word(PieceId { root, index }, layer);
            is_left.then_some(image)
        })?;
        let changes_another = pieces.iter().filter(|piece| !is_ours(piece.data())).any(|piece| {
            leaves(piece.data())
                .iter()
                .any(|(pointer, value)| pointer.ends_with("/image") && setters::gives(entry, text(value)))
        });
        (!changes_another).then(|| image.to_owned())
    }

    /// Whether a piece passes a layer, and its image is set neither by what comes after that layer's `images` nor by a later layer.
    fn is_last_word(self, id: PieceId, layer: usize) -> bool {
        let root = &self.graph.roots[id.root];
        let Some(reach) = root.reach() else { return layer + 1 == layers_of(root).len() };
        let (layers, names) = self.way(id, reach);
        let Some(at) = layers.iter().position(|&passed| passed == layer) else { return false };
        let field = Field { resource: self.graph.piece(id).data(), pointer: IMAGE.to_owned(), is_key: false };
        let sets_it = |&later: &usize| {
            setters::in_layer(
                &reach.layers[later],
                &self.patches_in(id, reach, later, &names),
                &field,
                &names,
            )
            .is_some()
        };
        !layers[at + 1..].iter().any(sets_it)
            && setters::in_layer(&reach.layers[layer], &[], &field, &names).is_none()
    }

    fn idle_patches(self, id: RootId) -> Vec<(Spot, Violation)> {
        let root = &self.graph.roots[id];
        let mut idle = Vec::new();
        for layer in layers_of(root) {
            idle.extend(
                layer.patches.iter().filter_map(|listed| Some((layer, listed, target_of_ours(listed)?))),
            );
        }
        if idle.is_empty() {
            return Vec::new();
        }
        let rendered =
            root.pieces().iter().map(|piece| (piece.data(), vec![name_of(piece.data()).to_owned()]));
        let rendered = Resources::of(rendered);
        idle.retain(|(_, _, (target, _))| !rendered.has_one_for(target));

        // It may have deleted or renamed what it matched. A Component's patch may be meant for another of its users.
        let in_components: HashSet<_> = idle
            .iter()
            .filter(|(layer, ..)| layer.kustomization.is_component())
            .map(|(layer, ..)| layer.spot.file())
            .collect();
        let is_asked = |&(other, own): &(RootId, &Root)| {
            other == id || in_components.iter().any(|file| own.files.contains(file))
        };
        for (other, own) in self.graph.roots.iter().enumerate().filter(is_asked) {
            let Some(reach) = own.reach().filter(|_| !idle.is_empty()) else { continue };
            let passages = passage::all_passages(reach, self.sources);
            let written = Resources::of(
                passages.into_iter().map(|passage| (passage.data(self.sources), passage.names)),
            );
            idle.retain(|(layer, _, (target, _))| {
                let is_concerned = other == id
                    || (layer.kustomization.is_component() && own.files.contains(&layer.spot.file()));
                !(is_concerned && written.has_one_for(target))
            });
        }
        let finding = |(_, listed, (_, kind)): (_, &ListedPatch, _)| {
            (listed.holder.key(&format!("{}/target", listed.patch.entry)), matches_nothing(kind))
        };
        idle.into_iter().map(finding).collect()
    }
}

/// Resources of ours, each with all the names that it has had.
struct Resources<'r> {
    all: Vec<(&'r Value, Vec<String>)>,
    by_name: HashMap<String, Vec<usize>>,
}

impl<'r> Resources<'r> {
    fn of(resources: impl Iterator<Item = (&'r Value, Vec<String>)>) -> Self {
        let all: Vec<_> = resources.collect();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (position, (_, names)) in all.iter().enumerate() {
            names.iter().for_each(|name| by_name.entry(name.clone()).or_default().push(position));
        }
        Self { all, by_name }
    }

    fn has_one_for(&self, target: &Target) -> bool {
        let is_selected = |(data, names): &(&Value, Vec<String>)| target.selects(data, names);
        match target.only_name() {
            Some(name) => {
                self.by_name.get(name).into_iter().flatten().any(|&position| is_selected(&self.all[position]))
            }
            None => self.all.iter().any(is_selected),
        }
    }
}

fn layers_of(root: &Root) -> Vec<&Layer> {
    match &root.recipe {
        Recipe::Helm(install) => install.post_renderers.iter().map(|reach| &reach.layers[0]).collect(),
        _ => root.reach().into_iter().flat_map(|reach| &reach.layers).collect(),
    }
}

fn target_of_ours(listed: &ListedPatch) -> Option<(&Target, Kind)> {
    let target = listed.patch.target.as_ref()?;
    Some((target, target.kind().filter(|&kind| target.may_mean_ours(kind))?))
}

fn image_is_left(entry: &Value, image: String, root: &Root) -> Violation {
    let message =
        format!("this entry for `{}` changes nothing, so the image stays `{image}`", text(&entry["name"]));
    let help = match root.reach() {
        Some(_) => {
            "kustomize does not know where our kinds have an image. `blanketops schema` writes a kustomizeconfig.yaml that says so: list it under `configurations`"
        }
        None => {
            "a post-renderer does not know where our kinds have an image, and cannot take the configuration that `blanketops schema` writes. Use a patch or a value"
        }
    };
    Violation::new(Rule::NoEffect, FieldPath::default(), printable(&message)).with_help(help)
}

fn matches_nothing(kind: Kind) -> Violation {
    let message = format!("this target matches no {kind}, so its patch changes nothing");
    let mut warning = Violation::new(Rule::NoEffect, FieldPath::default(), message)
        .with_help("compare its name, its version and its selectors with those of the resource");
    warning.severity = Severity::Warning;
    warning
}
