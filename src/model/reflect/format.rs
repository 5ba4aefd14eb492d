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

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        let step =
            |row: usize, byte: u8| self.next[row + usize::from(self.classes[usize::from(byte)])].into();
        self.accepts[text.bytes().fold(0, step) / self.width]
    }
}

pub struct Grammar {
    pub name: &'static str,
    pub description: &'static str,
    pub pattern: Pattern,
    pub forbidden: Option<Pattern>,
    pub credentials: Option<Pattern>,
    pub max_length: Option<usize>,
}

impl Format {
    pub fn holds_credentials(self, text: &str) -> bool {
        self.grammar().credentials.as_ref().is_some_and(|credentials| credentials.matches(text))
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
