mod preflight;

use std::{fs, io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use blanketops_contract::{
    Version,
    schema::{ConversionWebhook, CrdOptions, crds_yaml},
};

use crate::{
    options::{Runtimes, namespace},
    output::{self, Exit},
};

/// The names of crates/webhook/deploy.
const WEBHOOK: &str = "blanketops-webhook";

#[derive(clap::Args)]
pub struct Arguments {
    /// Let the API server prune unknown fields, so that kubectl refuses a misspelled key.
    /// In a live cluster, objects that are already stored LOSE every field outside their status that this
    /// API version does not know: try `--preflight` first
    #[arg(long)]
    strict: bool,
    /// The version that is stored and served: v1alpha1, v1beta1 or v1
    #[arg(long, value_name = "VERSION", default_value = "v1alpha1")]
    api_version: Version,
    /// Serve the other two versions as well, through blanketops-webhook
    #[arg(long)]
    all_versions: bool,
    /// The namespace of the webhook's Service and Certificate [default: blanketops-webhook]
    #[arg(long, value_name = "NS", requires = "all_versions", value_parser = namespace)]
    webhook_namespace: Option<String>,
    /// The URL of `/convert` on a webhook that runs outside the cluster
    #[arg(long, value_name = "URL", requires_all = ["all_versions", "webhook_ca"], conflicts_with = "webhook_namespace")]
    webhook_url: Option<String>,
    /// The PEM file of the authority that signed that webhook's certificate
    #[arg(long, value_name = "FILE", requires = "webhook_url")]
    webhook_ca: Option<PathBuf>,
    /// Print no CRDs, but which objects of this export they would harm. `-` is standard input
    #[arg(long, value_name = "PATH")]
    preflight: Option<PathBuf>,
    #[command(flatten)]
    runtimes: Runtimes,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let mut options = CrdOptions::new()
            .version(self.api_version)
            .strict(self.strict)
            .validator(self.runtimes.validator());
        if self.all_versions {
            options = options.all_versions(self.webhook()?);
        }
        if let Some(export) = &self.preflight {
            return preflight::run(export, &options);
        }
        let yaml = crds_yaml(&options)?;
        output::print(|out| out.write_all(yaml.as_bytes())).map(|()| Exit::Clean)
    }

    fn webhook(&self) -> Result<ConversionWebhook> {
        let Some((url, path)) = self.webhook_url.as_ref().zip(self.webhook_ca.as_ref()) else {
            return Ok(ConversionWebhook::service(
                self.webhook_namespace.as_deref().unwrap_or(WEBHOOK),
                WEBHOOK,
            ));
        };
        ensure!(url.starts_with("https://"), "--webhook-url must begin with https://");
        let authority =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        // Whatever the file holds is published in the CRDs.
        let is_public = authority.contains("BEGIN CERTIFICATE") && !authority.contains("PRIVATE KEY");
        ensure!(is_public, "{} must hold certificates in PEM, and no key", path.display());
        Ok(ConversionWebhook::url(url, authority.as_bytes()))
    }
}
