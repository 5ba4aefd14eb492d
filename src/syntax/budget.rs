//! Keeps a dense document from taking all the memory: a value takes 40 to 72 bytes in the tree, and as few as 2 in a text.

use super::Parsed;
use crate::diagnostic::{Rule, Violation};

const MAX_VALUES: usize = 16_000_000;
const MAX_KEYS: usize = 1_000_000;

/// How many values a document has had so far.
#[derive(Default)]
pub struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, values: usize, offset: usize) -> Parsed<()> {
        self.0 += values;
        if self.0 > MAX_VALUES {
            Err(too_dense("the document has more than 16 million values", offset))
        } else {
            Ok(())
        }
    }

    pub fn spent(&self) -> usize {
        self.0
    }

    /// Counts one more entry of a mapping that has `earlier` ones.
    pub fn spend_key(&mut self, earlier: usize, offset: usize) -> Parsed<()> {
        if earlier >= MAX_KEYS {
            Err(too_dense("a mapping has more than a million keys", offset))
        } else {
            self.spend(1, offset)
        }
    }
}

#[cold]
fn too_dense(message: &str, offset: usize) -> Box<Violation> {
    Violation::in_text(Rule::Limit, offset, message).with_help("split it into several documents").into()
}
