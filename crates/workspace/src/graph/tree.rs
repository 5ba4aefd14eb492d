//! The files that a source gives Flux or Argo CD.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{
    files::{Files, Ignoring, Met, paths},
    sources::Sources,
};

const IGNORE_FILE: &str = ".sourceignore";
/// What Flux leaves out of a source that has no pattern of its own, as far as a build could read it.
const IGNORED_BY_DEFAULT: &str = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\n\
    cloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml";

#[derive(Clone)]
pub struct Tree {
    pub top: PathBuf,
    /// A later one overrides an earlier one.
    ignores: Vec<Arc<Gitignore>>,
}

impl Tree {
    pub fn whole(top: &Path) -> Self {
        Self { top: top.to_owned(), ignores: Vec::new() }
    }

    /// Leaves out what its `.sourceignore` files match.
    pub fn with_ignore_files(top: &Path, sources: &mut Sources) -> Self {
        let walked = sources
            .files
            .walk(top, Ignoring::Matched, &|path, is_folder| is_folder || path.ends_with(IGNORE_FILE));
        let mut found = walked.files;
        found.sort_by_key(|met| met.path.components().count());
        let mut tree = Self::whole(top);
        for met in found {
            if let Some(file) = sources.load(met.behind_link.as_ref().unwrap_or(&met.path)) {
                tree.ignore(paths::folder_of(&met.path), sources[file].text());
            }
        }
        tree
    }

    /// Adds the `ignore` of a source of Flux.
    pub fn for_flux(mut self, patterns: &str) -> Self {
        let top = self.top.clone();
        self.ignore(&top, patterns);
        if self.ignores.is_empty() {
            self.ignore(&top, IGNORED_BY_DEFAULT);
        }
        self
    }

    /// A pattern that is not valid matches nothing, as in git.
    fn ignore(&mut self, folder: &Path, patterns: &str) {
        let mut builder = GitignoreBuilder::new(folder);
        for pattern in patterns.lines() {
            _ = builder.add_line(None, pattern);
        }
        self.ignores.extend(builder.build().ok().filter(|matcher| !matcher.is_empty()).map(Arc::new));
    }

    /// Whether a file is left in it.
    pub fn keeps(&self, file: &Path) -> bool {
        let around = self.ignores.iter().rev().filter(|matcher| file.starts_with(matcher.path()));
        let mut verdicts = around.map(|matcher| matcher.matched_path_or_any_parents(file, false));
        verdicts.find(|verdict| !verdict.is_none()).is_none_or(|verdict| verdict.is_whitelist())
    }

    pub fn files_under(&self, folder: &Path, files: &Files) -> Vec<Met> {
        let mut found = files.all_under(folder);
        found.retain(|met| self.keeps(&met.path));
        found
    }

    /// The real path of one that begins at its top. It may lie outside.
    pub fn path(&self, written: &str, files: &Files) -> PathBuf {
        files.real(&self.top.join(written.trim_start_matches('/')))
    }

    /// Why a path cannot be read from it, if that leaves it.
    pub fn objection_to(&self, path: &Path) -> Option<String> {
        let shown = || paths::portable(&paths::relative(&self.top, path));
        (!path.starts_with(&self.top)).then(|| format!("`{}` is outside the repository", shown()))
    }
}
