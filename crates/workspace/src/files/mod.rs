//! A snapshot of files: the disk, an earlier state, or some texts laid over either. Also the one walk and the one writer.

mod bounds;
mod commit;
pub(crate) mod git;
mod load;
mod loader;
mod location;
mod naming;
pub mod paths;
mod recorded;
pub(crate) mod revision;
mod walk;
mod writer;

use std::{
    collections::{BTreeMap, HashMap},
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

pub(crate) use bounds::{ALLOW_IT, Bounds, refuse_a_way_out};
pub(crate) use commit::Commit;
use commit::Node;
pub(crate) use load::Content;
pub use load::{load, load_bytes, name};
pub(crate) use loader::{File, LoadedFile, Loader, MAX_ARCHIVE_BYTES};
pub(crate) use location::{Location, Part};
pub(crate) use naming::Naming;
use path_clean::PathClean;
pub use recorded::RecordedFiles;
pub(crate) use walk::{Entry, Ignoring, Walked};
pub use writer::{NewText, Replaces, write_all};

/// A snapshot of files.
///
/// Every path is absolute, and is the one that the file has in the working tree, even if the snapshot is of a commit.
/// On the disk it has only what lies within its bounds, and until it is given some, that is nothing.
#[derive(Clone, Default)]
pub struct Files {
    disk: Disk,
    bounds: Arc<Bounds>,
    /// What the bounds have made of each path so far, if the snapshot remembers that.
    resolved: Option<Arc<Mutex<Resolved>>>,
    /// A commit that takes the place of the disk within its repository.
    commit: Option<Arc<Commit>>,
    /// The revisions that owners have pinned, by their folders. One that the clone lacks is `None`.
    pinned: Arc<Mutex<BTreeMap<PathBuf, Option<Arc<Commit>>>>>,
    overlay: Arc<BTreeMap<PathBuf, Arc<str>>>,
    /// For each path in an artifact that Flux assembles, the real path of the file that is copied there.
    copies: Arc<BTreeMap<PathBuf, PathBuf>>,
}

/// The keys are no paths, since to those `link/` equals `link`, and only the second is followed to a file.
type Resolved = HashMap<OsString, Option<PathBuf>>;

#[derive(Clone, Default)]
enum Disk {
    #[default]
    Today,
    Earlier(Arc<Earlier>),
}

/// A folder that holds the earlier state of another.
struct Earlier {
    stands_for: PathBuf,
    folder: PathBuf,
    /// Whether the user has named it, and not the repository's own settings.
    is_trusted: bool,
}

impl Files {
    /// Makes a snapshot in which a copy stands for a folder or a file of today. Both paths are real.
    pub(crate) fn of_copy(stands_for: PathBuf, folder: PathBuf, is_trusted: bool) -> Self {
        Self { disk: Disk::Earlier(Arc::new(Earlier { stands_for, folder, is_trusted })), ..Self::default() }
    }

    pub(crate) fn commit(&self) -> Option<&Commit> {
        self.commit.as_deref()
    }

    /// Makes a snapshot of a commit. It says nothing of what lies outside its repository, which is as it is today.
    pub(crate) fn of_commit(top: &Path, id: &str) -> anyhow::Result<Self> {
        Ok(Self { commit: Some(Arc::new(Commit::open(top, id, top.to_owned())?)), ..Self::default() })
    }

    /// The same snapshot, with the part of the disk that it may read.
    pub(crate) fn within(&self, bounds: &Arc<Bounds>) -> Self {
        let mut bounds = Arc::clone(bounds);
        if let Disk::Earlier(earlier) = &self.disk
            && earlier.is_trusted
        {
            Arc::make_mut(&mut bounds).add_named(&earlier.folder);
        }
        Self { bounds, resolved: None, ..self.clone() }
    }

    /// The same snapshot, which follows the links of each path only once. It must not outlive one check, as links may change.
    pub(crate) fn remembering_links(&self) -> Self {
        Self { resolved: Some(Arc::default()), ..self.clone() }
    }

    /// Whether a path that a file names from its folder is, or leads, out of bounds.
    pub(crate) fn refuses(&self, folder: &Path, written: &Path) -> bool {
        let path = folder.join(written).clean();
        if written.is_absolute() {
            return !self.bounds.has_real(&paths::real(&path));
        }
        let path = self.commit_with(&path).map_or(path.clone(), |_| self.real(&path));
        self.commit_with(&path).is_none()
            && !self.overlay.contains_key(&path)
            && self.on_disk(&path).is_none()
    }

    /// The path of a folder in a pinned revision of its repository. `id` is asked for the commit the first time.
    pub(crate) fn at_revision(
        &self,
        folder: &Path,
        repository: &Path,
        name: &str,
        id: impl FnOnce() -> Option<String>,
    ) -> Option<PathBuf> {
        let top = paths::at_revision(repository, name);
        let mut pinned = self.pinned.lock().unwrap_or_else(PoisonError::into_inner);
        let commit = pinned
            .entry(top.clone())
            .or_insert_with(|| Commit::open(repository, &id()?, top.clone()).ok().map(Arc::new));
        commit.as_ref().map(|_| top.join(paths::relative(repository, folder)).clean())
    }

    fn commit_with(&self, path: &Path) -> Option<Arc<Commit>> {
        match paths::split_revision(path) {
            Some((top, name, _)) => self
                .pinned
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .get(&paths::at_revision(top, &name))?
                .clone(),
            None => self.commit.clone().filter(|commit| path.starts_with(&commit.top)),
        }
    }

    /// The submodules under a folder that are not checked out.
    pub(crate) fn empty_submodules(&self, folder: &Path) -> Vec<PathBuf> {
        if let Some(commit) = self.commit_with(folder) {
            return commit
                .under(folder)
                .filter(|(_, node)| matches!(node, Node::EmptySubmodule))
                .map(|(path, _)| path)
                .collect();
        }
        let listed =
            git::top_of(folder).filter(|_| matches!(self.disk, Disk::Today)).map(|_| git::submodules(folder));
        listed
            .into_iter()
            .flatten()
            .filter(|path| path.read_dir().is_ok_and(|mut entries| entries.next().is_none()))
            .collect()
    }

    /// Lays texts over the files at these real paths, which need not exist.
    #[must_use]
    pub fn with(&self, texts: impl IntoIterator<Item = (PathBuf, Arc<str>)>) -> Self {
        let mut files = self.clone();
        Arc::make_mut(&mut files.overlay).extend(texts);
        files
    }

    /// Makes real files appear at other paths too.
    pub(crate) fn with_copies(&self, copies: BTreeMap<PathBuf, PathBuf>) -> Self {
        let mut files = self.clone();
        Arc::make_mut(&mut files.copies).extend(copies);
        files
    }

    /// The real path of a file that may be a copy.
    pub(crate) fn original<'f>(&'f self, path: &'f Path) -> &'f Path {
        self.copies.get(path).map_or(path, PathBuf::as_path)
    }

    /// Whether it is an earlier state, which may lack any path.
    pub(crate) fn is_earlier(&self) -> bool {
        matches!(self.disk, Disk::Earlier(_)) || self.commit.is_some()
    }

    /// The text that is laid over a file. Unlike [`read`](Self::read), this makes no copy.
    pub(crate) fn overlaid(&self, path: &Path) -> Option<Arc<str>> {
        self.overlay.get(path).cloned()
    }

    pub(crate) fn read(&self, path: &Path) -> io::Result<Content> {
        match (self.overlay.get(path), self.commit_with(path)) {
            (Some(text), _) => Ok(Content { bytes: Some(text.as_bytes().to_vec()), inode: None }),
            (None, Some(commit)) => Ok(Content { bytes: commit.read(&self.real(path))?, inode: None }),
            _ if path == paths::STANDARD_INPUT => Content::read(path),
            _ => {
                let on_disk = self.wherever_on_disk(path);
                self.resolve(&on_disk).ok_or_else(bounds::refusal)?;
                Content::read(&on_disk)
            }
        }
    }

    pub(crate) fn is_file(&self, path: &Path) -> bool {
        let in_commit = |commit: &Commit, real: &Path| matches!(commit.node(real), Some(Node::File { .. }));
        self.overlay.contains_key(path)
            || self.copies.contains_key(path)
            || self.has(path, in_commit, Path::is_file)
    }

    pub(crate) fn is_folder(&self, path: &Path) -> bool {
        let in_commit = |commit: &Commit, real: &Path| {
            commit.under(real).next().is_some()
                || real == commit.top
                || matches!(commit.node(real), Some(Node::EmptySubmodule))
        };
        self.overlaid_under(path).next().is_some() || self.has(path, in_commit, Path::is_dir)
    }

    fn has(&self, path: &Path, in_commit: fn(&Commit, &Path) -> bool, on_disk: fn(&Path) -> bool) -> bool {
        let real = self.commit_with(path).map(|_| self.real(path));
        let path = real.as_deref().unwrap_or(path);
        match self.commit_with(path) {
            Some(commit) => in_commit(&commit, path),
            None => {
                // The bounds cost a system call for each part of the path, so they are asked last.
                let path = self.wherever_on_disk(path);
                on_disk(&path) && self.resolve(&path).is_some()
            }
        }
    }

    /// The path without links, as far as it exists. One that leads out of bounds stays as it is, and so stays refused.
    pub(crate) fn real(&self, path: &Path) -> PathBuf {
        if let Some(commit) = self.commit_with(path) {
            return commit.real(path).unwrap_or_else(|| path.clean());
        }
        let real = self.resolve(&self.wherever_on_disk(path));
        real.map_or_else(|| path.clean(), |real| self.as_of_today(real))
    }

    pub(crate) fn kustomization_in(&self, folder: &Path) -> Option<PathBuf> {
        paths::KUSTOMIZATION_FILES.iter().map(|name| folder.join(name)).find(|path| self.is_file(path))
    }

    fn overlaid_under<'f>(&'f self, folder: &'f Path) -> impl Iterator<Item = &'f PathBuf> {
        keys_under(&self.overlay, folder).chain(keys_under(&self.copies, folder))
    }

    fn on_disk(&self, path: &Path) -> Option<PathBuf> {
        Some(self.wherever_on_disk(path)).filter(|on_disk| self.resolve(on_disk).is_some())
    }

    /// The real path of a path on the disk, if that is within the bounds.
    fn resolve(&self, on_disk: &Path) -> Option<PathBuf> {
        let Some(resolved) = &self.resolved else { return self.bounds.resolve(on_disk) };
        let mut resolved = resolved.lock().unwrap_or_else(PoisonError::into_inner);
        resolved.entry(on_disk.into()).or_insert_with(|| self.bounds.resolve(on_disk)).clone()
    }

    fn wherever_on_disk(&self, path: &Path) -> PathBuf {
        match &self.disk {
            Disk::Today => path.to_owned(),
            Disk::Earlier(earlier) => earlier.folder.join(paths::relative(&earlier.stands_for, path)).clean(),
        }
    }

    fn as_of_today(&self, on_disk: PathBuf) -> PathBuf {
        match &self.disk {
            Disk::Earlier(earlier) => {
                earlier.stands_for.join(paths::relative(&earlier.folder, &on_disk)).clean()
            }
            Disk::Today => on_disk,
        }
    }
}

fn keys_under<'m, T>(map: &'m BTreeMap<PathBuf, T>, folder: &'m Path) -> impl Iterator<Item = &'m PathBuf> {
    let from_folder_on = map.range(folder.to_owned()..).map(|(path, _)| path);
    from_folder_on.take_while(move |path| path.starts_with(folder)).filter(move |path| *path != folder)
}

#[cfg(all(test, unix))]
#[test]
fn a_link_out_stays_refused_after_it_was_named_with_a_slash() {
    let scratch = testkit::Scratch::with(&[("inside/own.yaml", ""), ("outside.yaml", "")]);
    let inside = paths::real(&scratch.path("inside"));
    std::os::unix::fs::symlink("../outside.yaml", inside.join("link.yaml")).unwrap();
    let mut bounds = Bounds::default();
    bounds.allow(&inside);
    let files = Files::default().within(&Arc::new(bounds)).remembering_links();

    files.real(&inside.join("link.yaml/"));
    assert!(files.read(&inside.join("link.yaml")).is_err());
    assert!(files.read(&inside.join("own.yaml")).is_ok());
}
