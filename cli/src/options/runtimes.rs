//! The `--runtime` option of `check`, `crds` and `schema`.

use blanketops_contract::Validator;

#[derive(clap::Args)]
pub struct Runtimes {
    /// A supported runtime, in place of the platform's for Deployments and Routes; may be repeated
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    runtime: Vec<String>,
}

impl Runtimes {
    pub fn validator(&self) -> Validator {
        self.validator_or(&[])
    }

    /// Without the flag, the runtimes are those of the settings file.
    pub fn validator_or(&self, in_file: &[String]) -> Validator {
        let runtimes = if self.runtime.is_empty() { in_file } else { &self.runtime };
        if runtimes.is_empty() { Validator::new() } else { Validator::new().runtimes(runtimes) }
    }
}
