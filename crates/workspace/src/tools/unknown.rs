//! Why an owner is not followed, and what it may deliver all the same.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};

use crate::files::{Location, paths};

#[derive(Clone)]
pub enum Unknown {
    /// What it delivers comes from another repository or a registry.
    Foreign(String),
    /// What it delivers may be in this repository.
    Skipped(Box<Skip>),
    /// It is past one of our limits, and may deliver anything.
    Limit(String),
}

/// Something that cannot be known here.
#[derive(Clone)]
pub struct Skip {
    /// A clause that follows "because". It names no owner, so that all the owners with one cause get one finding.
    pub cause: String,
    pub help: String,
    pub location: Location,
    pub extent: Extent,
    /// Whether the tool itself would fail too, which is an error and no warning.
    pub is_failure: bool,
}

/// What may be hidden. There is a finding only if that can be something of ours.
#[derive(Clone)]
pub enum Extent {
    /// Nothing that is known to be ours.
    Nothing,
    /// What is in these folders of the working tree.
    Folders(GlobSet),
    /// Files that cannot be looked at, such as those of an empty submodule.
    Unseen,
}

impl Skip {
    pub fn new(
        cause: impl Into<String>,
        help: impl Into<String>,
        location: Location,
        extent: Extent,
    ) -> Self {
        Self { cause: cause.into(), help: help.into(), location, extent, is_failure: false }
    }
}

impl From<Skip> for Unknown {
    fn from(skip: Skip) -> Self {
        Self::Skipped(Box::new(skip))
    }
}

impl Extent {
    pub fn of_folder(folder: &Path) -> Self {
        Self::of_globs([(folder.to_owned(), String::new())])
    }

    /// Each glob comes with the folder at which it begins.
    pub fn of_globs(globs: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        let whole = globs.into_iter().filter_map(|(top, glob)| {
            let top = globset::escape(&paths::portable(&paths::in_working_tree(&top)));
            Glob::new(&if ["", "."].contains(&&*glob) { top } else { format!("{top}/{glob}") }).ok()
        });
        GlobSet::new(whole).ok().filter(|set| !set.is_empty()).map_or(Self::Nothing, Self::Folders)
    }
}

impl Unknown {
    /// A skipped owner that shows only in the tree.
    pub fn quiet(cause: String, location: Location) -> Self {
        Skip::new(cause, "", location, Extent::Nothing).into()
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Foreign(reason) | Self::Limit(reason) => reason,
            Self::Skipped(skip) => &skip.cause,
        }
    }

    pub fn skip(&self) -> Option<&Skip> {
        if let Self::Skipped(skip) = self { Some(skip) } else { None }
    }

    pub fn may_deliver(&self, path: &Path) -> bool {
        match self.skip().map(|skip| &skip.extent) {
            Some(Extent::Folders(folders)) => path.ancestors().any(|folder| folders.is_match(folder)),
            _ => matches!(self, Self::Limit(_)),
        }
    }
}
