//! `[per-path-ignores]`, compiled so that a file meets only the globs that could match it.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use globset::{Glob, GlobSet};
use path_clean::PathClean;

use crate::{Settings, Text};

/// No path is longer. The matcher for a far longer glob would take all the stack.
const MAX_GLOB_BYTES: usize = 4096;

/// Parses a glob, without its `.` and `..`.
pub fn glob(pattern: &str) -> Result<Glob> {
    ensure!(pattern.len() <= MAX_GLOB_BYTES, "a glob has at most {MAX_GLOB_BYTES} characters");
    ensure!(pattern.matches('{').count() <= 64, "a glob has at most 64 groups in braces");
    Ok(Glob::new(&Path::new(pattern).clean().to_string_lossy())?)
}

/// By the path with which the globs begin, before their first wildcard.
#[derive(Clone, Default)]
pub struct PathIgnores(HashMap<PathBuf, Bucket>);

#[derive(Clone)]
struct Bucket {
    globs: GlobSet,
    /// For each glob, the rules that it silences.
    rules: Vec<Vec<Text>>,
}

impl PathIgnores {
    pub fn compile(settings: &Settings) -> Result<Self> {
        let mut by_start = HashMap::<_, Vec<_>>::new();
        for (pattern, rules) in &settings.file.per_path_ignores {
            let parsed = glob(pattern.get_ref()).map_err(|error| settings.mistake(pattern.span(), error))?;
            by_start.entry(literal_start(&parsed)).or_default().push((pattern, parsed, rules));
        }
        let mut buckets = HashMap::new();
        for (start, entries) in by_start {
            let globs = GlobSet::new(entries.iter().map(|(_, parsed, _)| parsed))
                .map_err(|error| settings.mistake(entries[0].0.span(), error.kind()))?;
            let rules = entries.into_iter().map(|(_, _, rules)| rules.clone()).collect();
            buckets.insert(start, Bucket { globs, rules });
        }
        Ok(Self(buckets))
    }

    /// A glob that matches a folder covers all that is in it.
    pub fn silences(&self, file: &Path, rule: &str) -> bool {
        let buckets = file.ancestors().filter_map(|start| self.0.get(start));
        buckets.into_iter().any(|bucket| {
            let mut matching = file.ancestors().flat_map(|part| bucket.globs.matches(part));
            matching.any(|index| bucket.rules[index].iter().any(|name| name.get_ref() == rule))
        })
    }
}

fn literal_start(glob: &Glob) -> PathBuf {
    glob.glob().split('/').take_while(|segment| !segment.contains(['*', '?', '[', '{', '\\'])).collect()
}
