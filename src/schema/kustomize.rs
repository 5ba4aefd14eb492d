//! Teaches kustomize which fields are names, so that `namePrefix` renames them with their targets.

use crate::model::resource::{Kind, Version};

pub fn configuration() -> String {
    let mut text =
        "# List this file under `configurations:` in a kustomization.\nnameReference:\n".to_owned();
    for target in Kind::ALL {
        let mut referrers = String::new();
        for kind in Kind::ALL {
            let contract = kind
                .in_version(Version::V1alpha1)
                .table
                .field_at("spec.contract")
                .and_then(|field| field.message());
            for field in contract
                .iter()
                .flat_map(|table| table.fields)
                .filter(|field| field.references == Some(target.name()))
            {
                let (group, key, name) =
                    (kind.group(), field.key, if field.message().is_some() { "/name" } else { "" });
                referrers +=
                    &format!("      - {{group: {group}, kind: {kind}, path: spec/contract/{key}{name}}}\n");
            }
        }
        if !referrers.is_empty() {
            text +=
                &format!("  - group: {}\n    kind: {target}\n    fieldSpecs:\n{referrers}", target.group());
        }
    }
    text
}
