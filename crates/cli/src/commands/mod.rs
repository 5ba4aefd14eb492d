//! One module for each subcommand.

mod admission_policy;
mod check;
mod convert;
mod crds;
mod environments;
mod explain;
mod init;
mod plan;
mod render;
mod schema;
mod secrets;
mod status;
mod strata;
mod tree;

use std::io::Write;

use anyhow::Result;
use blanketops_contract_settings::Flags;
use clap::CommandFactory;

use crate::output::{self, Exit};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a small application to begin with
    Init(init::Arguments),
    /// Validate resources, each alone and all together
    Check(check::Arguments),
    /// Say what a change does to each cluster, and what the platform then does
    Plan(plan::Arguments),
    /// Print what each cluster gets of our kinds
    Render(render::Arguments),
    /// Show how each cluster gets its resources, and what was not followed
    Tree(tree::Arguments),
    /// Write resources in another API version or encoding
    Convert(convert::Arguments),
    /// Show each Environment's members, their health, and the phase that follows
    Status(status::Arguments),
    /// Show the secret store and the keys that each Environment needs first
    Secrets(secrets::Arguments),
    /// Print admission policies that enforce the contract on the platform's own CRDs
    AdmissionPolicy(admission_policy::Arguments),
    /// Print the CustomResourceDefinitions, or say what they would do to stored objects
    Crds(crds::Arguments),
    /// Write JSON Schemas and the kustomize configuration to a folder
    Schema(schema::Arguments),
    /// Describe a rule, a kind or a field
    Explain(explain::Arguments),
    /// Show, compare and verify strata deployment manifests
    #[command(subcommand)]
    Strata(strata::Command),
    /// Serve an editor, as a language server on standard input and output
    Server {
        #[command(flatten)]
        platform: crate::options::Platform,
        /// Read the files as they are written, and run neither kustomize nor helm
        #[arg(long)]
        no_render: bool,
        /// Some editors always pass this
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Init(arguments) => arguments.run(),
            Self::Server { platform, no_render, .. } => {
                let flags = Flags { render: no_render.then_some(false), ..platform.flags()? };
                blanketops_contract_server::run(flags).map(|was_shut_down| Exit::errors_if(!was_shut_down))
            }
            Self::Check(arguments) => arguments.run(),
            Self::Plan(arguments) => arguments.run(),
            Self::Render(arguments) => arguments.run(),
            Self::Tree(arguments) => arguments.run(),
            Self::Convert(arguments) => arguments.run(),
            Self::Status(arguments) => arguments.run(),
            Self::Secrets(arguments) => arguments.run(),
            Self::AdmissionPolicy(arguments) => arguments.run(),
            Self::Crds(arguments) => arguments.run(),
            Self::Schema(arguments) => arguments.run(),
            Self::Explain(arguments) => arguments.run(),
            Self::Strata(command) => command.run(),
            Self::Completions { shell } => {
                // The generator panics if it cannot write, so it gets a buffer.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "blanketops", &mut script);
                output::print(|out| out.write_all(&script)).map(|()| Exit::Clean)
            }
        }
    }
}
