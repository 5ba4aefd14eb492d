use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Result;
use blanketops_contract::{strata::Change, text::printable};
use serde_json::{Value, json};

use super::{Format, Output};
use crate::output::{self, Exit, Out};

/// The text form cuts a value here. The JSON form has all of it.
const MAX_VALUE: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// The earlier manifest
    a: PathBuf,
    /// The later manifest
    b: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let changes = super::read(&self.a)?.diff(&super::read(&self.b)?);
        output::print(|out| match self.output.format {
            Format::Text if changes.is_empty() => writeln!(out, "no difference"),
            Format::Text => changes.iter().try_for_each(|change| write_text(change, out)),
            Format::Json => out.json(json!({"changes": changes.iter().map(to_json).collect::<Value>()})),
        })?;
        Ok(Exit::errors_if(!changes.is_empty()))
    }
}

fn write_text(change: &Change, out: &mut Out<'_>) -> io::Result<()> {
    writeln!(out, "{}", out.paint(output::HEADING, &change.path))?;
    for (sign, style, value) in [('-', output::BAD, &change.before), ('+', output::GOOD, &change.after)] {
        if let Some(value) = value {
            let text = output::shortened(&printable(&value.to_string()), MAX_VALUE);
            writeln!(out, "  {}", out.paint(style, format_args!("{sign} {text}")))?;
        }
    }
    Ok(())
}

fn to_json(change: &Change) -> Value {
    let sides = [("before", &change.before), ("after", &change.after)];
    let sides = sides.into_iter().filter_map(|(key, value)| Some((key, value.clone()?)));
    sides.chain([("path", change.path.to_string().into())]).collect()
}
