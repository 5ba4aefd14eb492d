//! The `--platform` option.

use blanketops_contract::{Release, check::Checker};

#[derive(clap::Args)]
pub struct Platform {
    #[arg(long = "platform", value_name = "RELEASE", help = help())]
    pub release: Option<Release>,
}

fn help() -> String {
    let names: Vec<_> = Release::ALL.iter().map(|release| release.name()).collect();
    format!(
        "Go by what this release of the platform does, and not by the documented contract alone: {}",
        names.join(", ")
    )
}

impl Platform {
    pub fn checker(&self) -> Checker {
        self.release.into_iter().fold(Checker::new(), Checker::platform)
    }
}
