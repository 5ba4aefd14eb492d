//! Compiles and runs the Rust in the manual, with every crate that it uses at hand.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/operator.md")]
struct Operator;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Library;
