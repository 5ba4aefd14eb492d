use super::{
    Forbidden, Invariants,
    Test::{Is, Unset},
};
use crate::{
    diagnostic::{Rule, Trail, Violation, text::quoted},
    model::reflect::View,
    validation::Walk,
};

pub static OBJECT_META: Invariants = Invariants {
    check: Some(|metadata, trail, walk| {
        one_controller(metadata, trail, walk);
        one_way_to_delete(metadata, trail, walk);
    }),
    ..Invariants::forbid(&[Forbidden {
        when: &[Unset("name"), Unset("generateName")],
        rule: Rule::Required,
        at: "name",
        message: "`name` is required",
        help: "add `name`, or `generateName` to let the API server choose one",
    }])
};

fn one_controller(metadata: View<'_>, trail: &Trail<'_>, walk: &mut Walk<'_>) {
    let owners = metadata.child("ownerReferences").items().enumerate();
    for (index, _) in owners.filter(|(_, owner)| owner.at("controller").is_true()).skip(1) {
        let path = trail.to_path().join("ownerReferences").index(index).join("controller");
        walk.report(Violation::new(
            Rule::ConflictingFields,
            path,
            "an earlier owner is already the controller",
        ));
    }
}

/// These two finalizers ask the garbage collector to keep the dependents, and to delete them first.
fn one_way_to_delete(metadata: View<'_>, trail: &Trail<'_>, walk: &mut Walk<'_>) {
    let finalizers = metadata.child("finalizers");
    let position = |name| finalizers.items().position(|finalizer| finalizer.text() == name);
    if let (Some(orphan), Some(foreground)) = (position("orphan"), position("foregroundDeletion")) {
        let path = trail.to_path().join("finalizers").index(orphan.max(foreground));
        let message = "the API server refuses the finalizers `orphan` and `foregroundDeletion` together";
        walk.report(Violation::new(Rule::ConflictingFields, path, message).with_help("keep one of them"));
    }
}

pub static OWNER: Invariants = Invariants {
    check: Some(names_a_version),
    ..Invariants::forbid(&[Forbidden {
        when: &[Is("apiVersion", &["v1", "/v1"]), Is("kind", &["Event"])],
        rule: Rule::UnsupportedValue,
        at: "kind",
        message: "the API server refuses an Event as an owner",
        help: "remove this owner",
    }])
};

fn names_a_version(owner: View<'_>, trail: &Trail<'_>, walk: &mut Walk<'_>) {
    let api_version = owner.at("apiVersion").text();
    if api_version.ends_with('/') || api_version.matches('/').count() > 1 {
        let message = format!("{} is not a valid `apiVersion`", quoted(api_version));
        let violation = Violation::new(Rule::InvalidFormat, trail.field("apiVersion").to_path(), message);
        walk.report(violation.with_help("write the owner's group and version, such as `apps/v1`"));
    }
}
