//! The `--platform` option.

use anyhow::{Context, Result};
use blanketops_contract::{Release, Releases};
use blanketops_contract_settings::Flags;

#[derive(clap::Args)]
pub struct Platform {
    #[arg(long = "platform", value_name = "RELEASE", value_delimiter = ',', help = help())]
    names: Vec<String>,
}

fn help() -> String {
    let names: Vec<_> = Release::ALL.iter().map(|release| release.name()).collect();
    format!(
        "Go by this release of the platform: {}; may be repeated. `none` is the documented contract alone",
        names.join(", ")
    )
}

impl Platform {
    pub fn releases(&self) -> Result<Option<Releases>> {
        Releases::from_names(self.names.iter().map(String::as_str)).context("--platform")
    }

    pub fn flags(&self) -> Result<Flags> {
        Ok(Flags { platform: self.releases()?, ..Flags::default() })
    }
}
