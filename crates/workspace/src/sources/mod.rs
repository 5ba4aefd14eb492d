//! The files that roots are made from, each loaded and parsed at most once.

mod chart;
mod deliverer;
mod kustomization;
mod target;
mod template;
pub mod values;
mod words;

use std::{
    collections::HashMap,
    ops::{Index, Range},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use blanketops_contract::{
    FieldPath,
    check::{Input, Outline, Place},
    manifest::Source,
};
pub use chart::{Chart, Dependency};
pub use deliverer::Deliverer;
pub use kustomization::{Body, Kustomization, Patch, Stage, is_remote};
use serde_json::Value;
pub use target::Target;
use template::Template;
pub use words::Words;

use crate::files::{Files, Naming};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(usize);

pub struct Sources {
    pub files: Files,
    pub naming: Naming,
    loaded: Vec<SourceFile>,
    ids: HashMap<PathBuf, FileId>,
}

pub struct SourceFile {
    /// Its real path.
    pub path: PathBuf,
    /// There are none for a file over the limit.
    pub bytes: Option<Arc<[u8]>>,
    pub input: Input<'static>,
    pub words: Words,
    /// It as checked resources, which only a comparison may need.
    pub whole: OnceLock<Input<'static>>,
    outlines: OnceLock<Vec<Outline>>,
    kustomization: OnceLock<Arc<Kustomization>>,
    template: OnceLock<Template>,
}

/// A place in a source file, which is looked up only when a finding needs it.
#[derive(Clone, Debug, PartialEq)]
pub enum Spot {
    /// The place of whatever has no known line.
    Top(FileId),
    Text(FileId, Range<usize>),
    Field {
        file: FileId,
        document: usize,
        pointer: String,
        is_key: bool,
    },
}

impl Sources {
    pub fn new(files: Files, naming: Naming) -> Self {
        Self { files: files.without_copies(), naming, loaded: Vec::new(), ids: HashMap::new() }
    }

    /// Loads the file at a real path, if there is one that can be read.
    pub fn load(&mut self, path: &Path) -> Option<FileId> {
        let path = &self.files.original(path).to_owned();
        if let Some(&id) = self.ids.get(path) {
            return Some(id);
        }
        if !self.files.is_file(path) {
            return None;
        }
        let content = self.files.read(path).ok()?;
        let bytes = content.bytes.as_deref().map(Arc::<[u8]>::from);
        let source = content.into_source();
        let words = match &bytes {
            Some(bytes) if path.extension() == Some("tgz".as_ref()) => Words::of_archive(bytes),
            Some(_) => Words::of(source.text()),
            None => Words::UNKNOWN,
        };
        let id = FileId(self.loaded.len());
        self.loaded.push(SourceFile {
            path: path.to_owned(),
            bytes,
            input: self.naming.in_repository(Input::unchecked(self.naming.shown(path), source), path),
            words,
            whole: OnceLock::new(),
            outlines: OnceLock::new(),
            kustomization: OnceLock::new(),
            template: OnceLock::new(),
        });
        self.ids.insert(path.to_owned(), id);
        Some(id)
    }

    /// The file at a real path, if it has been loaded.
    pub fn id_of(&self, path: &Path) -> Option<FileId> {
        self.ids.get(path).copied()
    }

    pub fn place(&self, spot: &Spot) -> Place<'_> {
        let file = &self[spot.file()];
        match spot {
            Spot::Text(_, bytes) => file.input.place_of_text(bytes.clone()),
            Spot::Field { document, pointer, is_key, .. }
                if let Some(outline) = file.outlines().get(*document) =>
            {
                let path = FieldPath::from_pointer(pointer);
                if *is_key {
                    file.input.place_of_key(outline, &path)
                } else {
                    file.input.place_of_value(outline, &path)
                }
            }
            _ => file.input.place_of_text(0..0),
        }
    }
}

impl Index<FileId> for Sources {
    type Output = SourceFile;

    fn index(&self, id: FileId) -> &SourceFile {
        &self.loaded[id.0]
    }
}

impl SourceFile {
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

    pub fn documents(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator {
        self.outlines().iter().map(|outline| &outline.data)
    }

    /// Whether it has a resource of ours, or a document that may be one and does not parse.
    pub fn holds_ours(&self) -> bool {
        self.words.ours && self.documents().any(|document| document.is_null() || values::is_ours(document))
    }

    pub fn kustomization(&self) -> &Arc<Kustomization> {
        self.kustomization.get_or_init(|| {
            let document = self.documents().next().filter(|document| !document.is_null());
            Arc::new(document.map_or_else(|| Kustomization::unparsed(self.text()), Kustomization::of))
        })
    }

    pub fn template(&self) -> &Template {
        self.template.get_or_init(|| Template::of(self.text()))
    }
}

impl Spot {
    pub fn document(file: FileId, document: usize) -> Self {
        Self::Field { file, document, pointer: String::new(), is_key: true }
    }

    pub fn file(&self) -> FileId {
        let (Self::Top(file) | Self::Text(file, _) | Self::Field { file, .. }) = self;
        *file
    }

    /// The key at a pointer below it.
    pub fn key(&self, below: &str) -> Self {
        self.below(below, true)
    }

    pub fn below(&self, below: &str, is_key: bool) -> Self {
        match self {
            Self::Field { file, document, pointer, .. } => {
                Self::Field { file: *file, document: *document, pointer: format!("{pointer}{below}"), is_key }
            }
            other => other.clone(),
        }
    }
}
