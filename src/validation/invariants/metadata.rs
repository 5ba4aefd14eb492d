use super::{Forbidden, Invariants, Test::Unset};
use crate::{
    diagnostic::{Rule, Trail, Violation},
    model::reflect::View,
    validation::Walk,
};

pub static OBJECT_META: Invariants = Invariants {
    check: Some(one_controller),
    ..Invariants::forbid(&[Forbidden {
        when: &[Unset("name"), Unset("generateName")],
        rule: Rule::Required,
        at: "name",
        message: "`name` is required",
        help: "add `name`, or `generateName` to let the API server choose one",
    }])
};

fn one_controller(metadata: View<'_>, trail: &Trail<'_>, walk: &mut Walk<'_>) {
    let owners = metadata.at("ownerReferences").items().enumerate();
    for (index, _) in owners.filter(|(_, owner)| owner.at("controller").is_true()).skip(1) {
        let path = trail.to_path().join("ownerReferences").index(index).join("controller");
        walk.report(Violation::new(
            Rule::ConflictingFields,
            path,
            "an earlier owner is already the controller",
        ));
    }
}
