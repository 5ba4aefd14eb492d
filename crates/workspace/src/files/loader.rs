//! The files that roots are made from. Each is loaded once, and parsed when it is first needed.

use std::{
    any::{Any, TypeId},
    cmp::Ordering,
    collections::HashMap,
    hash::{Hash, Hasher},
    io::Read,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use blanketops_contract::{
    check::{Entry, Input, Outline},
    manifest::Source,
};
use serde_json::Value;

use super::{Files, Naming, git, paths};
use crate::{
    data::aliases,
    ours::{is_ours, mentions_ours},
};

/// Helm itself unpacks no larger chart.
pub const MAX_ARCHIVE_BYTES: u64 = 100 << 20;

pub type File = Arc<LoadedFile>;

pub struct LoadedFile {
    /// How many files were loaded before it. Files are compared and ordered by this alone.
    number: usize,
    /// Its real path.
    pub path: PathBuf,
    /// It is `None` for a file over the size limit.
    pub bytes: Option<Arc<[u8]>>,
    pub input: Input<'static>,
    /// A file over the size limit counts as one of ours, so that it gets its `limit` error.
    pub mentions_ours: bool,
    /// What other code has made of the file, such as a parsed kustomization.
    pub memo: Memo,
    /// The file as checked resources, which only a comparison may need.
    pub checked: OnceLock<Input<'static>>,
    outlines: OnceLock<Vec<Outline>>,
}

/// Clones share what has been loaded.
#[derive(Clone)]
pub struct Loader {
    pub files: Files,
    /// What has been worked out about whole folders, such as the list of their files.
    pub memo: Arc<Memo>,
    /// An editor starts no program.
    may_ask_git: bool,
    naming: Naming,
    loaded: Arc<Mutex<HashMap<PathBuf, File>>>,
}

/// Remembers results by their type and a key.
#[derive(Default)]
pub struct Memo(Mutex<HashMap<(TypeId, PathBuf), Remembered>>);

type Remembered = Arc<dyn Any + Send + Sync>;

impl Memo {
    pub fn get_or<T: Any + Send + Sync>(&self, key: &Path, work_out: impl FnOnce() -> T) -> Arc<T> {
        let key = (TypeId::of::<T>(), key.to_owned());
        let results = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = results().get(&key).cloned();
        known.and_then(|known| known.downcast().ok()).unwrap_or_else(|| {
            let result = Arc::new(work_out());
            results().insert(key, result.clone());
            result
        })
    }
}

impl Loader {
    pub fn new(files: Files, naming: Naming, may_ask_git: bool) -> Self {
        Self { files, naming, may_ask_git, memo: Arc::default(), loaded: Arc::default() }
    }

    /// Loads the file at a real path. Returns `None` if there is no such file, or it cannot be read.
    pub fn load(&self, path: &Path) -> Option<File> {
        let path = self.files.original(path);
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(file) = loaded.get(path) {
            return Some(Arc::clone(file));
        }
        let content = self.files.is_file(path).then(|| self.files.read(path))?.ok()?;
        let name = self.naming.shown(path);
        let mut file = LoadedFile {
            number: loaded.len(),
            path: path.to_owned(),
            bytes: content.bytes.as_deref().map(Arc::from),
            input: self.naming.in_repository(Input::unchecked(name, content.into_source()), path),
            mentions_ours: false,
            memo: Memo::default(),
            checked: OnceLock::new(),
            outlines: OnceLock::new(),
        };
        file.mentions_ours = file.bytes.is_none() || file.search(|text| mentions_ours(text));
        Some(Arc::clone(loaded.entry(path.to_owned()).or_insert(Arc::new(file))))
    }

    /// Like [`load`](Self::load), for a path that may lead through links.
    pub fn follow(&self, path: &Path) -> Option<File> {
        self.load(&self.files.real(path))
    }

    /// The submodules that are not checked out, in the repository or the pinned revision that a path is in.
    pub fn empty_submodules(&self, path: &Path) -> Vec<PathBuf> {
        struct Submodules(Vec<PathBuf>);
        let of_revision = paths::split_revision(path).map(|(top, name, _)| paths::at_revision(top, &name));
        let top = of_revision.or_else(|| git::top_of(path).map(Path::to_owned)).filter(|_| self.may_ask_git);
        top.map(|top| self.memo.get_or(&top, || Submodules(self.files.empty_submodules(&top))).0.clone())
            .unwrap_or_default()
    }

    /// All the files that have been loaded, by their real paths.
    pub fn loaded(&self) -> HashMap<PathBuf, File> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl LoadedFile {
    pub fn text(&self) -> &str {
        self.input.text()
    }

    /// Its text, to be checked.
    pub fn source(&self) -> Source<'static> {
        self.bytes.as_ref().map_or_else(Source::oversized, |bytes| Source::from_bytes(bytes.to_vec()))
    }

    pub fn outlines(&self) -> &[Outline] {
        self.outlines.get_or_init(|| self.input.outlines())
    }

    /// Most files have been parsed already and repeat no key, and those are not parsed again.
    pub fn repeated_keys(&self) -> Vec<Entry<'_>> {
        let may_repeat = self.outlines.get().is_none_or(|parsed| parsed.iter().any(Outline::repeats_a_key));
        if may_repeat { self.input.repeated_keys() } else { Vec::new() }
    }

    /// The data of each document. One that does not parse is null.
    pub fn documents(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator {
        self.outlines().iter().map(|outline| &outline.data)
    }

    /// The data of the first document, or else null.
    pub fn data(&self) -> &Value {
        self.documents().next().unwrap_or(&Value::Null)
    }

    /// Whether it has a resource of ours, or a document that may be one and does not parse.
    pub fn holds_ours(&self) -> bool {
        self.mentions_ours && self.documents().any(|document| document.is_null() || is_ours(document))
    }

    pub fn has_too_many_aliases(&self) -> bool {
        struct Explodes(bool);
        self.memo.get_or(&self.path, || Explodes(aliases::explode_in(self.text()))).0
    }

    /// Tests its text. A packed chart is unpacked for that, as far as it can be.
    pub fn search(&self, test: impl FnOnce(&[u8]) -> bool) -> bool {
        let Some(packed) = self.bytes.as_deref().filter(|_| self.path.extension() == Some("tgz".as_ref()))
        else {
            return test(self.text().as_bytes());
        };
        let mut unpacked = Vec::new();
        _ = flate2::read::GzDecoder::new(packed).take(MAX_ARCHIVE_BYTES).read_to_end(&mut unpacked);
        test(&unpacked)
    }
}

impl PartialEq for LoadedFile {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for LoadedFile {}

impl Hash for LoadedFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl Ord for LoadedFile {
    fn cmp(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }
}

impl PartialOrd for LoadedFile {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
