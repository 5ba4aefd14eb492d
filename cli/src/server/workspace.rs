//! The files that are checked together, each read once and again only when it changes.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::Result;
use blanketops_contract::{
    Release,
    check::{Checker, Input, Role},
    delivery::Completeness,
    manifest::Source,
};

use crate::{
    inputs::{self, Selection, paths},
    options::Paths,
    render,
    settings::{self, Settings},
};

/// The texts that the editor has, by their real paths.
pub type OpenTexts<'t> = BTreeMap<&'t Path, &'t str>;
/// When each file was last written.
type Stamps = BTreeMap<PathBuf, Option<SystemTime>>;

pub struct Workspace {
    pub selection: Selection,
    pub checker: Checker,
    pub inputs: Vec<Input<'static>>,
    /// The real path of each input.
    pub paths: Vec<PathBuf>,
    stamps: Stamps,
}

impl Workspace {
    /// `root` is a folder, or a file that is in no workspace.
    pub fn load(root: &Path, open: &OpenTexts<'_>, release: Option<Release>) -> Result<Self> {
        let settings_file =
            Some(root.join(settings::FILE_NAME)).filter(|path| path.symlink_metadata().is_ok());
        let settings = settings_file.map_or_else(|| Ok(Settings::default()), |path| Settings::read(&path))?;
        let named = std::iter::once(root).chain(open.keys().copied()).map(Path::to_owned).collect();
        let selection = Selection { asks_git: false, ..Paths::of(named).select_with(settings)? };
        let completeness =
            if selection.settings.file.complete { Completeness::Complete } else { Completeness::Partial };
        let checker = selection
            .settings
            .checker(release, &[])
            .completeness(completeness)
            .default_namespace(&selection.namespace);

        let mut files = selection.find()?.files;
        let stamps = stamps(root, &files);
        // An editor opens other tools' YAML too, which need not parse.
        files.iter_mut().filter(|file| file.role == Role::Named).for_each(|file| file.role = Role::Found);
        render::take_sources_as_fragments(&selection, &mut files)?;
        let read = selection.in_parallel(&files, |file| {
            let path = paths::real(&file.path);
            let input = file.read(&checker, inputs::name(&file.path), source_of(&path, open));
            (path, input)
        })?;
        let (paths, inputs) = read.into_iter().unzip();
        Ok(Self { selection, checker, inputs, paths, stamps })
    }

    pub fn position(&self, path: &Path) -> Option<usize> {
        self.paths.iter().position(|known| known.as_os_str() == path.as_os_str())
    }

    /// Returns whether it has the file.
    pub fn read_again(&mut self, path: &Path, open: &OpenTexts<'_>) -> bool {
        let position = self.position(path);
        position
            .map(|position| self.checker.read_anew(&mut self.inputs[position], source_of(path, open)))
            .is_some()
    }

    /// Reads the resources that have changed on the disk. It fails if more has, so that all must be loaded again.
    pub fn follow_the_disk(&mut self, open: &OpenTexts<'_>) -> Option<()> {
        let now = stamps(&self.selection.paths[0], &self.selection.find().ok()?.files);
        let before = std::mem::replace(&mut self.stamps, now.clone());
        now.keys().eq(before.keys()).then_some(())?;
        for (path, _) in now.iter().filter(|(path, stamp)| before[*path] != **stamp) {
            let path = paths::real(path);
            let input = &self.inputs[self.position(&path)?];
            let only_ours = !paths::is_kustomization(&path)
                && input.documents().all(|document| document.resource().is_some());
            (only_ours && self.read_again(&path, open)).then_some(())?;
        }
        Some(())
    }
}

/// A file that cannot be read counts as empty, as it may have been deleted a moment ago.
fn source_of(path: &Path, open: &OpenTexts<'_>) -> Source<'static> {
    open.get(path).map_or_else(
        || inputs::load(path).unwrap_or_default(),
        |text| Source::from_bytes(text.as_bytes().to_vec()),
    )
}

fn stamps(root: &Path, files: &[inputs::File]) -> Stamps {
    let paths = files.iter().map(|file| file.path.clone()).chain([root.join(settings::FILE_NAME)]);
    paths.map(|path| (path.clone(), path.metadata().and_then(|found| found.modified()).ok())).collect()
}
