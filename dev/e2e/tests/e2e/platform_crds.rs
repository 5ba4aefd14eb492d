//! CRDs of the shape that the platform installs.

use blanketops_contract::{
    Kind, Version,
    schema::{CrdOptions, crd},
};
use serde_json::{Value, json};

pub fn any_object() -> Value {
    json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

/// The conditions are apimachinery's `metav1.Condition`, in a list that has no key.
pub fn status() -> Value {
    let name = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
    let type_pattern = format!("^({name}(\\.{name})*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$");
    let reason_pattern = "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$";
    let condition = json!({
        "type": "object",
        "required": ["lastTransitionTime", "message", "reason", "status", "type"],
        "properties": {
            "type": {"type": "string", "maxLength": 316, "pattern": type_pattern},
            "status": {"type": "string", "enum": ["True", "False", "Unknown"]},
            "observedGeneration": {"type": "integer", "format": "int64", "minimum": 0},
            "lastTransitionTime": {"type": "string", "format": "date-time"},
            "reason": {"type": "string", "minLength": 1, "maxLength": 1024, "pattern": reason_pattern},
            "message": {"type": "string", "maxLength": 32768},
        },
    });
    json!({"type": "object", "properties": {"conditions": {"type": "array", "items": condition}, "contract": any_object()}})
}

/// The nine as one stream. They take any contract, have no category, and store the first version.
pub fn all(versions: &[Version], status: &Value) -> String {
    let spec = json!({"type": "object", "required": ["contract"], "properties": {"contract": any_object()}});
    let schema =
        json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec, "status": status}}});
    let served = |version: &Version| {
        let is_stored = *version == versions[0];
        json!({"name": version.name(), "served": true, "storage": is_stored, "subresources": {"status": {}}, "schema": schema})
    };
    let open = |&kind| {
        let mut crd = crd(kind, &CrdOptions::new());
        crd["spec"]["versions"] = versions.iter().map(served).collect();
        crd["spec"]["names"]["categories"].take();
        crd.to_string()
    };
    Kind::ALL.iter().map(open).collect()
}
