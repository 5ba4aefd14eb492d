//! The files that an owner's source gives it.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use ignore::gitignore::Gitignore;
use regex::Regex;

use super::{Delivery, Extent, Obstacle, RENDER_IT_YOURSELF, Recipe, Skip, Unknown};
use crate::files::{Entry, File, Loader, Location, paths};

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{[^}]*\}").expect("a valid pattern"));

#[derive(Clone)]
pub struct Checkout {
    pub loader: Loader,
    /// Where its paths begin.
    pub top: PathBuf,
    /// For an artifact that Flux assembles, the folder of the repository that it is made from.
    pub assembled_from: Option<PathBuf>,
    /// If there are any, it has only these folders.
    pub sparse: Vec<PathBuf>,
    /// Its folders that come from other repositories.
    pub foreign: Vec<PathBuf>,
    /// The patterns of the files that it leaves out. A later one overrides an earlier one.
    pub ignores: Vec<Arc<Gitignore>>,
}

impl Checkout {
    pub fn whole(top: &Path, loader: &Loader) -> Self {
        let (sparse, foreign, ignores) = Default::default();
        Self { loader: loader.clone(), top: top.into(), assembled_from: None, sparse, foreign, ignores }
    }

    pub fn has(&self, file: &Path) -> bool {
        let around = self.ignores.iter().rev().filter(|matcher| file.starts_with(matcher.path()));
        let mut verdicts = around.map(|matcher| matcher.matched_path_or_any_parents(file, false));
        let is_kept =
            verdicts.find(|verdict| !verdict.is_none()).is_none_or(|verdict| verdict.is_whitelist());
        is_kept && (self.sparse.is_empty() || self.sparse.iter().any(|folder| file.starts_with(folder)))
    }

    pub fn kustomization_in(&self, folder: &Path) -> Option<PathBuf> {
        let mut names = paths::KUSTOMIZATION_FILES.iter().map(|name| folder.join(name));
        names.find(|path| self.loader.files.is_file(path) && self.has(path))
    }

    /// An archive of Flux has no folder of which it has no file.
    pub fn has_folder(&self, folder: &Path) -> bool {
        let is_plain = self.sparse.is_empty()
            && self.ignores.iter().all(|matcher| {
                !folder.starts_with(matcher.path())
                    || matcher.matched_path_or_any_parents(folder, true).is_none()
            });
        self.loader.files.is_folder(folder) && (is_plain || self.files_under(folder).next().is_some())
    }

    /// Why this clone cannot have a path, and what to do about that.
    pub fn absence_of(&self, path: &Path) -> Option<(String, String)> {
        if let Some(folder) = self.foreign.iter().find(|folder| path.starts_with(folder)) {
            let cause =
                format!("`{}` is included from another repository", paths::portable_from(&self.top, folder));
            return Some((cause, RENDER_IT_YOURSELF.to_owned()));
        }
        let submodule =
            self.loader.empty_submodules(path).into_iter().find(|submodule| path.starts_with(submodule))?;
        let name = submodule.file_name().unwrap_or_default().to_string_lossy();
        Some((format!("the submodule `{name}` is empty"), "run `git submodule update --init`".to_owned()))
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
        if path.starts_with(&self.top) && !self.loader.files.refuses(path, Path::new("")) {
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
        let absence = |path: &Path| {
            self.absence_of(path)
                .map(|(cause, help)| Skip::new(cause, help, location.clone(), Extent::Unseen))
        };
        if let Some(skip) = absence(&folder) {
            return Err(skip.into());
        }
        let exists = || {
            self.has_folder(&folder).then_some(()).ok_or_else(|| format!("there is no folder `{written}`"))
        };
        let (obstacle, recipe) = match self
            .confine(&folder)
            .and_then(|()| exists())
            .and_then(|()| recipe_for(&folder))
        {
            Ok(recipe) => (
                recipe.paths().into_iter().find_map(|path| self.confine(path).err()).map(Obstacle::Broken),
                recipe,
            ),
            Err(_) if written.contains("${") => {
                let glob = VARIABLE
                    .split(written.trim_start_matches(['.', '/']))
                    .map(globset::escape)
                    .collect::<Vec<_>>()
                    .join("*");
                let help =
                    "define it in `postBuild`, or give it a stand-in under `[variables]` in blanketops.toml";
                let extent = Extent::of_globs([(self.top.clone(), glob)]);
                return Err(Skip::new(
                    format!("`{written}` has a variable whose value is not known"),
                    help,
                    location,
                    extent,
                )
                .into());
            }
            Err(cause) if self.confine(&folder).is_err() => (Some(Obstacle::Broken(cause)), Recipe::Nothing),
            Err(cause) => (Some(Obstacle::Missing(cause)), Recipe::Nothing),
        };
        // Without a kustomization, all that is in the folder is taken.
        let takes_all = recipe.build().is_some_and(|build| build.own_layer().is_none());
        let inner = takes_all.then(|| self.loader.empty_submodules(&folder)).into_iter().flatten();
        let lacks = inner
            .filter(|submodule| submodule.starts_with(&folder))
            .find_map(|submodule| absence(&submodule));
        // An artifact is not on the disk, so a folder of it is named after the one that its first file comes from.
        let original = recipe.first_file().filter(|_| self.assembled_from.is_some());
        let folder = original.map_or(folder, |file| paths::folder_of(&file.path).to_owned());
        let top = self.assembled_from.as_ref().unwrap_or(&self.top).clone();
        Ok(Delivery {
            folder,
            top,
            recipe,
            namespace: None,
            obstacle: obstacle.map(|obstacle| (obstacle, location)),
            lacks,
        })
    }
}

/// The folders at the start of a glob that have no wildcard: `apps/shop` for `apps/shop/*/config.json`.
pub fn fixed_start(glob: &str) -> &str {
    match glob.find(['*', '?', '[', '{']) {
        Some(wildcard) => &glob[..glob[..wildcard].rfind('/').unwrap_or(0)],
        None => glob,
    }
}
