//! From files to roots, and from roots to the clusters that get them.

mod build;
mod clusters;
mod delivery;
mod install;
mod output;
pub mod passage;
mod reach;
mod root;
mod secrets;
mod standalone;
#[cfg(test)]
mod tests;
mod tree;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
pub use build::Build;
pub use clusters::{Cluster, ClusterId};
pub use delivery::{Delivery, Gaps};
use install::Depth;
pub use install::{Install, Values};
pub use reach::{Included, Layer, ListedPatch, Reach};
pub use root::{Obstacle, Recipe, Root, State};
use standalone::Standalone;
use tree::Tree;

use crate::{
    files::{git, paths},
    render::{Piece, Renderer},
    scope::{Project, Projects, Purpose, Request, Scope},
    sources::{FileId, Sources, Words},
};

/// A position among the roots of a graph.
pub type RootId = usize;

/// One rendered document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PieceId {
    pub root: RootId,
    pub index: usize,
}

pub struct Graph {
    /// Also those that are not rendered: other tools', and the Components that nothing uses.
    pub roots: Vec<Root>,
    /// In the order of their names. Each has only the roots that may hold resources of ours, or lead to some.
    pub clusters: Vec<Cluster>,
    /// The files that do nothing but say what is delivered.
    pub deliverers: BTreeSet<FileId>,
    pub gaps: Gaps,
}

/// A file that the walk has found.
pub struct Candidate<'c> {
    pub path: &'c Path,
    pub words: Words,
}

/// What a graph is made for.
pub struct Context<'c> {
    pub request: &'c Request,
    pub scope: &'c Scope,
    pub projects: &'c Projects,
    pub renderer: &'c Renderer,
}

impl Graph {
    /// Renders what may say where resources of ours go, and nothing else yet.
    pub fn find(candidates: &[Candidate<'_>], context: &Context<'_>, sources: &mut Sources) -> Result<Self> {
        let standalone = Standalone::find(candidates, context, sources)?;
        let delivery::Followed { mut roots, deliverers, gaps } =
            delivery::follow(standalone, candidates, context, sources)?;
        clusters::tell_namesakes_apart(&mut roots, context, sources);
        let clusters = clusters::of(&roots, context, sources)?;
        Ok(Self { roots, clusters, deliverers, gaps })
    }

    pub fn piece(&self, id: PieceId) -> &Piece {
        &self.roots[id.root].pieces()[id.index]
    }

    /// Renders those of some roots that are still waiting.
    pub fn render(
        &mut self,
        wanted: &BTreeSet<RootId>,
        context: &Context<'_>,
        sources: &Sources,
    ) -> Result<()> {
        let waiting: Vec<_> =
            wanted.iter().copied().filter(|&id| matches!(self.roots[id].state, State::Waiting)).collect();
        let built =
            output::build(&waiting.iter().map(|&id| &self.roots[id]).collect::<Vec<_>>(), context, sources)?;
        for (id, built) in waiting.into_iter().zip(built) {
            self.roots[id].take(built);
        }
        Ok(())
    }
}

impl Context<'_> {
    /// Where the name of a root begins, so that it does not depend on the current folder.
    fn base_of(&self, folder: &Path, project: &Project) -> PathBuf {
        project.folder.as_deref().or(git::top_of(folder)).unwrap_or(&self.request.current_folder).to_owned()
    }

    fn name_of(&self, path: &Path, project: &Project) -> String {
        paths::portable(&paths::relative(&self.base_of(path, project), path))
    }

    /// The settings of a folder that was not asked for are nobody's concern, even if they cannot be read.
    fn project_of(&self, folder: &Path) -> Result<Option<Arc<Project>>> {
        match self.projects.of(folder) {
            Err(_) if !self.scope.names(folder) => Ok(None),
            project => project.map(Some),
        }
    }

    fn root(&self, folder: &Path, project: Arc<Project>, recipe: Recipe, sources: &Sources) -> Root {
        let mut root = Root::new(self.name_of(folder, &project), folder, project, recipe, sources);
        root.is_named = self.scope.names(folder) || self.scope.names(&sources[root.spot.file()].path);
        root
    }

    /// Whether a renderer may be started for a project.
    pub fn renders(&self, project: &Project) -> bool {
        self.request.purpose != Purpose::Editor && project.settings.renders()
    }
}
