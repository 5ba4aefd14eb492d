//! The `--runtime` option.

use blanketops_contract::Validator;

#[derive(clap::Args)]
pub struct Runtimes {
    /// A supported runtime, in place of the platform's for Deployments and Routes; may be repeated
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub runtime: Vec<String>,
}

impl Runtimes {
    pub fn validator(&self) -> Validator {
        if self.runtime.is_empty() { Validator::new() } else { Validator::new().runtimes(&self.runtime) }
    }
}
