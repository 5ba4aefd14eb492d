//! The files that an owner's source gives it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ignore::gitignore::Gitignore;

use super::{Delivery, Obstacle, Recipe, Unknown};
use crate::files::{Entry, File, Loader, Location, paths};

#[derive(Clone)]
pub struct Checkout {
    pub loader: Loader,
    /// Where its paths begin.
    pub top: PathBuf,
    /// The folder of the repository that it is made from. Only an artifact that Flux assembles has another `top`.
    pub top_in_repository: PathBuf,
    /// The patterns of the files that it leaves out. A later one overrides an earlier one.
    pub ignores: Vec<Arc<Gitignore>>,
}

impl Checkout {
    pub fn whole(top: &Path, loader: &Loader) -> Self {
        Self { loader: loader.clone(), top: top.into(), top_in_repository: top.into(), ignores: Vec::new() }
    }

    pub fn has(&self, file: &Path) -> bool {
        let around = self.ignores.iter().rev().filter(|matcher| file.starts_with(matcher.path()));
        let mut verdicts = around.map(|matcher| matcher.matched_path_or_any_parents(file, false));
        verdicts.find(|verdict| !verdict.is_none()).is_none_or(|verdict| verdict.is_whitelist())
    }

    pub fn load(&self, path: &Path) -> Option<File> {
        self.loader.load(path).filter(|_| self.has(path))
    }

    pub fn files_under(&self, folder: &Path) -> impl Iterator<Item = Entry> + use<'_> {
        self.loader.files.all_under(folder).into_iter().filter(|entry| self.has(&entry.path))
    }

    /// The real path of one that an owner has written. It may lie outside the checkout.
    pub fn path(&self, written: &str) -> PathBuf {
        self.loader.files.real(&self.top.join(written.trim_start_matches('/')))
    }

    /// Fails for a path outside it, which neither Flux nor Argo CD would read.
    pub fn confine(&self, path: &Path) -> Result<(), String> {
        if path.starts_with(&self.top) {
            return Ok(());
        }
        Err(format!("`{}` is outside the repository", paths::portable_from(&self.top, path)))
    }

    /// The root at a path that an owner has written at `location`. `recipe_for` is given the folder, if there is one.
    ///
    /// Without the folder, or if `recipe_for` fails, the root is broken. With a variable in it, the path is unknown.
    pub fn root_at<F>(&self, written: &str, location: Location, recipe_for: F) -> Result<Delivery, Unknown>
    where
        F: FnOnce(&Path) -> Result<Recipe, String>,
    {
        let folder = self.path(written);
        let missing = || format!("there is no folder `{written}`");
        let exists = self.loader.files.is_folder(&folder).then_some(()).ok_or_else(missing);
        let recipe = self.confine(&folder).and(exists).and_then(|()| recipe_for(&folder));
        let (cause, recipe) = match recipe {
            Ok(recipe) => (recipe.paths().into_iter().find_map(|path| self.confine(path).err()), recipe),
            Err(_) if written.contains("${") => {
                return Err(Unknown::quiet(format!("`{written}` has a variable"), location));
            }
            Err(cause) => (Some(cause), Recipe::Nothing),
        };
        // An artifact is not on the disk, so a folder of it is named after the one that its first file comes from.
        let original = recipe.first_file().filter(|_| self.top != self.top_in_repository);
        let folder = original.map_or(folder, |file| paths::folder_of(&file.path).to_owned());
        let obstacle = cause.map(|cause| (Obstacle::Broken(cause), location));
        Ok(Delivery { folder, top: self.top_in_repository.clone(), recipe, namespace: None, obstacle })
    }
}

/// The folders at the start of a glob that have no wildcard: `apps/shop` for `apps/shop/*/config.json`.
pub fn fixed_start(glob: &str) -> &str {
    match glob.find(['*', '?', '[', '{']) {
        Some(wildcard) => &glob[..glob[..wildcard].rfind('/').unwrap_or(0)],
        None => glob,
    }
}
