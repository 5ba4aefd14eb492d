use super::{
    Forbidden, Invariants,
    Test::{Is, Set, Unset},
};
use crate::diagnostic::Rule;

pub static CONTRACT: Invariants = Invariants::forbid(&[
    Forbidden {
        when: &[Is("type", &["static"]), Unset("image")],
        rule: Rule::ArtifactSource,
        at: "image",
        message: "a `static` unit needs an `image`",
        help: "add the image to run, or use `type: build` with a `buildRef`",
    },
    Forbidden {
        when: &[Is("type", &["static"]), Set("buildRef")],
        rule: Rule::ArtifactSource,
        at: "buildRef",
        message: "a `static` unit takes no `buildRef`",
        help: "remove it, or use `type: build`",
    },
    Forbidden {
        when: &[Is("type", &["build"]), Unset("buildRef")],
        rule: Rule::ArtifactSource,
        at: "buildRef",
        message: "a `build` unit needs a `buildRef`",
        help: "name the Build that makes its image, or use `type: static` with an `image`",
    },
    Forbidden {
        when: &[Is("type", &["build"]), Set("image")],
        rule: Rule::ArtifactSource,
        at: "image",
        message: "a `build` unit takes no `image`",
        help: "remove it, as the Build names the image, or use `type: static`",
    },
]);
