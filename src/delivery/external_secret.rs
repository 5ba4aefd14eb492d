use serde_json::{Map, Value, json};

use super::{secret_request::SecretRequest, summary::EnvironmentFacts};
use crate::{manifest::WriteError, release::Conventions, syntax::Node};

/// An `external-secrets.io/v1` ExternalSecret, which fills the Secret of the same name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExternalSecret {
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// The whole manifest.
    pub manifest: Value,
}

impl ExternalSecret {
    pub(super) fn new(
        request: &SecretRequest,
        namespace: &str,
        environment: &EnvironmentFacts,
        conventions: &Conventions,
    ) -> Self {
        let name = request.name.to_string();
        let namespace = request.namespace(namespace).to_owned();
        let data = request.content.data();
        let mut template = json!({"type": request.content.secret_type()});
        // Kubernetes refuses a typed Secret without its usual keys. `Merge` keeps the Package's own beside them.
        if data.iter().any(|datum| datum.key != datum.usual_key) {
            let usual = data
                .iter()
                .map(|datum| (datum.usual_key.to_owned(), format!("{{{{ .{} }}}}", datum.key).into()));
            template["data"] = usual.collect::<Map<_, _>>().into();
            template["mergePolicy"] = "Merge".into();
        }
        let remote = |key| json!({"key": environment.remote_name(key, conventions)});
        let data =
            data.iter().map(|datum| json!({"secretKey": datum.key, "remoteRef": remote(datum.remote)}));
        let manifest = json!({
            "apiVersion": "external-secrets.io/v1",
            "kind": "ExternalSecret",
            "metadata": {"name": name, "namespace": namespace},
            "spec": {
                "secretStoreRef": {"name": environment.store(), "kind": "ClusterSecretStore"},
                "target": {"name": name, "template": template},
                "data": data.collect::<Value>(),
            },
        });
        Self { namespace, name, manifest }
    }

    pub(super) fn set_property(&mut self, property: &str) {
        for datum in self.manifest["spec"]["data"].as_array_mut().into_iter().flatten() {
            datum["remoteRef"]["property"] = property.into();
        }
    }

    /// Writes the manifest as YAML, without a leading `---`.
    ///
    /// # Errors
    ///
    /// Fails for a text that YAML cannot hold so that kubectl reads it back.
    pub fn to_yaml(&self) -> Result<String, WriteError> {
        Node::yaml_of(&self.manifest).map_err(WriteError)
    }
}
