use std::io::Write;

use anyhow::Result;
use blanketops_contract::schema::{PolicyAction, PolicyOptions, admission_policies};
use blanketops_contract_settings::Flags;
use serde_json::Value;

use crate::{
    options::{ConfigFile, Platform, Runtimes, label_selector},
    output::{self, Exit},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// What the API server does with a resource that breaks a policy
    #[arg(long, value_enum, default_value = "deny")]
    action: Action,
    /// Judge only the namespaces with these labels, written as for kubectl: `team=shop,stage in (dev,test)`
    #[arg(long, value_name = "SELECTOR", value_parser = label_selector)]
    namespace_selector: Option<Value>,
    /// Let this user write anything, such as the service account that restores a backup; may be repeated
    #[arg(long, value_name = "NAME")]
    exempt_user: Vec<String>,
    /// Let the members of this group write anything; may be repeated
    #[arg(long, value_name = "NAME")]
    exempt_group: Vec<String>,
    #[command(flatten)]
    platform: Platform,
    #[command(flatten)]
    runtimes: Runtimes,
    #[command(flatten)]
    config: ConfigFile,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Refuse it
    Deny,
    /// Take it, and warn the client
    Warn,
    /// Take it, and note that in the audit log
    Audit,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let flags = Flags { runtimes: self.runtimes.runtime, ..self.platform.flags()? };
        let checker = self.config.project(flags)?.settings.checker();
        let options = PolicyOptions::new().exempt_users(self.exempt_user).exempt_groups(self.exempt_group);
        let options = options.checker(checker).action(match self.action {
            Action::Deny => PolicyAction::Deny,
            Action::Warn => PolicyAction::Warn,
            Action::Audit => PolicyAction::Audit,
        });
        let policies = admission_policies(
            &self.namespace_selector.into_iter().fold(options, PolicyOptions::namespace_selector),
        );
        policies.left_out.iter().for_each(|sentence| output::note("warning", sentence));
        let yaml = policies.to_yaml()?;
        output::print(|out| out.write_all(yaml.as_bytes())).map(|()| Exit::Clean)
    }
}
