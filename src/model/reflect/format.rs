//! The formats of strings, as `options.proto` defines them.

/// A regular expression, and the automaton that `build.rs` made of it.
pub struct Pattern {
    pub regex: &'static str,
    classes: [u8; 256],
    width: usize,
    /// A row of `width` for each state, whose entries are the offsets of other rows.
    next: &'static [u16],
    accepts: &'static [bool],
}

/// Tells for each pattern whether it matches, in one pass over the text.
///
/// An automaton spends its time waiting for its last table lookup, and the processor can advance the others meanwhile.
fn match_each<const N: usize>(patterns: [&Pattern; N], text: &str) -> [bool; N] {
    let mut rows = [0; N];
    for byte in text.bytes() {
        for (row, pattern) in rows.iter_mut().zip(patterns) {
            let column = &pattern.next[usize::from(pattern.classes[usize::from(byte)])..];
            *row = column[*row].into();
        }
    }
    std::array::from_fn(|index| patterns[index].accepts[rows[index] / patterns[index].width])
}

pub struct Grammar {
    pub name: &'static str,
    pub description: &'static str,
    pub pattern: Pattern,
    pub forbidden: Option<Pattern>,
    pub credentials: Option<Pattern>,
    pub max_length: Option<usize>,
}

/// What a grammar says of a text.
#[derive(Clone, Copy)]
pub struct Scan {
    /// Whether it matches the pattern, and has nothing forbidden.
    pub is_grammatical: bool,
    pub holds_credentials: bool,
}

impl Format {
    pub fn scan(self, text: &str) -> Scan {
        let Grammar { pattern, forbidden, credentials, .. } = self.grammar();
        let [matches, is_forbidden, holds_credentials] = match (forbidden, credentials) {
            (None, None) => [match_each([pattern], text)[0], false, false],
            (Some(forbidden), None) => {
                let [matches, is_forbidden] = match_each([pattern, forbidden], text);
                [matches, is_forbidden, false]
            }
            (None, Some(credentials)) => {
                let [matches, holds_credentials] = match_each([pattern, credentials], text);
                [matches, false, holds_credentials]
            }
            (Some(forbidden), Some(credentials)) => match_each([pattern, forbidden, credentials], text),
        };
        Scan { is_grammatical: matches && !is_forbidden, holds_credentials }
    }

    pub fn holds_credentials(self, text: &str) -> bool {
        self.grammar().credentials.as_ref().is_some_and(|credentials| match_each([credentials], text)[0])
    }
}

macro_rules! formats {
    ($($format:ident => $grammar:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(dead_code, reason = "only strata's fields have some of them")]
        pub enum Format {
            $($format,)*
        }

        impl Format {
            pub fn grammar(self) -> &'static Grammar {
                match self {
                    $(Self::$format => {
                        static GRAMMAR: Grammar = $grammar;
                        &GRAMMAR
                    })*
                }
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/formats.rs"));
