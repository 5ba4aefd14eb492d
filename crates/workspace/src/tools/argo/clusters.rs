//! The `clusters` generator, for the clusters whose Secrets are in the repository.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{application::OWN_SERVER, generators::normalized};
use crate::{
    data::{kind_of, text},
    files::{Ignoring, Loader, paths},
    tools::{Known, Selector, owner_kind},
};

const LABEL: &str = "argocd.argoproj.io/secret-type";

#[derive(Default, Deserialize)]
pub struct Clusters {
    selector: Selector,
    pub values: Value,
    /// With this, one set has the list of all the clusters.
    flat_list: bool,
}

/// The clusters that a repository declares.
#[derive(Default)]
struct Declared {
    /// The parameters of each.
    clusters: Vec<Value>,
    /// Whether it also has one that cannot be read, because it is encrypted or something else makes its Secret.
    has_more: bool,
}

impl Clusters {
    /// The parameters of each selected cluster, or else why those are not known.
    pub fn sets(&self, known: &Known<'_>) -> Result<Vec<Value>, &'static str> {
        let top = &known.repository.tops[0];
        let declared = known.loader.memo.get_or(top, || Declared::under(top, known.loader));
        if declared.has_more {
            return Err("the generator `clusters` reads a Secret that is encrypted or generated");
        }
        if declared.clusters.is_empty() || self.flat_list {
            return Err("the generator `clusters` needs a server");
        }
        let mut sets: Vec<_> = declared
            .clusters
            .iter()
            .filter(|cluster| self.selector.selects_object(cluster))
            .cloned()
            .collect();
        if self.selector.is_empty() && sets.iter().all(|cluster| cluster["server"] != OWN_SERVER) {
            sets.push(json!({"name": "in-cluster", "nameNormalized": "in-cluster", "server": OWN_SERVER, "project": ""}));
        }
        Ok(sets)
    }
}

impl Declared {
    fn under(top: &Path, loader: &Loader) -> Self {
        let mut declared = Self::default();
        let has_label = |path: &Path| {
            let bytes = loader.files.read(path).ok().and_then(|content| content.bytes);
            bytes.is_some_and(|bytes| String::from_utf8_lossy(&bytes).contains(LABEL))
        };
        let walked = loader
            .files
            .walk(top, Ignoring::Matched, &|path, is_folder| is_folder || paths::is_manifest(path));
        let with_label = walked.files.iter().map(|entry| entry.real_path()).filter(|path| has_label(path));
        for file in with_label.filter_map(|path| loader.load(path)) {
            for document in file.documents().filter(|document| owner_kind(document).is_none()) {
                let is_secret =
                    kind_of(document) == "Secret" && document["metadata"]["labels"][LABEL] == "cluster";
                match parameters_of(document).filter(|_| is_secret && document["sops"].is_null()) {
                    Some(cluster) => declared.clusters.push(cluster),
                    None if document.is_null() => {
                        declared.has_more |= file.text().contains(&format!("{LABEL}: cluster"))
                    }
                    None => {
                        declared.has_more |= document.to_string().contains(&format!(r#"{LABEL}":"cluster""#))
                    }
                }
            }
        }
        declared
    }
}

/// Nothing else of the Secret is read, as its `config` has the cluster's credentials.
fn parameters_of(secret: &Value) -> Option<Value> {
    let field = |key: &str| {
        let decoded = || String::from_utf8(BASE64_STANDARD.decode(text(secret["data"].get(key)?)).ok()?).ok();
        secret["stringData"][key].as_str().map(str::to_owned).or_else(decoded)
    };
    let name = field("name").filter(|name| !name.contains("{{") && !name.contains("${"))?;
    let metadata = ["labels", "annotations"]
        .map(|part| (part, json!(secret["metadata"][part].as_object().cloned().unwrap_or_default())));
    Some(json!({
        "name": name,
        "nameNormalized": normalized(&name),
        "server": field("server")?,
        "project": field("project").unwrap_or_default(),
        "metadata": Value::from_iter(metadata),
    }))
}
