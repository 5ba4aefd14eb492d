//! From a root to the documents that its cluster gets.

use anyhow::Result;
use blanketops_contract::{FieldPath, Rule, Violation};
use serde_json::Value;

use super::{
    Context, Obstacle, Reach, Recipe, Root, State, build::set_each, root::RENDER_IT_YOURSELF, secrets,
};
use crate::{
    render::{Output, Piece, Refusal},
    sources::{
        Deliverer, Sources,
        values::{is_ours, namespace_of},
    },
};

/// What a renderer has made of a root, before its deliverer changes anything.
pub type Built = Result<Vec<Piece>, Obstacle>;

/// Fails if a renderer is missing.
pub fn build(roots: &[&Root], context: &Context<'_>, sources: &Sources) -> Result<Vec<Built>> {
    let jobs: Vec<_> =
        roots.iter().map(|root| root.job(&context.base_of(&root.folder, &root.project), sources)).collect();
    let mut outputs =
        context.renderer.run(&jobs.iter().flatten().collect::<Vec<_>>(), context.request)?.into_iter();
    let mut built = Vec::new();
    for root in roots {
        built.extend(match &root.recipe {
            Recipe::Directory(reach) => Some(documents_of(reach, sources)),
            _ => outputs.next().map(|output| pieces_of(root, output, sources)),
        });
    }
    Ok(built)
}

fn pieces_of(root: &Root, output: Output, sources: &Sources) -> Built {
    let text = output.map_err(|complaint| failure(root, &secrets::masked(&complaint, root, sources)))?;
    let mut pieces = Piece::all_in(&text);
    if matches!(root.recipe, Recipe::Helm(_)) {
        pieces.retain(|piece| !piece.is_test_hook());
    }
    Ok(pieces)
}

/// A root that was rendered without some part of it may well build with that.
fn failure(root: &Root, complaint: &str) -> Obstacle {
    let without = |part: String, help| Obstacle::Unsupported {
        cause: format!("it does not build without {part}: {complaint}"),
        help,
    };
    match &root.recipe {
        Recipe::Helm(_) if complaint.contains("requires kubeVersion") => {
            Obstacle::Broken(complaint.to_owned())
        }
        Recipe::Kustomize(build) if let Some(part) = build.left_out() => without(part, RENDER_IT_YOURSELF),
        Recipe::Helm(install) if let Some(holder) = &install.unseen_values => without(
            format!("the values in {holder}"),
            "give stand-ins for them with a `[[chart]]` in blanketops.toml",
        ),
        Recipe::Helm(install)
            if let Some(dependency) =
                install.remote_dependencies.first().filter(|_| !root.project.settings.is_remote()) =>
        {
            without(format!("`{dependency}`"), "pass `--remote`, or keep a copy in the repository")
        }
        _ => Obstacle::Broken(complaint.to_owned()),
    }
}

/// Argo CD passes over a file that does not look like a manifest.
fn documents_of(reach: &Reach, sources: &Sources) -> Built {
    let mut pieces = Vec::new();
    for file in reach.resource_files().map(|file| &sources[file]) {
        let is_manifest = ["apiVersion", "kind", "metadata"].iter().all(|key| file.text().contains(key));
        if file.documents().any(Value::is_null) && (is_manifest || file.words.ours) {
            return Err(Obstacle::Broken(format!("{} does not parse", file.input.name())));
        }
        pieces
            .extend(file.documents().filter(|data| data.is_object()).map(|data| Piece::of(data.to_string())));
    }
    Ok(pieces)
}

impl Root {
    /// Does to the documents what its deliverer would.
    pub(super) fn take(&mut self, built: Built) {
        self.state = match built.and_then(|pieces| self.delivered(pieces)) {
            Ok(pieces) => State::Rendered(pieces),
            Err(obstacle) => State::LeftOut(obstacle),
        };
    }

    fn delivered(&self, mut pieces: Vec<Piece>) -> Built {
        self.substitution.apply(&mut pieces).map_err(|refusal| match refusal {
            Refusal::Malformed(cause) => Obstacle::Broken(cause),
            Refusal::TooLarge => Obstacle::GrowsTooLarge,
        })?;
        let Some(delivery) = &self.delivery else { return Ok(pieces) };
        let common = &delivery.object.data["spec"]["commonMetadata"];
        let needs_a_namespace = delivery.object.kind == Some(Deliverer::Kustomization);
        if !needs_a_namespace && common.is_null() {
            return Ok(pieces);
        }
        for piece in
            pieces.iter_mut().filter(|piece| piece.rendered.contains("blanketops") && is_ours(piece.data()))
        {
            if needs_a_namespace && namespace_of(piece.data()).is_empty() {
                piece.problems.push(lacks_a_namespace());
            }
            if common.is_object() {
                add_metadata(common, piece);
            }
        }
        Ok(pieces)
    }
}

fn lacks_a_namespace() -> Violation {
    let message = "Flux has no default namespace, and refuses a resource without one";
    Violation::new(Rule::Required, FieldPath::from_pointer("/metadata/namespace"), message).with_help(
        "set it here, as `namespace` in a kustomization, or as `targetNamespace` in Flux's Kustomization",
    )
}

fn add_metadata(common: &Value, piece: &mut Piece) {
    let mut data = piece.delivered_data();
    if !data["metadata"].is_object() {
        return;
    }
    for key in ["labels", "annotations"].into_iter().filter(|key| common[key].is_object()) {
        set_each(&mut data["metadata"][key], &common[key]);
    }
    piece.replace_text(data.to_string());
}
