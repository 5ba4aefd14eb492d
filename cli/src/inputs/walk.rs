//! Finds the files that the paths stand for, each once, in an order that does not depend on the file system.

use std::{
    collections::HashSet,
    io,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::{Context, Result, anyhow};
use blanketops_contract::{check::Role, delivery::remote::KUSTOMIZATION_FILES};
use globset::{Glob, GlobSet};

use super::load::STANDARD_INPUT;
use crate::output;

pub struct File {
    pub path: PathBuf,
    pub role: Role,
    pub identity: Option<Identity>,
}

#[derive(Default)]
pub struct Found {
    pub files: Vec<File>,
    pub failures: Vec<anyhow::Error>,
}

/// What two paths to one file have in common.
#[cfg(unix)]
pub type Identity = (u64, u64);
#[cfg(not(unix))]
pub type Identity = PathBuf;

#[cfg(unix)]
pub fn identity(path: &Path) -> io::Result<Identity> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
pub fn identity(path: &Path) -> io::Result<Identity> {
    path.canonicalize()
}

pub fn find(paths: &[PathBuf], exclude: &[String]) -> Result<Found> {
    let glob = |text: &String| Glob::new(text.trim_start_matches("./").trim_end_matches('/'));
    let excluded =
        GlobSet::new(exclude.iter().map(glob).collect::<Result<Vec<_>, _>>().context("--exclude")?)?;
    let mut found = Found::default();
    for path in paths {
        if path != STANDARD_INPUT && path.is_dir() {
            found.walk(path, excluded.clone());
        } else if !is_excluded(&excluded, path, Path::new("")) {
            found.add(path, Role::Named);
        }
    }
    // Of several paths to one file, a named one is kept, and otherwise the first.
    found.files.sort_by(|a, b| (a.role != Role::Named, &a.path).cmp(&(b.role != Role::Named, &b.path)));
    found.files.dedup_by(|a, b| a.path == b.path);
    let mut seen = HashSet::new();
    found
        .files
        .retain(|file| file.identity.as_ref().is_none_or(|identity| seen.insert(Identity::clone(identity))));
    found.files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

impl Found {
    fn add(&mut self, path: &Path, role: Role) {
        let identity = if path == STANDARD_INPUT { None } else { identity(path).ok() };
        let short = path.strip_prefix(".").ok().filter(|short| *short != STANDARD_INPUT).unwrap_or(path);
        self.files.push(File { path: short.to_owned(), role, identity });
    }

    fn walk(&mut self, root: &Path, excluded: GlobSet) {
        // Git looks at the `.gitignore` files above a folder only as far as its repository reaches.
        let in_repository =
            root.canonicalize().is_ok_and(|root| root.ancestors().any(|folder| folder.join(".git").exists()));
        let (base, folders) = (root.to_owned(), Mutex::new(HashSet::new()));
        let is_new_folder = move |path: &Path| match (identity(path), folders.lock()) {
            (Ok(identity), Ok(mut seen)) => seen.insert(identity),
            _ => true,
        };
        let entries = ignore::WalkBuilder::new(root)
            .standard_filters(false)
            .git_ignore(true)
            .require_git(in_repository)
            .parents(in_repository)
            .follow_links(true)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(move |entry| {
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                entry.file_name() != ".git"
                    && !is_excluded(&excluded, entry.path(), &base)
                    && (!is_folder || is_new_folder(entry.path()))
            })
            .build();
        for entry in entries {
            match entry.map(|entry| (entry.file_type(), entry.into_path())) {
                Ok((Some(kind), path)) if kind.is_dir() || !is_manifest(&path) => {}
                Ok((Some(kind), path)) if kind.is_file() => self.add(&path, Role::Found),
                Ok((_, path)) => {
                    self.failures.push(anyhow!("cannot read {}: it is not a regular file", path.display()))
                }
                Err(error) => self.stumble(&error, root),
            }
        }
    }

    fn stumble(&mut self, error: &ignore::Error, path: &Path) {
        match error {
            ignore::Error::WithDepth { err, .. } => self.stumble(err, path),
            ignore::Error::WithPath { err, path } => self.stumble(err, path),
            ignore::Error::Loop { ancestor, child } => {
                output::note(
                    "note",
                    format_args!(
                        "{} is a link cycle back to {}, which is read once",
                        child.display(),
                        ancestor.display()
                    ),
                );
            }
            // A link that leads nowhere hides nothing, unless it is named as a manifest.
            _ if path.is_symlink() && !path.exists() && !is_manifest(path) => {}
            _ => {
                let cause = path.metadata().and_then(|_| path.read_dir()).err();
                let cause = cause.map_or_else(|| error.to_string(), |cause| cause.to_string());
                self.failures.push(anyhow!("cannot read {}: {cause}", path.display()));
            }
        }
    }
}

pub fn is_kustomization(path: &Path) -> bool {
    path.file_name().is_some_and(|name| KUSTOMIZATION_FILES.iter().any(|known| name == *known))
}

fn is_manifest(path: &Path) -> bool {
    let has = |known: &&str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(known));
    ["yaml", "yml", "json"].iter().any(has) || is_kustomization(path)
}

fn is_excluded(excluded: &GlobSet, path: &Path, root: &Path) -> bool {
    let forms = || {
        [
            Some(path),
            path.strip_prefix(".").ok(),
            path.strip_prefix(root).ok(),
            path.file_name().map(Path::new),
        ]
    };
    !excluded.is_empty() && forms().into_iter().flatten().any(|form| excluded.is_match(form))
}
