//! From files to roots, and from roots to the clusters that get them.

mod accounts;
mod clusters;
mod entry_points;
mod follow;
mod interest;
mod placing;
mod root;
mod scan;
mod standalone;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use blanketops_contract::check::Place;
pub use clusters::Cluster;
use follow::Followed;
pub use root::{Owner, Placed, Root, Standing, State};
pub use scan::Scanned;

use crate::{
    discover::{Project, Projects, Request, Scope},
    files::{File, Loader, Location, paths::CHART_FILE},
    render::Document,
};

/// A position among the roots of a repository.
pub type RootId = usize;

/// A position among the owners of a repository.
pub type OwnerId = usize;

/// One rendered document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DocumentId {
    pub root: RootId,
    pub index: usize,
}

/// What a repository delivers, and where.
#[derive(Default)]
pub struct Repository {
    /// Every root, also those that hold nothing of ours or cannot be followed. A parent comes before its children.
    pub roots: Vec<Root>,
    /// Every owner that a cluster really has, also one that delivers nothing.
    pub owners: Vec<Placed>,
    /// In the order of their names. Each lists only the roots that may hold resources of ours, or lead to some.
    pub clusters: Vec<Cluster>,
    /// The roots that were not followed and may deliver something of ours, each with the paths of those things.
    pub gaps: Vec<(RootId, Vec<PathBuf>)>,
    /// Whether it mentions our kinds, or did in the state that it is compared with. If not, no owner is followed.
    pub has_ours: bool,
    /// The files that any root is made from, by their real paths.
    files: HashMap<PathBuf, File>,
}

/// What a repository is read with.
pub struct Context<'c> {
    pub request: &'c Request,
    pub scope: &'c Scope,
    pub projects: &'c Projects,
    pub loader: Loader,
    /// Whether an earlier state had something of ours, which may now be gone.
    pub had_ours: bool,
}

impl Repository {
    /// Finds the roots. Only those whose output may name other roots are rendered so far.
    pub fn find(scanned: &[Scanned], context: Context<'_>) -> Result<Self> {
        let standalone = standalone::find(scanned, &context)?;
        let has_ours = context.had_ours
            || scanned.iter().any(|file| file.mentions_ours)
            || standalone.roots.iter().any(|root| root.mentions_ours);
        // A cluster may still have resources of ours from a chart that has lost them under the same version.
        let compares_charts =
            context.request.is_compared && scanned.iter().any(|file| file.found.path.ends_with(CHART_FILE));
        let Followed { mut roots, unknown, owners } = if has_ours || compares_charts {
            entry_points::follow_all(standalone, scanned, &context)?
        } else {
            Followed { roots: standalone.roots, ..Followed::default() }
        };
        clusters::tell_namesakes_apart(&mut roots);
        let clusters = clusters::of(&roots, &context)?;
        roots.extend(unknown);
        let mut repository = Self { roots, owners, clusters, has_ours, ..Self::default() };
        repository.settle_accounts(scanned, &context);
        repository.keep_files_of(&context.loader);
        Ok(repository)
    }

    /// Takes over the files that have been loaded, so that findings can be placed in them.
    pub fn keep_files_of(&mut self, loader: &Loader) {
        self.files = loader.loaded();
    }

    /// Renders those of some roots that are still waiting. Fails if kustomize or helm is missing.
    pub fn render(&mut self, wanted: &BTreeSet<RootId>, request: &Request) -> Result<()> {
        let waiting: Vec<_> =
            wanted.iter().copied().filter(|&id| matches!(self.roots[id].state, State::Waiting)).collect();
        let outputs = Root::render_all(waiting.iter().map(|&id| &self.roots[id]).collect(), request)?;
        let roots = self.roots.iter_mut().enumerate().filter(|(id, _)| waiting.binary_search(id).is_ok());
        request.workers().map(roots.zip(outputs).collect(), |((_, root), output)| root.deliver(output));
        Ok(())
    }

    pub fn document(&self, id: DocumentId) -> &Document {
        &self.roots[id.root].documents()[id.index]
    }

    /// The file at a real path, if a root is made from it or it holds an owner.
    pub fn file(&self, path: &Path) -> Option<&File> {
        self.files.get(path)
    }

    /// The same file, borrowed for as long as the repository lives, so that a report can point into it.
    pub fn keep(&self, file: &File) -> &File {
        &self.files[&file.path]
    }

    pub fn place(&self, location: &Location) -> Place<'_> {
        self.keep(&location.file).place(&location.part)
    }
}

impl Context<'_> {
    /// The settings of a folder. If they cannot be read, that is an error only for a folder that was asked for.
    fn project_of(&self, folder: &Path) -> Result<Option<Arc<Project>>> {
        match self.projects.of(folder) {
            Err(_) if !self.scope.names(folder) => Ok(None),
            project => project.map(Some),
        }
    }
}
