//! Teaches kustomize which fields are names and images, so that `namePrefix` and `images` reach them.

use crate::{
    model::{
        reflect::{Field, Format},
        resource::{Kind, Version},
    },
    release::ENVIRONMENT_LABEL,
};

pub fn configuration() -> String {
    let mut text =
        "# List this file under `configurations:` in a kustomization.\nnameReference:\n".to_owned();
    for &target in Kind::ALL {
        let mut referrers = field_specs(|_, field| field.references == Some(target.name()));
        if target == Kind::Environment {
            let label = format!("metadata/labels/{}", ENVIRONMENT_LABEL.replace('/', "\\/"));
            referrers.extend(Kind::ALL.iter().map(|&kind| field_spec(kind, &label)));
        }
        if !referrers.is_empty() {
            text += &format!("  - group: {}\n    kind: {target}\n    fieldSpecs:\n", target.group());
            text.extend(referrers.iter().map(|spec| format!("      - {spec}\n")));
        }
    }
    text += "images:\n";
    // A Build's image is where it pushes to, which promoting an image must not change.
    let images = field_specs(|kind, field| field.format == Some(Format::Image) && kind != Kind::Build);
    text.extend(images.iter().map(|spec| format!("  - {spec}\n")));
    text
}

/// The wanted fields of every kind's contract. A reference that is a message has its text in `name`.
fn field_specs(is_wanted: impl Fn(Kind, &Field) -> bool) -> Vec<String> {
    let mut specs = Vec::new();
    for &kind in Kind::ALL {
        let contract = kind
            .in_version(Version::V1alpha1)
            .table
            .field_at("spec.contract")
            .and_then(|field| field.message());
        for field in contract.iter().flat_map(|table| table.fields).filter(|field| is_wanted(kind, field)) {
            let name = if field.message().is_some() { "/name" } else { "" };
            specs.push(field_spec(kind, &format!("spec/contract/{}{name}", field.key)));
        }
    }
    specs
}

fn field_spec(kind: Kind, path: &str) -> String {
    format!("{{group: {}, kind: {kind}, path: {path}}}", kind.group())
}
