use std::io::{self, Write};

use anyhow::Result;
use blanketops_contract::text::printable;
use blanketops_contract_settings::Flags;
use blanketops_contract_workspace::{Workspace, tree::Tree};

use crate::{
    options::{Paths, switch},
    output::{self, Exit, Out},
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// For a terminal, with the unrelated roots folded into a count, or for programs
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Use the network, for remote bases and the dependencies of charts
    #[arg(long)]
    remote: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let flags = Flags { remote: switch(self.remote, false), only_reads: true, ..Flags::default() };
        let workspace = Workspace::open(self.paths.request(flags)?.0)?;
        let tree = workspace.tree();
        output::print(|out| match self.format {
            Format::Text => write_text(&tree, out),
            Format::Json => out.json(serde_json::to_value(&tree)?),
        })?;
        Ok(output::notes(workspace.notes()))
    }
}

fn write_text(tree: &Tree, out: &mut Out<'_>) -> io::Result<()> {
    let lines = tree.lines();
    if lines.is_empty() {
        return writeln!(out, "No cluster, overlay or chart gets a resource of our kinds.");
    }
    for (depth, line) in lines {
        let line = printable(&line).into_owned();
        let line = if depth == 0 { out.paint(output::HEADING, line) } else { line };
        writeln!(out, "{}{line}", "  ".repeat(depth))?;
    }
    Ok(())
}
