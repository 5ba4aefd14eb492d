use std::io::{self, Write};

use anyhow::Result;
use blanketops_contract_settings::Flags;
use blanketops_contract_workspace::Workspace;
use serde_json::json;

use crate::{
    options::{Paths, switch},
    output::{self, Exit},
    report,
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// The resources as YAML, each with its cluster in a comment, or as JSON
    #[arg(long, value_enum, default_value = "yaml")]
    format: Format,
    /// Use the network, for remote bases and the dependencies of charts
    #[arg(long)]
    remote: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let (request, _) = self.paths.request(Flags {
            remote: switch(self.remote, false),
            only_reads: true,
            ..Flags::default()
        })?;
        let workspace = Workspace::open(request)?;
        // Nothing is masked, as the output is meant to be applied.
        let clusters = workspace.delivered();
        output::print(|out| match self.format {
            Format::Yaml => clusters.iter().try_for_each(|cluster| {
                out.verbatim().write_all(cluster.to_yaml().map_err(io::Error::other)?.as_bytes())
            }),
            Format::Json => {
                let described =
                    clusters.iter().map(|own| json!({"name": own.cluster, "resources": own.resources}));
                out.unmasked_json_list("clusters", described)
            }
        })?;

        let mut failures = workspace.report().entries;
        failures.retain(Workspace::hides_a_resource);
        output::print_aside(|out| {
            failures.iter().try_for_each(|entry| report::text::write_entry(entry, out))
        });
        let exit = output::notes(workspace.notes()).max(Exit::errors_if(!failures.is_empty()));
        if clusters.is_empty() && exit == Exit::Clean {
            output::note("warning", "no input holds a resource of our kinds");
        }
        Ok(exit)
    }
}
