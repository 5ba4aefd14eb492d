//! The files of a git commit, read from git's objects when they are needed. Nothing is checked out, so no filter runs.

use std::{
    collections::{BTreeMap, HashMap},
    io,
    ops::Bound,
    path::{Component, Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, ensure};
use path_clean::PathClean;

use super::{git, paths};

/// Manifests are read in the order of their paths, so one run of git fetches this many of those that follow.
const READ_AHEAD: usize = 2000;
/// Linux follows no more links in one path.
const MAX_LINKS: usize = 40;

pub struct Commit {
    pub id: String,
    /// The folder at which its files appear to be.
    pub top: PathBuf,
    /// By the path from `top`, with forward slashes.
    nodes: BTreeMap<String, Node>,
    /// The git folders of the repository and of its submodules.
    modules: Vec<PathBuf>,
    has_links: bool,
    /// By the id of each blob. A blob over the size limit is `None`.
    blobs: Mutex<HashMap<String, Option<Arc<[u8]>>>>,
}

pub enum Node {
    File {
        module: usize,
        blob: String,
    },
    /// A link with its target.
    Link(PathBuf),
    /// A submodule that is not checked out.
    EmptySubmodule,
}

impl Commit {
    /// Lists a commit of the repository at `repository`, with its submodules.
    pub fn open(repository: &Path, id: &str, top: PathBuf) -> Result<Self> {
        let mut commit = Self {
            id: id.to_owned(),
            top,
            nodes: BTreeMap::new(),
            modules: Vec::new(),
            has_links: false,
            blobs: Mutex::default(),
        };
        commit.add_module(git::folder_of(repository)?, id, "", repository)?;
        Ok(commit)
    }

    /// `prefix` is the module's path from the top, with a slash after it.
    fn add_module(&mut self, git_folder: PathBuf, id: &str, prefix: &str, repository: &Path) -> Result<()> {
        let listed =
            git::output(git::in_git_folder(&git_folder).args(["ls-tree", "-r", "-z", "--full-tree", id]))?;
        let module = self.modules.len();
        self.modules.push(git_folder.clone());
        let mut links = Vec::new();
        for (description, own_path) in listed.split('\0').filter_map(|entry| entry.split_once('\t')) {
            let object = description.rsplit(' ').next().unwrap_or_default();
            let path = format!("{prefix}{own_path}");
            // git itself refuses to check out such a path.
            ensure!(
                !path.split('/').any(|part| ["..", ".git"].contains(&part)),
                "the commit has the path {path}"
            );
            match description.split(' ').next() {
                Some("120000") => links.push((path, object)),
                Some(git::SUBMODULE) => {
                    let stored =
                        || Some(git_folder.join("modules").join(submodule_name(&git_folder, id, own_path)?));
                    self.add_submodule(path, object, stored, repository)?;
                }
                _ => _ = self.nodes.insert(path, Node::File { module, blob: object.to_owned() }),
            }
        }
        let targets = git::blobs(&git_folder, &Vec::from_iter(links.iter().map(|(_, blob)| *blob)))?;
        for ((path, _), target) in links.into_iter().zip(targets) {
            self.nodes.insert(path, Node::Link(String::from_utf8_lossy(&target).into_owned().into()));
            self.has_links = true;
        }
        Ok(())
    }

    /// `stored` gives the git folder that a submodule keeps after it has been removed.
    fn add_submodule(
        &mut self,
        path: String,
        id: &str,
        stored: impl Fn() -> Option<PathBuf>,
        repository: &Path,
    ) -> Result<()> {
        let today = repository.join(&path);
        let git_folder = if git::is_top(&today) {
            Some(git::folder_of(&today)?)
        } else if let Some(recorded) = git::submodule_commit(&today) {
            let help = "run `git submodule update --init`";
            ensure!(recorded == id, "the submodule {path} has changed, and is not checked out: {help}");
            self.nodes.insert(path, Node::EmptySubmodule);
            return Ok(());
        } else {
            stored()
        };
        let missing = || format!("the earlier state of the submodule {path} is not in this clone");
        self.add_module(git_folder.with_context(missing)?, id, &format!("{path}/"), repository)
            .with_context(missing)
    }

    fn key(&self, path: &Path) -> String {
        paths::portable(path.strip_prefix(&self.top).unwrap_or(path))
    }

    pub fn node(&self, path: &Path) -> Option<&Node> {
        self.nodes.get(&self.key(path))
    }

    /// All that is in a folder at any depth, in the order of the paths.
    pub fn under(&self, folder: &Path) -> impl Iterator<Item = (PathBuf, &Node)> {
        let prefix = if folder == self.top { String::new() } else { self.key(folder) + "/" };
        let inside = self.nodes.range(prefix.clone()..).take_while(move |(key, _)| key.starts_with(&prefix));
        inside.map(|(key, node)| (self.top.join(key), node))
    }

    /// Follows the commit's links. Returns `None` if they go round in a circle.
    pub fn real(&self, path: &Path) -> Option<PathBuf> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let Some(followed) = self.has_links.then(|| self.follow_first_link(&path)).flatten() else {
                return Some(path.clean());
            };
            path = followed;
        }
        None
    }

    fn follow_first_link(&self, path: &Path) -> Option<PathBuf> {
        let mut start = PathBuf::new();
        let mut rest = path.components();
        while let Some(part) = rest.next() {
            if part == Component::ParentDir {
                start.pop();
                continue;
            }
            start.push(part);
            if let Some(Node::Link(target)) = self.node(&start).filter(|_| start.starts_with(&self.top)) {
                return Some(paths::folder_of(&start).join(target).join(rest));
            }
        }
        None
    }

    /// Reads the file at a real path. Returns `None` for one over the size limit.
    pub fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        let key = self.key(path);
        let Some(Node::File { module, blob }) = self.nodes.get(&key) else {
            return Err(io::ErrorKind::NotFound.into());
        };
        let mut blobs = self.blobs.lock().unwrap_or_else(PoisonError::into_inner);
        if !blobs.contains_key(blob) {
            let later = self.nodes.range((Bound::Excluded(key), Bound::Unbounded)).take(READ_AHEAD);
            let ahead = later.filter_map(|(key, node)| match node {
                Node::File { module: own, blob } if own == module && paths::is_manifest(key.as_ref()) => {
                    Some(&**blob)
                }
                _ => None,
            });
            let mut wanted = vec![&**blob];
            wanted.extend(ahead.filter(|blob| !blobs.contains_key(*blob)));
            // The limit on git's output is that on one file, so a batch that exceeds it says nothing of the first.
            let git_folder = &self.modules[*module];
            let contents =
                match git::blobs(git_folder, &wanted).or_else(|_| git::blobs(git_folder, &wanted[..1])) {
                    Err(error) if error.kind() == io::ErrorKind::FileTooLarge => vec![None],
                    fetched => fetched?.into_iter().map(Some).collect(),
                };
            blobs.extend(wanted.into_iter().map(str::to_owned).zip(contents));
        }
        Ok(blobs[blob].as_deref().map(<[u8]>::to_vec))
    }
}

/// The name that a commit's `.gitmodules` gives the submodule at a path.
fn submodule_name(git_folder: &Path, commit: &str, path: &str) -> Option<String> {
    let mut git = git::in_git_folder(git_folder);
    git.args([
        "config",
        "-z",
        "--blob",
        &format!("{commit}:.gitmodules"),
        "--get-regexp",
        r"^submodule\..*\.path$",
    ]);
    let listed = git::output(&mut git).ok()?;
    let (key, _) =
        listed.split('\0').filter_map(|entry| entry.split_once(".path\n")).find(|(_, own)| *own == path)?;
    key.strip_prefix("submodule.")
        .filter(|name| !name.contains("..") && !name.starts_with('/'))
        .map(str::to_owned)
}
