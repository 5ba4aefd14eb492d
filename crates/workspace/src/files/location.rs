//! A location in a file. Its line and column are looked up only when a finding needs them.

use std::ops::Range;

use blanketops_contract::{
    FieldPath,
    check::{Input, Place},
};

use super::{File, LoadedFile};

#[derive(Clone, PartialEq)]
pub struct Location {
    pub file: File,
    pub part: Part,
}

#[derive(Clone, PartialEq)]
pub enum Part {
    /// The start of the file, which stands for a line that is not known.
    Start,
    /// A stretch of its text.
    Bytes(Range<usize>),
    /// The key or the value at a JSON pointer, in the document at this position.
    Field { document: usize, pointer: String, is_key: bool },
}

impl Location {
    pub fn start(file: &File) -> Self {
        Self { file: file.clone(), part: Part::Start }
    }

    pub fn document(file: &File, document: usize) -> Self {
        Self { file: file.clone(), part: Part::Field { document, pointer: String::new(), is_key: true } }
    }

    pub fn of_each(file: &File) -> impl Iterator<Item = Self> {
        (0..file.outlines().len()).map(|document| Self::document(file, document))
    }

    /// The key at a pointer below this field.
    pub fn key(&self, below: &str) -> Self {
        self.below(below, true)
    }

    pub fn below(&self, below: &str, is_key: bool) -> Self {
        let Part::Field { document, pointer, .. } = &self.part else { return self.clone() };
        let part = Part::Field { document: *document, pointer: format!("{pointer}{below}"), is_key };
        Self { file: self.file.clone(), part }
    }
}

impl LoadedFile {
    pub fn place(&self, part: &Part) -> Place<'_> {
        match part {
            Part::Bytes(bytes) => self.input.place_of_text(bytes.clone()),
            Part::Field { document, pointer, is_key }
                if let Some(outline) = self.outlines().get(*document) =>
            {
                let place_of = if *is_key { Input::place_of_key } else { Input::place_of_value };
                place_of(&self.input, outline, &FieldPath::from_pointer(pointer))
            }
            _ => self.input.place_of_text(0..0),
        }
    }
}
