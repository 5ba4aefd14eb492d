//! Reads each file that the walk has found, and tells from its words whether it is worth parsing.

use std::collections::HashSet;

use blanketops_contract::manifest::Source;

use crate::{
    discover::{Asked, Found, Note, Request},
    files::Files,
    ours::mentions_ours,
    tools::mentions_owner,
};

pub struct Scanned {
    pub found: Found,
    /// It is empty for another tool's file that was not asked for, since those can be large.
    pub source: Source<'static>,
    pub mentions_ours: bool,
    pub mentions_owner: bool,
}

impl Scanned {
    pub fn all(found: Vec<Found>, request: &Request, files: &Files, notes: &mut Vec<Note>) -> Vec<Self> {
        let results = request.workers().map(found, |found| {
            if let Some(text) = files.overlaid(&found.path) {
                return Ok((None, Self::new(found, Source::shared(text))));
            }
            match files.read(&found.path) {
                Ok(content) => Ok((content.inode, Self::new(found, content.into_source()))),
                Err(error) => Err((found, error)),
            }
        });
        let mut scanned = Vec::with_capacity(results.len());
        let mut inodes = HashSet::new();
        for result in results {
            match result {
                // Another hard link to the file has been read.
                Ok((Some(inode), file)) if file.found.asked != Asked::No && !inodes.insert(inode) => {}
                Ok((_, file)) => scanned.push(file),
                Err((found, _)) if found.asked == Asked::No => {}
                Err((found, error)) => {
                    notes.push(Note::Failure(format!("cannot read {}: {error}", found.name)))
                }
            }
        }
        scanned
    }

    fn new(found: Found, source: Source<'static>) -> Self {
        let mentions_ours = source.is_oversized() || mentions_ours(source.text());
        let mentions_owner = !found.is_template() && mentions_owner(source.text().as_bytes());
        let source = if mentions_ours || found.asked != Asked::No { source } else { Source::default() };
        Self { found, source, mentions_ours, mentions_owner }
    }
}
