//! Flux's Kustomization, which builds a folder of a source with kustomize and applies the output.

use blanketops_contract::{FieldPath, Rule, Violation};
use serde::Deserialize;
use serde_json::Value;

use super::{Reference, Variables, source};
use crate::{
    data::{kind_of, namespace_of, text},
    discover::Project,
    render::Document,
    tools::{
        ClusterId, Force, Inputs, Known, Leaving, Loss, Object, Outcome, OwnerKind, Recipe, Resolution,
        Unknown,
        kustomize::{Additions, Build},
    },
};

pub struct Kustomization;

#[derive(Default, Deserialize)]
pub struct Spec {
    source_ref: Reference,
    /// The folder, from the top of the source. Without one, the top is built.
    pub path: Option<String>,
    /// Whether a resource that leaves the output is deleted.
    prune: bool,
    /// Whether its resources are deleted with it. By default, `prune` decides that too.
    deletion_policy: String,
    suspend: bool,
    /// Whether a resource is deleted and created anew if a change of it is refused as invalid.
    force: bool,
    depends_on: Vec<Reference>,
    // Flux writes the rest into the folder's kustomization.
    target_namespace: String,
    name_prefix: String,
    name_suffix: String,
    patches: Vec<Value>,
    images: Vec<Value>,
    components: Vec<String>,
    ignore_missing_components: bool,
}

impl OwnerKind for Kustomization {
    fn group_and_kind(&self) -> (&'static str, &'static str) {
        ("kustomize.toolkit.fluxcd.io", "Kustomization")
    }

    fn resolve(&self, owner: &Object, known: &Known<'_>) -> Resolution {
        let spec: Spec = owner.spec();
        let location = owner.location.key("/spec");
        if spec.path.is_none() && owner.lacks_patches {
            return Err(Unknown::quiet(
                "its parent does not build, and a patch may give it its path".to_owned(),
                location,
            )
            .into());
        }
        let path = spec.path.unwrap_or_default();
        let checkout = source::checkout(&spec.source_ref, owner, &path, known)?;
        let additions = Additions {
            namespace: spec.target_namespace,
            name_prefix: spec.name_prefix,
            name_suffix: spec.name_suffix,
            patches: spec.patches,
            images: spec.images.into_iter().map(with_whole_version).collect(),
            components: spec.components,
            ignore_missing_components: spec.ignore_missing_components,
            ..Additions::default()
        };
        let root = checkout.root_at(&path, location.key("/path"), |folder| {
            let mut build = Build::with_additions(folder, additions, location, &checkout);
            build.layers[0].namespace_key = "/targetNamespace";
            build.is_unrestricted = true;
            Ok(Recipe::Kustomize(build))
        })?;
        Ok(vec![root.into()])
    }

    fn destination(&self, owner: &Object, home: &ClusterId) -> ClusterId {
        super::destination(owner, home)
    }

    fn variables(&self, owner: &Object, inputs: &Inputs, project: &Project) -> Option<Variables> {
        Some(Variables::of(owner, inputs, project))
    }

    fn amend(&self, owner: &Object, resource: &mut Document) {
        if namespace_of(resource.data()).is_empty() {
            let message = "Flux has no default namespace, and refuses a resource without one";
            let help = "set it here, as `namespace` in a kustomization, or as `targetNamespace` in Flux's Kustomization";
            let path = FieldPath::from_pointer("/metadata/namespace");
            resource.problems.push(Violation::new(Rule::Required, path, message).with_help(help));
        }
        super::add_common_metadata(owner, resource);
    }

    fn setting_for(&self, owner: &Object, pointer: &str) -> Option<String> {
        super::common_metadata_for(owner, pointer)
    }

    fn outcome(&self, owner: &Object, resource: &Value, loss: Loss<'_>) -> Outcome {
        let spec: Spec = owner.spec();
        // `reconcile: disabled` and `ssa: Ignore` protect nothing, as Flux never applies a resource that has them.
        let marked = (
            is_marked(owner, resource, "kustomize.toolkit.fluxcd.io/prune", "disabled"),
            "keeps what has `prune: disabled`",
        );
        let deletes_anyway = ["Delete", "WaitForTermination"].contains(&&*spec.deletion_policy);
        match loss {
            Loss::LeavesTheOutput(Leaving { taker, is_last_run, .. }) => Outcome::deletes_unless([
                marked,
                (!spec.prune, "does not prune"),
                // Otherwise it prunes as soon as it is resumed.
                (spec.suspend && is_last_run, "was suspended"),
                (
                    taker.is_some_and(|taker| spec.waits_for(taker, owner)),
                    "waits for the new owner by `dependsOn`",
                ),
            ]),
            Loss::OwnerIsDeleted | Loss::Reinstalled => Outcome::deletes_unless([
                marked,
                (spec.suspend, "was suspended"),
                (spec.deletion_policy == "Orphan", "has `deletionPolicy: Orphan`"),
                (!spec.prune && !deletes_anyway, "does not prune"),
            ]),
        }
    }

    fn safeguard(&self) -> Option<&'static str> {
        Some("the annotation `kustomize.toolkit.fluxcd.io/prune: disabled`")
    }

    fn force(&self, owner: &Object, resource: &Value) -> Option<Force> {
        if owner.spec::<Spec>().force {
            return Some(Force { setting: "force: true", pointer: "/spec/force" });
        }
        let by_mark =
            Force { setting: "kustomize.toolkit.fluxcd.io/force: enabled", pointer: "/metadata/name" };
        is_marked(owner, resource, "kustomize.toolkit.fluxcd.io/force", "enabled").then_some(by_mark)
    }

    fn may_patch_itself(&self) -> bool {
        true
    }

    fn is_known_by_its_file(&self) -> bool {
        true
    }
}

impl Spec {
    /// Whether it runs only once another Kustomization has applied the same revision, which needs the same source.
    fn waits_for(&self, other: &Object, owner: &Object) -> bool {
        let resolved = |reference: &Reference, holder: &Object| {
            let namespace = reference.namespace.as_deref().unwrap_or(holder.namespace());
            format!("{} {namespace}/{}", reference.kind, reference.name)
        };
        let is_other = |entry: &Reference| {
            entry.name == other.name()
                && entry.namespace.as_deref().unwrap_or(owner.namespace()) == other.namespace()
        };
        kind_of(&other.data) == "Kustomization"
            && self.depends_on.iter().any(is_other)
            && resolved(&self.source_ref, owner) == resolved(&other.spec::<Self>().source_ref, other)
    }
}

/// Flux takes a label or an annotation, in any letter case.
fn is_marked(owner: &Object, resource: &Value, key: &str, value: &str) -> bool {
    [&resource["metadata"], &owner.data["spec"]["commonMetadata"]]
        .iter()
        .flat_map(|metadata| [&metadata["labels"], &metadata["annotations"]])
        .any(|marks| text(&marks[key]).eq_ignore_ascii_case(value))
}

/// Flux merges an entry of `images` with the kustomization's own of that name. A tag or a digest replaces both.
fn with_whole_version(mut image: Value) -> Value {
    if let Some(fields) = image.as_object_mut() {
        fields.retain(|_, value| *value != "" && !value.is_null());
        if fields.contains_key("newTag") || fields.contains_key("digest") {
            ["newTag", "digest"].into_iter().for_each(|key| _ = fields.entry(key).or_insert(Value::Null));
        }
    }
    image
}
