use std::{
    fs::File,
    io::{self, Read, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use blanketops_contract::strata::{OpenError, Verdict, Verification, Workspace};
use serde_json::{Value, json};

use super::{Format, Output};
use crate::output::{self, Exit, Out};

#[derive(clap::Args)]
pub struct Arguments {
    /// The manifest, or `-` for standard input
    file: PathBuf,
    /// The workspace that the manifest's paths begin at
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    #[command(flatten)]
    output: Output,
}

/// A workspace root with its links resolved.
struct Folder(PathBuf);

impl Workspace for Folder {
    fn open(&self, path: &str) -> Result<Box<dyn Read + '_>, OpenError> {
        let path = self.0.join(path);
        // A link that leaves the root is refused even if the file beyond it is missing.
        let nearest = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
        if !nearest.is_some_and(|nearest| nearest.starts_with(&self.0)) {
            return Err(OpenError::LeavesRoot);
        }
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file").into());
        }
        Ok(Box::new(File::open(path)?))
    }
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let root =
            self.root.canonicalize().with_context(|| format!("cannot read {}", self.root.display()))?;
        ensure!(root.is_dir(), "{} is not a folder", self.root.display());
        let verification = super::read(&self.file)?.verify(&Folder(root));
        output::print(|out| match self.output.format {
            Format::Text => write_text(&verification, out),
            Format::Json => {
                let checks = verification.checks.iter();
                let checks = checks.map(|check| json!({"name": check.name, "verdict": check.verdict.to_string(), "reason": check.reason}));
                out.json(json!({"holds": verification.holds(), "checks": checks.collect::<Value>()}))
            }
        })?;
        if verification.checks.iter().all(|check| check.verdict == Verdict::NotChecked) {
            output::note("error", "nothing could be checked: is `--root` the workspace that strata ran in?");
        }
        Ok(Exit::errors_if(!verification.holds()))
    }
}

fn write_text(verification: &Verification, out: &mut Out<'_>) -> io::Result<()> {
    verification.checks.iter().try_for_each(|check| {
        let style = match check.verdict {
            Verdict::Verified => output::GOOD,
            Verdict::Mismatch => output::BAD,
            _ => output::DOUBTFUL,
        };
        writeln!(
            out,
            "{}  {:<20}  {}",
            out.paint(style, format_args!("{:<11}", check.verdict)),
            check.name,
            check.reason
        )
    })
}
