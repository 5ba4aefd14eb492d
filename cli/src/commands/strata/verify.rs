use std::{
    cell::RefCell,
    collections::BTreeMap,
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
    /// Exit with 1 unless every file that the record names is under the root
    #[arg(long)]
    require_files: bool,
    #[command(flatten)]
    output: Output,
}

/// A workspace root with its links resolved.
struct Folder {
    root: PathBuf,
    /// Each path that was asked for, and whether it could be opened.
    asked: RefCell<BTreeMap<String, bool>>,
}

impl Workspace for Folder {
    fn open(&self, path: &str) -> Result<Box<dyn Read + '_>, OpenError> {
        let opened = self.open_within(path);
        self.asked.borrow_mut().insert(path.to_owned(), opened.is_ok());
        opened
    }
}

impl Folder {
    /// Why the files are not all there, if they are not.
    fn shortfall(self) -> Option<String> {
        let asked = self.asked.into_inner();
        let missing: Vec<_> = asked
            .iter()
            .filter(|(_, was_opened)| !**was_opened)
            .map(|(path, _)| format!("`{path}`"))
            .collect();
        if asked.is_empty() {
            return Some("the record names no file".to_owned());
        }
        (!missing.is_empty()).then(|| format!("the root lacks {}", missing.join(" and ")))
    }

    fn open_within(&self, path: &str) -> Result<Box<dyn Read + '_>, OpenError> {
        let path = self.root.join(path);
        // A link that leaves the root is refused even if the file beyond it is missing.
        let nearest = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
        if !nearest.is_some_and(|nearest| nearest.starts_with(&self.root)) {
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
        let folder = Folder { root, asked: RefCell::default() };
        let verification = super::read(&self.file)?.verify(&folder);
        let shortfall = folder.shortfall().filter(|_| self.require_files);
        let holds = verification.holds() && shortfall.is_none();
        output::print(|out| match self.output.format {
            Format::Text => write_text(&verification, out),
            Format::Json => {
                let checks = verification.checks.iter();
                let checks = checks.map(|check| json!({"name": check.name, "verdict": check.verdict.to_string(), "reason": check.reason}));
                out.json(json!({"holds": holds, "checks": checks.collect::<Value>()}))
            }
        })?;
        if verification.checks.iter().all(|check| check.verdict == Verdict::NotChecked) {
            output::note("error", "nothing could be checked: is `--root` the workspace that strata ran in?");
        }
        shortfall.inspect(|why| output::note("error", format_args!("`--require-files` is not met: {why}")));
        Ok(Exit::errors_if(!holds))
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
