use serde_json::{Value, json};

use super::{
    cel,
    walk::{Dialect, Walk},
};
use crate::{
    manifest::WriteError,
    model::{
        reflect::{Section, Type},
        resource::{Kind, ResourceType, Version},
    },
    syntax::Node,
    validation::{Validator, update::IMMUTABLE},
};

/// What a CRD serves, and how strictly.
#[derive(Clone, Debug)]
pub struct CrdOptions {
    version: Version,
    is_strict: bool,
    validator: Validator,
}

impl CrdOptions {
    /// Serves `v1alpha1`, as the platform does, and keeps unknown fields at every depth.
    pub fn new() -> Self {
        Self { version: Version::V1alpha1, is_strict: false, validator: Validator::new() }
    }

    /// Sets the one version that is served and stored.
    #[must_use]
    pub fn version(self, version: Version) -> Self {
        Self { version, ..self }
    }

    /// Lets the server prune unknown fields outside the status, so that kubectl refuses a misspelled key, and
    /// adds the `immutable` rule.
    ///
    /// **Objects that are already stored lose their unknown fields too.**
    #[must_use]
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Takes the supported runtimes from this validator.
    #[must_use]
    pub fn validator(self, validator: Validator) -> Self {
        Self { validator, ..self }
    }
}

impl Default for CrdOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// Returns a kind's `apiextensions.k8s.io/v1` CustomResourceDefinition.
pub fn crd(kind: Kind, options: &CrdOptions) -> Value {
    let of_type = kind.in_version(options.version);
    let walk = Walk { dialect: Dialect::Crd { prunes: options.is_strict }, validator: &options.validator };
    let mut schema = walk.message(of_type.table, Section::Envelope);
    schema["properties"]["apiVersion"] = json!({"type": "string"});
    schema["properties"]["kind"] = json!({"type": "string"});
    for rule in IMMUTABLE.iter().filter(|rule| options.is_strict && rule.kind == kind) {
        cel::keep_unchanged(of_type.table, rule).into_iter().for_each(|rule| cel::add(&mut schema, rule));
    }
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": kind.crd_name()},
        "spec": {
            "group": kind.group(),
            "scope": "Namespaced",
            "names": {
                "kind": kind.name(),
                "listKind": format!("{kind}List"),
                "plural": kind.plural(),
                "singular": kind.name().to_lowercase(),
                "categories": ["blanketops"],
            },
            "versions": [{
                "name": options.version.name(),
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": columns(of_type),
                "schema": {"openAPIV3Schema": schema},
            }],
        },
    })
}

/// Writes the CRDs of all kinds as one YAML stream.
pub fn crds_yaml(options: &CrdOptions) -> Result<String, WriteError> {
    let document = |&kind| Ok(format!("---\n{}", Node::yaml_of(&crd(kind, options)).map_err(WriteError)?));
    Kind::ALL.iter().map(document).collect()
}

fn columns(of_type: &ResourceType) -> Value {
    let column = |name: &str, path: &str, of_type: &str| json!({"name": name, "jsonPath": format!(".{path}"), "type": of_type});
    let own = of_type.columns.iter().map(|(name, path)| {
        match of_type.table.field_at(path).map(|field| field.element) {
            Some(Type::Bool) => column(name, path, "boolean"),
            Some(Type::Int32 | Type::Int64) => column(name, path, "integer"),
            _ => column(name, path, "string"),
        }
    });
    own.chain([column("Age", "metadata.creationTimestamp", "date")]).collect()
}
