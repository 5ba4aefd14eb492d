//! Every text in a kustomization or in a plugin's settings that kustomize may take for a path or a URL.
//!
//! kustomize reads keys in any letter case, so a list of the keys that hold paths is easy to get past. Here each text
//! counts, unless it is under a key that is known to hold data.

use serde_json::Value;

use crate::data::leaves;

const DATA_KEYS: [&str; 24] = [
    "annotations",
    "apiVersion",
    "commonAnnotations",
    "commonLabels",
    "fieldSpecs",
    "generatorOptions",
    "helmChartInflationGenerator",
    "helmCharts",
    "helmGlobals",
    "imageTag",
    "images",
    "jsonOp",
    "labels",
    "literals",
    "metadata",
    "options",
    "patch",
    "source",
    "sourceValue",
    "target",
    "targets",
    "type",
    "value",
    "vars",
];

/// The pointer of each such text, and the text. `key=path` also gives its path.
pub fn all_in(document: &Value) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for (pointer, value) in leaves(document) {
        let Some(text) = value.as_str().filter(|text| !text.is_empty()) else { continue };
        if !pointer.split('/').any(|key| DATA_KEYS.iter().any(|known| known.eq_ignore_ascii_case(key))) {
            let after_key = text.split_once('=').map(|(_, path)| path);
            found.extend([text].into_iter().chain(after_key).map(|path| (pointer.clone(), path.to_owned())));
        }
    }
    found
}
