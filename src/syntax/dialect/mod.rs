//! Where kubectl parts from the YAML and JSON that our parsers read.
//!
//! kubectl cuts its input at `---` lines by itself, and gives each part to a parser of YAML 1.1. Ours reads
//! YAML 1.2. These checks find what kubectl would refuse, leave out or read to another value. They only object:
//! the tree stays as our parser made it, so that `manifest::from_str` and `convert` can still read such a text.

mod characters;
mod markers;
mod tokens;

use std::ops::Range;

pub use markers::{Markers, last_line};

use crate::diagnostic::{Rule, Violation};

/// kubectl takes this for one line end, and YAML for two.
const DOUBLED_RETURN: &str = "\r\r\n";

/// The first thing that kubectl's parser would take otherwise in a stretch of YAML.
///
/// Only a text with an unusual character, or with a `:` or `?` in flow style, is scanned again.
pub fn in_yaml(text: &str, range: Range<usize>, has_intricate_flow: bool) -> Option<Violation> {
    let is_unusual =
        |byte: u8| !matches!(byte, b' '..=b'~' | b'\n' | b'\r') | matches!(byte, b'\\' | b'&' | b'!');
    // Without an early exit the compiler checks many bytes at once.
    let has_unusual = text[range.clone()].bytes().fold(false, |found, byte| found | is_unusual(byte));
    if !has_unusual
        && !text[..range.end].ends_with(' ')
        && !has_intricate_flow
        && memchr::memmem::find(text[range.clone()].as_bytes(), DOUBLED_RETURN.as_bytes()).is_none()
    {
        return None;
    }
    tokens::check(text, range).err().map(|objection| *objection)
}

/// The first thing in a JSON value that kubectl would refuse when it reads that as YAML.
pub fn in_json(text: &str, range: Range<usize>) -> Option<Violation> {
    in_yaml(text, range.clone(), true)
        .or_else(|| characters::check_escapes(text, range).err().map(|objection| *objection))
}

/// Our tree keeps a number's text, whatever its size. kubectl refuses it, or in YAML takes it for a string.
pub fn huge_number(offset: usize) -> Violation {
    Violation::in_text(Rule::Syntax, offset, "this number is too large for kubectl")
        .with_help("put it in quotes")
}

type Verdict = Result<(), Box<Violation>>;

fn object(offset: usize, message: impl Into<String>, help: impl Into<String>) -> Verdict {
    Err(Violation::in_text(Rule::Syntax, offset, message).with_help(help).into())
}
