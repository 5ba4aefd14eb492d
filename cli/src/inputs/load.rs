//! Reads one file or standard input, up to the size limit.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result};
use blanketops_contract::manifest::Source;

pub const STANDARD_INPUT: &str = "-";

/// What reports call the input.
pub fn name(path: &Path) -> String {
    if path == STANDARD_INPUT { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn load(path: &Path) -> Result<Source<'static>> {
    Ok(load_bytes(path)?.map_or_else(Source::oversized, Source::from_bytes))
}

/// Returns nothing for an input over the limit.
pub fn load_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    let bytes = if path == STANDARD_INPUT {
        read_to_limit(io::stdin().lock(), 0)
    } else {
        File::open(path).and_then(|file| read_to_limit(&file, file.metadata()?.len()))
    };
    bytes.with_context(|| format!("cannot read {}", name(path)))
}

fn read_to_limit(reader: impl Read, expected: u64) -> io::Result<Option<Vec<u8>>> {
    let Some(expected) = usize::try_from(expected).ok().filter(|&size| size <= Source::MAX_BYTES) else {
        return Ok(None);
    };
    let mut bytes = Vec::with_capacity(expected);
    reader.take(Source::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Some(bytes).filter(|bytes| bytes.len() <= Source::MAX_BYTES))
}
