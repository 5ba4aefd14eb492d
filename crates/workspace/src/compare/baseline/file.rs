//! The file of known findings, with which a team adopts the check before it has mended them all.

use std::{fmt, path::Path};

use anyhow::{Context, Result, ensure};
use blanketops_contract::manifest::Source;
use serde::{Deserialize, Serialize};

use crate::files::{self, NewText, Replaces};

const VERSION: u64 = 2;

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u64,
    /// A finding that occurs twice is listed twice.
    pub findings: Vec<Recorded>,
}

/// It has no line, so that it outlasts an edit, and no message, which could hold a value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recorded {
    /// Its file, from the baseline's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// An entry of version 1 has this in place of a file, and has neither a severity nor a digest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    pub resource: String,
    pub rule: String,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// Tells it from another finding at that field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

impl fmt::Display for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at `{}` of {}", self.rule, self.path, self.resource)?;
        match self.file.as_ref().or(self.root.as_ref()).filter(|place| !place.is_empty()) {
            Some(place) => write!(f, " in {place}"),
            None => Ok(()),
        }
    }
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        ensure!(path.exists(), "there is no baseline {}, which `--write-baseline` makes", path.display());
        Self::parse(&files::load_bytes(path)?)
            .with_context(|| format!("{} is not a baseline", path.display()))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let source = Source::from_bytes(bytes.to_vec());
        let Versioned { version } = serde_json::from_str(source.text())?;
        let is_known = (1..=VERSION).contains(&version);
        ensure!(is_known, "it has the format version {version}, and this release reads 1 to {VERSION}");
        Ok(serde_json::from_str(source.text())?)
    }

    /// What a file holds that is about to be written. With the file's name forgotten, the flag takes a manifest for it.
    pub fn about_to_be_replaced(path: &Path) -> Result<Self> {
        if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            return Ok(Self::default());
        }
        let refusal = "is not a baseline, so it is not overwritten: name another file, or remove it";
        Self::read(path).ok().with_context(|| format!("{} {refusal}", path.display()))
    }

    pub fn write(path: &Path, mut findings: Vec<Recorded>) -> Result<()> {
        findings.sort();
        let text = serde_json::to_string_pretty(&Self { version: VERSION, findings })? + "\n";
        let is_own = |bytes: &[u8]| bytes.is_empty() || Self::parse(bytes).is_ok();
        files::write_all(&[NewText { path, text: &text, replaces: Replaces::Own(&is_own) }])
    }
}
