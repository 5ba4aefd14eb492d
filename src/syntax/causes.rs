//! Names the everyday causes of a text that does not parse, which a parser's message rarely does.

use std::{cell::LazyCell, ops::Range};

use granit_parser::{Scanner, StrInput, Token, TokenType};

use super::{Node, Parsed, malformed, yaml};
use crate::diagnostic::{Mark, Rule, Span, Violation};

/// Where in a line a cause shows.
type Finder = fn(&str) -> Option<usize>;

struct Cause {
    find: Finder,
    /// Whether it explains a fault on any later line of the document, or only one next to it.
    reaches_far: bool,
    help: &'static str,
}

const NO_COMMENTS: &str = "JSON has no comments, and YAML's begin with `#`";

const CAUSES: [Cause; 8] = [
    Cause {
        find: |line| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| line.starts_with(mark)).then_some(0),
        reaches_far: true,
        help: "this is a merge-conflict marker: resolve the conflict",
    },
    Cause {
        find: |line| (line.starts_with("```") || line.starts_with("~~~")).then_some(0),
        reaches_far: true,
        help: "this is a Markdown code fence: remove the fence lines",
    },
    Cause {
        find: |line| line.find("{{").or(line.find("{%")).filter(|&at| !line[..at].contains(['"', '\'', '#'])),
        reaches_far: true,
        help: "this is an unrendered template: render it first, and check the result",
    },
    Cause {
        find: |line| {
            let at = line.find(['\u{a0}', '\u{202f}'])?;
            let before = line[..at].trim();
            (before.is_empty() || before.ends_with([':', '-', ',']) || line[at..].trim().is_empty())
                .then_some(at)
        },
        reaches_far: true,
        help: "this is a no-break space, which YAML and JSON take for text: type a plain space",
    },
    Cause {
        find: |line| {
            line.find('\t')
                .filter(|&at| line[..at].trim().is_empty() && !line.trim().starts_with(['"', '}', ']']))
        },
        reaches_far: false,
        help: "this line is indented with a tab: YAML takes only spaces",
    },
    Cause {
        // An apostrophe within a word is only text.
        find: |line| {
            line.find(['“', '”', '‘', '’']).filter(|&at| !line[..at].ends_with(char::is_alphanumeric))
        },
        reaches_far: false,
        help: "these are curly quotes: type straight ones",
    },
    Cause {
        find: |line| {
            (line.trim_start().starts_with("//") || line.trim_start().starts_with("/*"))
                .then(|| line.find('/'))?
        },
        reaches_far: false,
        help: NO_COMMENTS,
    },
    // Indented and far from the fault, it may be a script in a block scalar.
    Cause {
        find: |line| (line.starts_with("//") || line.starts_with("/*")).then_some(0),
        reaches_far: true,
        help: NO_COMMENTS,
    },
];

/// Gives a syntax fault the help and the place of its likely cause.
pub fn explain(text: &str, document: Range<usize>, fault: &mut Violation) {
    let line_start = |offset: usize| {
        text[document.start..offset].rfind('\n').map_or(document.start, |at| document.start + at + 1)
    };
    let line_end =
        |offset: usize| text[offset..document.end].find('\n').map_or(document.end, |at| offset + at + 1);
    let offset = fault.span().start().clamp(document.start, document.end);
    let faulty = line_start(offset)..line_end(offset);
    let near = line_start(faulty.start.saturating_sub(1).max(document.start))..line_end(faulty.end);

    let strings = LazyCell::new(|| strings_in(text, document.start..near.end));
    let is_in_string = |at: usize| {
        let next = strings.partition_point(|string: &Range<usize>| string.end <= at);
        strings.get(next).is_some_and(|string| string.start <= at)
    };
    let search = |lines: Range<usize>, cause: &Cause| {
        let mut start = lines.start;
        text[lines].split_inclusive('\n').find_map(|line| {
            start += line.len();
            let code = if line.trim_start().starts_with('#') || line == "\n" { None } else { Some(line) };
            let at = start - line.len() + (cause.find)(code?)?;
            (!is_in_string(at)).then_some((at, cause.help))
        })
    };
    // What comes after a fault did not cause it.
    let far = || {
        CAUSES
            .iter()
            .filter(|cause| cause.reaches_far)
            .find_map(|cause| search(document.start..near.start, cause))
    };
    if let Some((offset, help)) = CAUSES.iter().find_map(|cause| search(near.clone(), cause)).or_else(far) {
        fault.mark = Mark::Text { span: Span::new(offset, offset), earlier: None };
        fault.help = Some(help.to_owned());
    }
}

/// The quoted and block scalars up to the first fault. Whatever they hold is only text.
pub fn strings_in(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let tokens = Scanner::with_options(StrInput::new(&text[range.clone()]), yaml::options());
    let string = |token: Token<'_>| match token.into_parts() {
        (span, TokenType::Scalar { style, .. }) if !style.is_plain() => span.byte_range(),
        _ => None,
    };
    tokens
        .map_while(Result::ok)
        .filter_map(string)
        .map(|span| range.start + span.start..range.start + span.end)
        .collect()
}

/// Refuses a manifest so mangled that YAML takes all of it for one string.
pub fn refuse_prose<'a>(text: &str, documents: Vec<Node<'a>>) -> Parsed<Vec<Node<'a>>> {
    let is_mangled = |node: &&Node<'_>| {
        node.as_text().is_some_and(|prose| prose.contains("apiVersion"))
            && !text[node.span.start()..].starts_with(['"', '\''])
    };
    match documents.iter().find(is_mangled) {
        Some(node) => Err(Box::new(
            malformed(node.span.start(), "the whole document reads as one string, not as keys and values")
                .with_help("write each entry as `key: value`, with a space after the colon"),
        )),
        None => Ok(documents),
    }
}

pub fn encoding(text: &str, offset: usize) -> Box<Violation> {
    let (message, help) = if text[offset..].starts_with('\0') {
        ("a NUL byte is not text", "if this is UTF-16 without a byte order mark, or UTF-32, save it as UTF-8")
    } else {
        (
            "these bytes are not valid UTF-8 or UTF-16",
            "save the file as UTF-8; it may be in Latin-1 or Windows-1252",
        )
    };
    Violation::in_text(Rule::Encoding, offset, message).with_help(help).into()
}
