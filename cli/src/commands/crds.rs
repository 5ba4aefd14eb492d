use std::io::Write;

use anyhow::Result;
use blanketops_contract::{
    Version,
    schema::{CrdOptions, crds_yaml},
};

use crate::{
    options::Runtimes,
    output::{self, Exit},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Let the API server prune unknown fields, so that kubectl refuses a misspelled key, and add the `immutable`
    /// rule. In a live cluster, objects that are already stored LOSE every field outside their status that this
    /// API version does not know: run `kubectl get blanketops -A -o yaml | blanketops check -` first
    #[arg(long)]
    strict: bool,
    /// The one version that is served: v1alpha1, v1beta1 or v1
    #[arg(long, value_name = "VERSION", default_value = "v1alpha1")]
    api_version: Version,
    #[command(flatten)]
    runtimes: Runtimes,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let yaml = crds_yaml(
            &CrdOptions::new()
                .version(self.api_version)
                .strict(self.strict)
                .validator(self.runtimes.validator()),
        )?;
        output::print(|out| out.write_all(yaml.as_bytes())).map(|()| Exit::Clean)
    }
}
