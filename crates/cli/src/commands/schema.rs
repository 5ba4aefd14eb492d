use std::path::PathBuf;

use anyhow::Result;
use blanketops_contract::schema::{self, SchemaFile};
use blanketops_contract_workspace::{
    files::{self, NewText, Replaces},
    plan::Plan,
    tree::Tree,
};

use crate::{
    options::Runtimes,
    output::{self, Exit},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write to. It is made if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    runtimes: Runtimes,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let of_contract = schema::files(&self.runtimes.validator());
        let mut files: Vec<_> =
            of_contract.into_iter().map(|file| (self.out.join(file.path), file.text)).collect();
        files.push((self.out.join("blanketops-settings.json"), blanketops_contract_settings::json_schema()?));
        files.push((self.out.join("blanketops-plan.json"), Plan::json_schema()?));
        files.push((self.out.join("blanketops-tree.json"), Tree::json_schema()?));
        let texts = files.iter().map(|(path, text)| NewText { path, text, replaces: Replaces::Own(&is_own) });
        files::write_all(&texts.collect::<Vec<_>>())?;
        output::note("note", format_args!("wrote {} files to {}", files.len(), self.out.display()));
        Ok(Exit::Clean)
    }
}

/// Files of 0.2 and earlier have no mark, and are known by how they begin.
fn is_own(content: &[u8]) -> bool {
    let text = String::from_utf8_lossy(content).replace('\r', "");
    let beginnings = [
        "# List this file under `configurations:` in a kustomization.\n",
        "{\n  \"$schema\": \"http://json-schema.org/draft-07/schema#\",\n",
    ];
    let is_about_ours = ["blanketops", "strata"].iter().any(|word| text.contains(word));
    text.contains(SchemaFile::MARK)
        || (is_about_ours && beginnings.iter().any(|beginning| text.starts_with(beginning)))
}
