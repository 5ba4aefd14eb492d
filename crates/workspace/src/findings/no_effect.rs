//! The entries of `images` and the patches that are meant for a resource of ours, and change nothing.

use std::collections::HashMap;

use blanketops_contract::{
    FieldPath, Kind, Rule, Violation,
    text::{closest, printable},
};
use serde_json::Value;

use crate::{
    data::{leaves, name_of, text},
    files::Location,
    ours::is_ours,
    render::Document,
    repository::{DocumentId, Repository, Root, RootId},
    tools::{
        kustomize::{Field, Image, Layer, ListedPatch, Target},
        warning,
    },
};

const IMAGE: &str = "/spec/contract/image";

/// The violations of `no-effect` in a rendered root.
pub fn violations(repository: &Repository, id: RootId) -> Vec<(Location, Violation)> {
    let mut found = unmatched_patches(repository, id);
    for layer in layers_of(&repository.roots[id]) {
        for (index, entry) in layer.kustomization.images.iter().enumerate() {
            let left = image_left_by(entry, layer, repository, id)
                .or_else(|| misspelled_image(entry, layer, repository, id));
            found.extend(left.map(|violation| (layer.location.key(&format!("/images/{index}")), violation)));
        }
    }
    found
}

fn layers_of(root: &Root) -> impl Iterator<Item = &Layer> {
    let post_renderers =
        root.recipe.install().into_iter().flat_map(|install| &install.release.post_renderers);
    root.recipe.build().into_iter().flat_map(|build| &build.layers).chain(post_renderers)
}

/// The violation of an entry that names an image of ours and leaves it as it was. An entry that changes another tool's image is not blamed.
fn image_left_by(entry: &Image, layer: &Layer, repository: &Repository, root: RootId) -> Option<Violation> {
    let own = &repository.roots[root];
    let documents = own.documents();
    let mut with_name =
        documents.iter().enumerate().filter(|(_, document)| document.rendered.contains(&entry.name));
    let image = with_name.find_map(|(index, document)| {
        let field =
            Field { resource: document.data(), pointer: IMAGE.to_owned(), is_key: false, offset: None };
        let image = document.data().pointer(IMAGE)?.as_str().filter(|_| is_ours(document.data()))?;
        let version = image.strip_prefix(&entry.name)?;
        let is_named = version.is_empty() || version.starts_with([':', '@']);
        let is_left = is_named
            && !entry.gives(image)
            && repository.history(DocumentId { root, index })?.is_untouched_after(layer, &field);
        is_left.then_some(image)
    })?;
    let others = documents.iter().map(Document::data).filter(|data| !is_ours(data));
    let mut images = others.flat_map(leaves).filter(|(pointer, _)| pointer.ends_with("/image"));
    (!images.any(|(_, other)| entry.gives(text(other)))).then(|| image_is_left(entry, image, own))
}

/// The violation of an entry that names no image at all, and is near the name of one of ours.
fn misspelled_image(entry: &Image, layer: &Layer, repository: &Repository, id: RootId) -> Option<Violation> {
    let root = &repository.roots[id];
    let documents = root.documents();
    // The entry may have renamed what it named. A Component's entry may be meant for another root.
    let is_named = |text: &str| text.contains(&entry.name);
    if layer.kustomization.is_component()
        || root.files.iter().filter(|file| **file != layer.location.file).any(|file| is_named(file.text()))
        || documents.iter().any(|document| {
            is_named(&document.rendered)
                || leaves(document.data()).iter().any(|(_, value)| entry.gives(text(value)))
        })
    {
        return None;
    }
    let images = documents
        .iter()
        .map(Document::data)
        .filter(|data| is_ours(data))
        .filter_map(|data| data.pointer(IMAGE)?.as_str());
    let near = closest(&entry.name, images.map(name_of_image))?;
    let violation = Violation::new(
        Rule::NoEffect,
        FieldPath::default(),
        printable(&format!("no image has the name `{}`, so this entry changes nothing", entry.name)),
    );
    Some(violation.with_help(printable(&format!("did you mean `{near}`?"))))
}

/// An image without its tag and its digest. A colon before the last slash belongs to a port.
fn name_of_image(image: &str) -> &str {
    let image = image.split('@').next().unwrap_or(image);
    image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(image, |(name, _)| name)
}

fn unmatched_patches(repository: &Repository, id: RootId) -> Vec<(Location, Violation)> {
    let root = &repository.roots[id];
    let patches = layers_of(root).flat_map(|layer| layer.patches.iter().map(move |listed| (layer, listed)));
    let mut unmatched: Vec<_> =
        patches.filter_map(|(layer, listed)| Some((layer, listed, target_of_ours(listed)?))).collect();
    if !unmatched.is_empty() {
        let documents = root.documents().iter().map(Document::data);
        let rendered = Candidates::of(documents.map(|data| (data, vec![name_of(data).to_owned()])));
        unmatched.retain(|(.., (target, _))| !rendered.has_one_for(target));
    }
    // A patch may have deleted or renamed what it matched. A Component's patch may be meant for another root that uses it.
    for (other_id, other) in repository.roots.iter().enumerate() {
        let concerns = |layer: &Layer| {
            other_id == id
                || (layer.kustomization.is_component() && other.files.contains(&layer.location.file))
        };
        if unmatched.is_empty() {
            break;
        }
        if let Some(build) =
            other.recipe.build().filter(|_| unmatched.iter().any(|(layer, ..)| concerns(layer)))
        {
            let origins = build.all_origins();
            let written = Candidates::of(origins.iter().map(|origin| (origin.data(), origin.names.clone())));
            unmatched.retain(|(layer, _, (target, _))| !(concerns(layer) && written.has_one_for(target)));
        }
    }
    unmatched.into_iter().map(|(_, listed, (_, kind))| (listed.target_location(), no_match(kind))).collect()
}

/// The resources that a target could select, each with all the names that it has had.
struct Candidates<'r> {
    all: Vec<(&'r Value, Vec<String>)>,
    by_name: HashMap<String, Vec<usize>>,
}

impl<'r> Candidates<'r> {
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

fn target_of_ours(listed: &ListedPatch) -> Option<(&Target, Kind)> {
    let target = listed.patch.target.as_ref()?;
    Some((target, target.kind().filter(|&kind| target.may_mean_ours(kind))?))
}

fn image_is_left(entry: &Image, image: &str, root: &Root) -> Violation {
    let message = format!("this entry for `{}` changes nothing, so the image stays `{image}`", entry.name);
    let help = if root.recipe.build().is_some() {
        "kustomize does not know where our kinds have an image. `blanketops schema` writes a kustomizeconfig.yaml that says so: list it under `configurations`"
    } else {
        "a post-renderer does not know where our kinds have an image, and cannot take the configuration that `blanketops schema` writes. Use a patch or a value"
    };
    Violation::new(Rule::NoEffect, FieldPath::default(), printable(&message)).with_help(help)
}

fn no_match(kind: Kind) -> Violation {
    let message = format!("this target matches no {kind}, so its patch changes nothing");
    let help = "compare its name, its version and its selectors with those of the resource";
    warning(Violation::new(Rule::NoEffect, FieldPath::default(), message).with_help(help))
}
