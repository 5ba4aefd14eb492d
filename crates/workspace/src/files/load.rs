//! Reads one file or standard input, up to the size limit.

use std::{
    fs::{File, Metadata},
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result};
use blanketops_contract::manifest::Source;

use super::{paths::STANDARD_INPUT, refuse_a_way_out};

/// What a file holds.
pub struct Content {
    /// It is `None` for a file over the size limit.
    pub bytes: Option<Vec<u8>>,
    /// The device and the inode, if the file has several hard links.
    pub inode: Option<(u64, u64)>,
}

impl Content {
    pub fn read(path: &Path) -> io::Result<Self> {
        if path == STANDARD_INPUT {
            return Ok(Self { bytes: read_to_limit(io::stdin().lock(), 0)?, inode: None });
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        Ok(Self { bytes: read_to_limit(&file, metadata.len())?, inode: shared_inode(&metadata) })
    }

    pub fn into_source(self) -> Source<'static> {
        self.bytes.map_or_else(Source::oversized, Source::from_bytes)
    }
}

/// Returns what messages call an input of the command line.
pub fn name(path: &Path) -> String {
    if path == STANDARD_INPUT { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// Reads a manifest. One over the limit reads as a `limit` error.
pub fn load(path: &Path) -> Result<Source<'static>> {
    Ok(named(path)?.into_source())
}

/// Reads any other file, and fails for one over the limit.
pub fn load_bytes(path: &Path) -> Result<Vec<u8>> {
    named(path)?
        .bytes
        .with_context(|| format!("{} is larger than {} MiB", name(path), Source::MAX_BYTES >> 20))
}

fn named(path: &Path) -> Result<Content> {
    refuse_a_way_out(path)
        .and_then(|()| Content::read(path))
        .with_context(|| format!("cannot read {}", name(path)))
}

fn read_to_limit(reader: impl Read, expected: u64) -> io::Result<Option<Vec<u8>>> {
    let Some(expected) = usize::try_from(expected).ok().filter(|&size| size <= Source::MAX_BYTES) else {
        return Ok(None);
    };
    let mut bytes = Vec::with_capacity(expected);
    reader.take(Source::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Some(bytes).filter(|bytes| bytes.len() <= Source::MAX_BYTES))
}

#[cfg(unix)]
fn shared_inode(metadata: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    (metadata.nlink() > 1).then(|| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn shared_inode(_: &Metadata) -> Option<(u64, u64)> {
    None
}
