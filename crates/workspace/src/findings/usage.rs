//! What the roots make of each file.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::{LazyLock, OnceLock},
};

use blanketops_contract::{
    Kind,
    check::{Checker, Input, Role},
    manifest::Source,
};

use super::{Workspace, overlays::Overlays};
use crate::{
    files::File,
    repository::{Repository, RootId, State},
    tools::kustomize::Target,
};

#[derive(Default)]
pub struct Usage {
    by_file: HashMap<File, FileUsage>,
    /// One for each root.
    overlays: Vec<OnceLock<Overlays>>,
    pub(super) folders_of_builds: OnceLock<BTreeMap<PathBuf, RootId>>,
}

#[derive(Default)]
pub struct FileUsage {
    /// The roots that read the file.
    pub readers: Vec<RootId>,
    pub rendering: Rendering,
    /// Whether a kustomization lists it under `resources`.
    pub is_resource: bool,
    pub is_in_chart: bool,
    is_listed_as_patch: bool,
    /// The kind that its first `target` names.
    patched_kind: Option<Kind>,
}

/// Whether a file reaches a cluster through a renderer. Of several roots, the one that gets furthest counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rendering {
    #[default]
    None,
    Blocked,
    /// It is judged in the output, and not as it is written.
    Done,
}

impl Usage {
    pub fn of_all(repository: &Repository) -> Self {
        let mut usage = Self::default();
        usage.overlays.resize_with(repository.roots.len(), OnceLock::new);
        for (id, root) in
            repository.roots.iter().enumerate().filter(|(_, root)| !matches!(root.state, State::Superseded))
        {
            for file in root.files.iter() {
                let own = usage.entry(file);
                own.readers.push(id);
                own.is_in_chart |= root.recipe.install().is_some();
            }
            let Some(build) = root.recipe.build() else { continue };
            build.resource_files().for_each(|file| usage.entry(file).is_resource = true);
            for listed in build.patches() {
                if let Some(own) =
                    listed.file.as_ref().map(|file| usage.entry(file)).filter(|own| !own.is_listed_as_patch)
                {
                    own.is_listed_as_patch = true;
                    own.patched_kind = listed.patch.target.as_ref().and_then(Target::kind);
                }
            }
        }
        for root in
            repository.clusters.iter().flat_map(|cluster| &cluster.roots).map(|&id| &repository.roots[id])
        {
            for file in root.files.iter() {
                let own = usage.entry(file);
                own.rendering =
                    own.rendering.max(if root.is_blocked() { Rendering::Blocked } else { Rendering::Done });
            }
            // An owner's patches may mention our kinds. They too are judged in the output.
            if let Some(file) =
                root.owner.as_ref().map(|owner| &owner.object.location.file).filter(|file| !file.holds_ours())
            {
                usage.entry(file).rendering = Rendering::Done;
            }
        }
        usage
    }

    fn entry(&mut self, file: &File) -> &mut FileUsage {
        self.by_file.entry(file.clone()).or_default()
    }

    pub fn of(&self, file: &File) -> &FileUsage {
        static UNUSED: LazyLock<FileUsage> = LazyLock::new(FileUsage::default);
        self.by_file.get(file).unwrap_or(&UNUSED)
    }

    pub fn patches(&self) -> impl Iterator<Item = &File> {
        self.by_file.iter().filter(|(_, own)| own.is_patch()).map(|(file, _)| file)
    }
}

impl FileUsage {
    pub fn is_patch(&self) -> bool {
        self.is_listed_as_patch && !self.is_resource
    }

    pub fn patched_kind(&self) -> Option<Kind> {
        self.patched_kind.filter(|_| self.is_patch())
    }

    /// Reads the file for the keys and values that it has, and not as whole resources.
    pub fn read_fragment(&self, checker: &Checker, name: String, source: Source<'static>) -> Input<'static> {
        match self.patched_kind() {
            Some(kind) => checker.read_patch(name, source, kind),
            None => checker.read(name, source, Role::Fragment),
        }
    }
}

impl Workspace {
    /// What the roots make of the file at a real path, if it is one of theirs.
    pub(crate) fn usage_at(&self, path: &Path) -> Option<&FileUsage> {
        self.repository.file(path).map(|file| self.usage.of(file))
    }

    pub(crate) fn overlays(&self, root: RootId) -> &Overlays {
        self.usage.overlays[root]
            .get_or_init(|| self.repository.roots[root].recipe.build().map(Overlays::of).unwrap_or_default())
    }
}
