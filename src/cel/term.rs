//! An expression whose types have been checked.

use regex::Regex;
use serde_json::Number;

#[derive(Clone, Debug)]
pub enum Term {
    Literal(Literal),
    /// By its position among those in scope. The first two are `object` and `environment`.
    Variable(usize),
    /// Each entry, and whether it is left out if it has no value.
    List(Vec<(Term, bool)>),
    Map(Vec<(Term, Term, bool)>),
    Step(Box<Term>, Box<Term>, Step),
    /// `||` if the flag is true, and `&&` if it is false. That is the value which decides it.
    Logic(Box<[Term; 2]>, bool),
    Choice(Box<[Term; 3]>),
    /// `or` or `orValue`, whose argument is evaluated only if it is needed.
    Or(Box<[Term; 2]>, bool),
    /// A function or an operator. A method's receiver comes first.
    Call(&'static str, Vec<Term>),
    /// The terms are the text, and for `findAll` perhaps the most matches.
    Match(&'static str, Vec<Term>, Regex),
    Loop(Box<Loop>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(Number),
    Text(String),
    Type(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Get,
    /// `.?` or `[?]`.
    Optional,
    Has,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub kind: LoopKind,
    pub range: Term,
    /// Whether it has a variable for the key or the index, and one for the value.
    pub has_two_variables: bool,
    pub test: Option<Term>,
    pub result: Option<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopKind {
    All,
    Exists,
    ExistsOne,
    /// `map`, `filter` or `transformList`.
    Collect,
    /// `transformMap`, which keeps the keys.
    CollectValues,
    /// `transformMapEntry`, which joins maps.
    CollectEntries,
    OptMap,
    OptFlatMap,
}
