use base64::{Engine, prelude::BASE64_STANDARD};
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
    validation::Validator,
};

/// What a CRD serves, and how strictly.
///
/// ```
/// use blanketops_contract::{Kind, schema::{ConversionWebhook, CrdOptions, crd}};
///
/// let options = CrdOptions::new().all_versions(ConversionWebhook::service("blanketops", "webhook"));
/// assert_eq!(crd(Kind::Route, &options)["spec"]["conversion"]["strategy"], "Webhook");
/// ```
#[derive(Clone, Debug)]
pub struct CrdOptions {
    version: Version,
    is_strict: bool,
    validator: Validator,
    conversion: Option<ConversionWebhook>,
}

/// Where the API server finds the webhook that converts between the versions.
#[derive(Clone, Debug)]
pub struct ConversionWebhook {
    client_config: Value,
    /// The cert-manager Certificate whose authority is to be trusted.
    certificate: Option<String>,
}

impl ConversionWebhook {
    /// Names a Service in the cluster. cert-manager supplies the authority of the Certificate of the same name.
    pub fn service(namespace: &str, name: &str) -> Self {
        let client_config = json!({"service": {"namespace": namespace, "name": name, "path": "/convert"}});
        Self { client_config, certificate: Some(format!("{namespace}/{name}")) }
    }

    /// Names an `https` URL, with the PEM of the authority that signed its certificate.
    pub fn url(url: &str, authority: &[u8]) -> Self {
        Self {
            client_config: json!({"url": url, "caBundle": BASE64_STANDARD.encode(authority)}),
            certificate: None,
        }
    }
}

impl CrdOptions {
    /// Serves `v1alpha1`, as the platform does, and keeps unknown fields at every depth.
    pub fn new() -> Self {
        Self { version: Version::V1alpha1, is_strict: false, validator: Validator::new(), conversion: None }
    }

    /// Sets the version that is stored. Without [`all_versions`](Self::all_versions), no other is served.
    #[must_use]
    pub fn version(self, version: Version) -> Self {
        Self { version, ..self }
    }

    /// Lets the server prune unknown fields outside the status, so that kubectl refuses a misspelled key.
    ///
    /// **Objects that are already stored lose their unknown fields too.**
    #[must_use]
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Serves all three versions, through a webhook that converts between them.
    #[must_use]
    pub fn all_versions(self, webhook: ConversionWebhook) -> Self {
        Self { conversion: Some(webhook), ..self }
    }

    pub(super) fn served(&self) -> impl Iterator<Item = Version> {
        Version::ALL.iter().copied().filter(|&version| self.conversion.is_some() || version == self.version)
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
///
/// ```
/// use blanketops_contract::{Kind, Version, schema::{CrdOptions, crd}};
///
/// let definition = crd(Kind::Route, &CrdOptions::new().version(Version::V1));
/// assert_eq!(definition["spec"]["versions"][0]["name"], "v1");
/// ```
pub fn crd(kind: Kind, options: &CrdOptions) -> Value {
    let served = |version: Version| {
        let of_type = kind.in_version(version);
        json!({
            "name": version.name(),
            "served": true,
            "storage": version == options.version,
            "subresources": {"status": {}},
            "additionalPrinterColumns": columns(of_type),
            "schema": {"openAPIV3Schema": schema(of_type, options)},
        })
    };
    let mut definition = json!({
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
            "versions": options.served().map(served).collect::<Value>(),
        },
    });
    if let Some(ConversionWebhook { client_config, certificate }) = &options.conversion {
        let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": client_config});
        definition["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
        if let Some(certificate) = certificate {
            definition["metadata"]["annotations"] = json!({"cert-manager.io/inject-ca-from": certificate});
        }
    }
    definition
}

pub(super) fn schema(of_type: &ResourceType, options: &CrdOptions) -> Value {
    let walk = Walk::new(Dialect::Crd { prunes: options.is_strict }, &options.validator);
    let mut schema = walk.message(of_type.table, Section::Envelope);
    schema["properties"]["apiVersion"] = json!({"type": "string"});
    schema["properties"]["kind"] = json!({"type": "string"});
    cel::gather_rules(&mut schema["properties"]["spec"]["properties"]["contract"]);
    // With a key, each writer of a server-side apply owns its own conditions, and not the whole list.
    let conditions = &mut schema["properties"]["status"]["properties"]["conditions"];
    conditions["x-kubernetes-list-type"] = "map".into();
    conditions["x-kubernetes-list-map-keys"] = json!(["type"]);
    // A key must be required or have a default. If it were required, a stored condition without it would block every update.
    conditions["items"]["properties"]["type"]["default"] = "".into();
    schema
}

/// Writes the CRDs of all kinds as one YAML stream.
///
/// ```
/// use blanketops_contract::schema::{CrdOptions, crds_yaml};
///
/// assert_eq!(crds_yaml(&CrdOptions::new())?.matches("kind: CustomResourceDefinition").count(), 9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Fails for a text that YAML cannot hold so that kubectl reads it back.
pub fn crds_yaml(options: &CrdOptions) -> Result<String, WriteError> {
    super::yaml_stream(&Kind::ALL.iter().map(|&kind| crd(kind, options)).collect::<Vec<_>>())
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
