//! YAML and JSON text to and from one tree that keeps positions, key order and number text.
//!
//! Nothing here knows about the contract.

mod causes;
#[cfg(feature = "strata")]
mod equality;
pub mod json;
mod json_writer;
mod node;
mod scalar;
mod stream;
mod yaml;
mod yaml_writer;

pub use node::{Data, Entry, Node, Span};
pub use scalar::{Integer, Number, reads_as_text};
pub use stream::Stream;

/// How deep lists and mappings may nest.
pub const MAX_DEPTH: usize = 128;

/// Why a text gave no tree.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub offset: usize,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Syntax,
    Encoding,
    Limit,
}

impl Fault {
    pub fn new(kind: FaultKind, offset: usize, message: impl Into<String>) -> Self {
        Self { kind, offset, message: message.into(), help: None }
    }

    fn syntax(offset: usize, message: impl Into<String>) -> Self {
        Self::new(FaultKind::Syntax, offset, message)
    }

    fn too_deep(offset: usize) -> Self {
        Self::new(FaultKind::Limit, offset, format!("lists and mappings nest more than {MAX_DEPTH} deep"))
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
